use std::fs;

use serde_json::{Value, json};

use super::{TestBoard, column, text};
use crate::error::Code;

const SECRET: &str = "hunter\"2é";

fn holds_secret(stored: &str) -> bool {
    stored.contains("hunter")
}

async fn redact(board: &TestBoard, text: &str) -> Value {
    board.call("ticket::redact", json!({ "id": 1, "text": text })).await
}

/// A ticket that has the secret wherever a text can be, now or in the past.
async fn leaky() -> TestBoard {
    let board = TestBoard::new().await;
    let said = format!("It is {SECRET}, again {SECRET}");
    let fields = json!({
        "title": said, "description": said, "labels": [SECRET], "acceptance": [said],
        "assignee": SECRET, "idempotency_key": SECRET,
    });
    board.create(json!([fields, { "description": said }, {}])).await;
    board.update(json!({ "id": 1, "result": said, "refs": [SECRET], "comment": said })).await;
    board.update(json!({ "id": 1, "description": "Gone", "result": "", "assignee": "" })).await;
    let question = json!({ "question": said, "choices": [{ "id": SECRET, "label": said }] });
    board.settle(1, question, json!({ "choice": SECRET, "text": said })).await;
    board.call("attachment::add", json!({ "id": 1, "name": SECRET, "data": "YWJj" })).await;
    board.claim(1, "ann").await;

    let mut file: Value = serde_json::from_str(&board.stored()).unwrap();
    let ticket = file["tickets"].as_object_mut().unwrap().values_mut().next().unwrap();
    ticket["source"] = json!({ "system": "sheet", "id": SECRET });
    ticket["notes"] = json!({ "id": SECRET, SECRET: [{ "status": said }] });
    ticket["due"] = json!(SECRET);
    ticket["comments"][0]["link"] = json!(said);
    fs::write(board.folder.path().join("data/kanban/board.json"), file.to_string()).unwrap();
    board
}

fn first_stored(board: &TestBoard) -> Value {
    let file: Value = serde_json::from_str(&board.stored()).unwrap();
    file["tickets"].as_object().unwrap().values().next().unwrap().clone()
}

#[tokio::test]
async fn a_text_leaves_all_of_one_ticket_and_the_others_that_hold_it_are_named() {
    let board = leaky().await;
    assert_eq!(board.keys(json!({ "query": "hunter" })).await.len(), 2);
    let (held, heard) = (first_stored(&board).to_string().matches("hunter").count(), board.watch());
    let request = json!({ "id": 1, "text": SECRET, "dry_run": true });
    assert_eq!(board.call("ticket::redact", request).await["places"], held);
    assert!(holds_secret(&first_stored(&board).to_string()));

    let reply = redact(&board, &format!(" {SECRET}\n")).await;

    assert_eq!(json!([reply["places"], reply["also_in"]]), json!([held, ["KAN-2"]]));
    assert_eq!(reply["ticket"]["title"], "It is [redacted], again [redacted]");
    assert!(text(&reply["warnings"][0]).contains("KAN-2"));
    assert_eq!(heard.lines(), ["ticket.updated KAN-1 redacted"]);
    assert_eq!(board.keys(json!({ "query": "hunter" })).await, ["KAN-2"]);
    let feed = board.call("activity::feed", json!({ "ticket_id": 1, "since": "1h" })).await;
    for shown in [reply, feed, first_stored(&board)] {
        assert!(!holds_secret(&shown.to_string()), "{shown}");
    }
    assert_eq!(redact(&board, SECRET).await["places"], 0);
    assert_eq!(heard.lines(), [""; 0]);
}

#[tokio::test]
async fn a_text_that_ids_times_and_names_share_leaves_the_ticket_whole() {
    let structure = |ticket: Value| {
        let lists = ["comments", "activity", "acceptance", "decisions", "attachments"];
        let ids = lists.map(|list| ticket[list][0]["id"].clone());
        let fields = ["id", "key", "status", "priority", "created_at", "created_by"];
        let (file, entry) = (&ticket["attachments"][0], &ticket["activity"][0]);
        let own = fields.map(|field| ticket[field].clone());
        json!([ids, own, ticket["claim"]["id"], file["sha256"], entry["type"], entry["changes"][0]])
    };
    let board = leaky().await;
    let before = structure(board.get(1).await);
    for short in ["e", "2", "t", "a"] {
        assert_ne!(redact(&board, short).await["places"], 0, "{short}");
        assert_eq!(redact(&board, short).await["places"], 0, "{short}");
    }
    assert_eq!(structure(board.restart().await.get(1).await), before);
}

#[tokio::test]
async fn only_a_person_redacts_and_a_stale_editor_cannot_put_the_text_back() {
    let board = leaky().await;
    let read = board.get(1).await;
    let by_agent = json!({ "id": 1, "text": SECRET, "actor": "ann" });
    assert!(!holds_secret(&board.refusal("ticket::redact", by_agent, Code::Forbidden).await));
    board.refusal("ticket::redact", json!({ "id": 1, "text": " \n" }), Code::InvalidArgument).await;

    redact(&board, SECRET).await;

    let stale =
        json!({ "id": 1, "title": read["title"], "if_unchanged_since": read["updated_at"] });
    board.refusal("ticket::update", stale, Code::Conflict).await;
}

#[tokio::test]
async fn importing_again_does_not_bring_it_back() {
    let board = TestBoard::new().await;
    let said = format!("Use {SECRET}");
    let records = json!([{ "id": "a-1", "title": "A", "description": said, "labels": [SECRET] }]);
    board.import(records.clone()).await;
    redact(&board, SECRET).await;

    let report = board.import(records).await;

    assert!(!holds_secret(&board.stored()) && !holds_secret(&report.to_string()), "{report}");
}

#[tokio::test]
async fn a_comment_takes_the_files_along_that_it_shows_or_came_with() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    let attach = async |name: &str, comment: &str| {
        let new = json!({ "id": 1, "name": name, "data": name, "comment": comment });
        board.call("attachment::add", new).await
    };
    let shown = attach("show", "").await["attachment"]["id"].take();
    attach("stay", "").await;
    let with = attach("with", &format!("![](attachment:{})", text(&shown))).await;
    let plain = attach("also", "Look").await;
    let redact = async |posted: &Value, attachments: bool| {
        let id = &posted["ticket"]["comments"].as_array().unwrap().last().unwrap()["id"];
        board.call("comment::redact", json!({ "id": id, "attachments": attachments })).await
    };

    assert_eq!(redact(&plain, false).await["attachments"], json!([]));
    let reply = redact(&with, true).await;

    assert_eq!(column(&reply["attachments"], "name"), ["show", "with"]);
    assert_eq!(column(&reply["ticket"]["attachments"], "name"), ["stay", "also"]);
    let files = fs::read_dir(board.folder.path().join("data/kanban/attachments")).unwrap();
    assert_eq!(files.count(), 2);
}

#[tokio::test]
async fn a_text_that_a_commit_or_a_word_of_the_format_happens_to_hold_leaves_the_work_whole() {
    let board = TestBoard::new().await;
    board.create(json!([{ "title": "The PIN is 4711, the word pass, the other hand" }])).await;
    let id = board.hand_in_head("ab4711cd", "ef4711").await;
    let check = json!({ "outcome": "passed" });
    board
        .call(
            "work::step",
            json!({ "id": id, "head": "ab4711cd", "step": "cleared", "check": check }),
        )
        .await;
    let work = board.call("ticket::accept", json!({ "id": 1 })).await["work"].take();
    for secret in ["4711", "pass", "hand"] {
        redact(&board, secret).await;
    }
    let ticket = board.get(1).await;
    assert_eq!(ticket["title"], "The PIN is [redacted], the word [redacted], the other [redacted]");
    assert_eq!(ticket["work"], work);
    let attempts = board.call("attempt::list", json!({ "ticket_id": 1 })).await;
    assert_eq!(column(&attempts["attempts"], "ending"), ["handed_in"]);
}
