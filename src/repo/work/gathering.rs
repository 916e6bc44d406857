//! Bringing an agent's commits to the ticket's branch, wherever it made them.

use std::io;

use itertools::Itertools;

use super::branch::Branch;
use super::history::Part;
use super::record::Visit;
use super::worktree::Worktree;
use crate::processes::Family;

const MOST_ENTRIES: &str = "--max-count=500";

impl Branch {
    /// Notes that an agent starts, whose processes have the variable `mark`.
    pub fn begin_visit(&mut self, mark: &str) -> io::Result<()> {
        self.record.visit = Some(Visit { began_on: self.expect_tip()?, mark: mark.into() });
        self.save()
    }

    /// Ends what is left of an agent whose run was killed along with its supervisor.
    pub fn end_strays(&self) {
        if let Some(Visit { mark, .. }) = &self.record.visit {
            Family { mark, has_own_children: false }.end();
        }
    }

    /// For when no agent is left. Returns false if the worktree could not be put on the branch.
    pub fn gather(&mut self, worktree: &Worktree) -> io::Result<bool> {
        self.clear_locks(worktree);
        if worktree.unfinished().is_some() {
            return Ok(worktree.branch()? == Some(self.full_name()));
        }
        let (at, on) = (worktree.git.ask(["rev-parse", "HEAD"])?, worktree.branch()?);
        let tip = match self.tip()? {
            Some(tip) => tip,
            // The agent renamed the branch, or deleted it.
            None => self.create("", &at).map(|()| at.clone())?,
        };
        let mut elsewhere = Vec::from_iter((on != Some(self.full_name())).then(|| at.clone()));
        let moves = self.reflog(worktree, "HEAD")?;
        let began_on = self.record.visit.as_ref().map(|visit| visit.began_on.clone());
        let has_left =
            began_on.is_some() && moves.iter().any(|entry| entry.contains(" checkout: "));
        let on_base = if has_left { self.commits_on_base(worktree, &moves)? } else { None };
        elsewhere.extend(on_base.iter().map(|(taken, _)| taken.clone()));
        if has_left && elsewhere.is_empty() && began_on.as_ref() == Some(&tip) {
            elsewhere.extend(self.side_branch(&moves)?);
        }
        let mut is_on_branch = true;
        if !elsewhere.is_empty() {
            let parts = elsewhere
                .into_iter()
                .map(|commit| Part { name: "the work from another branch".into(), commit });
            let all = self.git.join(&tip, &parts.collect_vec())?;
            is_on_branch = self.switch(worktree, &all.commit)?;
            self.record.conflicts.extend(all.conflicts);
        }
        if !is_on_branch {
            // The commits stay reachable, and the base is free to go back.
            worktree.git.ask(["update-ref", "--no-deref", "HEAD", &at])?;
        }
        if let Some((taken, before)) = on_base {
            self.git.ask([
                "update-ref",
                "-m",
                "kanban: take an agent's commits off",
                &self.repository.base,
                &before,
                &taken,
            ])?;
        }
        if began_on.is_some() {
            self.record.visit = None;
            self.save()?;
        }
        Ok(is_on_branch)
    }

    /// Where the base is and where it was, if its latest moves were made from this worktree.
    /// Git writes such a move to both logs in the same words.
    fn commits_on_base(
        &self,
        worktree: &Worktree,
        moves: &[String],
    ) -> io::Result<Option<(String, String)>> {
        let (base, name) = (&self.repository.base, self.repository.base_name());
        if !moves
            .iter()
            .any(|entry| entry.contains(" checkout: ") && entry.ends_with(&format!(" to {name}")))
        {
            return Ok(None);
        }
        let count =
            self.reflog(worktree, base)?.iter().take_while(|entry| moves.contains(entry)).count();
        let before =
            if count > 0 { self.git.commit_named(&format!("{base}@{{{count}}}"))? } else { None };
        Ok(Some(self.repository.base_commit()?).zip(before))
    }

    /// The tip of the branch on which it committed last, for an agent that then came back.
    fn side_branch(&self, moves: &[String]) -> io::Result<Option<String>> {
        let Some((commit, _)) = moves
            .iter()
            .find(|entry| entry.contains("} commit"))
            .and_then(|entry| entry.split_once(' '))
        else {
            return Ok(None);
        };
        let holders = self.git.lines([
            "for-each-ref",
            "--format=%(refname)",
            "--points-at",
            commit,
            "refs/heads",
        ])?;
        let is_side = |name: &String| {
            *name != self.repository.base && !name.starts_with("refs/heads/kanban/")
        };
        Ok(holders.iter().any(is_side).then(|| commit.into()))
    }

    /// Latest first, each as `COMMIT {TIME} WORDS`.
    fn reflog(&self, worktree: &Worktree, name: &str) -> io::Result<Vec<String>> {
        let lines = worktree.git.lines([
            "log",
            "--walk-reflogs",
            MOST_ENTRIES,
            "--date=unix",
            "--format=%H %gd %gs",
            name,
            "--",
        ])?;
        let without_name = |line: &String| {
            Some(format!("{} {{{}", line.split_once(' ')?.0, line.split_once("@{")?.1))
        };
        Ok(lines.iter().filter_map(without_name).collect())
    }
}
