//! `kanban::batch` through the engine.

use serde_json::json;

use crate::support::{assert_mentions, pluck};
use crate::worker::rig::Rig;

#[test]
fn a_batch_runs_only_what_agents_may_call() {
    let rig = Rig::start();
    let create =
        json!({ "function": "kanban::ticket::create", "args": { "title": "A" }, "as": "a" });
    let then = |function: &str| json!({ "calls": [create, { "function": function, "args": { "id": "$a" } }] });

    for function in ["kanban::ticket::delete", "ticket::restore", "decision::answer"] {
        let failure = rig.client.try_call("kanban::batch", then(function)).unwrap_err();
        assert_eq!(failure.code, "FORBIDDEN");
        assert_mentions(&failure.message, "calls[1]");
    }
    let reply = rig.call("batch", then("ticket::update"));
    assert_eq!(pluck(&reply["results"], "key"), json!(["KAN-1", "KAN-1"]));
}
