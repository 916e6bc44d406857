//! The right to write a board. It ends with its value, or with the process.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use same_file::Handle;

use super::{LOCK, Owner, POINTER, RECORD, WORK_FOLDER, create_ignored};
use crate::error::{Error, Reason, Result};

pub struct Ownership {
    root: PathBuf,
    work: PathBuf,
    safe: PathBuf,
    owner: Owner,
    /// The first outlasts a removal of the work folder, as by `git clean`.
    locks: [Option<Handle>; 2],
}

impl Ownership {
    /// Takes the board with these work and safekeeping folders, or names the process that has it.
    pub fn take(root: &Path, work: &Path, safe: &Path, owner: &Owner) -> Result<Self> {
        let [root, work, safe] = [root, work, safe].map(Path::to_owned);
        let mut ownership = Self { root, work, safe, owner: owner.clone(), locks: [None, None] };
        ownership.retake().map(|_| ownership)
    }

    /// Takes the locks that it does not hold, as when their files were removed. Says whether
    /// there were any.
    pub fn retake(&mut self) -> Result<bool> {
        let mut was_lost = false;
        for (place, path) in self.lock_paths().enumerate() {
            if Handle::from_path(&path).is_ok_and(|current| self.locks[place] == Some(current)) {
                continue;
            }
            let lock = self.lock(&path).and_then(|file| file.map(Handle::from_file).transpose());
            self.locks[place] =
                Some(lock.map_err(|cause| self.unusable(&cause))?.ok_or_else(|| self.taken())?);
            was_lost = true;
        }
        // A full disk or a read-only project root must not keep the board from being read.
        if was_lost && let Err(cause) = self.advertise() {
            tracing::warn!("kanban commands will need --url to find this board: {cause}");
        }
        Ok(was_lost)
    }

    /// Goes on, without letting go, in the place that the project was moved to.
    pub fn follow(&mut self, root: &Path, work: &Path, safe: &Path) -> Result<()> {
        [self.root, self.work, self.safe] = [root, work, safe].map(Path::to_owned);
        self.retake().map(|_| drop(self.advertise()))
    }

    /// Puts back the owner's record, or the way to it, if one was removed.
    pub fn stay_findable(&self) {
        let signs = [self.work.join(RECORD), self.root.join(WORK_FOLDER).join(POINTER)];
        if self.root.exists() && !signs.iter().all(|sign| sign.exists()) {
            self.advertise().ok();
        }
    }

    /// Outside a repository the lasting lock is on the board's folder itself, where that can be.
    fn lock_paths(&self) -> impl Iterator<Item = PathBuf> + use<> {
        let data = self.work.parent().filter(|_| cfg!(unix)).map(Path::to_owned);
        let lasting = if self.safe == self.work { data } else { Some(self.safe.join(LOCK)) };
        lasting.into_iter().chain([self.work.join(LOCK)])
    }

    fn lock(&self, path: &Path) -> io::Result<Option<File>> {
        create_ignored(&self.work)?;
        fs::create_dir_all(&self.safe)?;
        let file = if path.is_dir() {
            File::open(path)?
        } else {
            File::options().create(true).truncate(false).write(true).open(path)?
        };
        // A client that looks for the owner holds the lock for an instant.
        for _ in 0..20 {
            match file.try_lock() {
                Ok(()) => return Ok(Some(file)),
                Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
                // Some network file systems lock only files.
                Err(TryLockError::Error(_)) if path.is_dir() => return Ok(Some(file)),
                Err(TryLockError::Error(cause)) => return Err(cause),
            }
        }
        Ok(None)
    }

    fn advertise(&self) -> io::Result<()> {
        fs::write(self.work.join(RECORD), serde_json::to_vec(&self.owner)?)?;
        let signpost = self.root.join(WORK_FOLDER);
        create_ignored(&signpost)?;
        // Relative, so that a copy of the project does not lead to the original's board.
        let work = self.work.strip_prefix(dunce::canonicalize(&self.root)?).unwrap_or(&self.work);
        fs::write(signpost.join(POINTER), work.to_string_lossy().as_bytes())
    }

    fn unusable(&self, cause: &io::Error) -> Error {
        Error::unavailable(format!(
            "cannot use the board's folder {}: {cause}",
            self.work.display()
        ))
    }

    fn taken(&self) -> Error {
        let owner = Owner::read(&self.work).filter(|owner| *owner != self.owner);
        Error::unavailable(format!(
            "the board in {} is already owned by {}; use that, or stop it first",
            self.work.parent().unwrap_or(&self.work).display(),
            owner.map_or("another process".into(), |owner| owner.to_string())
        ))
        .because(Reason::OwnedElsewhere)
    }
}
