//! GitLab's issues, as the REST API and `glab issue list --output json` print them.
//!
//! Merge requests are skipped. The list of issues has neither comments nor links.

use super::{forge, objects};
use crate::board::rules::import::Record;
use crate::error::Result;
use crate::exchange::Reading;
use crate::exchange::fields::{Fields, show};
use crate::exchange::input::Input;

/// The other fields are the API's own handles and counters.
const KEPT: [(&str, &str); 8] = [
    ("milestone", "milestone"),
    ("iteration", "iteration"),
    ("epic", "epic"),
    ("type", "issuetype type"),
    ("weight", "weight"),
    ("confidential", "confidential"),
    ("closed by", "closedby"),
    ("url", "weburl"),
];

pub fn read(input: &Input, reading: &mut Reading<'_>) -> Result<()> {
    let (mut requests, mut unseen_comments) = (0, 0_u64);
    for part in objects(input) {
        let mut fields = Fields::parse(input, part?)?;
        if fields.take("sourcebranch").is_some() {
            requests += 1;
            continue;
        }
        let count = fields.take("usernotescount").and_then(|count| count.as_u64());
        unseen_comments = unseen_comments.saturating_add(count.unwrap_or(0));
        let (offset, record) = (fields.offset, issue(fields, reading)?);
        reading.add(input, offset, record)?;
    }
    reading.skip(requests, format!("merge requests are no tickets: {requests} skipped"));
    reading.note_unseen_comments(unseen_comments, "GitLab lists issues without their texts");
    Ok(())
}

fn issue(mut fields: Fields<'_>, reading: &mut Reading<'_>) -> Result<Record> {
    let original = fields.take("links").map(|links| show(&links["closed_as_duplicate_of"]));
    let original = original.filter(|address| !address.is_empty());
    let state = fields.required("state")?;
    let mut record = Record {
        description: fields.prose("description"),
        status: Some(if state == "closed" && original.is_some() {
            "duplicate".into()
        } else {
            state
        }),
        due: fields.time("duedate")?,
        ..forge::issue(fields.required("iid")?, &mut fields, reading)?
    };
    record.extras.extend(original.map(|address| ("duplicate of".into(), address)));
    for (name, field) in KEPT {
        let text = fields.names(field).into_iter().next();
        let text = text.filter(|text| !["false", "0", "issue", "ISSUE"].contains(&text.as_str()));
        record.extras.extend(text.map(|text| (name.into(), text)));
    }
    Ok(record)
}
