//! Where each base was when the board last agreed with it. A reset or a rebase may take landed work out.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::repository::{Repository, plain_name};
use crate::files;
use crate::repo::{Checkout, branch_contains, lacks_branch, tip_of};

const FOLDER: &str = "bases";

/// The names of the local bases that no longer have their noted commit. A clone has no notes.
pub fn rewritten_bases(project: &Path) -> Vec<String> {
    let Ok(Some(checkout)) = Checkout::around(project) else { return Vec::new() };
    let notes =
        fs::read_dir(checkout.private_folder().join(FOLDER)).into_iter().flatten().flatten();
    let rewritten = notes.filter_map(|note| read(&note.path())).filter(|(commit, name)| {
        tip_of(&checkout, name).as_ref() != Some(commit)
            && !branch_contains(project, name, commit)
            && !lacks_branch(project, name)
    });
    rewritten.map(|(_, name)| name).collect()
}

impl Repository {
    /// Whether `base` has the commit that was last noted.
    pub fn has_only_advanced(&self, base: &str) -> io::Result<bool> {
        let Some((noted, _)) = read(&self.base_note()) else { return Ok(true) };
        Ok(noted == base || self.has(&noted)? && self.contains(base, &noted)?)
    }

    /// What it had when it was noted, and `base` lacks; `None` if git has pruned that.
    pub fn lost_commits(&self, base: &str) -> Option<Vec<String>> {
        self.git.lines(["rev-list", &read(&self.base_note())?.0, "--not", base, "--"]).ok()
    }

    pub fn note_base(&self, base: &str) -> io::Result<()> {
        fs::create_dir_all(self.private.join(FOLDER))?;
        files::replace(&self.base_note(), format!("{base} {}", self.shown_base()).as_bytes())
    }

    fn base_note(&self) -> PathBuf {
        self.private.join(FOLDER).join(plain_name(self.shown_base()))
    }
}

fn read(note: &Path) -> Option<(String, String)> {
    fs::read_to_string(note)
        .ok()?
        .split_once(' ')
        .map(|(commit, name)| (commit.into(), name.into()))
}
