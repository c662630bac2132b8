//! A real game window on a virtual display of its own, worked through xdotool.

use super::{Finished, Program, World, binary};
use slipframe_rollback::Replay;
use slipframe_rules::RaceFrameRules;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

const WIDTH: u32 = 400;
const HEIGHT: u32 = 225;

/// A short circle between two barriers: a car gets round it on the throttle alone.
const RING: &str = "name = 'Ring'\nwidth = 14\nrun_off = 0\npoints = [[0, -30], [21, -21], [30, 0], [21, 21], [0, 30], [-21, 21], [-30, 0], [-21, -21]]\n";

/// xdotool undoes any switch between layouts that its keys make.
const USE_SECOND_LAYOUT: &str = "
from ctypes import CDLL, c_void_p
x = CDLL('libX11.so.6')
x.XOpenDisplay.restype = c_void_p
display = c_void_p(x.XOpenDisplay(None))
x.XkbLockGroup(display, 0x100, 1)
x.XCloseDisplay(display)";

pub struct Window {
    pub game: Program,
    display: Display,
}

struct Display {
    name: String,
    /// The X server, and whatever serves the game on it.
    programs: Vec<Program>,
}

impl Display {
    fn output(&self, program: &str, arguments: &str) -> Output {
        Command::new(program)
            .args(arguments.split(' '))
            .env("DISPLAY", &self.name)
            .output()
            .unwrap()
    }

    #[track_caller]
    fn run(&self, program: &str, arguments: &str) -> String {
        let output = self.output(program, arguments);
        assert!(output.status.success(), "{program} {arguments}: {output:?}");
        String::from_utf8_lossy(&output.stdout).into_owned()
    }
}

/// A window that is cheap to draw in software.
fn small(arguments: &str) -> String {
    let pace = if arguments.contains("--max-fps") { "" } else { "--max-fps 15" };
    format!("{arguments} --window {WIDTH}x{HEIGHT} {pace}")
}

impl World {
    /// A file among those that the game keeps for `player`.
    pub fn kept_by(&self, player: &str, name: &str) -> PathBuf {
        self.path(player).join("slipframe").join(name)
    }

    /// The replays in one of `player`'s folders, oldest first.
    pub fn replays_in(&self, player: &str, folder: &str) -> Vec<Replay<RaceFrameRules>> {
        let entries = std::fs::read_dir(self.kept_by(player, folder)).unwrap();
        let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == "slip"));
        paths.sort_by_key(|path| path.metadata().unwrap().modified().unwrap());
        paths.iter().map(|path| Replay::load(path).unwrap()).collect()
    }

    /// Writes a file for `player`, before their game starts.
    pub fn give(&self, player: &str, name: &str, text: &str) {
        let path = self.kept_by(player, name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    /// Makes the ring one of `player`'s own tracks. Returns the flags for a lap of it.
    pub fn give_ring(&self, player: &str) -> String {
        self.give(player, "tracks/ring.toml", RING);
        format!("--track {player}/slipframe/tracks/ring.toml --laps 1")
    }

    /// Starts `slipframe` with `player`'s files. Only for use inside `isolated`.
    pub fn window(&self, player: &str, arguments: &str) -> Window {
        self.start_game(player, &small(arguments), self.display([WIDTH, HEIGHT]), 1.0)
    }

    /// Like [`World::window`], with one more environment variable.
    pub fn window_with(
        &self,
        player: &str,
        arguments: &str,
        variable: &str,
        value: &str,
    ) -> Window {
        let display = self.display([WIDTH, HEIGHT]);
        let mut game = self.game_command(player, &small(arguments));
        game.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
        Window { game: Program::start(game.env(variable, value)), display }
    }

    /// Like [`World::window`], with standard output and error going to `sink`.
    pub fn window_writing_to(&self, player: &str, arguments: &str, sink: fn() -> Stdio) -> Window {
        let display = self.display([WIDTH, HEIGHT]);
        let mut game = self.game_command(player, &small(arguments));
        game.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
        Window { game: Program::start_writing_to(&mut game, sink), display }
    }

    /// Like [`World::window`], on a screen of the given size that has a window manager.
    pub fn desktop(&self, player: &str, arguments: &str, screen: [u32; 2], scale: f32) -> Window {
        let mut display = self.display(screen);
        let mut openbox = self.command("openbox", "--sm-disable --startup");
        let manager = Program::start(openbox.arg("echo managing").env("DISPLAY", &display.name));
        manager.wait_for_log("managing");
        display.programs.push(manager);
        self.start_game(player, arguments, display, scale)
    }

    /// Like [`World::title_screen`], on a keyboard that has `layout` from the start. Of two, the
    /// second is in use.
    pub fn title_screen_in_layout(&self, player: &str, layout: &str) -> Window {
        let display = self.display([WIDTH, HEIGHT]);
        // The first faked key would otherwise bring its own keyboard's layout.
        display.run("xdotool", "key Shift_L");
        display.run("setxkbmap", layout);
        let mut python = self.command("python3", "-c");
        assert!(
            python.arg(USE_SECOND_LAYOUT).env("DISPLAY", &display.name).status().unwrap().success()
        );
        let window = self.start_game(player, &small(""), display, 1.0);
        window.take_keyboard("focus: \"Race online\"");
        window
    }

    /// Like [`World::window`], under Weston and with no way to X. Weston's screen is an X window,
    /// so that xdotool can type into it.
    pub fn wayland_window(&self, player: &str, arguments: &str) -> Window {
        let mut display = self.display([WIDTH, HEIGHT]);
        let flags = format!(
            "--backend=x11-backend.so --shell=kiosk-shell.so --use-pixman --no-config \
             --socket=wayland --width={WIDTH} --height={HEIGHT}"
        );
        let mut weston = self.command("weston", &flags);
        weston.env("DISPLAY", &display.name).env("XDG_RUNTIME_DIR", self.path(""));
        let compositor = Program::start(&mut weston);
        compositor.wait_for_log("kiosk-shell.so'");
        display.programs.push(compositor);
        display.run("xdotool", "search --sync --onlyvisible --class Weston windowfocus --sync");
        let mut game = self.game_command(player, &small(arguments));
        game.env_remove("DISPLAY").env("WAYLAND_DISPLAY", self.path("wayland"));
        Window { game: Program::start(&mut game), display }
    }

    fn display(&self, [width, height]: [u32; 2]) -> Display {
        let screen = format!("-displayfd 1 -noreset -nolisten tcp -screen 0 {width}x{height}x24");
        let server =
            Program::start(self.command("sh", "-c").arg(format!("exec Xvfb {screen} 2>/dev/null")));
        server.wait_for_log("\n");
        Display { name: format!(":{}", server.log().trim()), programs: vec![server] }
    }

    fn game_command(&self, player: &str, arguments: &str) -> Command {
        let mut command = self.command(binary("slipframe"), arguments);
        command
            .envs([("XDG_CONFIG_HOME", self.path(player)), ("XDG_DATA_HOME", self.path(player))]);
        // Or a file dialog would open on the desktop of whoever runs the tests.
        command.env("DBUS_SESSION_BUS_ADDRESS", "disabled:").env("LANGUAGE", "en");
        // Or each window would compile its shaders again, in a home of its own.
        command.env("MESA_SHADER_CACHE_DIR", env!("CARGO_TARGET_TMPDIR"));
        command.env(
            "RUST_LOG",
            "warn,slipframe=debug,slipframe_netcode=info,slipframe_signaling=warn",
        );
        command
    }

    fn start_game(&self, player: &str, arguments: &str, display: Display, scale: f32) -> Window {
        let mut command = self.game_command(player, arguments);
        command.env("DISPLAY", &display.name).env_remove("WAYLAND_DISPLAY");
        command.env("WINIT_X11_SCALE_FACTOR", scale.to_string());
        Window { game: Program::start(&mut command), display }
    }

    /// Opens `player`'s game on its title screen, with the keyboard.
    pub fn title_screen(&self, player: &str) -> Window {
        let window = self.window(player, "");
        window.take_keyboard("focus: \"Race online\"");
        window
    }
}

impl Window {
    /// Runs an X client on the game's display, and returns what it printed.
    #[track_caller]
    pub fn run(&self, program: &str, arguments: &str) -> String {
        self.display.run(program, arguments)
    }

    /// As [`run`](Self::run), but gives `None` if it fails.
    pub fn try_run(&self, program: &str, arguments: &str) -> Option<String> {
        let output = self.display.output(program, arguments);
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
    }

    #[track_caller]
    pub fn xdotool(&self, arguments: &str) {
        self.run("xdotool", arguments);
    }

    /// xdotool fakes a letter that the layout lacks, and too briefly for a slow window to read it.
    pub fn use_layout(&self, layout: &str) {
        self.run("setxkbmap", layout);
    }

    /// Puts `text` on the clipboard, for as long as the program that this returns is kept.
    pub fn copy(&self, world: &World, text: &str) -> Program {
        std::fs::write(world.path("copied.txt"), text).unwrap();
        let mut xclip = world.command("xclip", "-selection clipboard -quiet copied.txt");
        let owner = Program::start(xclip.env("DISPLAY", &self.display.name));
        owner.wait_for_log("Waiting for selection request");
        owner
    }

    /// On a desktop: the left, top, right and bottom of each game window, with its decorations.
    pub fn frames(&self) -> Vec<[i32; 4]> {
        let frame = |id: &str| {
            let facts = self.run("xwininfo", &format!("-stats -wm -id {id}"));
            let fact = |name: &str| facts.split(name).nth(1).expect(name).lines().next().unwrap();
            let number = |text: &str| text.trim().parse::<i32>().unwrap();
            let [x, y, width, height] =
                ["Absolute upper-left X:", "Absolute upper-left Y:", "Width:", "Height:"]
                    .map(|name| number(fact(name)));
            let borders: Vec<_> = fact("Frame extents:").split(',').map(number).collect();
            [x - borders[0], y - borders[2], x + width + borders[1], y + height + borders[3]]
        };
        self.run("xdotool", "search --onlyvisible --class slipframe").lines().map(frame).collect()
    }

    /// Runs an xdotool command on the game's window.
    #[track_caller]
    pub fn manage(&self, command: &str) {
        self.xdotool(&format!("search --sync --onlyvisible --class slipframe {command}"));
    }

    /// Gives the window the focus once it has logged `sign`, as a window manager would.
    #[track_caller]
    pub fn take_keyboard(&self, sign: &str) {
        self.game.wait_for_log(sign);
        self.manage("windowfocus --sync");
    }

    /// Sends input elsewhere, and gives the focus back before the game's next frame.
    pub fn while_unfocused(&self, input: &str) {
        let (own, root) = (self.run("xdotool", "getwindowfocus"), self.run("xwininfo", "-root"));
        let root = root.split_whitespace().find(|word| word.starts_with("0x")).unwrap();
        self.xdotool(&format!("windowfocus {root} {input} windowfocus {}", own.trim()));
    }

    /// Sends input, and waits for the game to log `effect` once more.
    #[track_caller]
    pub fn send(&self, input: &str, effect: &str) {
        let before = self.game.log().matches(effect).count();
        self.xdotool(input);
        self.game.wait_for_log_count(effect, before + 1);
    }

    /// What follows the latest `prefix` in the log, up to the end of its line.
    #[track_caller]
    pub fn latest(&self, prefix: &str) -> String {
        self.game.wait_for_log(prefix);
        self.game.log().rsplit(prefix).next().unwrap().lines().next().unwrap().to_owned()
    }

    /// Waits until the page is up for the `count`th time, and has a row in focus.
    #[track_caller]
    pub fn wait_for_page(&self, page: &str, count: usize) {
        let marker = format!("page: {page}\n");
        self.game.wait_for_log_count(&marker, count);
        let log = self.game.log();
        let earlier = log[..log.rfind(&marker).unwrap()].matches("focus: ").count();
        self.game.wait_for_log_count("focus: ", earlier + 1);
    }

    /// Presses Down until the focus is on the row whose label starts so.
    #[track_caller]
    pub fn go_to(&self, label: &str) {
        for _ in 0..16 {
            if self.latest("focus: \"").starts_with(label) {
                return;
            }
            self.send("key Down", "focus: ");
        }
        panic!("there is no row {label:?}");
    }

    /// Presses Enter on a row that leads to another page or label, and waits for that.
    #[track_caller]
    pub fn choose(&self, label: &str) {
        self.go_to(label);
        self.send("key Return", "focus: ");
    }

    /// Clicks at a point of the 1280 × 720 layout.
    #[track_caller]
    pub fn click(&self, point: [u32; 2], effect: &str) {
        self.send(&format!("{} click 1", Self::mouse_to(point)), effect);
    }

    /// The input that moves the mouse to a point of that layout.
    pub fn mouse_to([x, y]: [u32; 2]) -> String {
        format!("mousemove {} {}", x * WIDTH / 1280, y * HEIGHT / 720)
    }

    /// From the race's set-up rows, picks one lap of the player's own track, which is listed last.
    pub fn pick_one_lap_of_own_track(&self) {
        self.go_to("Track");
        self.xdotool("key Left");
        self.go_to("Laps");
        self.xdotool("key Left Left");
    }

    /// From their first lobby to the same result. The host has the ring, and both end with Up held.
    #[track_caller]
    pub fn race_one_lap_of_the_ring(both @ [host, guest]: [&Self; 2]) {
        both.iter().for_each(|window| window.wait_for_page("lobby", 1));
        host.pick_one_lap_of_own_track();
        host.choose("Ready");
        // A change of race would take back the guest's word, so it waits to see the last one.
        guest.game.wait_for_log("lobby: \"Ring\", 1 lap");
        guest.xdotool("key Return");
        for window in both {
            window.game.wait_for_log("race 1 starts on \"Ring\"");
            window.xdotool("keydown Up");
        }
        both.iter().for_each(|window| window.wait_for_page("results", 1));
        assert!(host.latest("race over after ").contains("finished"));
        assert_eq!(host.latest("race over after "), guest.latest("race over after "));
    }

    #[track_caller]
    pub fn finish(self) -> Finished {
        self.game.finish()
    }

    /// Asks the game to close, and checks that it does so cleanly.
    #[track_caller]
    pub fn close(self) -> Finished {
        self.game.signal(nix::sys::signal::Signal::SIGTERM);
        let finished = self.finish();
        assert_eq!(finished.code, Some(0), "{}", finished.stderr);
        finished
    }
}
