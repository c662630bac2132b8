//! `peer --invite`: hosting with no server, and keeping the invitation in a file.

use crate::network::{joined, start_host, with_reach};
use crate::output::Report;
use anyhow::{Context, Result, ensure};
use slipframe_netcode::{Venue, holds_data};
use slipframe_rollback::host::{ForwardedAddress, Host, Reach};
use slipframe_rollback::{Invitation, Meeting};
use slipframe_tracks::{read_text, write_private};
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

const MAX_INVITATION_BYTES: usize = 4096;

pub struct Inviting {
    host: Host,
    file: PathBuf,
    /// If the file is a pipe or a terminal, which cannot be replaced.
    stream: Option<File>,
    written: Option<Reach>,
}

impl Inviting {
    /// Returns once the invitation is in `file`.
    pub fn begin(file: &Path, forwarded: Option<ForwardedAddress>) -> Result<Self> {
        ensure!(
            !holds_data(file) || holds_only_an_invitation(file),
            "{} already exists, and is not an invitation: name another file",
            file.display()
        );
        // Opening a pipe waits for its reader, and can still be interrupted here.
        let is_stream = file.metadata().is_ok_and(|found| !found.is_file());
        let stream = is_stream.then(|| File::options().write(true).open(file)).transpose();
        let stream = stream.with_context(|| format!("cannot write {}", file.display()))?;
        let host = start_host(forwarded)?;
        let mut inviting =
            Self { written: Some(host.wait_for_reach()), host, file: file.to_owned(), stream };
        inviting.write()?;
        Ok(inviting)
    }

    /// For a host that has been started again after a crash. The guest has the invitation already.
    pub fn again(file: &Path, host: Host) -> Self {
        Self { host, file: file.to_owned(), stream: None, written: None }
    }

    pub fn venue(&self) -> Venue {
        let (server, room) = (self.host.server().clone(), self.host.room().clone());
        Venue::Friendly { server, meeting: Meeting::Room(room) }
    }

    /// Writes the file again if the network has changed.
    pub fn keep_up(&mut self) {
        if let Some(reach) = self.host.reach().filter(|reach| Some(reach) != self.written.as_ref())
        {
            if self.written.replace(reach).is_some() {
                tracing::warn!("the network has changed, and the invitation may have too");
            }
            if let Err(error) = self.write() {
                tracing::warn!("{error:#}");
            }
        }
    }

    fn write(&mut self) -> Result<()> {
        let Some(reach) = &self.written else { return Ok(()) };
        let (file, line) = (&self.file, format!("{}\n", reach.invitation));
        let written = match self.stream.take() {
            // Closed at once, so that its reader can go on.
            Some(mut stream) => stream.write_all(line.as_bytes()),
            None if file.metadata().is_ok_and(|found| !found.is_file()) => return Ok(()),
            None => write_private(file, line.as_bytes()),
        };
        written.with_context(|| format!("cannot write {}", file.display()))?;
        let advice = joined(&reach.advice(), " ");
        match reach.can_host() {
            Some(true) => tracing::info!("{advice}"),
            _ => tracing::warn!("{advice}"),
        }
        tracing::info!(
            "the invitation is in {}. It shows your address, and lets anybody in",
            file.display()
        );
        Ok(())
    }

    pub fn add_to(&self, report: Report) -> Report {
        self.written.iter().fold(report, with_reach)
    }
}

/// As an earlier run left it.
fn holds_only_an_invitation(file: &Path) -> bool {
    read_text(file, MAX_INVITATION_BYTES).is_ok_and(|read| {
        let text = read.text.trim();
        text.parse::<Invitation>()
            .is_ok_and(|it| it.server.is_in_a_game() && it.to_string() == text)
    })
}
