//! `kanban::batch` with no engine.

use serde_json::{Value, json};

use crate::serve::get;
use crate::support::{Project, Serve, boards};

#[test]
fn kanban_call_signs_a_batch_which_may_hold_what_is_for_people() {
    let project = Project::new();
    let serve = Serve::start(&project);
    let calls = json!([
        { "function": "ticket::create", "args": { "title": "A" }, "as": "a" },
        { "function": "ticket::delete", "args": { "id": "$a" } },
    ]);
    project.write("plan.json", format!("\u{feff}{calls:#}"));
    let mut command = project.command(&["call", "batch", "--file", "calls=plan.json"]);

    let output = command.env("KANBAN_ACTOR", "ada").output().unwrap();

    let reply: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(reply["results"][1]["deleted_at"].is_string());
    assert_eq!(get(&serve, "KAN-1")["created_by"], "ada");
}

#[test]
fn a_journaled_batch_and_its_key_outlast_a_kill() {
    let project = Project::new();
    boards::seed(&project, boards::JOURNALED);
    let calls = json!([
        { "function": "comment::create", "args": { "ticket_id": "KAN-1", "body": "Once." } },
        { "function": "ticket::create", "args": { "title": "A" } },
    ]);
    let request = json!({ "calls": calls, "idempotency_key": "k" });

    let first = Serve::start(&project).call("kanban::batch", request.clone());

    assert_eq!(Serve::start(&project).call("kanban::batch", request), first);
}
