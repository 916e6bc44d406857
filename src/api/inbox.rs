//! `kanban::board::inbox` and `kanban::board::readiness`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::decision;
use crate::board::merge::loss::Missing;
use crate::board::reads::ANY_AGENT;
use crate::board::reads::held_back::Readiness;
use crate::board::reads::inbox::InboxTickets;
use crate::board::reads::route::Route;
use crate::error::Result;
use crate::project::Project;
use crate::store::Snapshot;
use crate::text::given;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetInbox {
    /// At most this many in each list. Default 50; 0 for all.
    pub limit: Option<usize>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Inbox {
    /// Answered writes that board.json has lost; kanban::board::recover brings them back.
    pub missing: Option<Missing>,
    pub questions: decision::ListReply,
    #[serde(flatten)]
    pub tickets: InboxTickets,
    /// The columns that hold tickets and that the settings lack; kanban::column::move empties one.
    pub unconfigured: Vec<String>,
    /// For a run, which counts a blocker in review as met.
    pub readiness: Readiness,
}

pub fn inbox(snapshot: &Snapshot, request: GetInbox) -> Result<Inbox> {
    let (reader, limit) = (snapshot.reader(), request.limit.or(Some(50)));
    let open = decision::List { open: Some(true), limit, ..Default::default() };
    let is_attended =
        || Project::at(&snapshot.state.paths.root).is_ok_and(|project| project.is_attended());
    #[cfg_attr(not(unix), expect(unused_mut))]
    let mut tickets = reader.inbox(super::most(limit), is_attended);
    #[cfg(unix)]
    super::merges::fill_in(snapshot, &mut tickets);
    Ok(Inbox {
        missing: snapshot.state.missing,
        questions: decision::list(snapshot, open)?,
        tickets,
        unconfigured: reader
            .statuses(false)
            .filter(|status| !reader.settings.has_column(status))
            .map(str::to_owned)
            .collect(),
        readiness: reader.readiness(Some(ANY_AGENT), &Route { stack: true, ..Route::default() })?,
    })
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetReadiness {
    /// Who would claim: tickets assigned to this actor are ready too. Default: any agent.
    pub actor: Option<String>,
    #[serde(flatten)]
    pub route: Route,
}

pub fn readiness(snapshot: &Snapshot, request: GetReadiness) -> Result<Readiness> {
    snapshot.reader().readiness(given(&request.actor).or(Some(ANY_AGENT)), &request.route)
}
