//! Where runs keep their files, and the locks by which they keep out of each other's way.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use crate::board::Id;
use crate::owner;
use crate::owner::WORK_FOLDER;
use crate::text;

const SLOT_PREFIX: &str = "run-";

/// What stands for a ticket in the names of its branch and its files.
pub fn stem(key: &str, id: &Id) -> String {
    let is_plain = |name: &&str| {
        name.len() <= 64
            && name.starts_with(|first: char| first.is_ascii_alphanumeric())
            && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter))
    };
    let plain = [key, &id.to_string()].into_iter().find(is_plain).map(str::to_owned);
    plain.unwrap_or_else(|| text::digest(id))
}

pub fn is_slot_name(actor: &str) -> bool {
    actor.strip_prefix(SLOT_PREFIX).is_some_and(|number| number.parse::<u32>().is_ok())
}

#[derive(Clone)]
pub struct Places(PathBuf);

impl Places {
    pub fn of(root: &Path) -> Self {
        Self(root.join(WORK_FOLDER))
    }

    pub fn worktrees(&self) -> PathBuf {
        self.0.join("worktrees")
    }

    pub fn log(&self, stem: &str) -> PathBuf {
        self.0.join("logs").join(format!("{stem}.log"))
    }

    /// The first names that no other run has, each with the lock that keeps it.
    pub fn take_slots(&self, count: usize) -> io::Result<Vec<(String, File)>> {
        let names = (1_u32..).map(|number| format!("{SLOT_PREFIX}{number}"));
        let taken = names.map(|name| Ok(self.try_lock("slots", &name)?.map(|lock| (name, lock))));
        taken.filter_map(Result::transpose).take(count).collect()
    }

    /// The names that runs in this project have had.
    pub fn slot_names(&self) -> Vec<String> {
        names_in(&self.0.join("run/slots"))
    }

    /// Whoever has this lock is the only one to start an agent on the ticket.
    pub fn try_ticket(&self, stem: &str) -> io::Result<Option<File>> {
        self.try_lock("tickets", stem)
    }

    pub fn try_main_tree(&self) -> io::Result<Option<File>> {
        self.try_lock("trees", "main")
    }

    pub fn worktrees_lock(&self) -> PathBuf {
        self.0.join("run/trees/linked")
    }

    fn try_lock(&self, kind: &str, name: &str) -> io::Result<Option<File>> {
        let file = self.open(kind, name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(cause)) => Err(cause),
        }
    }

    fn open(&self, kind: &str, name: &str) -> io::Result<File> {
        let folder = self.0.join("run").join(kind);
        owner::create_ignored(&self.0)?;
        fs::create_dir_all(&folder)?;
        File::options().append(true).create(true).open(folder.join(name))
    }
}

pub fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter_map(|entry| entry.file_name().into_string().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_key_becomes_a_name() {
        assert_eq!(stem("KAN-7", &"u-1".into()), "KAN-7");
        for key in ["../KAN-7", "-f", "A B-1", "", "x.lock", "Ü-1"] {
            assert_eq!(stem(key, &"u-1".into()), "u-1");
        }
        assert_eq!(stem("..", &"..".into()).len(), 16);
    }
}
