//! Which processes of this machine are checking and landing the project's work.

use std::fs::{self, File, TryLockError};
use std::io;

use super::Project;

const KIND: &str = "attended";

impl Project {
    /// The project counts as attended for as long as the file is open.
    pub fn attend(&self) -> Option<File> {
        self.lock_file(KIND).ok().filter(|file| file.lock_shared().is_ok())
    }

    /// `None` while another process has the turn at that duty.
    pub fn try_turn(&self, duty: &str) -> io::Result<Option<File>> {
        let file = self.lock_file(duty)?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => Ok(None),
            locked => Ok(locked.map(|()| Some(file))?),
        }
    }

    fn lock_file(&self, kind: &str) -> io::Result<File> {
        let path = self
            .private_file(kind)
            .ok_or_else(|| io::Error::other("the project is in no git repository"))?;
        path.parent().map(fs::create_dir_all).transpose()?;
        File::options().read(true).append(true).create(true).open(path)
    }

    pub fn is_attended(&self) -> bool {
        let file = self.private_file(KIND).and_then(|path| File::open(path).ok());
        file.is_some_and(|file| file.try_lock().is_err())
    }
}
