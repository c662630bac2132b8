//! An effect reaches the player's world once, whatever is rolled back.

use crate::harness::*;

#[derive(Message, Clone, Debug, PartialEq)]
struct Predicted {
    seat: usize,
    /// Differs after a rollback.
    total: u32,
}

#[derive(Message, Clone, Debug, PartialEq)]
struct Confirmed(u32);

#[derive(Resource)]
struct Heard<M>(Vec<(u32, M)>);

fn listen<M: Message + Clone>(app: &mut App) {
    let hear = |mut messages: MessageReader<M>,
                mut heard: ResMut<Heard<M>>,
                frame: Res<RollbackFrameCount>| {
        heard.0.extend(messages.read().map(|it| (frame.0 as u32, it.clone())));
    };
    app.insert_resource(Heard::<M>(Vec::new())).add_systems(Update, hear);
}

fn heard<M: Message>(app: &App) -> &[(u32, M)] {
    &app.world().resource::<Heard<M>>().0
}

fn beat(
    (inputs, frame): (Res<PlayerInputs<Pads>>, Res<RollbackFrameCount>),
    mut total: ResMut<Total>,
    mut predicted: MessageWriter<Predicted>,
    mut confirmed: MessageWriter<Confirmed>,
) {
    let total = total.stir((inputs[0].0 * 4 + inputs[1].0).into());
    confirmed.write(Confirmed(total));
    if frame.0 % 10 == 0 {
        predicted.write(Predicted { seat: 0, total });
    }
}

game!(Beats, |app| with_units(app)
    .predicted_effect::<Predicted>()
    .confirmed_effect::<Confirmed>()
    .add_systems(GgrsSchedule, beat));

#[test]
fn confirmed_effects_are_the_true_ones_in_order_and_predicted_ones_come_sooner() {
    let mut apps = pair(Beats);
    apps.iter_mut().for_each(|app| (listen::<Predicted>(app), listen::<Confirmed>(app)).1);
    session::<Beats>(&mut apps[1]).inject_desync(95, |world| {
        world.query::<&mut Unit>().iter_mut(world).for_each(|mut unit| unit.health = 0);
    });
    let [result, _] = finish::<Beats, 2>(&mut apps);
    assert!(result.stats.is_some_and(|it| it.rollbacks > 15 && it.recoveries == 1));
    let setup = result.replay.game();
    let total = |state| Confirmed(setup.world_at(&state).unwrap().resource::<Total>().value);
    let truth: Vec<_> = result.replay.states().skip(1).map(total).collect();
    for app in &apps {
        let (frames, confirmed): (Vec<_>, Vec<_>) = heard::<Confirmed>(app).iter().cloned().unzip();
        assert_eq!(confirmed, truth);
        assert!(frames[99] >= 104);
        let predicted_on: Vec<_> =
            heard::<Predicted>(app).iter().map(|(frame, _)| frame / 10).collect();
        assert_eq!(predicted_on, Vec::from_iter(1..=FRAMES / 10));
    }
}

#[test]
fn an_effect_that_a_rollback_reveals_or_moves_is_played_once() {
    #[derive(Resource, Clone, Default, Serialize, Deserialize)]
    struct Held([u8; 2]);
    // A press is not predicted. The bell is, but it rings sooner for each press of seat 1's.
    fn press(
        (inputs, frame): (Res<PlayerInputs<Pads>>, Res<RollbackFrameCount>),
        (mut held, mut presses): (ResMut<Held>, ResMut<Total>),
        mut effects: MessageWriter<Predicted>,
    ) {
        for seat in (0..2)
            .filter(|&seat| inputs[seat].0 != std::mem::replace(&mut held.0[seat], inputs[seat].0))
        {
            effects.write(Predicted { seat, total: frame.0 as u32 });
            presses.value += seat as u32;
        }
        if frame.0 as u32 == 70 - presses.value.min(10) {
            effects.write(Predicted { seat: 2, total: 0 });
        }
    }
    game!(Presses, |app| app
        .predicted_effect::<Predicted>()
        .rollback_resource_with_clone::<Held>()
        .init_resource::<Held>()
        .add_systems(GgrsSchedule, press));
    let mut apps = pair(Presses);
    apps.iter_mut().for_each(listen::<Predicted>);
    let [result, _] = finish::<Presses, 2>(&mut apps);
    let mut viewer = [app_with(Session::replay(result.replay))];
    listen::<Predicted>(&mut viewer[0]);
    run_until(&mut viewer, |app| frame(app) == FRAMES);
    let sorted = |app| {
        let mut effects: Vec<_> =
            heard::<Predicted>(app).iter().map(|(_, it)| (it.seat, it.total)).collect();
        effects.sort();
        effects
    };
    assert!(sorted(&viewer[0]).len() > 40 && sorted(&viewer[0]).contains(&(2, 0)));
    assert_eq!(apps.each_ref().map(sorted), [sorted(&viewer[0]), sorted(&viewer[0])]);
}

#[test]
fn a_seek_plays_nothing_of_what_it_passes_and_plays_again_what_it_goes_back_to() {
    let mut viewer = [app_with(Session::replay(play_locally(Beats).replay))];
    listen::<Predicted>(&mut viewer[0]);
    for (from, to) in [(35, 55), (45, 55)] {
        session::<Beats>(&mut viewer[0]).replay_mut().unwrap().seek(from);
        (0..2).for_each(|_| viewer[0].update());
        run_until(&mut viewer, |app| frame(app) >= to);
    }
    let frames: Vec<_> = heard::<Predicted>(&viewer[0]).iter().map(|(frame, _)| *frame).collect();
    assert_eq!(frames, [40, 50, 50]);
}

#[test]
fn an_effect_that_a_rollback_gives_another_frame_and_value_is_played_once() {
    // Seat 1's inputs set the pace, so the host's guess at each ring is a little off.
    fn ring(
        inputs: Res<PlayerInputs<Pads>>,
        mut pace: ResMut<Total>,
        mut effects: MessageWriter<Predicted>,
        frame: Res<RollbackFrameCount>,
    ) {
        pace.value += 10 + u32::from(inputs[1].0);
        if pace.value >= 200 {
            pace.value -= 200;
            effects.write(Predicted { seat: 0, total: frame.0 as u32 });
        }
    }
    game!(Bells, |app| app.predicted_effect::<Predicted>().add_systems(GgrsSchedule, ring));
    let mut apps = pair(Bells);
    apps.iter_mut().for_each(listen::<Predicted>);
    finish::<Bells, 2>(&mut apps);
    let [guessed, known] = apps
        .each_ref()
        .map(|app| heard::<Predicted>(app).iter().map(|(_, it)| it.total).collect::<Vec<_>>());
    assert!(guessed != known && guessed.len() == known.len(), "{guessed:?} and {known:?}");
}
