//! What one process tells the others of its account, for exactly as long as it lives.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempDir};

use crate::files;

const FOLDER: &str = "live";
/// Apart from the content, since Windows lets nobody read a file that is locked.
const LOCK: &str = "lock";
const CONTENT: &str = "content";

pub struct Notice {
    _lock: File,
    _folder: TempDir,
}

impl Notice {
    /// Also clears away what killed processes have left.
    pub(super) fn post(state: &Path, subject: &str, content: &[u8]) -> io::Result<Self> {
        files::create_private_folder(state)?;
        fs::create_dir_all(state.join(FOLDER))?;
        for left in
            all(state, "").filter(|notice| notice.join(CONTENT).exists() && !is_held(notice))
        {
            fs::remove_dir_all(left).ok();
        }
        let folder = Builder::new().prefix(subject).tempdir_in(state.join(FOLDER))?;
        let lock = File::create_new(folder.path().join(LOCK))?;
        lock.lock()?;
        let mut file =
            files::open_private(&folder.path().join(CONTENT), File::options().write(true))?;
        io::Write::write_all(&mut file, content)?;
        Ok(Self { _lock: lock, _folder: folder })
    }

    /// The content of a living process's notice whose subject starts so.
    pub(super) fn read(state: &Path, subject: &str) -> Option<Vec<u8>> {
        fs::read(all(state, subject).find(|notice| is_held(notice))?.join(CONTENT)).ok()
    }
}

fn all(state: &Path, subject: &str) -> impl Iterator<Item = PathBuf> {
    let entries = fs::read_dir(state.join(FOLDER)).into_iter().flatten().flatten();
    let fitting =
        entries.filter(move |entry| entry.file_name().to_string_lossy().starts_with(subject));
    fitting.map(|entry| entry.path())
}

fn is_held(notice: &Path) -> bool {
    let lock = File::open(notice.join(LOCK));
    lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
