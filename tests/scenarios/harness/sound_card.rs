//! An ALSA device that plays into a pipe. Reading that in real time paces it like a sound card.

use super::World;
use std::io::Read;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub const SAMPLE_RATE: usize = 44_100;
const BLOCK_SAMPLES: usize = 441;

pub struct SoundCard(Arc<Mutex<Vec<f32>>>);

impl World {
    /// The default device of the next program that plays anything.
    pub fn sound_card(&self) -> SoundCard {
        let pipe = self.path("sound.pipe");
        assert!(self.command("mkfifo", "sound.pipe").status().unwrap().success());
        let device = format!(
            "pcm.!default {{ type plug; slave {{ format S16_LE; rate {SAMPLE_RATE}; channels 1
                pcm {{ type file; format raw; file {pipe:?}; slave.pcm null }} }} }}"
        );
        std::fs::write(self.path(".asoundrc"), device).unwrap();
        let card = SoundCard(Arc::default());
        let recording = card.0.clone();
        // With both ends it opens at once, and can be shrunk before anything is in it.
        let mut pipe = std::fs::File::options().read(true).write(true).open(pipe).unwrap();
        // The usual pipe would hold three quarters of a second.
        nix::fcntl::fcntl(&pipe, nix::fcntl::FcntlArg::F_SETPIPE_SZ(4096)).unwrap();
        std::thread::spawn(move || {
            let (mut block, mut next_at) = ([[0; 2]; BLOCK_SAMPLES], None);
            while pipe.read_exact(block.as_flattened_mut()).is_ok() {
                let due = next_at.get_or_insert_with(Instant::now);
                let samples = block.map(|bytes| f32::from(i16::from_le_bytes(bytes)) / 32768.0);
                recording.lock().unwrap().extend(samples);
                *due += Duration::from_secs(BLOCK_SAMPLES as u64) / SAMPLE_RATE as u32;
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
            }
        });
        card
    }
}

impl SoundCard {
    pub fn position(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    pub fn since(&self, position: usize) -> Vec<f32> {
        self.0.lock().unwrap()[position..].to_vec()
    }

    /// Lets what is on its way play out, and then records.
    pub fn listen(&self, seconds: usize) -> Vec<f32> {
        let start = self.position() + SAMPLE_RATE;
        super::wait_until(|| self.position() >= start + seconds * SAMPLE_RATE);
        self.since(start)
    }
}
