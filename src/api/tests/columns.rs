use serde_json::json;

use super::TestBoard;
use crate::error::Code;

const DAY: i64 = 24 * 3600;

#[tokio::test]
async fn a_column_after_done_is_finished() {
    let columns = ["backlog", "todo", "in_progress", "in_review", "done", "canceled", "deployed"];
    let board = TestBoard::with(json!({ "default_status": "todo", "columns": columns })).await;
    board.create(json!([{}, { "blocked_by": [1] }, { "acceptance": ["A"] }])).await;
    board.update(json!({ "id": 1, "status": "done" })).await;
    board.advance(3 * DAY).await;
    let deployed = board.update(json!({ "id": 1, "status": "deployed", "actor": "ci" })).await;
    assert!(deployed["proposed"].is_null() && deployed["sent_back"].is_null(), "{deployed}");
    assert_eq!(board.keys(json!({ "open": true, "blocked": false })).await, ["KAN-2", "KAN-3"]);
    assert_eq!(board.keys(json!({ "done_since": "4d" })).await, ["KAN-1"]);
    assert_eq!(board.keys(json!({ "done_since": "1d" })).await, [""; 0]);
    for (since, done) in [("4d", 1), ("1d", 0)] {
        assert_eq!(board.call("board::metrics", json!({ "since": since })).await["done"], done);
    }
    let skipping = json!({ "id": 3, "status": "deployed", "actor": "ann" });
    board.refusal("ticket::move", skipping, Code::AcceptanceUnmet).await;
    assert_eq!(board.update(json!({ "id": 1, "status": "in_review" })).await["sent_back"], 1);
}

#[tokio::test]
async fn the_tickets_of_a_renamed_column_follow_it_as_they_are() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}, {}, {}])).await;
    for id in [2, 1, 3] {
        board.update(json!({ "id": id, "status": "done" })).await;
    }
    board.call("ticket::delete", json!({ "id": 3 })).await;
    board.advance(3 * DAY).await;
    let claim = board.claim(4, "ann").await["claim"].take();
    board
        .refusal("column::move", json!({ "from": "done", "to": "todo" }), Code::InvalidArgument)
        .await;

    board
        .configure(json!({ "columns": ["todo", "doing", "shipped"], "active_status": "doing" }))
        .await;
    for (from, to, moved) in
        [("done", "shipped", 3), ("in_progress", "doing", 1), ("done", "shipped", 0)]
    {
        assert_eq!(
            board.call("column::move", json!({ "from": from, "to": to })).await["moved"],
            moved
        );
    }
    let board = board.restart().await;
    assert_eq!(board.keys(json!({ "status": "shipped" })).await, ["KAN-2", "KAN-1"]);
    assert_eq!(
        [&board.get(3).await["status"], &board.get(4).await["claim"]],
        [&json!("shipped"), &claim]
    );
    for (since, done) in [("4d", 2), ("1d", 0)] {
        assert_eq!(board.call("board::metrics", json!({ "since": since })).await["done"], done);
    }
}

#[tokio::test]
async fn merging_two_columns_leaves_the_past_of_those_that_only_passed_through() {
    let board = TestBoard::with(json!({})).await;
    board.create(json!([{}])).await;
    board.advance(DAY).await;
    for status in ["todo", "in_progress", "done"] {
        board.update(json!({ "id": 1, "status": status })).await;
    }
    board.create(json!([{}])).await;
    board.advance(3 * DAY).await;
    let before = board.get(1).await;

    board.configure(json!({ "columns": ["todo", "in_progress", "done"] })).await;
    board.call("column::move", json!({ "from": "backlog", "to": "done" })).await;

    assert_eq!(board.get(1).await, before, "it was never done and sent back");
    for (since, done) in [("4d", 2), ("1d", 0)] {
        assert_eq!(board.call("board::metrics", json!({ "since": since })).await["done"], done);
    }
}
