//! Plays the speaker on the system's default device, whichever that is by now.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use bevy::prelude::*;
use rodio::cpal::traits::{DeviceTrait, HostTrait};
use rodio::cpal::{self, BufferSize, StreamError, SupportedBufferSize};
use rodio::{DeviceSinkBuilder, MixerDeviceSink};

use super::speaker::Speaker;

/// An error brings the next check forward, but only to the shorter of these.
const CHECK_EVERY: [Duration; 2] = [Duration::from_millis(30), Duration::from_millis(500)];
/// A device holds two buffers, and the speaker a block of its own: 17 ms in all.
const USUAL_BUFFER: Duration = Duration::from_millis(8);
const LONGEST_BUFFER: Duration = Duration::from_millis(64);
/// So many gaps in the sound, within so long, mean that this computer needs longer buffers.
const TOO_MANY_GAPS: usize = 4;
const GAPS_COUNT_FOR: Duration = Duration::from_secs(10);
const CLOSING_LIMIT: Duration = Duration::from_millis(200);

pub fn play_on_default_device(speaker: Res<Speaker>) {
    let mut output = Output::new(System { speaker: speaker.clone(), is_first_try: true });
    thread::spawn(move || {
        let mut playing = None;
        loop {
            // ALSA would print the same complaints at every try.
            #[cfg(target_os = "linux")]
            let _quiet = alsa::Output::local_error_handler();
            playing = output.check(Instant::now(), playing);
            thread::sleep(CHECK_EVERY[0]);
            thread::park_timeout(CHECK_EVERY[1]);
        }
    });
}

trait Devices {
    /// It plays until it is dropped.
    type Stream;

    fn default_id(&self) -> Option<String>;
    fn open(
        &mut self,
        buffer: Duration,
        errors: SyncSender<StreamError>,
    ) -> anyhow::Result<Self::Stream>;
}

struct System {
    speaker: Speaker,
    is_first_try: bool,
}

struct Sink(Option<MixerDeviceSink>);

impl Drop for Sink {
    /// cpal waits for its thread, which never ends if the device went in the middle of a write.
    fn drop(&mut self) {
        let (sink, (closed, is_closed)) = (self.0.take(), mpsc::channel::<()>());
        thread::spawn(move || drop((sink, closed)));
        let _ = is_closed.recv_timeout(CLOSING_LIMIT);
    }
}

fn open_sink(
    device: cpal::Device,
    buffer: Duration,
    errors: SyncSender<StreamError>,
) -> anyhow::Result<MixerDeviceSink> {
    let (config, checker) = (device.default_output_config()?, thread::current());
    let wanted = (f64::from(config.sample_rate()) * buffer.as_secs_f64()) as u32;
    let frames = match *config.buffer_size() {
        SupportedBufferSize::Range { min, max } => wanted.min(max).max(min),
        SupportedBufferSize::Unknown => wanted,
    };
    // On a device that has gone, ALSA's thread calls this as fast as it can.
    let report = move |error| {
        let _ = errors.try_send(error);
        checker.unpark();
    };
    let builder = DeviceSinkBuilder::from_device(device)?.with_error_callback(report);
    Ok(builder.with_buffer_size(BufferSize::Fixed(frames.max(1))).open_sink_or_fallback()?)
}

impl Devices for System {
    type Stream = Sink;

    fn default_id(&self) -> Option<String> {
        Some(cpal::default_host().default_output_device()?.id().ok()?.to_string())
    }

    fn open(&mut self, buffer: Duration, errors: SyncSender<StreamError>) -> anyhow::Result<Sink> {
        let (host, open) = (cpal::default_host(), |it| open_sink(it, buffer, errors.clone()));
        let mut opened = host.default_output_device().context("there is no device").and_then(open);
        // Later on, another device would be taken from a sound server that is only restarting.
        if std::mem::take(&mut self.is_first_try) && opened.is_err() {
            let is_real = |device: &cpal::Device| {
                device.description().is_ok_and(|it| it.driver().is_some_and(|name| name != "null"))
            };
            opened = host
                .output_devices()?
                .filter(is_real)
                .map(open)
                .find(Result::is_ok)
                .unwrap_or(opened);
        }
        let mut sink = opened?;
        debug!("sound plays: {:?}", sink.config());
        sink.log_on_drop(false);
        sink.mixer().add(self.speaker.samples());
        Ok(Sink(Some(sink)))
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
    gaps: VecDeque<Instant>,
    has_told_of_silence: bool,
}

impl<D: Devices> Output<D> {
    fn new(devices: D) -> Self {
        Self { devices, buffer: USUAL_BUFFER, gaps: VecDeque::new(), has_told_of_silence: false }
    }

    /// Gives back `playing`, or what has taken its place.
    fn check(
        &mut self,
        now: Instant,
        playing: Option<Playing<D::Stream>>,
    ) -> Option<Playing<D::Stream>> {
        let device = self.devices.default_id();
        // The old stream is closed first, since a device may take only one.
        let kept = playing.filter(|it| it.device == device && self.can_play_on(now, it));
        kept.or_else(|| self.open(device))
    }

    fn can_play_on(&mut self, now: Instant, playing: &Playing<D::Stream>) -> bool {
        let errors = Vec::from_iter(playing.errors.try_iter().take(TOO_MANY_GAPS));
        // A failure is a gap too, since that is how cpal reports an underrun on a bare ALSA device.
        self.gaps.extend(errors.first().map(|_| now));
        self.gaps.retain(|at| now - *at < GAPS_COUNT_FOR);
        let crackles = self.gaps.len() >= TOO_MANY_GAPS && self.buffer < LONGEST_BUFFER;
        if crackles {
            self.buffer *= 2;
            self.gaps.clear();
        }
        !crackles && errors.iter().all(|error| *error == StreamError::BufferUnderrun)
    }

    fn open(&mut self, device: Option<String>) -> Option<Playing<D::Stream>> {
        let (sender, errors) = mpsc::sync_channel(TOO_MANY_GAPS);
        let opened = self.devices.open(self.buffer, sender);
        if let (Err(cause), false) = (&opened, self.has_told_of_silence) {
            info!("no sound for now: {cause:#}");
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

        fn open(
            &mut self,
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
            playing = output.check(Instant::now(), playing);
            assert_eq!(playing.as_ref().map(|it| it._stream.0), device);
        }
    }

    #[test]
    fn a_stream_that_fails_is_opened_again_and_one_that_crackles_gets_longer_buffers() {
        use StreamError::{BufferUnderrun, DeviceNotAvailable};
        let (mut output, mut now) = (Output::new(Plugged(Some("default"))), Instant::now());
        let mut playing = output.check(now, None);
        // Gives whether the stream is a new one, and its buffer.
        let mut after = |error: StreamError, seconds| {
            let old = playing.as_ref().unwrap()._stream.2.clone();
            old.send(error.clone()).unwrap();
            now += Duration::from_secs(seconds);
            playing = output.check(now, playing.take());
            let new = &playing.as_ref().unwrap()._stream;
            (old.send(BufferUnderrun).is_err(), new.1.as_millis())
        };
        assert_eq!([(); 5].map(|()| after(DeviceNotAvailable, 60)), [(true, 8); 5]);
        assert_eq!([(); 5].map(|()| after(BufferUnderrun, 60)), [(false, 8); 5]);
        assert_eq!(
            [(); 3].map(|()| after(BufferUnderrun, 1)),
            [(false, 8), (false, 8), (true, 16)]
        );
        let buffers = [(); 16].map(|()| after(DeviceNotAvailable, 1).1);
        assert_eq!([buffers[2], buffers[3], buffers[15]], [16, 32, 64]);
    }
}
