//! Saving a file that somebody would miss.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Leaves either the old file or the whole new one, whenever the power fails. A link is followed,
/// and a file keeps its permissions.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let create = |path: &Path| std::fs::File::create_new(path);
    let mut file = tempfile::Builder::new().make_in(folder, create)?;
    if let Ok(old) = path.metadata() {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    Ok(())
}

/// Makes a file that only its owner can read, and fails if there is one already.
pub fn write_new_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    private_file_beside(path, bytes)?.persist_noclobber(path)?;
    Ok(())
}

/// Like [`write_new_private`], but it replaces a file that is there. A link is followed.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = std::fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    private_file_beside(&path, bytes)?.persist(path)?;
    Ok(())
}

/// Like [`write_new_private`], but a file that is there is [`set_aside`], and this gives where. It
/// moves only once the new one is on the disk, so a full disk changes nothing.
pub fn replace_keeping_old(path: &Path, bytes: &[u8], label: &str) -> io::Result<Option<PathBuf>> {
    let new = private_file_beside(path, bytes)?;
    let kept = is_taken(path).then(|| set_aside(path, label)).transpose()?;
    if let Err(error) = new.persist(path) {
        kept.iter().try_for_each(|kept| std::fs::rename(kept, path))?;
        return Err(error.into());
    }
    Ok(kept)
}

/// Renames `name.ext` to the first of `name.LABEL-1.ext`, `name.LABEL-2.ext`... that is free.
pub fn set_aside(path: &Path, label: &str) -> io::Result<PathBuf> {
    let extension = path.extension().unwrap_or_default().display();
    let mut names =
        (1..).map(|number| path.with_extension(format!("{label}-{number}.{extension}")));
    let kept = names.find(|name| !is_taken(name)).expect("numbers never run out");
    std::fs::rename(path, &kept)?;
    Ok(kept)
}

/// Fails if `output` is one of `inputs`, by whatever path or link.
pub fn refuse_own_input<'a>(
    output: Option<&Path>,
    inputs: impl IntoIterator<Item = Option<&'a Path>>,
) -> io::Result<()> {
    // Comparing opens both, which would disturb a pipe.
    let Some(output) = output.filter(|output| output.is_file()) else { return Ok(()) };
    let is_output =
        |input: &&Path| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    match inputs.into_iter().flatten().find(is_output) {
        None => Ok(()),
        Some(input) => Err(io::Error::other(format!(
            "writing {} would destroy {}, which this command also reads: choose another name",
            output.display(),
            input.display()
        ))),
    }
}

/// A link that leads nowhere takes a name too.
fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

fn private_file_beside(path: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}
