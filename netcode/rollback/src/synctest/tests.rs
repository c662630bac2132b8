use super::*;
use crate::simulation::Pair;
use crate::simulation::duel::{Duel, Kilobytes49};
use crate::testing::{Mix, Mixer, QUIRK};
use crate::{ConnectError, LocalMatch, MatchTerms, Outcome, Peer, Recording};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Flaw {
    #[default]
    None,
    VariesOnFrame(u32),
    StartVaries,
    SetupVaries,
    IgnoresResignationFrom(u32, usize),
    RewardsResignation,
    RefusesFrame(u32),
}

/// A [`Mixer`] with a flaw, and with more in its setup.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Flawed<Extra = ()> {
    flaw: Flaw,
    extra: Extra,
    /// Does not reach a guest.
    #[serde(skip)]
    handicap: u16,
}

fn mixer() -> Mixer {
    Mixer::lasting(100)
}

fn vary(frame: u32) -> u32 {
    QUIRK.set((frame, QUIRK.get().1 + 1));
    QUIRK.get().1
}

impl<Extra: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Game for Flawed<Extra> {
    const NAME: &'static str = "Flawed";
    const VERSION: u16 = 1;
    const RESIGN: u16 = Mixer::RESIGN;

    type State = Mix;
    type Input = u16;

    fn start(&self) -> Mix {
        let total = if self.flaw == Flaw::StartVaries { vary(0) } else { 0 };
        Mix { totals: [total, 0], ..mixer().start() }
    }

    fn advance(&self, mix: &Mix, mut inputs: [u16; 2]) -> Mix {
        match self.flaw {
            Flaw::VariesOnFrame(frame) => drop(vary(frame)),
            Flaw::IgnoresResignationFrom(frame, seat) if mix.frame >= frame => inputs[seat] = 0,
            Flaw::RewardsResignation => inputs.reverse(),
            _ => inputs[0] |= self.handicap,
        }
        mixer().advance(mix, inputs)
    }

    fn for_match(&self, _: &MatchTerms) -> Result<Self, String> {
        let flaw =
            if self.flaw == Flaw::SetupVaries { Flaw::RefusesFrame(vary(0)) } else { self.flaw };
        Ok(Self { flaw, ..self.clone() })
    }

    fn outcome(&self, mix: &Mix) -> Option<Outcome> {
        mixer().outcome(mix)
    }

    fn validate(&self, mix: &Mix) -> Result<(), String> {
        if self.flaw == Flaw::RefusesFrame(mix.frame) { Err("too late".to_owned()) } else { Ok(()) }
    }
}

fn run<G: Game<State = Mix, Input = u16>>(game: &G, distance: u8) -> Result<u32, SyncTestError> {
    QUIRK.set((0, 0));
    let inputs = |frame, _: &Mix| [0, 1].map(|seat| Mixer::input(seat, frame));
    synctest(game, distance, u32::MAX, inputs).map(|(frames, _)| frames)
}

fn with(flaw: Flaw) -> Flawed {
    Flawed { flaw, ..Flawed::default() }
}

#[test]
fn it_names_the_frame_and_field_where_a_game_is_not_deterministic() {
    for (distance, quirky_frame) in [(2, 50), (7, 50), (29, 50), (7, 1), (7, 2), (7, 100)] {
        assert_eq!(run(&with(Flaw::None), distance).unwrap(), 100);
        let outcome = run(&with(Flaw::VariesOnFrame(quirky_frame)), distance);
        let Err(SyncTestError::Mismatch(difference)) = outcome else {
            panic!("it passed at distance {distance}")
        };
        assert_eq!((difference.frame, &*difference.fields[0].field), (quirky_frame, "totals[1]"));
    }
}

#[test]
fn it_names_each_broken_promise() {
    for (game, cause) in [
        (
            with(Flaw::StartVaries),
            "`start` does not always give the same state: the states first differ at frame 0\n  totals[0]",
        ),
        (with(Flaw::IgnoresResignationFrom(0, 0)), "`RESIGN` from seat 0 after 0 frames"),
        (with(Flaw::IgnoresResignationFrom(60, 1)), "`RESIGN` from seat 1 after 60 frames"),
        (with(Flaw::SetupVaries), "another setup each time"),
        (with(Flaw::RewardsResignation), "`RESIGN` from seat 0 after 0 frames"),
        (with(Flaw::RefusesFrame(0)), "reached after 0 frames: too late"),
        (with(Flaw::RefusesFrame(100)), "reached after 100 frames: too late"),
        (Flawed { handicap: 1, ..Flawed::default() }, "does not survive postcard"),
    ] {
        let error = run(&game, 7).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Size {
    width: u8,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Flattened {
    #[serde(flatten)]
    size: Size,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind")]
enum Tagged {
    Arena { width: u8 },
}

#[test]
fn a_setup_that_postcard_cannot_carry_is_the_games_fault_everywhere() {
    fn assert_blamed<G: Game<State = Mix, Input = u16>>(game: G, attribute: &str) {
        let Err(SyncTestError::Unfit(cause)) = run(&game, 7) else { panic!("{attribute} passed") };
        assert!(cause.contains(attribute), "{cause}");
        let unfit = ConnectError::UnfitGame { cause };
        assert!(
            Peer::pair(game, Default::default()).iter().all(|peer| peer.error() == Some(&unfit))
        );
    }
    assert_blamed(Flawed::<Flattened>::default(), "serde(flatten)");
    assert_blamed(
        Flawed { flaw: Flaw::None, extra: Tagged::Arena { width: 9 }, handicap: 0 },
        "serde(tag)",
    );
    assert_blamed(
        Flawed { flaw: Flaw::None, extra: vec![0u8; 8 << 20], handicap: 0 },
        "the limit is",
    );

    let local =
        LocalMatch::new(Flawed::<Flattened>::default(), Default::default(), &Recording::Off);
    assert!(local.finish().notes[0].english().contains("serde(flatten)"));
}

#[test]
fn so_is_one_that_the_host_changes_to_in_the_lobby() {
    let game = Flawed::<Option<Tagged>>::default();
    let mut pair = Pair::of(Peer::pair(game.clone(), Default::default()), |_, _| 0);
    pair.run_until(|pair| pair.peers[1].lobby().is_some());
    pair.peers[0].set_game(Flawed { extra: Some(Tagged::Arena { width: 9 }), ..game });
    pair.run_until(Pair::has_closed);
    assert!(matches!(pair.peers[0].error(), Some(ConnectError::UnfitGame { .. })));
    assert_eq!(pair.peers[1].error(), Some(&ConnectError::OpponentLeft));
}

#[test]
fn a_difference_in_thousands_of_fields_prints_as_a_screenful() {
    type Large = Duel<Kilobytes49, 1>;
    let (a, mut b) = (game::start(&Large::lasting(1)), Large::lasting(1).start());
    Large::corrupt(&mut b, 0);
    let difference = crate::StateDifference::between::<Large>(0, &a, &b).unwrap();
    assert_eq!((difference.fields.len(), difference.to_string().lines().count()), (12_286, 22));

    let error = SyncTestError::mismatch(difference);
    assert!(error.to_string().ends_with("\n  and 12266 more") && format!("{error:?}").len() < 2000);
}
