//! Checking a ticket's candidate, and telling the board whose fault it is if that fails.

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::checker::{Checker, Failure, Outcome, Subject};
use super::{Gate, RETRY_AFTER};
use crate::api::transcript::KeepLog;
use crate::board::reads::landing::QueueEntry;
use crate::board::rules::gate::{ReportStep, Step};
use crate::logs::{Log, TicketLogs};
use crate::repo::work::Patch;
use crate::runner::account::named;
use crate::{app, text};

/// Of a check's output, a board elsewhere gets the end.
const MOST_SENT_LINES: usize = 1000;
const LONGEST_SENT_LINE: usize = 400;

/// A ticket's change, as it would be in the base.
#[derive(Clone)]
pub struct Case {
    pub entry: QueueEntry,
    pub checker: Arc<Checker>,
    pub patch: Patch,
    /// The commit that the base was at.
    pub base: String,
    pub stop: CancellationToken,
}

impl Gate {
    pub(super) async fn check(&self, case: &Case, tree: &str) -> anyhow::Result<Outcome> {
        if let Some(outcome) = case.checker.known(tree) {
            return Ok(outcome);
        }
        let what = format!(
            "{} on {}",
            if case.entry.is_revert { "its revert" } else { "it" },
            case.checker.repository.base_name()
        );
        self.hold(&case.entry, None).await?;
        self.say_step(&case.entry, &format!("Checking {what}."));
        self.run_logged(case, tree, &what).await
    }

    /// Returns whether the ticket has left the queue.
    pub(super) async fn blame(
        &self,
        case: &Case,
        Failure { how, excerpt, is_not_found, .. }: Failure,
    ) -> anyhow::Result<bool> {
        let (Case { entry, checker, base, .. }, name) = (case, case.checker.repository.base_name());
        let Some(is_base_red) = self.is_base_red(case).await? else { return Ok(false) };
        if is_base_red {
            let cause = match is_not_found {
                true => "The check cannot run, since a command is not found. Run `kanban land` in a shell that has it.".into(),
                false => format!("{name} is red by itself, at {base:.10}, and this does not make it green."),
            };
            let words = format!("{cause} `kanban logs {}` has the output.", entry.order.key);
            self.set_back(entry, checker, base, words).await?;
            return Ok(false);
        }
        self.logs(entry).keep_failure(&excerpt)?;
        if self.is_afar {
            let (id, failure) = (entry.order.id.clone(), Some(excerpt));
            self.board.call(&KeepLog { id, failure, ..KeepLog::default() }).await?;
        }
        let words = format!(
            "{how} when this was merged with {name}.{}",
            rivals(case, &[], &format!("Meanwhile {name} has got"))?
        );
        self.turn_back(case, Step::Red, words).await
    }

    pub(super) async fn report_conflict(
        &self,
        case: &Case,
        files: &[String],
    ) -> anyhow::Result<bool> {
        let (name, rivals) =
            (case.checker.repository.base_name(), rivals(case, files, "That comes from")?);
        let words = format!("This conflicts with {name} in {}.{rivals}", named(files));
        self.turn_back(case, Step::Conflict, words).await
    }

    /// An agent in another clone can put right only what it can see.
    async fn turn_back(&self, case: &Case, step: Step, words: String) -> anyhow::Result<bool> {
        let (Case { entry, checker, base, .. }, repository) = (case, &case.checker.repository);
        let (name, order) = (repository.base_name(), &entry.order);
        if order.work.is_pushed()
            && order.home != self.place.clone().ok()
            && !entry.is_revert
            && let Some(pushed) = repository.pushed_tip(name)?
            && !repository.contains(&pushed, base)?
        {
            let words =
                format!("{words} Push {name}, so that an agent elsewhere can put that right.");
            return Ok(self.set_back(entry, checker, base, words).await.map(|()| false)?);
        }
        Ok(self
            .report(entry, ReportStep { step, words: Some(words), ..ReportStep::default() })
            .await?)
    }

    /// An earlier pass does not tell: a full disk or a registry that is down makes everything red.
    /// `None` if it was stopped.
    async fn is_base_red(&self, case: &Case) -> anyhow::Result<Option<bool>> {
        let Checker { repository, settings, .. } = &*case.checker;
        let tree = repository.tree_of(&case.base)?;
        let is_known = |(red, then, at): &(String, _, Instant)| {
            *red == tree && then == settings && at.elapsed() < RETRY_AFTER
        };
        if self.memory().red_base.as_ref().is_some_and(is_known) {
            return Ok(Some(true));
        }
        let what = format!("{} by itself", repository.base_name());
        Ok(match self.run_logged(case, &tree, &what).await? {
            Outcome::Stopped => None,
            Outcome::Passed(_) => Some(false),
            Outcome::Failed(_) => {
                self.memory().red_base = Some((tree, settings.clone(), Instant::now()));
                Some(true)
            }
        })
    }

    async fn run_logged(&self, case: &Case, tree: &str, what: &str) -> anyhow::Result<Outcome> {
        let (Case { entry, checker, base, stop, .. }, logs) = (case, self.logs(&case.entry));
        logs.create_folder()?;
        let (log, last) = (Log::open(logs.checks())?, Arc::new(Mutex::new(VecDeque::new())));
        let heading = format!("--- {} checking {what}, at {base:.10}", app::system_clock()());
        log.add(&heading);
        let kept = last.clone();
        let sink = Arc::new(move |line: &str| {
            log.add(line);
            let mut kept = kept.lock();
            kept.push_back(text::clip(line, LONGEST_SENT_LINE).into_owned());
            if kept.len() > MOST_SENT_LINES {
                kept.pop_front();
            }
        });
        let (id, key) = (entry.order.id.clone(), entry.order.key.clone());
        let subject =
            Subject { tree: tree.into(), base: base.clone(), key, sink, stop: stop.clone() };
        let outcome = checker.run_twice(&subject).await;
        if self.is_afar {
            let last = std::mem::take(&mut *last.lock());
            let lines = [heading].into_iter().chain(last).collect();
            self.board.call(&KeepLog { id, lines, ..KeepLog::default() }).await.ok();
        }
        outcome
    }

    fn logs(&self, QueueEntry { order, .. }: &QueueEntry) -> TicketLogs {
        TicketLogs::of(&self.project.root, &order.id, &order.key)
    }
}

/// A sentence with what the base has got since the work began, if anything.
fn rivals(
    Case { checker, patch, base, .. }: &Case,
    files: &[String],
    lead: &str,
) -> io::Result<String> {
    let commits = checker.repository.rivals(base, patch.origin(), files)?;
    Ok(if commits.is_empty() { String::new() } else { format!(" {lead} {}.", named(&commits)) })
}
