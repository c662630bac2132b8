//! Hands the synthesiser's samples to the audio thread.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use bevy::prelude::*;
use rodio::{ChannelCount, SampleRate, Source};

use super::synth::{Effect, SAMPLE_RATE, Synth};
use crate::storage::Settings;

/// About 1.5 ms: how long the audio thread goes without looking at the synthesiser's controls.
const BLOCK_SAMPLES: usize = 64;

/// The synthesiser, shared with the audio thread.
#[derive(Resource, Clone, Default)]
pub struct Speaker(Arc<Mutex<Synth>>);

impl Speaker {
    pub fn play(&self, effect: Effect, gain: f32) {
        self.synth().play(effect, gain);
    }

    pub(super) fn synth(&self) -> MutexGuard<'_, Synth> {
        self.0.lock().expect("the synthesiser does not panic")
    }

    pub(super) fn samples(&self) -> Stream {
        Stream { speaker: self.clone(), block: [0.0; BLOCK_SAMPLES], played: BLOCK_SAMPLES }
    }
}

pub(super) fn set_volume(speaker: Res<Speaker>, settings: Res<Settings>) {
    // Squared, so that the slider's steps sound even.
    let gain = |percent: u32| (percent as f32 / 100.0).powi(2);
    let mut synth = speaker.synth();
    (synth.volume, synth.music_volume) = (gain(settings.volume), gain(settings.music));
}

pub struct Stream {
    speaker: Speaker,
    block: [f32; BLOCK_SAMPLES],
    played: usize,
}

impl Iterator for Stream {
    type Item = f32;

    fn next(&mut self) -> Option<f32> {
        if self.played == BLOCK_SAMPLES {
            self.speaker.synth().fill(&mut self.block);
            self.played = 0;
        }
        self.played += 1;
        Some(self.block[self.played - 1])
    }
}

impl Source for Stream {
    fn current_span_len(&self) -> Option<usize> {
        None
    }

    fn channels(&self) -> ChannelCount {
        ChannelCount::MIN
    }

    fn sample_rate(&self) -> SampleRate {
        const { SampleRate::new(SAMPLE_RATE).unwrap() }
    }

    fn total_duration(&self) -> Option<Duration> {
        None
    }
}
