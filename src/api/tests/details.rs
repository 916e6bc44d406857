use serde_json::json;

use super::TestBoard;

#[tokio::test]
async fn a_refusal_has_its_facts_apart_from_its_words() {
    let board = TestBoard::new().await;
    board.create(json!([{}, { "blocked_by": [1] }])).await;
    let moved = board.update(json!({ "id": 2, "status": "backlog", "actor": "ann" })).await;
    let stale = json!({ "id": 2, "status": "done", "if_unchanged_since": moved["created_at"] });
    let batch = json!({ "calls": [{ "function": "ticket::create", "args": { "title": "A" } }, { "function": "ticket::update", "args": { "id": 9 } }] });
    for (function, request, facts) in [
        ("batch", batch, json!({ "problem": "ticket not found: 9", "call": 1, "ticket": "9" })),
        (
            "ticket::update",
            stale,
            json!({ "changes": [{ "field": "status", "actor": "ann", "at": moved["updated_at"] }] }),
        ),
        (
            "ticket::update",
            json!({ "id": 1, "blocked_by": [2] }),
            json!({ "tickets": ["KAN-1", "KAN-2", "KAN-1"] }),
        ),
        (
            "ticket::update",
            json!({ "id": 1, "title": "x".repeat(1001) }),
            json!({ "argument": "title", "limit": 1000 }),
        ),
        (
            "ticket::update",
            json!({ "id": 1, "check": "AC-1" }),
            json!({ "reason": "unknown_condition" }),
        ),
        (
            "ticket::move",
            json!({ "id": 1, "status": "todo", "after_id": 2 }),
            json!({ "reason": "neighbour_moved" }),
        ),
    ] {
        let details = json!(board.try_call(function, request).await.unwrap_err().details);
        for (name, fact) in facts.as_object().unwrap() {
            assert_eq!(details[name], *fact, "{details}");
        }
    }
}

#[tokio::test]
async fn a_long_cycle_is_told_by_its_ends() {
    let board = TestBoard::new().await;
    let links =
        (0..40).map(|last| json!({ "blocked_by": Vec::from_iter((last > 0).then_some(last)) }));
    board.create(links.collect()).await;
    let refusal =
        board.try_call("ticket::update", json!({ "id": 1, "blocked_by": [40] })).await.unwrap_err();
    assert!(refusal.message.contains("(21 more)") && refusal.message.len() < 500, "{refusal}");
}
