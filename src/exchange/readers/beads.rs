//! Beads: an issue on each line.
//!
//! `blocks`, `conditional-blocks` and `waits-for` become blockers, the last also for that issue's
//! open children. Tombstones come in deleted. What beads itself would not offer, such as a template
//! or a pinned issue, is not made ready.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::{checklist, objects};
use crate::board::rules::import::{Record, Remark};
use crate::error::Result;
use crate::exchange::Reading;
use crate::exchange::fields::{Fields, show};
use crate::exchange::input::Input;

pub const HOW_TO_EXPORT: &str = "run `bd export -o issues.jsonl`, and import that file";

/// They only repeat what the issue says.
const DERIVED: [&str; 4] = ["dependencycount", "dependentcount", "commentcount", "contenthash"];
/// The types and the marks of what is no work for `bd ready`.
const NO_WORK: [&str; 7] = ["agent", "gate", "merge-request", "message", "molecule", "rig", "role"];
const NO_WORK_MARKS: [&str; 4] = ["ephemeral", "wisp", "pinned", "istemplate"];
/// How a blocker in another project starts. The file does not say whether it is met.
const EXTERNAL: &str = "external:";
/// A ticket has no room for more blockers.
const MOST_AWAITED: usize = 100;

pub fn read(input: &Input, reading: &mut Reading<'_>) -> Result<()> {
    let (mut others, mut waits) = (0, Vec::new());
    for part in objects(input) {
        let mut fields = Fields::parse(input, part?)?;
        if fields.peek("schema").is_some() && fields.peek("id").is_none() {
            continue;
        }
        if fields.text("type").is_some_and(|kind| kind == "memory") {
            others += 1;
            continue;
        }
        let (offset, mut awaited) = (fields.offset, Vec::new());
        let record = issue(fields, &mut awaited)?;
        waits.extend(awaited.into_iter().map(|other| (reading.records.len(), offset, other)));
        reading.add(input, offset, record)?;
    }
    reading.skip(others, format!("memories are no tickets: {others} skipped"));
    if input.path.parent().is_some_and(has_database) {
        let warning = format!(
            "beads keeps its issues in a database, and this file may be behind; to be sure, {HOW_TO_EXPORT}"
        );
        reading.findings.warnings.push(warning);
    }
    reading.withhold_families(|bead| {
        is_open(bead) && bead.blockers.iter().any(|id| id.starts_with(EXTERNAL))
    });
    wait_for_children(input, waits, reading)
}

fn is_open(bead: &Record) -> bool {
    !bead.is_deleted && bead.status.as_deref() != Some("closed")
}

fn has_database(folder: &Path) -> bool {
    ["dolt", "embeddeddolt"].iter().any(|name| folder.join(name).is_dir())
}

/// `waits-for` also waits for the open children of the issue that it names, even if that is closed.
fn wait_for_children(
    input: &Input,
    waits: Vec<(usize, usize, String)>,
    reading: &mut Reading<'_>,
) -> Result<()> {
    let open = reading.records.iter().filter(|one| is_open(one));
    let children: HashMap<_, _> =
        open.filter_map(|one| Some((one.parent.clone()?, one.id.clone()))).into_group_map();
    for (place, offset, other) in waits {
        let record = &mut reading.records[place];
        let awaited = children.get(&other).into_iter().flatten().filter(|id| **id != record.id);
        let awaited = awaited.take(MOST_AWAITED).cloned().collect_vec();
        reading.size.add_links(awaited.len()).map_err(|error| input.locate(offset, error))?;
        record.blockers.extend(awaited);
    }
    Ok(())
}

fn issue(mut fields: Fields<'_>, awaited: &mut Vec<String>) -> Result<Record> {
    fields.discard(|name| DERIVED.contains(&name));
    let (status, deleted_at) = (fields.text("status"), fields.time("deletedat")?);
    let is_tombstone = status.as_deref() == Some("tombstone");
    let id = fields.required("id")?;
    let title = if is_tombstone {
        fields.text("title").unwrap_or(id.clone())
    } else {
        fields.required("title")?
    };
    let is_marked = |mark: &&str| fields.peek(mark).is_some_and(|value| *value == true);
    let is_withheld = NO_WORK_MARKS.iter().any(is_marked)
        || fields.peek("issuetype").is_some_and(|kind| NO_WORK.contains(&&*show(kind)));
    let mut record = Record {
        is_withheld,
        id,
        title,
        description: fields.prose("description"),
        status: status.filter(|_| !is_tombstone),
        is_deleted: is_tombstone || deleted_at.is_some(),
        priority: fields.text("priority").map(|rank| format!("P{}", rank.trim_start_matches('P'))),
        labels: fields.texts("labels"),
        assignees: fields.texts("assignee"),
        author: fields.text("createdby"),
        created_at: fields.time("createdat")?,
        updated_at: deleted_at.or(fields.time("updatedat")?),
        started_at: fields.time("startedat")?,
        closed_at: fields.time("closedat")?,
        due: fields.time("dueat")?,
        not_before: fields.time("deferuntil")?,
        parent: fields.text("parent"),
        ..Record::default()
    };
    checklist::read(&fields.prose("acceptancecriteria"), "Acceptance criteria", &mut record);
    for link in fields.all("dependencies") {
        let mut link = fields.inner(link)?;
        let Some(other) = link.text("dependsonid id") else { continue };
        match link.text("type dependencytype").as_deref().unwrap_or("blocks") {
            "blocks" | "conditional-blocks" => record.blockers.push(other),
            "waits-for" => {
                awaited.push(other.clone());
                record.blockers.push(other);
            }
            "parent-child" if record.parent.as_ref().is_none_or(|parent| *parent == other) => {
                record.parent = Some(other);
            }
            "parent-child" => record.further_parents.push(other),
            "discovered-from" if record.discovered_from.is_none() => {
                record.discovered_from = Some(other);
            }
            kind => record.other_links.push((kind.into(), other)),
        }
    }
    for comment in fields.all("comments") {
        let mut comment = fields.inner(comment)?;
        let (author, at) = (comment.text("author"), comment.time("createdat")?);
        record.comments.push(Remark {
            author,
            at,
            body: comment.prose("text body"),
            account: None,
        });
    }
    Ok(fields.finish(record))
}
