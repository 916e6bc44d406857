//! Facts that are noted in the git folder, so that no clone and no board file can claim them.

use std::path::PathBuf;
use std::{fs, io};

use super::Project;

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Note {
    /// A run has told this board that it pushes branches.
    Shared,
    /// A call has queued work, and `kanban land` has not finished with it.
    Queued,
}

impl Project {
    pub fn note(&self, note: Note) {
        self.private_file_to_write(note.into()).and_then(|file| fs::write(file, "")).ok();
    }

    pub fn has_noted(&self, note: Note) -> bool {
        self.private_file(note.into()).is_some_and(|file| file.exists())
    }

    pub fn forget(&self, note: Note) {
        self.private_file(note.into()).map(fs::remove_file);
    }

    /// With its folder made.
    pub(super) fn private_file_to_write(&self, kind: &str) -> io::Result<PathBuf> {
        let outside = || io::Error::other("the project is in no git repository");
        let file = self.private_file(kind).ok_or_else(outside)?;
        file.parent().map(fs::create_dir_all).transpose()?;
        Ok(file)
    }
}
