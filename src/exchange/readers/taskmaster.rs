//! Taskmaster: tasks with subtasks, in one list or in a list for each tag.
//!
//! A tag other than `master` becomes a label and starts the id, as in `v2/3.1`. Subtasks have their
//! task's priority, and are ready only while it is pending or in progress.

use std::collections::HashSet;

use serde_json::value::RawValue;

use super::checklist;
use crate::board::rules::import::Record;
use crate::error::Result;
use crate::exchange::fields::Fields;
use crate::exchange::input::Input;
use crate::exchange::{Reading, json};

const DEFAULT_TAG: &str = "master";
/// It starts each id and each link.
const LONGEST_TAG: usize = 150;
/// Taskmaster offers a subtask only while its task is in one of these.
const OFFERED: [&str; 2] = ["pending", "in-progress"];

/// Each with its list of tasks.
pub fn tags(file: &str) -> impl Iterator<Item = (String, &str)> {
    json::members(file).filter_map(|(name, value)| match json::member(value, "tasks") {
        Some(tasks) => Some((name, tasks)),
        None => (name == "tasks" && value.starts_with('[')).then(|| (DEFAULT_TAG.into(), value)),
    })
}

pub fn read(input: &Input, reading: &mut Reading<'_>) -> Result<()> {
    let file = input.parse::<&RawValue>(&input.text)?.get();
    if tags(file).next().is_none() {
        return Err(input.fault(0, "there is no list of tasks"));
    }
    for (tag, tasks) in tags(file) {
        input.expect_at_most(input.offset(tasks), tag.len(), LONGEST_TAG, "bytes in a tag")?;
        for part in json::items(tasks) {
            family(input, part, &tag, reading)?;
        }
    }
    // It waits for ever for a task that is gone, while the board drops such a link.
    let ids: HashSet<_> = reading.records.iter().map(|record| record.id.clone()).collect();
    reading.withhold_families(|record| record.blockers.iter().any(|id| !ids.contains(id)));
    Ok(())
}

/// A task and its subtasks.
fn family(input: &Input, part: &str, tag: &str, reading: &mut Reading<'_>) -> Result<()> {
    // Each tag counts its tasks from 1.
    let prefix = if tag == DEFAULT_TAG { String::new() } else { format!("{tag}/") };
    let mut parent = task(input, part, tag, &prefix)?;
    parent.blockers.iter_mut().for_each(|id| id.insert_str(0, &prefix));
    reading.add(input, input.offset(part), parent.clone())?;

    let is_offered = parent.status.is_none_or(|status| OFFERED.contains(&&*status.to_lowercase()));
    let within = format!("{}.", parent.id);
    let read = |part| Ok((input.offset(part), task(input, part, tag, &within)?));
    let children = json::listed(part, "subtasks").map(read).collect::<Result<Vec<_>>>()?;
    let siblings: HashSet<_> = children.iter().map(|(_, child)| child.id.clone()).collect();
    for (offset, mut child) in children {
        (child.parent, child.is_withheld) = (Some(parent.id.clone()), !is_offered);
        child.priority = child.priority.or_else(|| parent.priority.clone());
        for id in &mut child.blockers {
            let sibling = format!("{within}{id}");
            *id = if siblings.contains(&sibling) { sibling } else { format!("{prefix}{id}") };
        }
        reading.add(input, offset, child)?;
    }
    Ok(())
}

fn task(input: &Input, part: &str, tag: &str, prefix: &str) -> Result<Record> {
    let mut fields = Fields::parse(input, part)?;
    fields.discard(|name| ["subtasks", "parentid", "parenttaskid"].contains(&name));
    let id = fields.required("id")?;
    let mut record = Record {
        id: format!("{prefix}{}", id.rsplit_once('.').map_or(&*id, |(_, own)| own)),
        title: fields.required("title")?,
        description: fields.prose("description"),
        status: fields.text("status"),
        priority: fields.text("priority"),
        labels: fields.texts("tags"),
        assignees: fields.texts("assignee"),
        created_at: fields.time("createdat")?,
        updated_at: fields.time("updatedat")?,
        blockers: fields.texts("dependencies"),
        ..Record::default()
    };
    record.labels.extend((tag != DEFAULT_TAG).then(|| tag.into()));
    let conditions = fields.texts("acceptancecriteria").join("\n");
    checklist::read(&conditions, "Acceptance criteria", &mut record);
    for (name, field) in [("Details", "details"), ("Test strategy", "teststrategy")] {
        record.extras.extend(fields.text(field).map(|text| (name.into(), text)));
    }
    Ok(fields.finish(record))
}
