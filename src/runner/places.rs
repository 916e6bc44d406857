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

    /// 0.3.0 named it by the key.
    pub fn log(&self, id: &Id, key: &str) -> PathBuf {
        let [own, earlier] = [&id.to_string(), key]
            .map(|name| self.0.join("logs").join(format!("{}.log", plain_name(name))));
        if !own.exists() && earlier.exists() { earlier } else { own }
    }

    /// `git clean` may have removed it.
    pub fn create(&self) -> io::Result<()> {
        owner::create_ignored(&self.0)?;
        fs::create_dir_all(self.0.join("logs"))
    }
}
