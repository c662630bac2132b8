//! Plays the speaker on the system's default device, whichever that is by now.

use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;

use anyhow::Context;
use bevy::prelude::*;
use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{self, BufferSize, StreamError};
use rodio::{DeviceSinkBuilder, MixerDeviceSink};

use super::speaker::Speaker;

const CHECK_EVERY: Duration = Duration::from_millis(500);
/// A device holds two buffers, and the speaker a block of its own: 19 ms in all.
const USUAL_BUFFER: Duration = Duration::from_micros(6_667);
const LONGEST_BUFFER: Duration = Duration::from_millis(54);
/// So many gaps in the sound between two checks mean that this computer needs longer buffers.
const TOO_MANY_GAPS: usize = 4;

pub fn play_on_default_device(speaker: Res<Speaker>) {
    let mut output = Output::new(System(speaker.clone()));
    std::thread::spawn(move || {
        let mut playing = None;
        loop {
            // ALSA would print the same complaints at every try.
            #[cfg(target_os = "linux")]
            let _quiet = alsa::Output::local_error_handler();
            playing = output.check(playing);
            std::thread::sleep(CHECK_EVERY);
        }
    });
}

trait Devices {
    /// It plays until it is dropped.
    type Stream;

    fn default_id(&self) -> Option<String>;
    fn open_default(
        &self,
        buffer: Duration,
        errors: SyncSender<StreamError>,
    ) -> anyhow::Result<Self::Stream>;
}

struct System(Speaker);

impl Devices for System {
    type Stream = MixerDeviceSink;

    fn default_id(&self) -> Option<String> {
        Some(cpal::default_host().default_output_device()?.id().ok()?.to_string())
    }

    fn open_default(
        &self,
        buffer: Duration,
        errors: SyncSender<StreamError>,
    ) -> anyhow::Result<MixerDeviceSink> {
        let device = cpal::default_host().default_output_device().context("there is no device")?;
        let frames =
            f64::from(device.default_output_config()?.sample_rate()) * buffer.as_secs_f64();
        let mut sink = DeviceSinkBuilder::from_device(device)?
            .with_buffer_size(BufferSize::Fixed((frames as u32).max(1)))
            // On a device that has gone, ALSA's thread calls this as fast as it can.
            .with_error_callback(move |error| drop(errors.try_send(error)))
            .open_sink_or_fallback()?;
        sink.log_on_drop(false);
        sink.mixer().add(self.0.samples());
        Ok(sink)
    }
}

struct Playing<S> {
    _stream: S,
    device: Option<String>,
    errors: Receiver<StreamError>,
}

struct Output<D> {
    devices: D,
    buffer: Duration,
    has_told_of_silence: bool,
}

impl<D: Devices> Output<D> {
    fn new(devices: D) -> Self {
        Self { devices, buffer: USUAL_BUFFER, has_told_of_silence: false }
    }

    /// Gives back `playing`, or what has taken its place.
    fn check(&mut self, playing: Option<Playing<D::Stream>>) -> Option<Playing<D::Stream>> {
        let device = self.devices.default_id();
        // The old stream is closed first, since a device may take only one.
        let kept = playing.filter(|playing| playing.device == device && self.is_sound(playing));
        kept.or_else(|| self.open(device))
    }

    fn is_sound(&mut self, playing: &Playing<D::Stream>) -> bool {
        let errors = Vec::from_iter(playing.errors.try_iter().take(2 * TOO_MANY_GAPS));
        if errors.iter().any(|error| *error != StreamError::BufferUnderrun) {
            return false;
        }
        let crackles = errors.len() >= TOO_MANY_GAPS && self.buffer * 2 <= LONGEST_BUFFER;
        self.buffer *= if crackles { 2 } else { 1 };
        !crackles
    }

    fn open(&mut self, device: Option<String>) -> Option<Playing<D::Stream>> {
        let (sender, errors) = mpsc::sync_channel(2 * TOO_MANY_GAPS);
        let opened = self.devices.open_default(self.buffer, sender);
        match &opened {
            Ok(_) => debug!("sound plays, with buffers of {:.0?}", self.buffer),
            Err(cause) if !self.has_told_of_silence => info!("no sound for now: {cause:#}"),
            Err(_) => {}
        }
        self.has_told_of_silence = opened.is_err();
        Some(Playing { _stream: opened.ok()?, device, errors })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Plugged(Option<&'static str>);

    impl Devices for Plugged {
        type Stream = (&'static str, Duration, SyncSender<StreamError>);

        fn default_id(&self) -> Option<String> {
            self.0.map(str::to_owned)
        }

        fn open_default(
            &self,
            buffer: Duration,
            errors: SyncSender<StreamError>,
        ) -> anyhow::Result<Self::Stream> {
            Ok((self.0.context("none")?, buffer, errors))
        }
    }

    #[test]
    fn sound_follows_the_default_device_through_a_time_with_none() {
        let (mut output, mut playing) = (Output::new(Plugged(None)), None);
        for device in [None, Some("headset"), Some("speakers"), None, Some("headset")] {
            output.devices.0 = device;
            playing = output.check(playing);
            assert_eq!(playing.as_ref().map(|it| it._stream.0), device);
        }
    }

    #[test]
    fn a_stream_that_fails_is_opened_again_and_one_that_crackles_gets_longer_buffers() {
        let mut output = Output::new(Plugged(Some("default")));
        let mut after = |error: StreamError, times| {
            let playing = output.check(None).unwrap();
            let old = playing._stream.2.clone();
            (0..times).for_each(|_| old.send(error.clone()).unwrap());
            let playing = output.check(Some(playing)).unwrap();
            (old.send(error).is_err(), playing._stream.1)
        };
        assert_eq!(after(StreamError::DeviceNotAvailable, 1), (true, USUAL_BUFFER));
        assert_eq!(after(StreamError::BufferUnderrun, 1), (false, USUAL_BUFFER));
        for (is_new, times) in [(true, 2), (true, 4), (true, 8), (false, 8)] {
            let buffer = USUAL_BUFFER * times;
            assert_eq!(after(StreamError::BufferUnderrun, TOO_MANY_GAPS), (is_new, buffer));
        }
    }
}
