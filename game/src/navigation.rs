//! Which screen is up, as Bevy states.
//!
//! A screen opens over the one before it, and going back closes it. One that is covered stays
//! open, so a room keeps its connection while its replay is being watched.

use bevy::ecs::schedule::ScheduleLabel;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::state::state::StateTransitionSystems;

/// The screen that is up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Screen {
    Title,
    OnlineMenu,
    CodeToJoin,
    CodeToWatch,
    NetworkCheck,
    League,
    Account,
    BrokenKey,
    Boards,
    PublishedTracks,
    Editor,
    RaceSetup,
    TrackGrid,
    Cups,
    Records,
    Replays,
    Settings,
    Bindings,
    Aids,
    Language,
    OfflineRace,
    Room,
    Watch,
    Viewer,
    Incidents,
    Rejoin,
}

/// The title screen first, and the one that is up last.
#[derive(States, Clone, Debug, PartialEq, Eq, Hash)]
pub struct OpenScreens(Vec<Screen>);

impl ComputedStates for Screen {
    type SourceStates = OpenScreens;

    fn compute(open: OpenScreens) -> Option<Self> {
        open.0.last().copied()
    }
}

/// A screen's set-up. Unlike `OnEnter`, it does not run when the player comes back to the screen.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct OnOpen(pub Screen);

/// A screen's clean-up. Unlike `OnExit`, it does not run when another opens over the screen.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
pub struct OnClose(pub Screen);

pub fn plugin(app: &mut App) {
    app.insert_state(OpenScreens(vec![Screen::Title])).add_computed_state::<Screen>().add_systems(
        StateTransition,
        close_and_open_screens.in_set(StateTransitionSystems::TransitionSchedules),
    );
}

/// Has the window start on `screen`, over the title screen, with the session that it shows.
pub fn start_on(app: &mut App, screen: Screen, session: impl Resource) {
    let open = OpenScreens(vec![Screen::Title, screen]);
    app.insert_resource(session).insert_resource(NextState::Pending(open));
}

fn close_and_open_screens(world: &mut World, mut was_open: Local<Vec<Screen>>) {
    let open = world.resource::<State<OpenScreens>>().get().0.clone();
    let kept = was_open.iter().zip(&open).take_while(|(old, new)| old == new).count();
    // A screen with nothing to set up or clean up has no schedule.
    for closed in was_open.drain(kept..).rev() {
        let _ = world.try_run_schedule(OnClose(closed));
    }
    for opened in &open[kept..] {
        let _ = world.try_run_schedule(OnOpen(*opened));
    }
    *was_open = open;
}

/// A run condition: the screen is up, or under the one that is.
pub fn is_open(screen: Screen) -> impl Fn(Res<State<OpenScreens>>) -> bool + Clone {
    move |open| open.get().0.contains(&screen)
}

/// For [`OnOpen`].
pub fn reset<R: Resource + Default>(mut commands: Commands) {
    commands.insert_resource(R::default());
}

/// For [`OnClose`].
pub fn remove<R: Resource>(mut commands: Commands) {
    commands.remove_resource::<R>();
}

/// Changes the screen, from the next frame on.
#[derive(SystemParam)]
pub struct Navigator<'w, 's> {
    open: Res<'w, State<OpenScreens>>,
    next: ResMut<'w, NextState<OpenScreens>>,
    commands: Commands<'w, 's>,
}

impl Navigator<'_, '_> {
    pub fn open(&mut self, screen: Screen) {
        self.next.set(OpenScreens([&self.open.get().0[..], &[screen]].concat()));
    }

    /// Opens a screen with the session or choice that it shows.
    pub fn open_with(&mut self, screen: Screen, subject: impl Resource) {
        self.commands.insert_resource(subject);
        self.open(screen);
    }

    /// Leaves this screen for another, which may be open under it already.
    pub fn move_to(&mut self, screen: Screen, subject: impl Resource) {
        self.commands.insert_resource(subject);
        let open = &self.open.get().0;
        let under = open[..open.len() - 1].iter().take_while(|open| **open != screen);
        self.next.set(OpenScreens(under.copied().chain([screen]).collect()));
    }

    pub fn is_open(&self, screen: Screen) -> bool {
        self.open.get().0.contains(&screen)
    }

    pub fn back(&mut self) {
        self.keep(self.open.get().0.len() - 1);
    }

    /// Closes whatever is open over `screen`.
    pub fn back_to(&mut self, screen: Screen) {
        if let Some(index) = self.open.get().0.iter().position(|open| *open == screen) {
            self.keep(index + 1);
        }
    }

    fn keep(&mut self, count: usize) {
        let open = &self.open.get().0;
        if (1..open.len()).contains(&count) {
            self.next.set(OpenScreens(open[..count].to_vec()));
        }
    }
}

#[cfg(test)]
mod tests {
    use bevy::ecs::system::RunSystemOnce;
    use bevy::state::app::StatesPlugin;

    use super::*;

    #[derive(Resource, Default)]
    struct Connection(u32);

    #[test]
    fn what_a_screen_sets_up_lasts_while_it_is_covered_and_goes_when_it_closes() {
        let mut app = App::new();
        app.add_plugins((StatesPlugin, plugin))
            .add_systems(OnOpen(Screen::Room), reset::<Connection>)
            .add_systems(OnClose(Screen::Room), remove::<Connection>)
            .add_systems(
                Update,
                (|mut connection: ResMut<Connection>| connection.0 += 1)
                    .run_if(is_open(Screen::Room)),
            );
        let mut after = |go: fn(Navigator)| {
            app.world_mut().run_system_once(move |navigator: Navigator| go(navigator)).unwrap();
            app.update();
            let frames = app.world().get_resource::<Connection>().map(|connection| connection.0);
            (*app.world().resource::<State<Screen>>().get(), frames)
        };
        assert_eq!(after(|mut to| to.open(Screen::Room)), (Screen::Room, Some(1)));
        assert_eq!(after(|mut to| to.open(Screen::Viewer)), (Screen::Viewer, Some(2)));
        assert_eq!(after(|mut to| to.back_to(Screen::Room)), (Screen::Room, Some(3)));
        assert_eq!(after(|mut to| to.back()), (Screen::Title, None));
        assert_eq!(after(|mut to| to.back()), (Screen::Title, None));
    }
}
