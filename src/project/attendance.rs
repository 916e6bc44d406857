//! Which processes of this machine are checking and landing the project's work.

use std::fs::{File, TryLockError};
use std::io;

use super::Project;

const BY_BOARD: &str = "attended";
const IN_FRONT: &str = "attended-in-front";

impl Project {
    /// For as long as the file is open, the board has its own `kanban land` at work.
    pub fn attend_by_board(&self) -> Option<File> {
        self.share(BY_BOARD)
    }

    /// The same for a run, or a command that waits.
    pub fn attend_in_front(&self) -> Option<File> {
        self.share(IN_FRONT)
    }

    pub fn is_attended(&self) -> bool {
        self.is_shared(BY_BOARD) || self.is_attended_in_front()
    }

    pub fn is_attended_in_front(&self) -> bool {
        self.is_shared(IN_FRONT)
    }

    fn share(&self, kind: &str) -> Option<File> {
        self.lock_file(kind).ok().filter(|file| file.lock_shared().is_ok())
    }

    fn is_shared(&self, kind: &str) -> bool {
        let file = self.private_file(kind).and_then(|path| File::open(path).ok());
        file.is_some_and(|file| file.try_lock().is_err())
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
        let path = self.private_file_to_write(kind)?;
        File::options().read(true).append(true).create(true).open(path)
    }
}
