//! What the issues of GitHub and GitLab have in common.

use crate::board::rules::import::{Milestone, Record};
use crate::error::Result;
use crate::exchange::Reading;
use crate::exchange::fields::{Fields, show};

/// Takes the fields that both call the same. The milestone stays, to be named among the extras.
pub fn issue(id: String, fields: &mut Fields<'_>, reading: &mut Reading<'_>) -> Result<Record> {
    Ok(Record {
        id,
        title: fields.required("title")?,
        is_untrusted: true,
        release: milestone(fields, reading)?,
        superseded: vec!["milestone".into()],
        labels: fields.names("labels"),
        assignees: fields.names("assignees assignee"),
        author: fields.names("author user").pop(),
        created_at: fields.time("createdat")?,
        updated_at: fields.time("updatedat")?,
        closed_at: fields.time("closedat")?,
        ..Record::default()
    })
}

/// Notes the issue's milestone, and returns its name.
fn milestone(issue: &Fields<'_>, reading: &mut Reading<'_>) -> Result<Option<String>> {
    let told = match issue.peek("milestone") {
        Some(told) if told.is_object() => told,
        name => return Ok(name.map(show)),
    };
    let mut fields = issue.inner(told.clone())?;
    let Some(name) = fields.text("title") else { return Ok(None) };
    let milestone = Milestone {
        name: name.clone(),
        description: fields.prose("description"),
        due: fields.time("dueon duedate")?,
        is_closed: fields.text("state").is_some_and(|state| state.eq_ignore_ascii_case("closed")),
        closed_at: fields.time("closedat")?,
    };
    reading.milestones.entry(name.clone()).or_insert(milestone);
    Ok(Some(name))
}
