//! `plan`: a parent and its children as one batch.

use serde_json::{Value, json};

use super::reply::Reply;
use super::tools::{Arguments, Tool, child_schema};
use crate::api::Written;
use crate::api::arguments::Signature;
use crate::api::batch::{Batch, BatchReply, CallResult};
use crate::board::reads::view::TicketBrief;
use crate::board::work::AttemptRole;
use crate::client::assignment;
use crate::error::{Error, Result};

const PARENT: &str = "the-parent";

pub fn batch(
    mut request: Arguments,
    actor: &str,
    idempotency_key: Option<String>,
) -> Result<Batch> {
    let children = request.shift_remove("children").unwrap_or_default();
    // Some models quote a list.
    let children =
        children.as_str().and_then(|text| serde_json::from_str(text).ok()).unwrap_or(children);
    let Value::Array(children) = children else {
        return Err(Error::invalid(
            "invalid children: expected a list of objects, each with a title",
        ));
    };
    let signature = Signature::new(&child_schema());
    let mut parent = json!({ "function": Tool::Create.function(), "args": request, "as": PARENT });
    // A planner's parent is its own ticket, which stays a draft.
    if let Some(epic) =
        assignment::ticket().filter(|_| assignment::role() == Some(AttemptRole::Plan))
    {
        (parent["function"], parent["args"]["id"], parent["args"]["status"]) =
            (json!(Tool::Update.function()), json!(epic), Value::Null);
    }
    let mut calls = vec![parent];
    for (number, child) in (1..).zip(children) {
        let read = signature.read(child).and_then(|read| read.refuse_strangers());
        let mut child = read
            .map_err(|error| Error::new(error.code, format!("child {number}: {}", error.message)))?
            .values;
        let name = child.shift_remove("as").unwrap_or(json!(number.to_string()));
        for name in ["status", "release", "project"] {
            child.entry(name).or_insert(request.get(name).cloned().unwrap_or_default());
        }
        child.extend([
            ("parent_id".into(), json!(format!("${PARENT}"))),
            ("inherit_priority".into(), json!(true)),
        ]);
        for blocker in
            child.get_mut("blocked_by").and_then(Value::as_array_mut).into_iter().flatten()
        {
            // A child that has a name keeps its number too.
            let place =
                blocker.as_str().and_then(|name| name.strip_prefix('$')?.parse::<usize>().ok());
            if let Some(name) = place.and_then(|place| calls.get(place)?["as"].as_str()) {
                *blocker = json!(format!("${name}"));
            }
        }
        calls.push(json!({ "function": Tool::Create.function(), "args": child, "as": name }));
    }
    Ok(Batch { calls, actor: Some(actor.into()), idempotency_key, ..Batch::default() })
}

pub fn summary(Written { reply, news, warnings, .. }: Written<BatchReply>) -> Reply {
    let mut rows = reply.results.iter().filter_map(CallResult::ticket).map(|row| {
        let TicketBrief { key, title, status, standing, .. } = &row.brief;
        json!({ "key": key, "title": title, "status": status, "blockers": standing.blockers })
    });
    let reply = json!({ "parent": rows.next(), "children": rows.collect::<Value>() });
    Reply::of(&Written { reply, news, warnings, similar: Vec::new() })
}
