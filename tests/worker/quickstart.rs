use serde_json::json;

use crate::support::{Engine, Project, Worker};

#[test]
fn a_comment_wakes_a_subscriber() {
    let (project, engine) = (Project::new(), Engine::start());
    let _worker = Worker::start(&project, &engine);
    let client = engine.client();
    client.call("kanban::ticket::create", json!({ "title": "Ship the board" }));
    let comments = client.subscribe("kanban:comment", json!({ "ticket_id": "KAN-1" }));

    client.call("kanban::comment::create", json!({ "ticket_id": "KAN-1", "body": "Started." }));

    assert_eq!(comments.next()["comment"]["body"], "Started.");
}
