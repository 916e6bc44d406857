//! `kanban::board::import` and `kanban::board::export`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::Wanted;
use crate::board::Draft;
use crate::board::rules::Caller;
use crate::board::rules::import::{Backlog, Report};
use crate::error::Result;
use crate::exchange::packed_backlog;
use crate::exchange::writers::{self, Format};
use crate::store::Snapshot;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Import {
    /// The backlog, as the command `kanban import` packs it.
    pub data: String,
    /// Columns for their statuses, each as "Their status=our column".
    #[serde(default)]
    pub map: Vec<String>,
    /// true: give the report, and write nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// Who imports. Default "user".
    pub actor: Option<String>,
}

pub fn unpack(_: &Caller, _: &Snapshot, mut request: Import) -> Result<(Import, Backlog)> {
    let backlog = packed_backlog::unpack(&std::mem::take(&mut request.data))?;
    Ok((request, backlog))
}

pub fn import(draft: &mut Draft<'_>, (request, backlog): &(Import, Backlog)) -> Result<Report> {
    let run = |draft: &mut Draft<'_>| draft.import(backlog.clone(), &request.map, &request.actor);
    if request.dry_run { draft.rehearse(run) } else { run(draft) }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Export {
    /// jsonl, which has all that is stored; csv; or markdown. Default jsonl.
    #[serde(default)]
    pub format: Format,
    #[serde(flatten)]
    pub wanted: Wanted,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Exported {
    pub text: String,
    pub count: usize,
}

pub fn export(snapshot: &Snapshot, Export { format, wanted }: Export) -> Result<Exported> {
    let reader = snapshot.reader();
    let mut rows = wanted.select(reader)?.page(wanted.sort, 0, usize::MAX);
    if wanted.sort.is_none() && format != Format::Markdown {
        rows.sort_unstable();
    }
    Ok(Exported { text: writers::write(format, reader, &rows)?, count: rows.len() })
}
