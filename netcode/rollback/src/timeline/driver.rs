//! Serving ggrs's requests to save, load and advance.

use crate::game::Game;
use ggrs::{GgrsRequest, P2PSession};
use std::marker::PhantomData;

/// Describes a [`Game`] to ggrs.
pub struct GgrsConfig<G>(PhantomData<G>);

impl<G: Game> ggrs::Config for GgrsConfig<G> {
    type Input = G::Input;
    type InputPredictor = ggrs::PredictRepeatLast;
    type State = G::State;
    /// There is only one other peer.
    type Address = ();
}

/// Runs a ggrs session for a [`Peer`](crate::Peer), wherever the state lives.
pub trait Driver<G: Game> {
    /// Replaces any earlier session with a running one whose frame 0 is `state`. This happens at
    /// the start of each match, and again after a desync is repaired.
    fn start(&mut self, game: &G, session: P2PSession<GgrsConfig<G>>, state: G::State);

    /// Advances the session once with the local player's input, which never stalls. Pushes the
    /// state after each frame that it simulates, in order, those of a rollback too.
    fn advance(&mut self, input: G::Input, simulated: &mut Vec<G::State>);
}

/// The driver for a program with no engine: a loop over ggrs's requests.
pub struct PlainDriver<G: Game> {
    running: Option<Running<G>>,
    fault: Option<Fault<G>>,
}

type Running<G> = (G, P2PSession<GgrsConfig<G>>, Box<<G as Game>::State>);
type Fault<G> = Box<dyn FnMut(&G, &mut <G as Game>::State) + Send + Sync>;

impl<G: Game> Default for PlainDriver<G> {
    fn default() -> Self {
        Self { running: None, fault: None }
    }
}

impl<G: Game> PlainDriver<G> {
    /// A driver that lets `fault` edit the state after every frame, to show how a desync is handled.
    pub fn with_fault(fault: impl FnMut(&G, &mut G::State) + Send + Sync + 'static) -> Self {
        Self { running: None, fault: Some(Box::new(fault)) }
    }
}

impl<G: Game> Driver<G> for PlainDriver<G> {
    fn start(&mut self, game: &G, session: P2PSession<GgrsConfig<G>>, state: G::State) {
        self.running = Some((game.clone(), session, Box::new(state)));
    }

    fn advance(&mut self, input: G::Input, simulated: &mut Vec<G::State>) {
        let (game, session, state) = self.running.as_mut().expect("start comes before advance");
        session
            .add_local_input(session.local_player_handles()[0], input)
            .expect("the handle is local");
        for request in session.advance_frame().expect("the session is running and has its input") {
            if serve(game, &mut **state, request) {
                if let Some(fault) = &mut self.fault {
                    fault(game, state);
                }
                simulated.push(G::State::clone(state));
            }
        }
    }
}

/// Does what ggrs asks, and gives true if that was to simulate a frame.
pub(crate) fn serve<G: Game>(
    game: &G,
    state: &mut G::State,
    request: GgrsRequest<GgrsConfig<G>>,
) -> bool {
    match request {
        GgrsRequest::SaveGameState { cell, frame } => {
            cell.save(frame, Some(state.clone()), Some(G::checksum(state).into()));
            false
        }
        GgrsRequest::LoadGameState { cell, .. } => {
            state.clone_from(&cell.data().expect("ggrs loads only what it had saved"));
            false
        }
        GgrsRequest::AdvanceFrame { inputs } => {
            *state = game.advance(state, [inputs[0].0, inputs[1].0]);
            true
        }
    }
}
