//! A branch's working tree. A kill at any step leaves a note from which the next holder goes on.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{fs, io};

use super::branch::Branch;
use super::history::Part;
use super::record::Move;
use super::repository::PREFIX;
use crate::repo::Checkout;
use crate::repo::command::Git;

/// What git leaves in a worktree's own folder while it waits for a person.
pub(super) const UNFINISHED: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

#[derive(Clone)]
pub struct Worktree {
    pub(super) git: Git,
    /// The project's folder in it.
    pub folder: PathBuf,
    pub(super) git_folder: PathBuf,
    pub(super) common: PathBuf,
}

impl Worktree {
    pub fn top(&self) -> &Path {
        &self.git.folder
    }

    /// Not the whole git folder: its hooks and settings are a way out of a sandbox.
    pub fn needed_to_commit(&self) -> Vec<PathBuf> {
        let shared = ["objects", "lfs", "refs/heads/kanban", "logs/refs/heads/kanban", "reftable"];
        let shared = shared.into_iter().map(|folder| self.common.join(folder));
        // Packing the refs removes this folder.
        fs::create_dir_all(self.common.join("refs/heads/kanban")).ok();
        shared.chain([self.git_folder.clone()]).filter(|folder| folder.is_dir()).collect()
    }

    /// What must stay unwritable in any sandbox: it names commands for git or the run, or it is the
    /// state of the person's own tree.
    pub fn ways_out(&self) -> Vec<PathBuf> {
        let shared = [
            "hooks",
            "config",
            "info",
            "kanban",
            "HEAD",
            "index",
            "packed-refs",
            "refs/tags",
            "refs/remotes",
        ]
        .map(|name| self.common.join(name));
        let own = ["commondir", "gitdir", "config.worktree"].map(|name| self.git_folder.join(name));
        // Only what exists can be protected.
        fs::File::create_new(self.git_folder.join("config.worktree")).ok();
        shared.into_iter().chain(own).filter(|path| path.exists()).collect()
    }

    /// The git command that was begun here and not ended.
    pub fn unfinished(&self) -> Option<&'static str> {
        UNFINISHED
            .into_iter()
            .find(|(sign, _)| self.git_folder.join(sign).exists())
            .map(|(_, command)| command)
    }

    /// Paths from the top.
    pub fn uncommitted(&self) -> io::Result<Vec<String>> {
        self.git.status("--ignored=no")
    }

    pub(super) fn branch(&self) -> io::Result<Option<String>> {
        self.git.maybe(["symbolic-ref", "--quiet", "HEAD"])
    }
}

impl Branch {
    /// The worktree that it has, if any, whole and in its place.
    pub fn open_worktree(&mut self) -> io::Result<Option<Worktree>> {
        self.take_over_earlier()?;
        let Some(top) =
            self.record.worktree.clone().filter(|top| top.exists() && !self.record.is_unfinished)
        else {
            return Ok(None);
        };
        // The repository was moved, or the worktree was.
        if pointer(&top).is_some_and(|named| {
            !named.exists()
                || self.is_own(&top) && !self.registrations(&top, Some(&named)).contains(&named)
        }) {
            let repair = [OsStr::new("worktree"), "repair".as_ref(), top.as_ref()];
            self.turn().and_then(|git| git.ask(repair)).ok();
        }
        let Some(git_folder) = pointer(&top).filter(|_| self.is_own(&top)) else {
            // In a copy of the repository, it is the original's.
            if !top.starts_with(self.repository.worktrees())
                && pointer(&top).is_some_and(|named| named.exists())
            {
                return Ok(None);
            }
            let top = top.display();
            return Err(io::Error::other(format!(
                "{top} is no longer a worktree of this repository; take what you need from it, and remove it"
            )));
        };
        self.git.expect_plain_worktree(&git_folder, &self.repository.common)?;
        let folder = top.iter().chain(&self.repository.inside).collect();
        let worktree = Worktree {
            git: Git { folder: top, ..self.git.clone() },
            folder,
            git_folder,
            common: self.repository.common.clone(),
        };
        if self.record.moving.is_some() {
            self.clear_locks(&worktree);
            self.finish_move(&worktree)?;
        }
        Ok(Some(worktree))
    }

    pub fn ensure_worktree(&mut self) -> io::Result<Worktree> {
        if let Some(worktree) = self.open_worktree()? {
            return Ok(worktree);
        }
        self.forget_worktree()?;
        let top = self.free_folder()?;
        (self.record.worktree, self.record.is_unfinished) = (Some(top.clone()), true);
        self.save()?;
        self.clear_branch_lock();
        let name = self.name().unwrap_or_default().to_owned();
        self.turn()?.ask([
            OsStr::new("worktree"),
            "add".as_ref(),
            "--no-checkout".as_ref(),
            top.as_ref(),
            name.as_ref(),
        ])?;
        let git = Git { folder: top, ..self.git.clone() };
        git.ask(["read-tree", "--reset", "-u", "HEAD"])?;
        super::furnishing::fill_submodules(&git, &self.git.folder, &[])?;
        self.record.is_unfinished = false;
        self.save()?;
        self.open_worktree()?.ok_or_else(|| io::Error::other("the new worktree is gone"))
    }

    /// Puts the branch and its worktree on `to`. Returns false, and changes nothing, if
    /// uncommitted work is in the way.
    pub fn move_to(&mut self, worktree: &Worktree, to: &str) -> io::Result<bool> {
        let is_on_branch = worktree.branch()? == Some(self.full_name());
        Ok(is_on_branch && (self.expect_tip()? == to || self.switch(worktree, to)?))
    }

    /// Returns false, and changes nothing, if it cannot be done with no conflict.
    pub fn merge_cleanly(&mut self, worktree: &Worktree, parts: &[Part]) -> io::Result<bool> {
        let tip = self.expect_tip()?;
        let built = self.git.join(&tip, parts)?;
        Ok(built.commit == tip
            || built.conflicts.is_empty() && self.move_to(worktree, &built.commit)?)
    }

    /// Like `move_to`, from wherever the worktree is.
    pub(super) fn switch(&mut self, worktree: &Worktree, to: &str) -> io::Result<bool> {
        let (git, from) = (&worktree.git, worktree.git.ask(["rev-parse", "HEAD"])?);
        let is_free = || {
            git.maybe(["update-index", "-q", "--unmerged", "--refresh"]).ok();
            git.ask(["read-tree", "--dry-run", "-m", "-u", &from, to]).is_ok()
        };
        if worktree.unfinished().is_some()
            || !(is_free() || self.undo_preparation(worktree)? && is_free())
        {
            return Ok(false);
        }
        let changed = worktree.uncommitted()?;
        self.record.moving = Some(Move { from, to: to.into(), changed });
        self.save()?;
        self.finish_move(worktree).map(|()| true)
    }

    /// It overwrites only the files that differ between the two, and none of those held work.
    fn finish_move(&mut self, worktree: &Worktree) -> io::Result<()> {
        let git = &worktree.git;
        if let Some(Move { from, to, changed }) = &self.record.moving
            && [from, to].contains(&&git.ask(["rev-parse", "HEAD"])?)
        {
            git.ask(["read-tree", "--reset", "-u", from, to])?;
            git.ask(["update-ref", "-m", "kanban: bring up to date", &self.full_name(), to])?;
            git.ask(["symbolic-ref", "HEAD", &self.full_name()])?;
            super::furnishing::fill_submodules(git, &self.git.folder, changed)?;
        }
        self.record.moving = None;
        self.save()
    }

    /// Returns whether it has none now. One with anything that is on no branch stays.
    pub fn remove_worktree(&mut self, with_ignored: bool) -> io::Result<bool> {
        if let Some(worktree) = self.open_worktree()? {
            let files = worktree.git.status(if with_ignored {
                "--ignored=no"
            } else {
                "--ignored=matching"
            })?;
            // A submodule's commits may be nowhere else.
            let has_more =
                worktree.unfinished().is_some() || worktree.git_folder.join("modules").exists();
            if !files.is_empty()
                || has_more
                || worktree.git_folder.join("locked").exists()
                || worktree.branch()?.is_none()
            {
                return Ok(false);
            }
            self.record.is_unfinished = true;
            self.save()?;
        }
        self.forget_worktree().map(|()| true)
    }

    /// For when no process of the ticket is left, so that each of git's locks is a dead one's.
    pub(super) fn clear_locks(&self, worktree: &Worktree) {
        let files = fs::read_dir(&worktree.git_folder)
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path());
        for lock in files.filter(|file| file.extension() == Some("lock".as_ref())) {
            fs::remove_file(lock).ok();
        }
        self.clear_branch_lock();
    }

    /// Of a worktree that is gone, another repository's, or holds no work.
    fn forget_worktree(&mut self) -> io::Result<()> {
        let Some(top) = self.record.worktree.clone() else { return Ok(()) };
        let (turn, named) = (self.turn()?, pointer(&top).filter(|_| self.is_own(&top)));
        for registration in self.registrations(&top, named.as_deref()) {
            fs::remove_dir_all(registration)?;
        }
        drop(turn);
        if self.record.is_unfinished && top.exists() {
            fs::remove_dir_all(&top)?;
        }
        (self.record.worktree, self.record.is_unfinished) = (None, false);
        (self.record.prepared, self.record.moving) = (None, None);
        self.save()
    }

    /// Git's own folders for a worktree at `top`: `likely` if it is one, or else any.
    fn registrations(&self, top: &Path, likely: Option<&Path>) -> Vec<PathBuf> {
        let leads_there = |folder: &PathBuf| match fs::read_to_string(folder.join("gitdir")) {
            Ok(named) if !named.trim().is_empty() => {
                let named = folder.join(named.trim());
                named == top.join(".git")
                    || same_file::is_same_file(named, top.join(".git")).unwrap_or(false)
            }
            _ => folder.file_name() == top.file_name(),
        };
        let all = || {
            fs::read_dir(self.repository.common.join("worktrees"))
                .into_iter()
                .flatten()
                .flatten()
                .map(|entry| entry.path())
        };
        likely
            .map(Path::to_owned)
            .filter(leads_there)
            .map_or_else(|| all().filter(leads_there).collect(), |folder| vec![folder])
    }

    /// An agent can point its worktree at another git folder, whose settings would name commands.
    fn is_own(&self, top: &Path) -> bool {
        Checkout::around(top).ok().flatten().is_some_and(|found| {
            found.is_linked
                && found.top == top
                && same_file::is_same_file(found.common, &self.repository.common).unwrap_or(false)
        })
    }

    /// Moves the worktree that 0.3.0 made out of the main tree.
    fn take_over_earlier(&mut self) -> io::Result<()> {
        let Some(earlier) = self
            .name()
            .map(|name| self.repository.layout.earlier.join(name.trim_start_matches(PREFIX)))
        else {
            return Ok(());
        };
        if self.record.worktree.as_ref().is_some_and(|top| top.exists()) || !self.is_own(&earlier) {
            return Ok(());
        }
        let top = self.free_folder()?;
        self.record.worktree = Some(top.clone());
        self.save()?;
        match fs::rename(&earlier, &top) {
            Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
                let draft = tempfile::tempdir_in(self.repository.worktrees())?;
                let copied = Command::new("cp")
                    .arg("-RPp")
                    .args([&earlier, &draft.path().join("tree")])
                    .output()?;
                if !copied.status.success() {
                    return Err(io::Error::other(String::from_utf8_lossy(&copied.stderr)));
                }
                fs::rename(draft.path().join("tree"), &top)
                    .and_then(|()| fs::remove_dir_all(&earlier))
            }
            renamed => renamed,
        }
    }

    fn free_folder(&self) -> io::Result<PathBuf> {
        let folder = self.repository.worktrees();
        crate::files::create_private_folder(&self.repository.layout.state)?;
        fs::create_dir_all(&folder)?;
        let (folder, stem) = (
            dunce::canonicalize(folder)?,
            self.name().unwrap_or_default().trim_start_matches(PREFIX),
        );
        let mut places = [folder.join(stem)]
            .into_iter()
            .chain((2..).map(|number| folder.join(format!("{stem}.{number}"))));
        Ok(places.find(|place| !place.exists()).unwrap_or_default())
    }

    /// Git fails when two worktrees are added or removed at once.
    fn turn(&self) -> io::Result<Git> {
        let lock = self.repository.wait_for_lock("worktrees")?;
        Ok(Git { lock: Some(Arc::new(lock)), ..self.git.clone() })
    }
}

/// The git folder that a worktree names.
pub(super) fn pointer(top: &Path) -> Option<PathBuf> {
    Some(top.join(fs::read_to_string(top.join(".git")).ok()?.strip_prefix("gitdir:")?.trim()))
}
