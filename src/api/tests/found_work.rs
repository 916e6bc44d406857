use serde_json::{Value, json};

use super::TestBoard;

#[tokio::test]
async fn what_an_agent_files_is_a_proposal_until_a_person_acts() {
    let board = TestBoard::with(json!({})).await;
    let found = json!({ "actor": "ann", "discovered_from": 1 });
    board.create(json!([{}, found, found, { "actor": "ann", "status": "todo" }])).await;
    let second = board.get(2).await;
    assert_eq!(second["discovered_from"], board.get(1).await["id"]);
    assert_eq!(
        (&second["discovered_from_key"], &second["proposed"]),
        (&json!("KAN-1"), &json!(true))
    );
    board.say(2, "bob", "Me too").await;
    board.say(3, "user", "Later").await;
    assert_eq!(board.keys(json!({ "proposed": true })).await, ["KAN-2"]);
    assert_eq!(board.keys(json!({ "created_by": "user" })).await, ["KAN-1"]);
}

#[tokio::test]
async fn a_twin_of_an_open_ticket_is_made_with_a_warning() {
    let board = TestBoard::new().await;
    let title = "Fix the login timeout";
    board.create(json!([{ "title": title, "status": "done" }, { "title": "Other" }])).await;
    board.update(json!({ "id": 2, "title": title })).await;
    let twin = board.call("ticket::create", json!({ "title": "Fix login timeouts" })).await;
    let warning = format!("KAN-2 is open and has nearly the same title: {title:?}");
    assert_eq!((&twin["key"], &twin["warnings"]), (&json!("KAN-3"), &json!([warning])));
    assert_eq!(twin["similar"], json!([{ "key": "KAN-2", "warning": warning }]));
    assert_eq!(
        board.call("ticket::create", json!({ "title": "Other" })).await["warnings"],
        Value::Null
    );
}
