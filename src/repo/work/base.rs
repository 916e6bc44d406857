//! Moving the base, and with it the working tree in which a person has it checked out.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use itertools::{Itertools, chain};

use super::candidate::{Candidate, ChangedFile};
use super::repository::Repository;
use super::worktree::UNFINISHED;
use crate::repo::command::{Git, finish};

/// Where git notes the branch that it will come back to, while no tree is on that.
const RETURNING: [(&str, &str); 4] = [
    ("rebase-merge/head-name", "rebase"),
    ("rebase-merge/update-refs", "rebase"),
    ("rebase-apply/head-name", "rebase"),
    ("BISECT_START", "bisect"),
];
/// An editor's own git holds the index for a moment now and then.
const INDEX_LOOKS: usize = 40;
const INDEX_PAUSE: Duration = Duration::from_millis(50);

#[derive(Clone, PartialEq)]
pub struct BasePlace {
    pub commit: String,
    pub tree: String,
    checkout: Option<PathBuf>,
}

/// Why the base must not move now.
pub enum Obstacle {
    Operation(&'static str),
    Edits(Vec<String>),
    /// Untracked or ignored, where the candidate puts a file.
    Strangers(Vec<String>),
    Locked(PathBuf),
    /// It is checked out in a tree that is an agent's, or out of reach.
    Elsewhere(PathBuf),
}

impl Repository {
    pub fn base_place(&self) -> io::Result<BasePlace> {
        if !self.remote().has_base {
            return self.local_place();
        }
        let commit = self.base_commit()?;
        Ok(BasePlace { tree: self.tree_of(&commit)?, commit, checkout: None })
    }

    /// After a push of `commit`: moves the local branch too, if it was at `from` and nothing is in the way.
    pub fn follow_push(
        &self,
        from: &str,
        commit: &str,
        candidate: &Candidate,
        lock: Arc<File>,
    ) -> io::Result<()> {
        let place = self.local_place()?;
        if place.commit == from
            && self.obstacle(&place, candidate)?.is_none()
            && self.local_place()? == place
        {
            self.advance(&place, commit, "kanban: follow the push", lock)?;
        }
        Ok(())
    }

    fn local_place(&self) -> io::Result<BasePlace> {
        let base = self.local_base();
        let format = "--format=%(refname)%00%(objectname)%00%(tree)%00%(worktreepath)";
        let listing = self.git.ask(["for-each-ref", "--count=1", format, &base])?;
        let fields: Option<(_, _, _, _)> = listing.split('\0').collect_tuple();
        let Some((_, commit, tree, checkout)) =
            fields.filter(|(name, ..)| *name == base && name.starts_with("refs/heads/"))
        else {
            return Err(io::Error::other(format!(
                "its base {} is no branch of this repository",
                self.base_name()
            )));
        };
        // Git names the git folder for a main tree that lies apart from it, as a submodule's does.
        let is_apart = same_file::is_same_file(checkout, &self.common).unwrap_or(false);
        let named = (!checkout.is_empty()).then(|| checkout.into());
        let checkout = self.main_tree.clone().filter(|_| is_apart).or(named);
        Ok(BasePlace { commit: commit.into(), tree: tree.into(), checkout })
    }

    /// It changes nothing, and takes none of git's locks.
    pub fn obstacle(
        &self,
        place: &BasePlace,
        candidate: &Candidate,
    ) -> io::Result<Option<Obstacle>> {
        if let Some(command) = self.operation_on(&self.local_base()) {
            return Ok(Some(Obstacle::Operation(command)));
        }
        let Some(top) = &place.checkout else { return Ok(None) };
        let is_agents =
            dunce::canonicalize(self.worktrees()).is_ok_and(|folder| top.starts_with(folder));
        let own = Some(top.join(".git"))
            .filter(|entry| entry.is_dir())
            .or_else(|| super::worktree::pointer(top));
        let Some(git_folder) = own.filter(|_| !is_agents) else {
            return Ok(Some(Obstacle::Elsewhere(top.clone())));
        };
        let mut signs = chain(UNFINISHED, [("sequencer", "cherry-pick")]);
        if let Some((_, command)) = signs.find(|(sign, _)| git_folder.join(sign).exists()) {
            return Ok(Some(Obstacle::Operation(command)));
        }
        let lock = git_folder.join("index.lock");
        if (0..INDEX_LOOKS).all(|_| {
            lock.exists() && {
                sleep(INDEX_PAUSE);
                true
            }
        }) {
            return Ok(Some(Obstacle::Locked(lock)));
        }
        let edits = edits_in_the_way(top, &candidate.files)?;
        if !edits.is_empty() {
            return Ok(Some(Obstacle::Edits(edits)));
        }
        let strangers = strangers_in_the_way(top, &candidate.files);
        Ok((!strangers.is_empty()).then_some(Obstacle::Strangers(strangers)))
    }

    /// The command that is under way, in any tree, and will come back to the branch.
    pub(super) fn operation_on(&self, branch: &str) -> Option<&'static str> {
        let linked = fs::read_dir(self.common.join("worktrees")).into_iter().flatten().flatten();
        let folders = chain([self.common.clone()], linked.map(|entry| entry.path()));
        let names = [branch, branch.trim_start_matches("refs/heads/")];
        folders.cartesian_product(RETURNING).find_map(|(folder, (note, command))| {
            fs::read_to_string(folder.join(note))
                .ok()?
                .lines()
                .any(|line| names.contains(&line))
                .then_some(command)
        })
    }

    /// As the person would make it: under their name, and signed if their commits are.
    pub fn commit_as_person(
        &self,
        tree: &str,
        parents: &[&str],
        message: &str,
    ) -> io::Result<String> {
        let mut settings =
            self.git.lines(["config", "--type=bool", "--get-all", "commit.gpgSign"])?;
        // The last is this command's own.
        settings.pop();
        let signing = if settings.last().is_some_and(|is_on| is_on == "true") {
            "--gpg-sign"
        } else {
            "--no-gpg-sign"
        };
        let mut command = self.git.command(["commit-tree", signing, "-m", message, tree])?;
        command.args(parents.iter().flat_map(|parent| ["-p", parent]));
        let made = finish(command, &[0]).map_err(|cause| match self.expect_identity() {
            Ok(()) if signing == "--gpg-sign" => {
                io::Error::other(format!("its commit cannot be signed, since {cause}"))
            }
            named => named.err().unwrap_or(cause),
        })?;
        Ok(String::from_utf8_lossy(made.stdout.trim_ascii()).into())
    }

    /// So that a head outlasts its branch.
    pub fn keep(&self, head: &str) -> io::Result<()> {
        self.git.ask(["update-ref", &format!("refs/kanban/landed/{head}"), head]).map(drop)
    }

    /// Fails, and changes nothing, if the base is no longer at `place`. Git is given `lock`, so
    /// that it is held until the move is over, even if this process is killed.
    pub fn advance(
        &self,
        place: &BasePlace,
        commit: &str,
        reason: &str,
        lock: Arc<File>,
    ) -> io::Result<()> {
        let git = Git { lock: Some(lock), ..self.git.clone() };
        let Some(top) = &place.checkout else {
            return git
                .ask(["update-ref", "-m", reason, &self.local_base(), commit, &place.commit])
                .map(drop);
        };
        let (git, own_options) = (
            Git { folder: top.clone(), ..git },
            format!("branch.{}.mergeOptions=", self.base_name()),
        );
        let flags =
            "merge --ff-only --quiet --no-autostash --no-overwrite-ignore --no-verify-signatures";
        let mut merge = git.command(chain!(["-c", &own_options], flags.split(' '), [commit]))?;
        merge.env("GIT_REFLOG_ACTION", reason);
        finish(merge, &[0]).map(drop).inspect_err(|_| self.take_back(&git, commit, true))
    }

    /// After a move to `commit` that git did not finish.
    pub fn tidy_up(&self, place: &BasePlace, commit: &str) {
        let is_next = self
            .git
            .commit_named(&format!("{commit}^"))
            .is_ok_and(|parent| parent.as_ref() == Some(&place.commit));
        if let Some(top) = place.checkout.as_ref().filter(|_| is_next) {
            self.take_back(&Git::at(top), commit, false);
        }
    }

    /// Git updates the files first, and may fail half way or then lose the branch to a commit of the
    /// person's. This touches only files that are exactly as `commit` has them, and, if git has
    /// only just failed, those that it had removed to write them.
    fn take_back(&self, git: &Git, commit: &str, has_just_failed: bool) {
        git.ask(["read-tree", "-m", "-u", commit, "HEAD"]).ok();
        for file in self.changed_files(&format!("{commit}^"), commit).unwrap_or_default() {
            let (place, path) = (git.folder.join(&file.path), &*file.path);
            let is_written =
                || git.ask(["hash-object", "--", path]).is_ok_and(|object| object == file.object);
            let is_tracked = || {
                git.ask(["--literal-pathspecs", "ls-files", "--error-unmatch", "--", path]).is_ok()
            };
            if place
                .symlink_metadata()
                .map_or(has_just_failed, |found| found.is_file() && is_written())
            {
                match is_tracked() {
                    true => drop(git.ask(["checkout-index", "--force", "--", path])),
                    false => drop(fs::remove_file(place)),
                }
            }
        }
    }
}

fn edits_in_the_way(top: &Path, files: &[ChangedFile]) -> io::Result<Vec<String>> {
    let flags = "status --porcelain -z --no-renames --untracked-files=no --ignore-submodules=all";
    let entries = Git::at(top).entries(flags.split(' '))?;
    let edited: HashSet<&str> = entries.iter().filter_map(|entry| entry.get(3..)).collect();
    Ok(files.iter().map(|file| file.path.clone()).filter(|path| edited.contains(&**path)).collect())
}

fn strangers_in_the_way(top: &Path, files: &[ChangedFile]) -> Vec<String> {
    let leaving: HashSet<String> =
        files.iter().filter(|file| file.is_deleted).map(|file| file.path.to_lowercase()).collect();
    let has_untracked = |folder: &str| {
        Git::at(top)
            .ask(["--literal-pathspecs", "ls-files", "--others", "--", folder])
            .is_ok_and(|found| !found.is_empty())
    };
    let is_taken = |place: &&str, file: &str| match top.join(place).symlink_metadata() {
        Ok(found) if found.is_dir() => *place == file && has_untracked(file),
        Ok(_) => !leaving.contains(&place.to_lowercase()),
        Err(_) => false,
    };
    let taken =
        files.iter().filter(|file| file.is_added).filter_map(|ChangedFile { path, .. }| {
            Path::new(path).ancestors().filter_map(Path::to_str).find(|place| is_taken(place, path))
        });
    taken.unique().map_into().collect()
}
