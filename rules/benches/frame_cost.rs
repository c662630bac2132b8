//! Checks what a frame costs against its budget: `cargo bench -p slipframe-rules`.
//!
//! It counts instructions by running itself under callgrind, so it needs valgrind.

use std::alloc::{GlobalAlloc, Layout, System};
use std::error::Error;
use std::hint::black_box;
use std::process::{Command, ExitCode};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use slipframe_rules::{
    Bot, BotLevel, FRAMES_PER_SECOND, MAX_LAPS, QuantizedInput, RaceFrameRules, RaceMode,
    RaceOptions, RaceState, Scale, Track, Tuning,
};

const FRAMES: usize = 3600;
const ROLLBACK_FRAMES: usize = 30;

static ALLOCATIONS: AtomicU64 = AtomicU64::new(0);

struct CountingAllocator;

// SAFETY: it hands every call on to the system allocator unchanged.
#[allow(unsafe_code)]
unsafe impl GlobalAlloc for CountingAllocator {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.fetch_add(1, Ordering::Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: CountingAllocator = CountingAllocator;

/// A minute of racing with weapons, from the green light.
struct Race {
    rules: RaceFrameRules,
    steps: Vec<(RaceState, [QuantizedInput; 2])>,
}

impl Race {
    /// `short` and `long` are bots on rings of 1 km and 10 km. In `brawl` the cars swerve into
    /// each other and the barriers on the narrowest road that there can be. `duel` and
    /// `catch-up` are on the costliest track.
    fn named(name: &str) -> Self {
        let ring = |radius: u32, width: u32, run_off: u32| {
            let points = format!("[[{radius}, 0], [0, {radius}], [-{radius}, 0], [0, -{radius}]]");
            let file = format!("width = {width}\nrun_off = {run_off}\npoints = {points}");
            Track::from_toml("ring", &file, Scale::default()).unwrap()
        };
        let (name, mode) = match name {
            "duel" => ("depot", RaceMode::Duel),
            "catch-up" => ("depot", RaceMode::CatchUp),
            other => (other, RaceMode::Race),
        };
        let track = match name {
            "short" => ring(160, 14, 6),
            "long" => ring(1600, 14, 6),
            "brawl" => ring(60, 5, 0),
            built_in => Track::built_in(built_in).unwrap(),
        };
        let options = RaceOptions { laps: MAX_LAPS, weapons: true, mode, swap_grid: false };
        let rules = RaceFrameRules::new(track, Tuning::standard(), options).unwrap();
        let mut bots = [0, 1].map(|seat| Bot::new(&rules, seat, BotLevel::Hard, 1));
        let (mut state, mut steps) = (rules.initial_state(), Vec::new());
        while steps.len() < FRAMES {
            let mut inputs = bots.each_mut().map(|bot| bot.drive(&state));
            if name == "brawl" {
                let lock = if state.frame() / 50 % 2 == 0 { 7 } else { -7 };
                inputs = [lock, -lock].map(|steer| inputs[0].with_steer(steer).with_fire(true));
            }
            if state.countdown_frames() == 0 {
                steps.push((state, inputs));
            }
            state = rules.advance_one_frame(&state, inputs);
        }
        Self { rules, steps }
    }

    fn play(&self) {
        for (state, inputs) in &self.steps {
            black_box(counted_frame(&self.rules, black_box(state), *inputs));
        }
    }

    /// The median time to load a state, then advance, save and checksum 30 times.
    fn rollback_ns(&self) -> u64 {
        let mut saves = [(self.steps[0].0, 0); ROLLBACK_FRAMES];
        let rollback = |steps: &[(RaceState, [QuantizedInput; 2])]| {
            let start = Instant::now();
            let mut state = steps[0].0;
            for (save, (_, inputs)) in saves.iter_mut().zip(steps) {
                state = self.rules.advance_one_frame(&state, *inputs);
                *save = (state, state.checksum());
            }
            black_box(&saves);
            start.elapsed().as_nanos() as u64
        };
        let mut times: Vec<u64> = self.steps.windows(ROLLBACK_FRAMES).map(rollback).collect();
        times.sort_unstable();
        times[times.len() / 2]
    }
}

/// Callgrind counts only inside this function, and reports after each call.
#[inline(never)]
fn counted_frame(
    rules: &RaceFrameRules,
    state: &RaceState,
    inputs: [QuantizedInput; 2],
) -> RaceState {
    black_box(rules.advance_one_frame(state, inputs))
}

/// The mean and the largest instruction count of a race's frames.
fn instructions(race: &str) -> Result<(u64, u64), Box<dyn Error>> {
    let report = format!("{}/callgrind.{race}", env!("CARGO_TARGET_TMPDIR"));
    let function = "frame_cost::counted_frame";
    let status = Command::new("valgrind")
        .args(["--quiet", "--tool=callgrind", "--combine-dumps=yes"])
        .args([format!("--toggle-collect={function}"), format!("--dump-after={function}")])
        .arg(format!("--callgrind-out-file={report}"))
        .arg(std::env::current_exe()?)
        .args(["--play", race])
        .status()
        .map_err(|error| format!("cannot run valgrind: {error}"))?;
    let text = std::fs::read_to_string(&report)?;
    std::fs::remove_file(report)?;
    let totals = text.lines().filter_map(|line| line.strip_prefix("totals: ")?.parse().ok());
    let counts: Vec<u64> = totals.filter(|&count| count > 0).collect();
    if !status.success() || counts.len() != FRAMES {
        return Err(format!("callgrind counted {} of {FRAMES} frames", counts.len()).into());
    }
    Ok((counts.iter().sum::<u64>() / FRAMES as u64, counts.into_iter().max().unwrap_or(0)))
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--play", race] => {
            Race::named(race).play();
            return Ok(ExitCode::SUCCESS);
        }
        [.., "--bench"] => {}
        // `cargo test --all-targets` runs this too, in a build that is not worth measuring.
        _ => return Ok(ExitCode::SUCCESS),
    }

    let mut is_within_budget = true;
    let mut check = |what: &str, measured: u64, budget: u64| {
        let verdict = if measured <= budget { "ok" } else { "OVER" };
        println!("{what:<52}{measured:>8}   at most {budget:<8}{verdict}");
        is_within_budget &= measured <= budget;
    };
    check("state, bytes", size_of::<RaceState>() as u64, 384);
    for name in ["oval", "harbour", "depot", "glacier", "brawl", "duel", "catch-up"] {
        let race = Race::named(name);
        let before = ALLOCATIONS.load(Ordering::Relaxed);
        race.play();
        let allocations = ALLOCATIONS.load(Ordering::Relaxed) - before;
        check(&format!("{name}: allocations"), allocations, 0);
        let (mean, worst) = instructions(name)?;
        check(&format!("{name}: instructions a frame, mean"), mean, 5000);
        println!("{:<52}{worst:>8}", format!("{name}: instructions, dearest frame"));
        let hundredth_of_a_frame_ns = 10_000_000 / u64::from(FRAMES_PER_SECOND);
        check(
            &format!("{name}: 30-frame rollback, ns"),
            race.rollback_ns(),
            hundredth_of_a_frame_ns,
        );
    }
    let percent = instructions("long")?.0 * 100 / instructions("short")?.0;
    check("10 km against 1 km: instructions, %", percent, 120);
    let percent = Race::named("long").rollback_ns() * 100 / Race::named("short").rollback_ns();
    check("10 km against 1 km: time, %", percent, 120);
    Ok(if is_within_budget { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
