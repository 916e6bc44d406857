//! What one process tells the others of its account, for exactly as long as it lives.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

use crate::files;

pub(super) const FOLDER: &str = "live";
/// Apart from the content, since Windows lets nobody read a file that is locked.
const LOCK: &str = "lock";
const CONTENT: &str = "content";

pub struct Notice {
    /// A child that is given this keeps the notice up after this process has been killed.
    pub lock: File,
    _folder: TempDir,
}

impl Notice {
    /// Also clears away what killed processes have left.
    pub(super) fn post(state: &Path, subject: &str, content: &[u8]) -> io::Result<Self> {
        files::create_private_folder(state)?;
        fs::create_dir_all(state.join(FOLDER))?;
        for left in
            all(state, "")?.filter(|notice| notice.join(CONTENT).exists() && is_left(notice))
        {
            fs::remove_dir_all(left).ok();
        }
        let folder = Builder::new().prefix(subject).tempdir_in(state.join(FOLDER))?;
        let lock = File::create_new(folder.path().join(LOCK))?;
        lock.lock()?;
        let mut file =
            files::open_private(&folder.path().join(CONTENT), File::options().write(true))?;
        io::Write::write_all(&mut file, content)?;
        Ok(Self { lock, _folder: folder })
    }

    /// The content of a living process's notice whose subject starts so.
    pub(super) fn read(state: &Path, subject: &str) -> Option<Vec<u8>> {
        fs::read(
            all(state, subject)
                .ok()?
                .find(|notice| is_held(notice).unwrap_or(false))?
                .join(CONTENT),
        )
        .ok()
    }

    /// Also true when that cannot be told, as with too many open files.
    pub(super) fn is_posted(state: &Path, subject: &str) -> bool {
        match all(state, subject) {
            Ok(mut found) => found.any(|notice| !is_left(&notice)),
            Err(cause) => cause.kind() != io::ErrorKind::NotFound,
        }
    }
}

fn all(state: &Path, subject: &str) -> io::Result<impl Iterator<Item = PathBuf>> {
    let entries = fs::read_dir(state.join(FOLDER))?.flatten();
    let fitting =
        entries.filter(move |entry| entry.file_name().to_string_lossy().starts_with(subject));
    Ok(fitting.map(|entry| entry.path()))
}

fn is_held(notice: &Path) -> io::Result<bool> {
    Ok(matches!(File::open(notice.join(LOCK))?.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn is_left(notice: &Path) -> bool {
    is_held(notice).map_or_else(|cause| cause.kind() == io::ErrorKind::NotFound, |is_held| !is_held)
}
