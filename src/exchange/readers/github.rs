//! GitHub's issues, as `gh issue list --json` and the REST API print them.
//!
//! Pull requests are skipped. The REST API only counts comments and blockers, so an issue with a
//! blocker that the file does not name is not made ready.

use serde_json::Value;

use super::{forge, objects};
use crate::board::Field;
use crate::board::rules::import::vocabulary::{is_among, means_canceled};
use crate::board::rules::import::{Record, Remark};
use crate::error::Result;
use crate::exchange::fields::{Fields, show};
use crate::exchange::input::Input;
use crate::exchange::{Reading, json};

/// `gh` prints only the fields that it is asked for.
const TOLD_BY: [(Field, &str); 7] = [
    (Field::Description, "body"),
    (Field::Status, "state closed"),
    (Field::Labels, "labels"),
    (Field::Assignee, "assignees assignee"),
    (Field::Release, "milestone"),
    (Field::ParentId, "parent parentissueurl subissues"),
    (Field::BlockedBy, "blockedby blocking"),
];

/// The API's own handles and counters, besides its addresses.
const PLUMBING: &str = "id nodeid closed reactions reactiongroups authorassociation score \
                        subissuessummary issuedependenciessummary performedviagithubapp";

pub fn read(input: &Input, reading: &mut Reading<'_>) -> Result<()> {
    let (mut pulls, mut unseen_comments) = (0, 0);
    for page in objects(input) {
        let page = page?;
        for part in json::items(json::member(page, "items").unwrap_or(page)) {
            let mut fields = Fields::parse(input, part)?;
            let url = fields.text("htmlurl url");
            let is_pull = url.as_ref().is_some_and(|url| url.rsplit('/').nth(1) == Some("pull"));
            if is_pull || fields.take("pullrequest headrefname isdraft").is_some() {
                pulls += 1;
            } else {
                let record = issue(fields, url, &mut unseen_comments, reading)?;
                reading.add(input, input.offset(part), record)?;
            }
        }
    }
    reading.skip(pulls, format!("pull requests are no tickets: {pulls} skipped"));
    reading.note_unseen_comments(unseen_comments, "`gh issue list --json` has their texts");
    if reading.records.iter().any(|one| one.untold.contains(&Field::BlockedBy.into())) {
        let warning = "the file names no blockers; `gh issue list --json` has parent and blockedBy";
        reading.findings.warnings.push(warning.into());
    }
    Ok(())
}

fn issue(
    mut fields: Fields<'_>,
    url: Option<String>,
    unseen_comments: &mut u64,
    reading: &mut Reading<'_>,
) -> Result<Record> {
    let untold = TOLD_BY.iter().filter(|(_, names)| !fields.had(names));
    let untold = untold.map(|(field, _)| (*field).into()).collect();
    // An open blocker holds the issue up there, also if the import has no ticket for it.
    let is_far = |other: &Value| {
        other["state"] == "OPEN"
            && link(other, url.as_deref()).is_some_and(|name| name.contains('/'))
    };
    let is_withheld = match fields.peek("blockedby") {
        Some(blockers) => nodes(blockers).iter().any(is_far),
        None => (fields.peek("issuedependenciessummary"))
            .is_some_and(|counts| counts["blocked_by"].as_u64() > Some(0)),
    };
    let (state, reason) = (fields.text("state"), fields.text("statereason"));
    let is_closed = fields.take("closed") == Some(true.into());
    let state = state.unwrap_or_else(|| if is_closed { "closed" } else { "open" }.into());
    let in_url = || Some(url.as_ref()?.rsplit_once("/issues/")?.1.to_owned());
    let id = fields.text("number").or_else(in_url).ok_or_else(|| {
        fields.fault("the number is missing; list it among the fields of gh's --json".into())
    })?;
    let mut record = Record {
        description: fields.prose("body"),
        status: Some(
            reason.filter(|reason| means_canceled(reason)).unwrap_or(state).to_lowercase(),
        ),
        is_withheld,
        untold,
        ..forge::issue(id, &mut fields, reading)?
    };
    let mut links = |names| {
        let all = fields.all(names);
        all.iter()
            .flat_map(nodes)
            .filter_map(|other| link(other, url.as_deref()))
            .collect::<Vec<_>>()
    };
    (record.parent, record.blockers) = (links("parent parentissueurl").pop(), links("blockedby"));
    (record.children, record.blocks) = (links("subissues"), links("blocking"));
    for comment in fields.all("comments") {
        if let Some(count) = comment.as_u64() {
            *unseen_comments = unseen_comments.saturating_add(count);
            continue;
        }
        let mut comment = fields.inner(comment)?;
        let (author, at) = (comment.names("author user").pop(), comment.time("createdat")?);
        record.comments.push(Remark { author, at, body: comment.prose("body"), account: None });
    }
    for (name, field) in
        [("milestone", "milestone"), ("type", "issuetype type"), ("closed by", "closedby")]
    {
        record.extras.extend(fields.names(field).pop().map(|text| (name.into(), text)));
    }
    record.extras.extend(url.map(|url| ("url".into(), url)));
    for flag in ["locked", "ispinned", "draft"] {
        record
            .extras
            .extend(fields.text(flag).filter(|set| set != "false").map(|set| (flag.into(), set)));
    }
    fields.discard(|name| name.ends_with("url") || is_among(PLUMBING, name));
    Ok(fields.finish(record))
}

/// The issues of a list, or of a GraphQL connection.
fn nodes(value: &Value) -> &[Value] {
    let list = value.get("nodes").unwrap_or(value).as_array();
    list.map_or(std::slice::from_ref(value), Vec::as_slice)
}

/// The number of an issue in the repository of `own`, and the address of any other.
fn link(other: &Value, own: Option<&str>) -> Option<String> {
    fn place(url: &str) -> impl Iterator<Item = &str> {
        url.rsplit('/').skip(1).take(3)
    }
    let Some(url) = other.as_str().or(other["url"].as_str()) else {
        return other.get("number").map(show);
    };
    let is_near = own.is_none_or(|own| place(own).eq(place(url)));
    Some(url.rsplit('/').next().filter(|_| is_near).unwrap_or(url).into())
}
