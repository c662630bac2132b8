//! The bot's window opens first, because a desktop gives the keyboard to the newest window. Asking
//! to open without the focus does nothing on X11 or Wayland.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use anyhow::Context;
use bevy::diagnostic::FrameCount;
use bevy::prelude::*;

/// By this frame a window has been shown and drawn in.
const SHOWN_BY_FRAME: u32 = 3;
/// The player's window opens after this long, whatever has become of the bot's.
const OPENING_LIMIT: Duration = Duration::from_secs(30);

/// The demo's second process, which must not outlive the first.
pub struct BotWindow(Child);

impl BotWindow {
    /// Runs this program again with `arguments`, and waits until its window is up.
    pub fn open(arguments: impl IntoIterator<Item = String>) -> anyhow::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(arguments).stdin(Stdio::null()).stdout(Stdio::piped());
        let mut child = command.spawn().context("cannot open the bot's window")?;
        let mut output = child.stdout.take().expect("it is piped");
        let (announced, announcement) = mpsc::channel();
        std::thread::spawn(move || announced.send(output.read_exact(&mut [0])));
        if !matches!(announcement.recv_timeout(OPENING_LIMIT), Ok(Ok(()))) {
            warn!("the bot's window has not opened");
        }
        Ok(Self(child))
    }
}

impl Drop for BotWindow {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// In the bot's process, tells [`BotWindow::open`] that the window is up.
pub fn announce_bot_window(frames: Res<FrameCount>) {
    if frames.0 == SHOWN_BY_FRAME {
        // This fails only if the player's process has stopped listening.
        let _ = writeln!(std::io::stdout());
    }
}
