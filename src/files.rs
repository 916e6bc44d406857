//! Writing a small file that a person also edits, keeping files from other accounts, and what
//! macOS and Windows ask of any write.

use std::io::{self, Write};
#[cfg(unix)]
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;
use std::time::Duration;
use std::{fs, thread};

use tempfile::{Builder, NamedTempFile};

use crate::text;

const HELD_TRIES: usize = 100;
const HELD_PAUSE: Duration = Duration::from_millis(20);

/// Whether it is safe as the name of a file and in that of a branch.
pub fn is_plain(name: &str) -> bool {
    name.len() <= 80
        && name.starts_with(|first: char| first.is_ascii_alphanumeric())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
}

pub fn plain_name(name: &str) -> String {
    if is_plain(name) { name.into() } else { text::digest(&name) }
}

pub fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// Writes the file whole or not at all, through any link, keeping its permissions.
pub fn replace(file: &Path, content: &[u8]) -> io::Result<()> {
    let file = dunce::canonicalize(file).unwrap_or_else(|_| file.to_owned());
    let draft = draft(&Builder::new(), &file, content)?.into_temp_path();
    rename_when_free(&file, || fs::rename(&draft, &file))
}

/// Writes the file whole or not at all, and fails if there is one already.
pub fn create(file: &Path, content: &[u8]) -> io::Result<()> {
    let draft = draft(&Builder::new(), file, content)?;
    draft.persist_noclobber(file).map(drop).map_err(io::Error::from)
}

/// Saves `content` beside the file as `NAME.XXXXXX.bak`, which is removed again unless it is kept.
pub fn back_up(file: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let mut prefix = file.file_name().unwrap_or_default().to_owned();
    prefix.push(".");
    draft(Builder::new().prefix(&prefix).suffix(".bak"), file, content)
}

/// Opens a file, or creates it, for this account alone. For any file with the board's text.
pub fn open_private(file: &Path, options: &mut fs::OpenOptions) -> io::Result<fs::File> {
    make_private(file);
    #[cfg(unix)]
    options.mode(0o600);
    options.create(true).open(file)
}

/// Creates a folder, or takes the one that is there, for this account alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder).inspect(|()| make_private(folder))
}

/// Shuts other accounts out, on a volume that can. A link is left alone, since a cloned
/// repository can point it anywhere.
#[cfg_attr(not(unix), expect(unused_variables))]
pub fn make_private(path: &Path) {
    #[cfg(unix)]
    if let Ok(found) = fs::symlink_metadata(path)
        && !found.is_symlink()
        && found.mode() & 0o077 != 0
    {
        fs::set_permissions(path, fs::Permissions::from_mode(found.mode() & !0o077)).ok();
    }
}

/// Opens `file` to those who can use `original`, and to nobody else.
pub fn share_like(file: &fs::File, original: &fs::Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::fchown;
        let has_group = file.metadata()?.gid() == original.gid()
            || fchown(file, None, Some(original.gid())).is_ok();
        // Another group gets what everybody gets.
        let mode = original.mode();
        let mode = if has_group { mode } else { mode & !0o070 | (mode & 0o007) << 3 };
        file.set_permissions(fs::Permissions::from_mode(mode))
    }
    #[cfg(not(unix))]
    file.set_permissions(original.permissions())
}

/// Syncs with `how`. On macOS that is `F_FULLFSYNC`, which shares and some other volumes refuse.
pub fn sync(file: &fs::File, how: fn(&fs::File) -> io::Result<()>) -> io::Result<()> {
    let synced = how(file);
    #[cfg(unix)]
    if cfg!(target_vendor = "apple")
        && let Some(libc::ENOTSUP | libc::ENOTTY | libc::EINVAL) =
            synced.as_ref().err().and_then(io::Error::raw_os_error)
    {
        // SAFETY: the descriptor stays open for as long as `file` is borrowed.
        let status = unsafe { libc::fsync(std::os::fd::AsRawFd::as_raw_fd(file)) };
        return if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
    }
    synced
}

/// Windows refuses a rename while a virus scanner, an indexer or an editor has either file open.
/// This waits for two seconds, unless that program saves `target` meanwhile.
pub fn rename_when_free(
    target: &Path,
    mut rename: impl FnMut() -> io::Result<()>,
) -> io::Result<()> {
    let look = || fs::metadata(target).map(|file| (file.len(), file.modified().ok())).ok();
    let before = look();
    let mut tries = 1;
    loop {
        match rename() {
            Err(cause) if is_held(&cause) => {
                thread::sleep(HELD_PAUSE);
                tries += 1;
                if tries > HELD_TRIES || look() != before {
                    let message = format!("another program may have it open: {cause}");
                    return Err(io::Error::new(cause.kind(), message));
                }
            }
            outcome => return outcome,
        }
    }
}

fn is_held(cause: &io::Error) -> bool {
    // ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION and ERROR_LOCK_VIOLATION.
    let on_windows = cfg!(windows) && matches!(cause.raw_os_error(), Some(5 | 32 | 33));
    // As a Windows share tells it to other systems.
    on_windows || cause.kind() == io::ErrorKind::ResourceBusy
}

fn draft(name: &Builder<'_, '_>, file: &Path, content: &[u8]) -> io::Result<NamedTempFile> {
    let folder = file.parent().unwrap_or(file);
    let original = fs::metadata(file).ok();
    let mut draft = name.make_in(folder, |path| match original {
        Some(_) => open_private(path, fs::File::options().write(true).create_new(true)),
        None => fs::File::create_new(path),
    })?;
    if let Some(original) = original {
        share_like(draft.as_file(), &original)?;
    }
    draft.write_all(content)?;
    sync(draft.as_file(), fs::File::sync_all)?;
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use std::io::ErrorKind::{self, NotFound, ResourceBusy};

    use super::*;

    /// How a rename ends that is refused so many times, and how often it was tried.
    fn rename(refusals: usize, kind: ErrorKind, saves: bool) -> (Result<(), ErrorKind>, usize) {
        let (target, mut tries) = (NamedTempFile::new().unwrap(), 0);
        let outcome = rename_when_free(target.path(), || {
            tries += 1;
            if saves {
                fs::write(target.path(), "edited")?;
            }
            if tries > refusals { Ok(()) } else { Err(kind.into()) }
        });
        (outcome.map_err(|cause| cause.kind()), tries)
    }

    #[test]
    fn a_rename_waits_for_a_held_file_but_not_for_ever_and_never_replaces_a_new_save() {
        assert_eq!(rename(3, ResourceBusy, false), (Ok(()), 4));
        assert_eq!(rename(usize::MAX, ResourceBusy, false), (Err(ResourceBusy), HELD_TRIES));
        assert_eq!(rename(1, ResourceBusy, true), (Err(ResourceBusy), 1));
        assert_eq!(rename(1, NotFound, false), (Err(NotFound), 1));
    }
}
