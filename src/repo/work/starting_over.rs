//! Putting a branch back on the base, with all that it held kept under a ref.

use std::io;

use itertools::Itertools;

use super::branch::Branch;
use super::repository::PREFIX;
use super::worktree::Worktree;

/// The ref under which a commit is kept that its branch no longer has.
pub(super) fn earlier_ref(branch: &str, commit: &str) -> String {
    format!("refs/kanban/earlier/{}/{commit:.10}", branch.trim_start_matches(PREFIX))
}

impl Branch {
    /// Returns the ref, unless the base has everything. Ignored files stay where they are.
    pub fn start_over(&mut self, worktree: &Worktree, base: &str) -> io::Result<Option<String>> {
        let kept = self.commit_everything(worktree)?;
        let name = self.keep_aside(&kept, base)?;
        if let Some(command) = worktree.unfinished() {
            worktree.git.ask([command, "--quit"])?;
        }
        worktree.git.ask(["update-ref", "--no-deref", "HEAD", &kept])?;
        // What `prepare` left has gone with the rest.
        (self.record.prepared, self.record.was_left_unfinished) = (None, false);
        self.record.left_by_prepare.clear();
        self.record.conflicts.clear();
        if !self.switch(worktree, base)? {
            return Err(io::Error::other("its worktree changed while it was being set aside"));
        }
        Ok(name)
    }

    /// Returns the ref that keeps `commit`, unless `next` has it.
    pub(super) fn keep_aside(&self, commit: &str, next: &str) -> io::Result<Option<String>> {
        if self.git.contains(next, commit)? {
            return Ok(None);
        }
        let name = earlier_ref(self.name().unwrap_or_default(), commit);
        self.git.ask(["update-ref", &name, commit]).map(|_| Some(name))
    }

    /// A commit of the worktree's files, from which the tip and what was staged can be reached.
    fn commit_everything(&self, Worktree { git, .. }: &Worktree) -> io::Result<String> {
        let (tip, head) = (self.expect_tip()?, git.ask(["rev-parse", "HEAD"])?);
        // An index with conflicts has no tree.
        let staged = git.ask(["write-tree"]).ok();
        // Repositories inside stay as they are. Git would run in them, with an agent's settings.
        let tracked = git.inner_repositories()?;
        let untracked = git.entries(["ls-files", "-z", "--others", "--exclude-standard"])?;
        let untracked = untracked.iter().filter_map(|path| path.strip_suffix('/'));
        let inner = tracked.iter().map(String::as_str).chain(untracked);
        let left_out = inner.map(|path| format!(":(exclude,literal){path}"));
        git.ask(["add", "--all", "--", "."].map(String::from).into_iter().chain(left_out))?;
        let trees = [git.ask(["rev-parse", "HEAD^{tree}"])?]
            .into_iter()
            .chain(staged)
            .chain([git.ask(["write-tree"])?]);
        let (mut kept, mut trees) = (head, trees.dedup().collect_vec());
        // The first is committed already, unless it has to be joined with the tip.
        trees.drain(..usize::from(kept == tip));
        for tree in trees {
            let parents = [&*kept, &tip].into_iter().dedup().collect_vec();
            kept = git.commit(&tree, &parents, "Uncommitted work, set aside", None)?;
        }
        Ok(kept)
    }
}
