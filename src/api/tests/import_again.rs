//! A further import of what is on the board already.

use itertools::Itertools;

use super::import::{backlog, clashes, counts};
use super::*;
use crate::board::rules::import::Backlog;
use crate::exchange::packed_backlog;

#[tokio::test]
async fn a_second_import_adds_what_is_new_and_keeps_edits() {
    let board = TestBoard::new().await;
    let (old, new) = (json!({ "body": "Old" }), json!({ "body": "New" }));
    board.import(json!([{ "id": "a", "comments": [old], "blockers": ["b"] }, { "id": "b" }])).await;
    board.update(json!({ "id": "a", "title": "Ours", "blocked_by": [] })).await;
    board.call("ticket::delete", json!({ "id": "b" })).await;
    let again = json!([
        { "id": "a", "status": "closed", "comments": [old, new], "blockers": ["b", "c"] },
        { "id": "b", "title": "Renamed there" },
        { "id": "c" },
    ]);
    let report = board.import(again.clone()).await;
    assert_eq!(counts(&report), [1, 2, 1]);
    assert_eq!(
        report["updated"],
        json!([{ "key": "KAN-1", "fields": ["status", "blocked_by", "comment"] }])
    );
    assert_eq!(clashes(&report), ["KAN-2 deleted_at"]);
    let ticket = board.get(1).await;
    assert_eq!([&ticket["title"], &ticket["status"]], ["Ours", "done"]);
    assert_eq!(column(&ticket["comments"], "body"), ["Old", "New"]);
    assert_eq!(ticket["blockers"], json!(["KAN-3"]));

    let stored = board.stored();
    assert_eq!(counts(&board.import(again).await), [0, 3, 0]);
    assert_eq!(board.stored(), stored);
    let other_project = json!([{ "id": "a", "title": "Other" }, { "id": "b", "title": "Things" }]);
    assert_eq!(counts(&board.import(other_project).await), [2, 0, 0]);
    board.refusal("ticket::get", json!({ "id": "a" }), Code::InvalidArgument).await;
}

/// The same board as 0.3.0 would have stored it, or after an export and an import.
async fn copy(board: &TestBoard, has_baselines: bool) -> TestBoard {
    let (mut tickets, copy) = (board.export().await, TestBoard::new().await);
    for ticket in tickets.iter_mut().filter(|_| !has_baselines) {
        ticket["source"].as_object_mut().unwrap().remove("baseline").unwrap();
    }
    copy.advance(60).await;
    copy.import_with(json!({ "board": { "tickets": tickets } }), json!({})).await;
    copy
}

#[tokio::test]
async fn a_second_import_is_three_way_with_a_baseline_and_without() {
    let first = json!({
        "id": "a", "created_at": "2026-01-01", "description": "One", "priority": "low",
        "labels": ["x", "y"], "conditions": [["A", false], ["B", false], ["C", false]],
        "comments": [{ "at": "2026-01-02", "body": "Typo" }],
    });
    let second = json!({
        "id": "a", "created_at": "2026-01-01", "title": "Theirs", "description": "There",
        "priority": "low", "labels": ["y", "z"], "assignees": ["ann"], "due": "2027-01-01",
        "conditions": [["A", false], ["C", true], ["D", false]], "parent": "b",
        "comments": [{ "at": "2026-01-02", "body": "Mended" }],
    });
    let origin = TestBoard::new().await;
    origin.import(json!([first, { "id": "b" }])).await;
    let ours = json!({ "id": "a", "description": "Here", "priority": "high", "add_labels": ["w"], "check": ["AC-1"] });
    origin.update(ours).await;
    for has_baselines in [true, false] {
        let board = copy(&origin, has_baselines).await;
        let conflict =
            json!([{ "key": "KAN-1", "field": "description", "here": "Here", "there": "There" }]);
        assert_eq!(board.import(json!([second, { "id": "b" }])).await["conflicts"], conflict);
        let board = board.restart().await;
        let ticket = board.get(1).await;
        let texts = ["title", "description", "priority", "assignee", "parent_key", "due"];
        assert_eq!(
            texts.map(|field| text(&ticket[field])),
            ["Theirs", "Here", "high", "ann", "KAN-2", "2027-01-01T00:00:00.000Z"]
        );
        assert_eq!(ticket["labels"], json!(["y", "w", "z"]));
        let condition = |id, text, done| json!({ "id": id, "text": text, "done": done });
        assert_eq!(
            ticket["acceptance"],
            json!([
                condition("AC-1", "A", true),
                condition("AC-3", "C", true),
                condition("AC-4", "D", false)
            ])
        );
        assert_eq!(column(&ticket["comments"], "body"), ["Mended"]);

        // The conflict is reported until it is settled, and what was taken can change again.
        let mut third = second.clone();
        third["title"] = "Third".into();
        assert_eq!(board.import(json!([third])).await["conflicts"], conflict);
        board.update(json!({ "id": "a", "description": "There" })).await;
        assert!(clashes(&board.import(json!([third])).await).is_empty());
        third["description"] = "Later".into();
        board.import(json!([third])).await;
        let ticket = board.get(1).await;
        assert_eq!([&ticket["title"], &ticket["description"]], ["Third", "Later"]);
    }
}

#[tokio::test]
async fn a_second_import_leaves_what_the_file_does_not_tell_and_what_is_newer_here() {
    let board = TestBoard::new().await;
    let record =
        json!({ "id": "a", "status": "done", "labels": ["x"], "updated_at": "2026-01-02" });
    board.import(json!([record])).await;
    let narrow = board.import(json!([{ "id": "a", "untold": ["status", "labels"] }])).await;
    assert_eq!(counts(&narrow), [0, 1, 0]);
    let older =
        board.import(json!([{ "id": "a", "status": "open", "updated_at": "2026-01-01" }])).await;
    assert_eq!(counts(&older), [0, 1, 0]);
    assert!(text(&older["warnings"][0]).contains("newer here"));

    // Without a column for the description, the further columns are all that it holds.
    for (note, updated) in [("Old", 0), ("New", 1)] {
        let row = json!({ "id": "b", "untold": ["description"], "extras": [["Notes", note]] });
        assert_eq!(board.import(json!([row])).await["extended"], updated);
    }
}

#[tokio::test]
async fn a_second_import_that_changes_too_many_tickets_is_refused() {
    let board = TestBoard::new().await;
    let records = |status| {
        (0..10_001).map(|id| json!({ "id": format!("t{id}"), "status": status })).collect()
    };
    board.import(records("open")).await;
    let closed: Backlog = serde_json::from_value(backlog(records("closed"))).unwrap();
    let request = json!({ "data": packed_backlog::pack(&closed).unwrap() });
    let message = board.refusal("board::import", request, Code::TooLarge).await;
    assert!(message.contains("at most 10000 changed tickets"), "{message}");
    assert_eq!(board.get(1).await["status"], "todo");
}

#[tokio::test]
async fn a_ticket_of_another_backlog_is_not_overwritten() {
    let board = TestBoard::new().await;
    let sheet = |titles: &[&str], day: Option<&str>| {
        let rows = titles.iter().zip(1..);
        rows.map(|(title, id)| json!({ "id": id.to_string(), "title": title, "created_at": day }))
            .collect()
    };
    board.import(sheet(&["Set up", "B", "C"], Some("2026-01-01"))).await;
    assert_eq!(
        counts(&board.import(sheet(&["Set up", "D", "E"], Some("2026-01-02"))).await),
        [3, 0, 0]
    );
    assert_eq!(counts(&board.import(sheet(&["Set up", "F", "G"], None)).await), [2, 1, 0]);
    assert_eq!(counts(&board.import(sheet(&["H"], None)).await), [1, 0, 0]);
}

#[tokio::test]
async fn closing_or_deleting_there_ends_work_that_has_not_begun_here() {
    let board = TestBoard::new().await;
    let ids = ["made-ready", "claimed", "gone", "gone-but-claimed", "waiter"];
    let mut records = json!(ids.map(|id| json!({ "id": id, "status": "open" })));
    (records[0]["status"], records[4]["blockers"]) = ("draft".into(), json!(["made-ready"]));
    board.import(records.clone()).await;
    board.update(json!({ "id": 1, "status": "todo" })).await;
    for id in [2, 4] {
        board.call("ticket::claim", json!({ "id": id, "actor": "ann" })).await;
    }
    (records[0]["status"], records[1]["status"]) = ("closed".into(), "closed".into());
    (records[2]["is_deleted"], records[3]["is_deleted"]) = (true.into(), true.into());
    assert_eq!(clashes(&board.import(records.clone()).await), ["KAN-2 status", "KAN-4 deleted_at"]);
    assert_eq!(board.keys(json!({ "ready": true })).await, ["KAN-5"]);
    records[2]["is_deleted"] = false.into();
    board.import(records).await;
    assert_eq!(board.keys(json!({ "ready": true })).await, ["KAN-5", "KAN-3"]);
}

#[tokio::test]
async fn what_0_3_0_made_ready_on_trust_becomes_a_draft_unless_it_was_moved() {
    let origin = TestBoard::new().await;
    let mut records = json!(
        ["open", "open", "Shaping"]
            .into_iter()
            .zip(["a", "b", "c"])
            .map(|(status, id)| json!({ "id": id, "status": status }))
            .collect_vec()
    );
    origin.import_with(backlog(records.clone()), json!({ "map": ["Shaping=todo"] })).await;
    origin.update(json!({ "id": "b", "status": "in_progress" })).await;
    let board = copy(&origin, false).await;
    (records[0]["is_untrusted"], records[1]["is_untrusted"]) = (true.into(), true.into());
    assert!(clashes(&board.import(records).await).is_empty());
    assert_eq!(column(&json!(board.export().await), "status"), ["backlog", "in_progress", "todo"]);
}

#[tokio::test]
async fn their_links_give_way_to_ours() {
    let board = TestBoard::new().await;
    let mut records = json!(["a", "b", "c", "d", "e", "f"].map(|id| json!({ "id": id })));
    board.import(records.clone()).await;
    board.update(json!({ "id": "a", "blocked_by": ["b"] })).await;
    board.update(json!({ "id": "c", "blocked_by": ["d"] })).await;
    board.update(json!({ "id": "f", "parent_id": "e" })).await;
    records[1]["blockers"] = json!(["a"]);
    (records[2]["parent"], records[4]["parent"]) = ("d".into(), "a".into());
    let report = board.import(records).await;
    assert_eq!(counts(&report), [0, 6, 0]);
    assert_eq!(report["warnings"].as_array().unwrap().len(), 3);
}

#[tokio::test]
async fn another_boards_changes_are_taken_too() {
    let (there, here) = (TestBoard::new().await, TestBoard::new().await);
    there.create(json!([{}, {}])).await;
    let pull = async || {
        here.import_with(json!({ "board": { "tickets": there.export().await } }), json!({})).await
    };
    pull().await;
    let backup = json!({ "board": { "tickets": here.export().await } });
    here.update(json!({ "id": 2, "title": "Here" })).await;
    assert_eq!(counts(&here.import_with(backup, json!({})).await), [0, 2, 0]);
    for title in ["Second", "Third"] {
        there.advance(60).await;
        there.update(json!({ "id": 1, "title": title })).await;
        there.update(json!({ "id": 2, "title": title })).await;
        assert_eq!(clashes(&pull().await), ["KAN-2 title"]);
        assert_eq!(column(&json!(here.export().await), "title"), [title, "Here"]);
    }
}

#[tokio::test]
async fn a_comment_that_was_redacted_there_loses_its_remarks_here_too() {
    let there = TestBoard::new().await;
    there.create(json!([{}])).await;
    let comment = there.say(1, "ann", "hunter2").await["comment"]["id"].take();
    let (mut tickets, here) = (there.export().await, TestBoard::new().await);
    tickets[0]["comments"][0]["remarks"] =
        json!([{ "path": "a.py", "line": 1, "body": "hunter2", "head": "one", "code": "" }]);
    here.import_with(json!({ "board": { "tickets": tickets } }), json!({})).await;

    there.call("comment::redact", json!({ "id": comment })).await;
    here.import_with(json!({ "board": { "tickets": there.export().await } }), json!({})).await;

    assert!(!here.get(1).await.to_string().contains("hunter2"));
}
