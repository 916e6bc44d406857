//! What notifications need of a running board. No function reaches them.

use tokio::sync::watch;

use super::Service;
use crate::board::Stamp;
use crate::board::run_report::{EndCause, RunReport};

/// By then, a run on another machine has found a board that has started anew.
const HEARD_FROM_SECONDS: u64 = 30;

impl Service {
    /// Without those that only seem lost because the board was down until `opened_at`.
    pub fn run_reports(&self, opened_at: Stamp, now: Stamp) -> Vec<RunReport> {
        let is_in_doubt = |report: &RunReport| {
            now < opened_at.plus_seconds(HEARD_FROM_SECONDS)
                && report.end.as_ref().is_some_and(|end| end.cause == EndCause::Lost)
                && !self.roster.is_here(&report.id)
        };
        let reports = self.roster.entries(now).into_iter().map(|entry| entry.report);
        reports.filter(|report| !is_in_doubt(report)).collect()
    }

    pub fn run_changes(&self) -> watch::Receiver<impl Sized + Send + Sync + use<>> {
        self.roster.changes()
    }

    /// The board stays this process's until `task` has ended, which it must soon after `stopping`.
    pub fn spawn_until_stopped(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.calls.spawn(task);
    }

    /// Lists them under `problems`, and logs each once.
    pub fn report_undelivered(&self, problems: Vec<String>) {
        self.undelivered.replace(problems);
    }
}
