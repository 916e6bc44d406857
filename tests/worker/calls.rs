//! Functions, called through the engine.

use serde_json::{Value, json};

use crate::support::{assert_mentions, boards, pluck};
use crate::worker::rig::Rig;

#[test]
fn the_quickstart_takes_a_ticket_to_review() {
    let rig = Rig::start();
    let engineer = "backend-engineer";

    rig.call("ticket::create", json!({ "title": "Search filters persist", "priority": "high" }));
    rig.call(
        "ticket::update",
        json!({ "id": "KAN-1", "assignee": engineer, "status": "in_progress", "actor": engineer }),
    );
    rig.call(
        "comment::create",
        json!({ "ticket_id": "KAN-1", "body": "Pushed.", "author": engineer }),
    );
    rig.call("ticket::move", json!({ "id": "KAN-1", "status": "in_review", "actor": engineer }));
    let ticket = rig.call("ticket::get", json!({ "id": "kan-1" }));

    assert_eq!([&ticket["status"], &ticket["assignee"]], ["in_review", engineer]);
    assert_eq!(pluck(&ticket["comments"], "body"), json!(["Pushed."]));
    assert_eq!(
        pluck(&ticket["activity"], "type"),
        json!(["ticket.created", "ticket.updated", "comment.created", "ticket.moved"])
    );
    assert_eq!(ticket.get("warnings"), None, "the engine's own field is no unknown argument");
    assert_eq!(*boards::ticket(&mut boards::read(&rig.project), "KAN-1"), ticket);
    assert_eq!(pluck(&rig.call("board::metrics", json!({}))["aging"], "key"), json!(["KAN-1"]));
}

#[test]
fn arguments_are_read_as_iii_trigger_sends_them() {
    let rig = Rig::start();

    let sent = json!({ "title": 2027, "labels": "a,b", "status": "In Progress", "asignee": "ada" });
    let ticket = rig.call("ticket::create", sent);

    assert_eq!([&ticket["title"], &ticket["status"]], ["2027", "in_progress"]);
    assert_eq!(ticket["labels"], json!(["a", "b"]));
    assert_mentions(&ticket["warnings"].to_string(), "assignee");
    assert_eq!(rig.call("ticket::get", json!({ "id": 1 }))["key"], "KAN-1");
    assert_eq!(rig.call("ticket::list", Value::Null)["count"], 1);
}

#[test]
fn errors_have_a_stable_code_and_details_in_place_of_a_backtrace() {
    let rig = Rig::start_with(|_, command| _ = command.env("RUST_BACKTRACE", "1"));
    let expect = |function: &str, payload: Value, code: &str, phrase: &str| {
        let error = &rig.client.begin(&format!("kanban::{function}"), payload).message()["error"];
        let message = error["message"].as_str().unwrap();
        assert_eq!(error["code"], code, "{message}");
        assert_mentions(message, phrase);
        assert!(!message.contains('\n') && !message.starts_with("handler error"), "{message}");
        let details: Value = serde_json::from_str(error["stacktrace"].as_str().unwrap()).unwrap();
        assert_mentions(message, details["problem"].as_str().unwrap());
    };

    expect("ticket::get", json!({ "id": "KAN-9" }), "TICKET_NOT_FOUND", "KAN-9");
    expect("ticket::get", json!({}), "INVALID_ARGUMENT", "id");
    expect("ticket::get", json!(["KAN-1"]), "INVALID_ARGUMENT", "invalid");
    expect("ticket::list", json!({ "limit": "many" }), "INVALID_ARGUMENT", "limit");
    expect("ticket::create", json!({ "title": "A", "status": "x" }), "INVALID_ARGUMENT", "backlog");
    expect("ticket::create", json!({ "title": "x".repeat(1001) }), "TOO_LARGE", "title");
    rig.project.write(boards::FILE, "<<<<<<< ours");
    expect("board::get", json!({}), "BOARD_UNAVAILABLE", "board.json");
}

#[test]
fn a_waiting_call_holds_up_no_other() {
    let rig = Rig::start();
    let cursor = &rig.call("board::progress", json!({}))["cursor"];
    let waiting =
        rig.client.begin("kanban::activity::feed", json!({ "after": cursor, "wait_ms": 25_000 }));
    rig.client.settle();

    rig.create("Wakes the reader");

    assert_eq!(pluck(&waiting.wait().unwrap()["activity"], "ticket_key"), json!(["KAN-1"]));
}

#[test]
fn agents_come_from_the_directory_else_from_the_folder() {
    let rig = Rig::start_with(|project, _| project.write("agents/ada.md", "---\nname: Ada\n---\n"));

    let alone = rig.call("agent::list", json!({}));
    assert_eq!([&alone["source"], &alone["agents"][0]["name"]], ["agents-folder", "Ada"]);
    assert_mentions(alone["error"].as_str().unwrap(), "directory::agents::list");

    rig.client.provide("directory::agents::list", |_| Some(json!({ "agents": [{ "id": "bo" }] })));
    let listed = rig.call("agent::list", json!({}));
    assert_eq!([&listed["source"], &listed["agents"][0]["name"]], ["directory", "bo"]);
    assert_eq!(listed.get("error"), None);
}

#[test]
fn kanban_call_reaches_the_worker_in_its_namespace() {
    let mut rig = Rig::start_with(|_, command| _ = command.env("III_NAMESPACE", "shop"));
    let call =
        |arguments: &[&str]| rig.project.command(&["call"]).args(arguments).output().unwrap();

    let created = call(&["ticket::create", "title=1.10"]);
    assert_eq!(serde_json::from_slice::<Value>(&created.stdout).unwrap()["title"], "1.10");

    let missing = call(&["ticket::get", "id=KAN-9"]);
    assert_eq!(missing.status.code(), Some(1));
    assert_mentions(&String::from_utf8_lossy(&missing.stderr), "TICKET_NOT_FOUND");

    let by_url = ["ticket::get", "id=1", "--url", &rig.engine.url];
    assert_mentions(&String::from_utf8_lossy(&call(&by_url).stderr), "BOARD_UNAVAILABLE");
    let named = rig.project.command(&["call"]).args(by_url).env("III_NAMESPACE", "shop").output();
    assert_mentions(&String::from_utf8_lossy(&named.unwrap().stdout), "KAN-1");

    rig.engine.stop();
    let complaint = String::from_utf8(call(&["ticket::list"]).stderr).unwrap();
    assert_mentions(&complaint, "BOARD_UNAVAILABLE");
    assert_mentions(&complaint, &rig.engine.url);
}
