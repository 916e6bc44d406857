//! `kanban::runner::*`

mod logins;
mod roster;
mod start;

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use super::Service;
use super::attempt::Done;
use crate::board::reads::runs::Runs;
use crate::board::rules::Caller;
use crate::board::run_report::{RunMode, RunReport, Steering};
use crate::error::{Error, Result};
use crate::owner::{Address, Owner};
use crate::project::{Note, Project};
use crate::store::Snapshot;
use crate::text::{self, given};
use crate::tokens::Tokens;
use roster::Entry;
pub(super) use roster::Roster;
pub use start::{Start, start};

const OBEYED_WITHIN: Duration = Duration::from_secs(5);

/// For a board that nobody owns, from what was kept.
pub fn without_owner(snapshot: &Snapshot) -> Runs {
    let root = &snapshot.state.paths.root;
    Roster::open(Tokens::at(root), root, snapshot.now).runs(snapshot)
}

impl Service {
    async fn runs(self: &Arc<Self>) -> Result<Runs> {
        let service = self.clone();
        self.scan(move |snapshot| Ok(service.roster.runs(snapshot))).await
    }

    /// Returns false if the time ran out, or the board stops.
    async fn await_roster(&self, limit: Duration, is_due: impl Fn(&[Entry]) -> bool) -> bool {
        let mut changes = self.roster.changes();
        let due = async { changes.wait_for(|entries| is_due(entries)).await.is_ok() };
        matches!(timeout(limit, self.stopping.run_until_cancelled(due)).await, Ok(Some(true)))
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct List {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Listed {
    #[serde(flatten)]
    pub runs: Runs,
    /// The agent of the run that kanban::runner::start would start. Absent if kanban.yaml names
    /// none, and on an engine.
    #[serde(skip_serializing_if = "Option::is_none")]
    startable: Option<String>,
}

pub async fn list(service: Arc<Service>, _: List) -> Result<Listed> {
    let own = service.clone();
    let read = move |snapshot: &Snapshot| {
        let (runs, root) = (own.roster.runs(snapshot), &snapshot.state.paths.root);
        let is_served = |owner: Owner| matches!(owner.address, Address::Serve { .. });
        let may_start = Owner::last(root).is_some_and(is_served)
            && !runs.runners.iter().any(|runner| own.roster.is_here(&runner.report.id));
        Ok(Listed { runs, startable: may_start.then(|| start::configured_agent(root)).flatten() })
    };
    service.scan(read).await
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Chosen {
    /// A runner's id. Default: every run that is at work.
    pub runner: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Pause(pub Chosen);

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Resume(pub Chosen);

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Stop {
    #[serde(flatten)]
    pub chosen: Chosen,
    /// Let the agents at work finish first.
    #[serde(default)]
    pub drain: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Steered {
    #[serde(flatten)]
    pub runs: Runs,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

pub async fn pause(service: Arc<Service>, Pause(chosen): Pause) -> Result<Steered> {
    steer(service, chosen, |wanted| wanted.at_least(RunMode::Pause)).await
}

pub async fn resume(service: Arc<Service>, Resume(chosen): Resume) -> Result<Steered> {
    steer(service, chosen, Steering::resumed).await
}

pub async fn stop(service: Arc<Service>, Stop { chosen, drain }: Stop) -> Result<Steered> {
    let mode = if drain { RunMode::Drain } else { RunMode::Stop };
    steer(service, chosen, move |wanted| wanted.at_least(mode)).await
}

/// Answers once the runs have taken it up, so that nothing starts after a pause has returned.
async fn steer(
    service: Arc<Service>,
    Chosen { runner }: Chosen,
    change: impl Fn(Steering) -> Steering,
) -> Result<Steered> {
    let mut entries = service.roster.entries(service.store.peek().now);
    if let Some(id) = given(&runner) {
        entries.retain(|entry| entry.report.id == id);
        if entries.is_empty() {
            let problem = format!("invalid runner: none is named {:?}", text::excerpt(id));
            return Err(Error::invalid(problem).advising(" (use an id from kanban::runner::list)"));
        }
    }
    let living = entries.into_iter().filter(|entry| entry.report.end.is_none());
    let chosen = Vec::from_iter(living.map(|entry| entry.report.id));
    let obeys = |Entry { report, wanted, .. }: &Entry| {
        !chosen.contains(&report.id) || report.end.is_some() || report.steering == *wanted
    };
    let warning = if chosen.is_empty() {
        Some("no such run is at work, so nothing has changed")
    } else {
        service.roster.steer(&chosen, change).await;
        let has_answered =
            service.await_roster(OBEYED_WITHIN, |entries| entries.iter().all(obeys)).await;
        (!has_answered).then_some("the run has not answered yet; it will obey when it does")
    };
    let warnings = warning.into_iter().map(str::to_owned).collect();
    Ok(Steered { runs: service.runs().await?, warnings })
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The run, as it stands.
    pub run: RunReport,
}

pub async fn report(
    service: Arc<Service>,
    caller: Caller,
    Report { mut run }: Report,
) -> Result<Done> {
    run.person = caller.person().map(str::to_owned);
    let (now, root) = (service.store.peek().now, service.store.peek().state.paths.root.clone());
    if run.shares && service.roster.changes().borrow().iter().all(|it| it.report.id != run.id) {
        spawn_blocking(move || Project::at(&root).map(|own| own.note(Note::Shared))).await.ok();
    }
    service.roster.take(run, now).await;
    Ok(Done {})
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Watch {
    /// The runner's id.
    pub runner: String,
    /// What it has been told so far.
    pub known: Steering,
    /// How long to wait for something else. At most 25,000.
    pub wait_ms: u64,
}

pub async fn watch(service: Arc<Service>, request: Watch) -> Result<Steering> {
    let Watch { runner, known, wait_ms } = request;
    let wanted = |entries: &[Entry]| {
        entries.iter().find(|entry| entry.report.id == runner).map_or(known, |entry| entry.wanted)
    };
    let limit = super::wait(wait_ms);
    service.await_roster(limit, |entries| wanted(entries) != known).await;
    Ok(wanted(&service.roster.changes().borrow()))
}
