//! `GET /events`

use serde_json::{Value, json};

use crate::serve::{comment, create, info};
use crate::support::{Project, Serve, assert_mentions, until};

#[test]
fn each_stream_has_its_bindings_events_in_order_up_to_a_clean_stop() {
    let project = Project::new();
    let mut serve = Serve::start(&project);
    let changes = serve.events("kanban:change", json!({ "ticket": "summary" }));
    let comments = serve.events("kanban:comment", json!({ "ticket_id": "KAN-2" }));
    let body = "Two lines,\n\ndata: and one like an event";

    for key in ["KAN-1", "KAN-2"] {
        create(&serve, key);
        comment(&serve, key, body);
    }
    assert_eq!(serve.terminate().code(), Some(0));

    let gist = |it: Value| json!([it["event"], it["ticket_key"], it["ticket"]["comment_count"]]);
    assert_eq!(
        changes.map(gist).collect::<Value>(),
        json!([
            ["ticket.created", "KAN-1", 0],
            ["comment.created", "KAN-1", 1],
            ["ticket.created", "KAN-2", 0],
            ["comment.created", "KAN-2", 1],
        ])
    );
    assert_eq!(comments.map(|mut it| it["comment"]["body"].take()).collect::<Vec<_>>(), [body]);
}

#[test]
fn a_binding_lasts_as_long_as_its_request() {
    let project = Project::new();
    let serve = Serve::start(&project);

    let changes = serve.events("kanban:change", json!({}));
    assert_eq!(info(&serve)["subscribers"]["change"], 1);
    drop(changes);

    until("the binding is gone", || info(&serve)["subscribers"]["change"] == 0);
}

#[test]
fn a_binding_that_cannot_be_understood_is_refused() {
    let project = Project::new();
    let serve = Serve::start(&project);

    for (query, phrase) in [
        ("", "type"),
        ("type=kanban:changes", "kanban:change,"),
        ("type=kanban:comment", "ticket_id"),
        ("type=kanban:change&config={", "invalid config"),
        (r#"type=kanban:change&config={"tiket_id":1}"#, "ticket_id"),
    ] {
        let response = serve.http.get(format!("{}/events?{query}", serve.url)).send().unwrap();
        assert_eq!(response.status(), 400, "{query}");
        assert_mentions(&response.text().unwrap(), phrase);
    }
}

#[test]
fn a_reader_that_stops_reading_holds_up_neither_writes_nor_the_exit() {
    let project = Project::new();
    let mut serve = Serve::start(&project);
    // Together the events are far more than the sockets' buffers hold.
    serve.call(
        "kanban::ticket::create",
        json!({ "title": "Long", "description": "x".repeat(1 << 20) }),
    );
    let _unread = serve.events("kanban:change", json!({}));
    let mut read = serve.events("kanban:change", json!({ "ticket": "summary" }));

    for count in 1..=16 {
        serve.call(
            "kanban::comment::create",
            json!({ "id": 1, "body": "More", "ticket": "summary" }),
        );
        assert_eq!(read.next().unwrap()["ticket"]["comment_count"], count);
    }
    assert_eq!(serve.terminate().code(), Some(0));
}

#[test]
fn a_lapsed_claim_is_announced_with_no_call() {
    let project = Project::new();
    let serve = Serve::start(&project);
    create(&serve, "Abandoned");
    let mut updates = serve.events("kanban:change", json!({ "events": ["ticket.updated"] }));

    serve.call("kanban::ticket::claim", json!({ "id": 1, "actor": "ada", "lease_seconds": 1 }));

    assert_eq!(updates.next().unwrap()["ticket"]["stalled"], true);
}
