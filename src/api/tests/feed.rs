use std::fs;

use futures_util::future::join_all;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{TestBoard, column};
use crate::error::Code;

#[tokio::test(flavor = "multi_thread")]
async fn a_reader_paging_through_concurrent_writes_sees_each_entry_once() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}, {}])).await;
    let writer = async |writer: usize| {
        for number in 0..15 {
            let comment = json!({ "id": (writer + number) % 3 + 1, "body": format!("{writer}.{number}"), "ticket": "summary" });
            board.call("comment::create", comment).await;
        }
    };
    let by_cursor = async {
        let (mut bodies, mut cursor) = (Vec::new(), Value::Null);
        while bodies.len() < 120 {
            let request = json!({ "after": cursor, "limit": 3, "types": "comment.created", "wait_ms": 25_000 });
            let mut page = board.call("activity::feed", request).await;
            assert_ne!(page["count"], 0, "entries were skipped");
            bodies.extend(column(&page["activity"], "body"));
            cursor = page["cursor"].take();
        }
        bodies
    };
    let (_, bodies) = tokio::join!(join_all((0..8).map(writer)), by_cursor);
    assert_eq!((bodies.len(), bodies.iter().unique().count()), (120, 120));
}

#[tokio::test]
async fn a_cursor_survives_a_restart_and_tells_of_an_edit() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}])).await;
    let cursor = board.call("activity::feed", json!({ "limit": 1 })).await["cursor"].take();
    let board = board.restart().await;
    let page = board.call("activity::feed", json!({ "after": cursor })).await;
    assert_eq!(
        (column(&page["activity"], "ticket_key"), &page["reset"]),
        (vec!["KAN-2".into()], &Value::Null)
    );

    let file = board.folder.path().join("data/kanban/board.json");
    let waiting =
        board.try_call("activity::feed", json!({ "after": page["cursor"], "wait_ms": 25_000 }));
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("Ticket", "Edited")).unwrap();
    let page = waiting.await.unwrap();
    assert_eq!([&page["reset"], &page["count"]], [&json!(true), &json!(0)]);
    assert_eq!(
        board.call("activity::feed", json!({ "after": page["cursor"] })).await["reset"],
        Value::Null
    );

    let other = TestBoard::new().await;
    other.refusal("activity::feed", json!({ "after": cursor }), Code::CursorInvalid).await;
    other.refusal("activity::feed", json!({ "after": "nonsense" }), Code::CursorInvalid).await;
}

#[tokio::test]
async fn a_wait_ends_only_with_a_match_or_a_stop() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}])).await;
    let cursor = board.call("board::progress", json!({})).await["cursor"].take();
    let wait = |id: u32| {
        board.try_call(
            "activity::feed",
            json!({ "after": cursor, "ticket_id": id, "exclude_actor": "ann", "wait_ms": 25_000 }),
        )
    };
    let (first, second) = (wait(1), wait(2));
    board.call("comment::create", json!({ "id": 1, "body": "Mine", "author": "ann" })).await;
    board
        .call("comment::create", json!({ "id": 1, "body": "x".repeat(5000), "author": "bob" }))
        .await;
    let entries = first.await.unwrap()["activity"].take();
    assert_eq!(column(&entries, "body"), ["x".repeat(1000) + "…"]);
    assert_eq!(entries[0]["truncated"], true);
    board.service.stop().await;
    assert_eq!(second.await.unwrap_err().code, Code::BoardUnavailable);
}

#[tokio::test]
async fn latest_and_since_choose_where_to_start() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    board.advance(7200).await;
    board.create(json!([{}, {}])).await;
    for request in [json!({ "since": "1h" }), json!({ "latest": true, "limit": 2 })] {
        assert_eq!(
            column(&board.call("activity::feed", request).await["activity"], "ticket_key"),
            ["KAN-2", "KAN-3"]
        );
    }
}
