//! A game whose second version has another setup and a larger state.

use super::*;
use crate::testing::Mix;
use crate::{Outcome, ReplayError, ReplayInfo, decode, encode, synctest};
use bytemuck::{Pod, Zeroable, bytes_of};
use serde::{Deserialize, Serialize};

/// [`Mixer`], with a bonus that goes into a new field. `OLDEST` is the oldest version that it keeps.
#[derive(Clone, Serialize, Deserialize)]
struct Later<const OLDEST: u16> {
    bonus: u32,
    version: u16,
    first: Mixer,
}

#[derive(Clone, Copy, Pod, Zeroable, Serialize)]
#[repr(C)]
struct LaterMix {
    version: u32,
    saved: u32,
    first: Mix,
}

impl<const OLDEST: u16> Game for Later<OLDEST> {
    const NAME: &'static str = Mixer::NAME;
    const VERSION: u16 = 2;
    const OLDEST_VERSION: u16 = OLDEST;
    const RESIGN: u16 = Mixer::RESIGN;

    type State = LaterMix;
    type Input = u16;

    fn start(&self) -> LaterMix {
        LaterMix { version: self.version.into(), saved: 0, first: self.first.start() }
    }

    fn advance(&self, mix: &LaterMix, inputs: [u16; 2]) -> LaterMix {
        let first = self.first.advance(&mix.first, inputs);
        LaterMix { first, saved: first.frame * self.bonus, ..*mix }
    }

    fn outcome(&self, mix: &LaterMix) -> Option<Outcome> {
        self.first.outcome(&mix.first)
    }

    fn validate(&self, mix: &LaterMix) -> Result<(), String> {
        self.first.validate(&mix.first)
    }

    fn checksum(mix: &LaterMix) -> u64 {
        xxhash_rust::xxh3::xxh3_64(if mix.version == 1 {
            bytes_of(&mix.first)
        } else {
            bytes_of(mix)
        })
    }

    fn version(&self) -> u16 {
        self.version
    }

    fn write_setup(&self) -> Result<Vec<u8>, String> {
        if self.version == 1 { encode(&self.first) } else { encode(self) }
    }

    fn read_setup(version: u16, bytes: &[u8]) -> Result<Self, String> {
        if version == 1 {
            Ok(Self { bonus: 0, version, first: decode(bytes)? })
        } else {
            decode(bytes)
        }
    }

    fn write_state(&self, mix: &LaterMix) -> Vec<u8> {
        if self.version == 1 { bytes_of(&mix.first) } else { bytes_of(mix) }.to_vec()
    }

    fn read_state(&self, bytes: &[u8]) -> Option<LaterMix> {
        match self.version {
            1 => Some(LaterMix { first: self.first.read_state(bytes)?, ..self.start() }),
            _ => bytemuck::try_pod_read_unaligned(bytes).ok(),
        }
    }
}

#[test]
fn older_replays_and_desync_reports_keep_their_checksums() {
    let folder = tempfile::tempdir().unwrap();
    let mut pair = Pair::new(300, recording_into(&folder, settings(link(75, 20, 10.0), 2)));
    pair.quirks[0] = (100, 7);
    let results = pair.finish_in_agreement();
    let open = |path: &std::path::Path| Replay::<Later<1>>::load(path).unwrap();

    let adopted = open(results[0].replay_path.as_ref().unwrap()).verify().unwrap();
    assert!(summary(&adopted) == summary(&results[0]) && !adopted.verified);
    let [a, b] = results.each_ref().map(|result| open(&result.desync_reports[0]));
    let difference = a.difference(&b).first_state.unwrap();
    assert_eq!((difference.frame, &*difference.fields[0].field), (100, "first.totals[1]"));
}

#[test]
fn an_older_setup_is_played_and_stored_under_its_own_version() {
    let old = Mixer::lasting(200).play(&Recording::Off, Mixer::input).replay;
    let game = Replay::<Later<1>>::from_bytes(old.bytes()).unwrap().game().clone();
    assert_eq!(synctest(&game, 2, 999, |frame, _| old.inputs()[frame as usize]).unwrap().0, 200);

    let mut pair = Pair::of(Peer::pair(game, settings(link(30, 0, 0.0), 2)), |_, _| 1);
    pair.quirks[1] = (100, 7);
    let [result, _] = pair.finish_in_agreement();
    let for_the_old_release = Replay::<Mixer>::from_bytes(result.replay.bytes()).unwrap();
    assert_eq!(summary(&for_the_old_release.verify().unwrap()), summary(&result));
}

#[test]
fn a_version_that_cannot_be_played_is_called_older_or_newer() {
    let old = Mixer::lasting(9).play(&Recording::Off, Mixer::input).replay;
    let dropped = Replay::<Later<2>>::from_bytes(old.bytes()).err().unwrap();
    assert!(matches!(dropped, ReplayError::OlderRules { version: 1, oldest: 2 }));

    let game = Later::<1> { bonus: 3, version: 2, first: Mixer::lasting(9) };
    let [new, _] = Pair::of(Peer::pair(game, Default::default()), |_, _| 1).finish_in_agreement();
    assert_eq!(
        (new.state.saved, ReplayInfo::from_bytes(new.replay.bytes()).unwrap().rules_version),
        (27, 2)
    );
    let unknown = Replay::<Mixer>::from_bytes(new.replay.bytes()).err().unwrap();
    assert!(matches!(unknown, ReplayError::NewerRules { version: 2, known: 1 }));
}
