//! Where runs keep their files in the project.

use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::board::Id;
use crate::owner::{self, WORK_FOLDER};
use crate::repo::work::plain_name;

#[derive(Clone)]
pub struct Places(PathBuf);

impl Places {
    pub fn of(root: &Path) -> Self {
        Self(root.join(WORK_FOLDER))
    }

    pub fn earlier_worktrees(&self) -> PathBuf {
        self.0.join("worktrees")
    }

    /// The whole output of a ticket's checks.
    pub fn check_log(&self, id: &Id) -> PathBuf {
        self.named(id, "check.log")
    }

    /// The part of the last failed check's output that its agent is given.
    pub fn failed_check(&self, id: &Id) -> Option<String> {
        fs::read_to_string(self.failed_check_file(id)).ok()
    }

    pub fn failed_check_file(&self, id: &Id) -> PathBuf {
        self.named(id, "failed.log")
    }

    fn named(&self, id: &Id, ending: &str) -> PathBuf {
        self.0.join("logs").join(format!("{}.{ending}", plain_name(&id.to_string())))
    }

    /// The output of a detached run.
    pub fn run_log(&self) -> PathBuf {
        self.0.join("run.log")
    }

    /// `git clean` may have removed it.
    pub fn create(&self) -> io::Result<()> {
        owner::create_ignored(&self.0)?;
        fs::create_dir_all(self.0.join("logs"))
    }
}
