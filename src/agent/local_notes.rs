//! What a command remembers from one run to the next: small files that git ignores.
//!
//! Losing a note is harmless. It costs a repeated table or a repeated question.

use std::cmp::Reverse;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;

use crate::owner::{self, WORK_FOLDER};
use crate::text;

/// Of each kind. Nothing tells a hook that a session is over, so the oldest notes make room.
const MOST_NOTES: usize = 200;

pub struct LocalNote {
    work: PathBuf,
    folder: PathBuf,
    file: PathBuf,
}

/// The text of all notes of one kind.
pub fn all(root: &Path, kind: &str) -> String {
    let files = fs::read_dir(root.join(WORK_FOLDER).join(kind)).into_iter().flatten().flatten();
    files.filter_map(|file| fs::read_to_string(file.path()).ok()).join("\n")
}

impl LocalNote {
    pub fn new(root: &Path, kind: &str, subject: &impl Serialize) -> Self {
        let work = root.join(WORK_FOLDER);
        let folder = work.join(kind);
        Self { file: folder.join(text::digest(subject)), folder, work }
    }

    pub fn exists(&self) -> bool {
        self.file.exists()
    }

    /// Opens the note, empty if it is new. Other runs wait until the file is dropped.
    pub fn open(&self) -> io::Result<File> {
        let file = self.open_unlocked()?;
        file.lock().map(|()| file)
    }

    /// Like `open`, but fails at once if another run has the note.
    pub fn try_open(&self) -> Result<File, TryLockError> {
        let file = self.open_unlocked().map_err(TryLockError::Error)?;
        file.try_lock().map(|()| file)
    }

    fn open_unlocked(&self) -> io::Result<File> {
        if !self.exists() {
            owner::create_ignored(&self.work)?;
            fs::create_dir_all(&self.folder)?;
            self.make_room()?;
        }
        File::options().read(true).write(true).create(true).truncate(false).open(&self.file)
    }

    pub fn forget(&self) {
        fs::remove_file(&self.file).ok();
    }

    fn make_room(&self) -> io::Result<()> {
        // The folder could be a link to one that holds other files.
        let is_digest = |name: &str| name.len() == 16 && u64::from_str_radix(name, 16).is_ok();
        let files = fs::read_dir(&self.folder)?.flatten();
        let notes = files.filter(|file| file.file_name().to_str().is_some_and(is_digest));
        let newest_first = notes
            .sorted_by_cached_key(|note| Reverse(note.metadata().and_then(|m| m.modified()).ok()));
        for old in newest_first.skip(MOST_NOTES - 1) {
            fs::remove_file(old.path()).ok();
        }
        Ok(())
    }
}
