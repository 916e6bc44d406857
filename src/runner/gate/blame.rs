//! Checking a ticket's candidate, and telling the board whose fault it is if that fails.

use std::io::Write;
use std::sync::Arc;
use std::time::Instant;
use std::{fs, io};

use tokio_util::sync::CancellationToken;

use super::checker::{Checker, Failure, Outcome, Subject};
use super::{Gate, RETRY_AFTER};
use crate::board::reads::landing::QueueEntry;
use crate::board::rules::gate::{ReportStep, Step};
use crate::repo::work::Patch;
use crate::runner::account::named;
use crate::runner::log::Log;
use crate::{app, files};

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
        case.checker.run_twice(&self.subject(case, tree, &what)?).await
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
        let file = self.places.failed_check_file(&entry.order.id);
        self.places.create()?;
        files::open_private(&file, fs::File::options().write(true).truncate(true))?
            .write_all(excerpt.as_bytes())?;
        let words = format!(
            "{how} when this was merged with {name}.{}",
            rivals(case, &[], &format!("Meanwhile {name} has got"))?
        );
        Ok(self
            .report(
                entry,
                ReportStep { step: Step::Red, words: Some(words), ..ReportStep::default() },
            )
            .await?)
    }

    pub(super) async fn report_conflict(
        &self,
        case: &Case,
        files: &[String],
    ) -> anyhow::Result<bool> {
        let (name, rivals) =
            (case.checker.repository.base_name(), rivals(case, files, "That comes from")?);
        let words = format!("This conflicts with {name} in {}.{rivals}", named(files));
        Ok(self
            .report(
                &case.entry,
                ReportStep { step: Step::Conflict, words: Some(words), ..ReportStep::default() },
            )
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
        let subject =
            self.subject(case, &tree, &format!("{} by itself", repository.base_name()))?;
        Ok(match case.checker.run_twice(&subject).await? {
            Outcome::Stopped => None,
            Outcome::Passed(_) => Some(false),
            Outcome::Failed(_) => {
                self.memory().red_base = Some((tree, settings.clone(), Instant::now()));
                Some(true)
            }
        })
    }

    fn subject(
        &self,
        Case { entry, base, stop, .. }: &Case,
        tree: &str,
        what: &str,
    ) -> io::Result<Subject> {
        self.places.create()?;
        let heading = format!("{} checking {what}, at {base:.10}", app::system_clock()());
        let log = Log::open(self.places.check_log(&entry.order.id), &heading)?;
        let sink = Arc::new(move |line: &str| log.add(line));
        Ok(Subject {
            tree: tree.into(),
            base: base.clone(),
            key: entry.order.key.clone(),
            sink,
            stop: stop.clone(),
        })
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
