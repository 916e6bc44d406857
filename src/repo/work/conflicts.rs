//! The files that conflicted when a branch was brought up to date, until its agent hands in.

use std::{fs, io};

use itertools::Itertools;

use super::branch::Branch;
use super::history::Built;
use super::worktree::Worktree;

/// Two pointers of Git LFS with markers between them.
const LARGEST_POINTER: u64 = 4096;

impl Branch {
    pub fn conflicts(&self) -> Vec<String> {
        self.record.conflicts.keys().cloned().collect()
    }

    pub fn add_conflicts(&mut self, built: &Built) -> io::Result<()> {
        self.record
            .conflicts
            .extend(built.conflicts.iter().map(|file| (file.clone(), built.commit.clone())));
        if built.conflicts.is_empty() { Ok(()) } else { self.save() }
    }

    /// Those with markers on disk. Git LFS hides them from a commit.
    pub fn marked_conflicts(&self, worktree: &Worktree) -> Vec<String> {
        let is_marked = |file: &String| {
            let file = worktree.git.folder.join(file);
            let content = file
                .metadata()
                .is_ok_and(|found| found.is_file() && found.len() < LARGEST_POINTER)
                .then(|| fs::read_to_string(file));
            content
                .and_then(Result::ok)
                .is_some_and(|text| text.contains("<<<<<<< ") && text.contains("oid sha256:"))
        };
        self.conflicts().into_iter().filter(is_marked).collect()
    }

    /// Those that are still as git left them.
    pub fn untouched_conflicts(&self, tip: &str) -> io::Result<Vec<String>> {
        let mut untouched = Vec::new();
        for (commit, files) in
            self.record.conflicts.iter().map(|(file, commit)| (commit, file)).into_group_map()
        {
            let changed =
                self.git.entries(["diff-tree", "-r", "-z", "--name-only", commit, tip])?;
            untouched.extend(files.into_iter().filter(|file| !changed.contains(file)).cloned());
        }
        Ok(untouched.into_iter().sorted().collect())
    }

    pub fn clear_conflicts(&mut self) -> io::Result<()> {
        if std::mem::take(&mut self.record.conflicts).is_empty() { Ok(()) } else { self.save() }
    }
}
