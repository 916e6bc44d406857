//! Running the check on one set of files.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::excerpt::Excerpt;
use super::{GateSettings, blocking};
use crate::board::landing::{Check, CheckOutcome};
use crate::client::assignment;
use crate::repo::work::{CheckResult, CheckTree, Repository};
use crate::runner::shell::{Script, Shell};
use crate::runner::supervisor;
use crate::text::duration::clock;

const LOOK_FOR_TREE_EVERY: Duration = Duration::from_millis(20);

pub struct Checker {
    pub project: PathBuf,
    pub settings: GateSettings,
    pub shell: Shell,
    pub repository: Arc<Repository>,
}

#[derive(Clone)]
pub struct Subject {
    pub tree: String,
    /// The commit of the base that it is built on.
    pub base: String,
    pub key: String,
    /// For each line of output.
    pub sink: Arc<dyn Fn(&str) + Send + Sync>,
    pub stop: CancellationToken,
}

pub enum Outcome {
    /// With no check if none is set.
    Passed(Option<Check>),
    Failed(Failure),
    Stopped,
}

pub struct Failure {
    /// Such as "The check failed (exit status: 1)".
    pub how: String,
    pub excerpt: String,
    is_timeout: bool,
    /// The shell has not found a command.
    pub is_not_found: bool,
}

impl Checker {
    /// What is known of these files already, if that spares a run.
    pub fn known(&self, tree: &str) -> Option<Outcome> {
        match self
            .settings
            .check
            .as_ref()
            .map(|_| self.repository.check_result(tree, &self.method()))
        {
            None => Some(Outcome::Passed(None)),
            Some(result) => result.filter(|result| *result != CheckResult::Failed).map(passed),
        }
    }

    /// Only a second failure counts, so that a flaky test is shown as such and blamed on nobody.
    pub async fn run_twice(&self, subject: &Subject) -> anyhow::Result<Outcome> {
        match self.run(subject).await? {
            Outcome::Failed(Failure { is_timeout: false, how, .. }) => {
                (subject.sink)(&format!("--- {how}. Once more, on the same files"));
                self.run(subject).await
            }
            outcome => Ok(outcome),
        }
    }

    pub async fn run(&self, subject: &Subject) -> anyhow::Result<Outcome> {
        if self.settings.check.is_none() {
            return Ok(Outcome::Passed(None));
        }
        let place = loop {
            if let Some(place) = self.repository.try_check_tree(self.settings.checks_at_once)? {
                break Arc::new(place);
            }
            if subject.stop.run_until_cancelled(sleep(LOOK_FOR_TREE_EVERY)).await.is_none() {
                return Ok(Outcome::Stopped);
            }
        };
        if let Some(outcome) = self.prepare(&place, subject).await? {
            return Ok(outcome);
        }
        let (ending, earlier) = (
            self.check(&place, subject).await?,
            self.repository.check_result(&subject.tree, &self.method()),
        );
        let result = match (&ending, earlier) {
            (Some(Outcome::Stopped), _) => return Ok(Outcome::Stopped),
            (Some(_), _) => CheckResult::Failed,
            (None, Some(CheckResult::Failed | CheckResult::Flaky)) => CheckResult::Flaky,
            (None, _) => CheckResult::Passed,
        };
        self.repository.note_check_result(&subject.tree, &self.method(), result)?;
        Ok(ending.unwrap_or_else(|| passed(result)))
    }

    /// From an empty tree, as in an agent's new worktree. It keeps neither the tree nor the result.
    pub async fn run_afresh(&self, subject: &Subject) -> anyhow::Result<Outcome> {
        let place = Arc::new(self.repository.scratch_tree()?);
        let ending = match self.prepare(&place, subject).await {
            Ok(None) => self.check(&place, subject).await,
            ending => ending,
        };
        place.discard()?;
        Ok(ending?.unwrap_or(Outcome::Passed(None)))
    }

    /// Fills the tree, and runs `prepare` if that is due.
    async fn prepare(
        &self,
        place: &Arc<CheckTree>,
        subject: &Subject,
    ) -> anyhow::Result<Option<Outcome>> {
        let (own, Subject { tree, base, .. }, prepare) =
            (place.clone(), subject.clone(), self.settings.prepare.clone());
        let due = blocking(move || {
            let is_due = own.fill(&tree, &base, prepare.as_deref())?;
            prepare
                .filter(|_| is_due)
                .map(|script| Ok((own.preparation(&script)?, script)))
                .transpose()
        });
        let Some((preparation, script)) = due.await? else { return Ok(None) };
        let variables = vec![
            (assignment::TICKET, subject.key.clone()),
            (assignment::PROJECT, self.project.to_string_lossy().into()),
        ];
        let ending = self.execute("Prepare", &script, variables, place, subject).await?;
        if ending.is_none() {
            let own = place.clone();
            blocking(move || own.note_prepared(preparation)).await?;
        }
        Ok(ending)
    }

    async fn check(&self, place: &CheckTree, subject: &Subject) -> anyhow::Result<Option<Outcome>> {
        let Some(check) = &self.settings.check else { return Ok(None) };
        self.execute("The check", check, Vec::new(), place, subject).await
    }

    /// `None` if it has succeeded.
    async fn execute(
        &self,
        name: &str,
        text: &str,
        variables: Vec<(&'static str, String)>,
        place: &CheckTree,
        Subject { sink, stop, .. }: &Subject,
    ) -> anyhow::Result<Option<Outcome>> {
        let (excerpt, limit) =
            (Arc::new(Mutex::new(Excerpt::default())), self.settings.check_timeout);
        let (sink, noted) = (sink.clone(), excerpt.clone());
        let on_line = move |line: &str| {
            sink(line);
            noted.lock().add(line);
        };
        let mark = supervisor::new_mark();
        let script =
            Script { text, worktree: &place.worktree, variables, locks: vec![&place.lock], mark };
        let ending =
            self.shell.run(script, on_line, stop.run_until_cancelled(sleep(limit))).await?;
        let is_not_found = ending.as_ref().is_ok_and(|status| status.code() == Some(127));
        let (how, is_timeout) = match ending {
            Ok(status) if status.success() => return Ok(None),
            _ if stop.is_cancelled() => return Ok(Some(Outcome::Stopped)),
            Ok(status) => (format!("{name} failed ({status})"), false),
            Err(_) => {
                (format!("{name} ran out of time ({}, by run.check_timeout)", clock(limit)), true)
            }
        };
        let excerpt = excerpt.lock().text();
        Ok(Some(Outcome::Failed(Failure { how, excerpt, is_timeout, is_not_found })))
    }

    /// All that a result depends on, besides the files.
    fn method(&self) -> impl serde::Serialize {
        let GateSettings { check, prepare, copy, is_confined, writable, .. } = &self.settings;
        (
            check,
            prepare,
            copy,
            is_confined,
            writable.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>(),
        )
    }
}

fn passed(result: CheckResult) -> Outcome {
    Outcome::Passed(Some(Check {
        outcome: CheckOutcome::Passed,
        flaky: result == CheckResult::Flaky,
    }))
}
