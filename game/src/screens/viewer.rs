//! The replay viewer's controls.

use bevy::prelude::*;
use slipframe_message::Value;
use slipframe_rules::{FRAMES_PER_SECOND, QuantizedInput};

use super::keeping::Keeper;
use super::pages::drawing;
use super::takeover::TakingOver;

use crate::language::translate;
use crate::navigation::{Navigator, Screen};
use crate::notices::Notices;
use crate::series::Format;
use crate::session::ghost::GhostChoice;
use crate::session::offline::{Mode, Offline};
use crate::session::setup;
use crate::session::viewer::Viewer;
use crate::stage::{Stage, View};
use crate::storage::Settings;
use crate::theme::{ACCENT, BAD, BOOST, GLASS, INK, LINE, MUTED, PANEL, TEXT};
use crate::ui::{
    Element, Hotkey, MenuInput, Spot, Target, Ui, column, heading, key_hints, row, text,
};
use crate::words;

const SKIP_FRAMES: i64 = 5 * FRAMES_PER_SECOND as i64;
/// More would only cover the bar.
const MAX_MARKS: usize = 200;
/// Long enough to read a note.
const NOTE_FRAMES: u32 = 3 * FRAMES_PER_SECOND;
const SEEK_BAR: Target = Target::Named("seek");

pub fn plugin(app: &mut App) {
    app.add_systems(Update, drawing(Screen::Viewer, viewer_screen));
}

/// Something that a key, a gamepad button or a click on its hint does.
struct Control {
    /// What the key and the button are called.
    caps: fn() -> [String; 2],
    key: Hotkey,
    button: GamepadButton,
    label: fn(&Viewer) -> String,
    act: fn(&mut Viewer),
}

const CONTROLS: [Control; 8] = {
    use GamepadButton as Pad;
    use KeyCode::*;
    [
        Control {
            caps: || [tr!("key-space"), "A".into()],
            key: Hotkey::At(Space),
            button: Pad::South,
            label: |viewer| if viewer.paused { tr!("hint-play") } else { tr!("hint-pause") },
            act: Viewer::toggle_pause,
        },
        Control {
            caps: || [tr!("key-left"), tr!("key-left")],
            key: Hotkey::At(ArrowLeft),
            button: Pad::DPadLeft,
            label: |_| tr!("hint-skip-back"),
            act: |viewer| viewer.skip(-SKIP_FRAMES),
        },
        Control {
            caps: || [tr!("key-right"), tr!("key-right")],
            key: Hotkey::At(ArrowRight),
            button: Pad::DPadRight,
            label: |_| tr!("hint-skip-on"),
            act: |viewer| viewer.skip(SKIP_FRAMES),
        },
        Control {
            caps: || [",", "LB"].map(String::from),
            key: Hotkey::Typing(','),
            button: Pad::LeftTrigger,
            label: |_| tr!("hint-frame-back"),
            act: |viewer| viewer.step(-1),
        },
        Control {
            caps: || [".", "RB"].map(String::from),
            key: Hotkey::Typing('.'),
            button: Pad::RightTrigger,
            label: |_| tr!("hint-frame-on"),
            act: |viewer| viewer.step(1),
        },
        Control {
            caps: || [tr!("key-down"), tr!("key-down")],
            key: Hotkey::At(ArrowDown),
            button: Pad::DPadDown,
            label: |_| tr!("hint-slower"),
            act: |viewer| viewer.change_speed(-1),
        },
        Control {
            caps: || [tr!("key-up"), tr!("key-up")],
            key: Hotkey::At(ArrowUp),
            button: Pad::DPadUp,
            label: |_| tr!("hint-faster"),
            act: |viewer| viewer.change_speed(1),
        },
        Control {
            caps: || ["C", "Y"].map(String::from),
            key: Hotkey::Typing('c'),
            button: Pad::North,
            label: |_| tr!("hint-camera"),
            act: |viewer| viewer.view = viewer.view.next(),
        },
    ]
};

fn viewer_screen(
    mut navigator: Navigator,
    mut ui: ResMut<Ui>,
    mut viewer: ResMut<Viewer>,
    stage: Res<Stage>,
    settings: Res<Settings>,
    offline: Option<Res<Offline>>,
    mut keeper: Keeper,
    mut notices: ResMut<Notices>,
    mut taking_over: TakingOver,
) {
    // A room or a series under the viewer would be lost.
    let can_race = !navigator.is_open(Screen::Room)
        && !navigator.is_open(Screen::Watch)
        && offline.is_none_or(|offline| offline.series.plan.format == Format::Open);
    if viewer.is_in_menu {
        return taking_over.menu(&mut ui, &mut navigator, &mut viewer, &mut notices, can_race);
    }
    let mut handled = false;
    for (number, control) in (0..).zip(&CONTROLS) {
        if ui.take_shortcut(control.key, control.button)
            || ui.clicked(Target::Numbered("control", number))
        {
            (control.act)(&mut viewer);
            handled = true;
        }
    }
    if let Some(across) = ui.dragged(SEEK_BAR) {
        let frame = across * viewer.frames() as f32;
        viewer.seek(frame.round() as i64);
        handled = true;
    }
    viewer.announces |= handled;
    if ui.take(MenuInput::Back) || ui.clicked(Target::Named("Esc")) {
        navigator.back();
    }

    let has_ghost = can_race && !stage.rules.is_duel();
    if has_ghost
        && (ui.take_shortcut(Hotkey::Typing('g'), GamepadButton::West)
            || ui.clicked(Target::Named("G")))
    {
        let (replay, seat) = (viewer.replay(), usize::from(stage.view == View::Seat(1)));
        let rules =
            setup::time_trial(replay.game().track(), replay.game().options().laps, settings.car);
        let mut trial = Offline::new(Mode::TimeTrial, rules, settings.player_name());
        trial.ghost_choice = GhostChoice::Replay(Box::new(replay.clone()), seat);
        navigator.move_to(Screen::OfflineRace, trial);
    }

    let track = viewer.replay().game().track();
    let can_keep = keeper.can_keep(track) && !navigator.is_open(Screen::Editor);
    if can_keep
        && (ui.take_shortcut(Hotkey::Typing('k'), GamepadButton::Select)
            || ui.clicked(Target::Named("K")))
    {
        keeper.keep(track, None);
    }

    let hint =
        |cap: String, label: String, target| key_hints([(cap, label)]).pad(0.0, 4.0).target(target);
    let hints = (0..).zip(&CONTROLS).map(|(number, control)| {
        let [key, button] = (control.caps)();
        hint(ui.cap(key, button), (control.label)(&viewer), Target::Numbered("control", number))
    });
    let hints = row()
        .spread()
        .flowing()
        .style(|node| node.column_gap = px(10))
        .children(hints)
        .children(
            has_ghost.then(|| hint(ui.cap("G", "X"), tr!("hint-race-it"), Target::Named("G"))),
        )
        .children(
            can_keep
                .then(|| hint(ui.cap("K", "Select"), tr!("hint-keep-track"), Target::Named("K"))),
        )
        .child(hint(ui.cap(tr!("key-escape"), "B"), tr!("hint-back"), Target::Named("Esc")));
    let bar =
        column().pad(24.0, 10.0).gap(8.0).fill(PANEL).child(timeline(&viewer, &stage)).child(hints);
    let inputs = stage.seats().map(|seat| {
        input_display(
            &stage.names[seat],
            stage.paint(seat),
            viewer.inputs()[seat],
            stage.rules.options().weapons,
        )
    });
    let inputs = ui.row_if_room().gap(10.0).children(inputs);
    let keys =
        taking_over.keys(&mut ui, &mut navigator, (&mut viewer, &stage), &mut notices, can_race);
    ui.place(Spot::Lower, mark_notes(&viewer));
    ui.place(Spot::Lower, keys);
    // With large text the foot of the picture is full.
    let spot = if ui.has_large_text() { Spot::TopRight } else { Spot::Bottom };
    ui.place(spot, [inputs]);
    ui.place(Spot::Foot, [bar]);
}

/// Each incident over the seek bar, and where the race was taken over.
fn marks(viewer: &Viewer) -> impl Iterator<Item = Element> {
    let across = |frame: u32| {
        percent(100.0 * frame.min(viewer.frames()) as f32 / viewer.frames().max(1) as f32)
    };
    let incidents = viewer.incidents.iter().take(MAX_MARKS).map(|it| (it.frame, it.frames, BAD));
    incidents.chain(viewer.replay().taken_over_at().map(|frame| (frame, 0, BOOST))).map(
        move |(frame, frames, color)| {
            row().height(6.0).round(2.0).fill(color).style(|node| {
                (node.position_type, node.top, node.min_width) =
                    (PositionType::Absolute, px(2), px(5));
                (node.left, node.width) =
                    (across(frame), across(frames.min(viewer.frames().saturating_sub(frame))));
            })
        },
    )
}

/// Says what a mark is, as the replay passes it.
fn mark_notes(viewer: &Viewer) -> impl Iterator<Item = Element> {
    let is_passing = |frame: u32, frames: u32| {
        (frame..frame + frames.max(NOTE_FRAMES)).contains(&viewer.frame())
    };
    let incidents = viewer.incidents.iter().filter(move |it| is_passing(it.frame, it.frames));
    let taken_over = viewer.replay().taken_over_at().filter(|frame| is_passing(*frame, 0));
    let notes = incidents.map(|it| (translate(&it.description), BAD)).take(2);
    notes.chain(taken_over.map(|_| (tr!("viewer-taken-over"), BOOST))).map(|(words, color)| {
        row()
            .pad(12.0, 6.0)
            .round(8.0)
            .fill(GLASS)
            .edge(2.0, color)
            .width(620.0)
            .child(text(words, 15.0).wrap())
    })
}

fn timeline(viewer: &Viewer, stage: &Stage) -> Element {
    let clock = words::time_of_frame;
    let share = viewer.frame() as f32 / viewer.frames().max(1) as f32;
    let knob = row().size(18.0, 18.0).round(9.0).fill(TEXT).pinned(vec2(share, 0.5));
    let bar = row()
        .grow()
        .height(30.0)
        .picture()
        .target(SEEK_BAR)
        .child(row().grow().height(8.0).filled_to(share, ACCENT))
        .children(marks(viewer))
        .child(knob);
    let facts = tr!(
        "viewer-facts",
        frame = viewer.frame(),
        speed = Value::Decimal(viewer.speed().to_string()),
        camera = stage.camera_name()
    );
    row()
        .gap(16.0)
        .child(heading(clock(viewer.frame()), 18.0).width(84.0))
        .child(bar)
        .child(text(clock(viewer.frames()), 18.0).muted().width(84.0))
        .child(row().width(240.0).child(text(facts, 15.0).muted()))
}

fn input_display(name: &str, paint: Color, input: QuantizedInput, weapons: bool) -> Element {
    let lamp = |(label, lit): (String, bool)| {
        row()
            .pad(6.0, 3.0)
            .round(4.0)
            .fill(if lit { paint } else { LINE.darker(0.03) })
            .child(heading(label, 12.0).color(if lit { INK } else { MUTED }))
    };
    let lamps = [
        (tr!("viewer-input-gas"), input.throttle()),
        (tr!("viewer-input-brake"), input.brake()),
        (tr!("viewer-input-drift"), input.handbrake()),
        (tr!("viewer-input-boost"), input.boost()),
        (tr!("viewer-input-reset"), input.respawn()),
    ];
    let lamps =
        lamps.into_iter().chain(weapons.then_some((tr!("viewer-input-fire"), input.fire())));
    let wheel = 0.5 + 0.5 * f32::from(input.steer()) / f32::from(QuantizedInput::MAX_STEER);
    let steering = row()
        .size(100.0, 4.0)
        .round(2.0)
        .fill(LINE)
        .child(row().size(8.0, 16.0).round(3.0).fill(paint).pinned(vec2(wheel, 0.5)));
    let top = row()
        .spread()
        .gap(8.0)
        .pad(4.0, 0.0)
        .child(heading(name, 15.0).unbroken().color(paint))
        .child(steering);
    column()
        .gap(6.0)
        .pad(10.0, 8.0)
        .round(10.0)
        .fill(GLASS)
        .child(top)
        .child(row().gap(4.0).children(lamps.map(lamp)))
}
