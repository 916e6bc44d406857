use itertools::Itertools;

use super::*;
use crate::board::rules::import::Backlog;
use crate::exchange::packed_backlog;

impl TestBoard {
    pub(super) async fn import_with(&self, backlog: Value, mut request: Value) -> Value {
        let backlog: Backlog = serde_json::from_value(backlog).unwrap();
        request["data"] = packed_backlog::pack(&backlog).unwrap().into();
        self.call("board::import", request).await
    }

    pub(super) async fn import(&self, records: Value) -> Value {
        self.import_with(backlog(records), json!({})).await
    }

    pub(super) async fn export(&self) -> Vec<Value> {
        let reply = self.call("board::export", json!({ "include_deleted": true })).await;
        text(&reply["text"]).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// A record's title is its id, unless it has one.
pub(super) fn backlog(mut records: Value) -> Value {
    for record in records.as_array_mut().unwrap() {
        let id = record["id"].clone();
        record.as_object_mut().unwrap().entry("title").or_insert(id);
    }
    json!({ "records": { "system": "beads", "records": records } })
}

pub(super) fn clashes(report: &Value) -> Vec<String> {
    let conflicts = report["conflicts"].as_array().unwrap().iter();
    conflicts.map(|one| format!("{} {}", text(&one["key"]), text(&one["field"]))).collect()
}

pub(super) fn counts(report: &Value) -> [&Value; 3] {
    [&report["created"], &report["skipped"], &report["extended"]]
}

#[tokio::test]
async fn statuses_map_by_name_meaning_and_choice_and_the_rest_is_named() {
    let board = TestBoard::with_canceled().await;
    let statuses = ["In-Progress", "OPEN", "Won't Do", "Closed", "Parked", "Draft"];
    let records =
        statuses.map(|status| json!({ "id": status, "status": status, "priority": "P1" }));
    let (backlog, map) = (backlog(json!(records)), json!(["closed = In Review"]));
    let rehearsed =
        board.import_with(backlog.clone(), json!({ "map": map, "dry_run": true })).await;
    assert!(board.export().await.is_empty());
    let report = board.import_with(backlog, json!({ "map": map })).await;
    assert_eq!(report, rehearsed);
    assert_eq!(
        report["warnings"],
        json!([
            "the status \"Parked\" means nothing here and goes to backlog; --map chooses a column"
        ])
    );
    let tickets = json!(board.export().await);
    let columns = ["in_progress", "todo", "canceled", "in_review", "backlog", "backlog"];
    assert_eq!(column(&tickets, "status"), columns);
    assert_eq!(column(&tickets, "priority"), ["high"; 6]);
    assert_eq!(tickets[0].get("claim"), None);
    assert_eq!(tickets[4]["description"], "## Imported fields\n\n- **Status:** Parked");
    assert!(board.keys(json!({ "proposed": true })).await.is_empty());
}

#[tokio::test]
async fn insights_counts_the_times_that_were_given_and_no_others() {
    let board = TestBoard::new().await;
    let day = |day: u32| format!("2026-03-{day:02}");
    let mut records = json!([
        { "id": "timed", "status": "closed", "started_at": day(2), "closed_at": day(5) },
        { "id": "unstarted", "status": "closed", "closed_at": day(3) },
        { "id": "undated", "status": "closed" },
        { "id": "given-up", "status": "wontfix", "closed_at": day(3) },
        { "id": "running", "status": "doing" },
        { "id": "gone", "status": "closed", "closed_at": day(3), "is_deleted": true },
    ]);
    records.as_array_mut().unwrap().iter_mut().for_each(|one| one["created_at"] = day(1).into());
    board.import(records).await;
    let metrics = board.call("board::metrics", json!({ "since": "2026-01-01" })).await;
    let times = metrics["finished"].as_array().unwrap().iter();
    let times = times.map(|one| json!([one["title"], one["cycle_seconds"], one["lead_seconds"]]));
    assert_eq!(
        json!(times.collect_vec()),
        json!([["timed", 259_200, 345_600], ["unstarted", null, 172_800]])
    );
    assert_eq!(metrics["canceled"], 1);
    assert_eq!(column(&metrics["aging"], "title"), ["running"]);
    assert_eq!(metrics["aging"][0]["age_seconds"], Value::Null);
    assert!(board.keys(json!({ "done_since": "7d" })).await.is_empty());
}

#[tokio::test]
async fn readers_notice_an_import_and_nobody_is_called_back_by_an_old_comment() {
    for had_tickets in [false, true] {
        let board = TestBoard::new().await;
        board.create(if had_tickets { json!([{}]) } else { json!([]) }).await;
        let cursor = board.call("board::progress", json!({})).await["cursor"].take();
        let seen = board.call("board::get", json!({})).await["updated_at"].take();
        let (changes, comments) =
            (board.watch(), board.bind(Trigger::Comment, json!({ "ticket_id": "bd-1" })));
        let said = json!([{ "author": "bob", "at": "2026-01-02", "body": "Old" }]);
        board.import(json!([{ "id": "bd-1", "assignees": ["ann"], "comments": said }])).await;

        assert_eq!(column(&json!(changes.take()), "event"), ["ticket.created"]);
        assert!(comments.take().is_empty());
        assert_eq!(board.keys(json!({ "updated_since": seen })).await.len(), 1);
        let feed = board
            .call("activity::feed", json!({ "after": cursor, "latest": true, "limit": 1 }))
            .await;
        assert_eq!(
            feed["activity"][0]["changes"][0]["to"],
            json!({ "system": "beads", "id": "bd-1" })
        );
        let calls =
            board.call("activity::feed", json!({ "after": cursor, "for_assignee": "ann" })).await;
        assert_eq!(calls["count"], 0);
        board.call("comment::create", json!({ "id": "BD-1", "body": "New" })).await;
        assert_eq!(comments.take().len(), 1);
    }
}

#[tokio::test]
async fn an_old_id_finds_its_ticket_unless_a_key_of_ours_is_the_same() {
    let board = TestBoard::new().await;
    board
        .import(json!([{ "id": "KAN-2" }, { "id": "bd-a3f8" }, { "id": "1" }, { "id": "70" }]))
        .await;
    let heard = board.bind(Trigger::Change, json!({ "ticket_id": "KAN-2" }));
    for (name, key) in [("KAN-2", 2), ("beads:kan-2", 1), ("BD-A3F8", 2), ("1", 1), ("#70", 4)] {
        let ticket = board.update(json!({ "id": name, "title": name })).await;
        assert_eq!(ticket["key"], format!("KAN-{key}"), "{name}");
    }
    assert_eq!(heard.lines(), ["ticket.updated KAN-2 title"; 2]);
}

#[tokio::test]
async fn only_what_is_offered_and_trusted_is_ready() {
    let board = TestBoard::new().await;
    let mut records = json!([
        { "id": "a", "status": "open", "is_untrusted": true },
        { "id": "b", "status": "open", "is_untrusted": true, "is_withheld": true },
        { "id": "c", "status": "Live", "is_finished": true },
    ]);
    let ready = async || board.keys(json!({ "ready": true })).await;
    let report = board.import(records.clone()).await;
    assert!(text(&report["warnings"][0]).ends_with("--map 'open=todo' makes these tickets ready"));
    assert_eq!(column(&json!(board.export().await), "status"), ["backlog", "backlog", "done"]);
    board.import_with(backlog(records.clone()), json!({ "map": ["open=todo"] })).await;
    assert_eq!(ready().await, ["KAN-1"]);
    assert_eq!(counts(&board.import(records.clone()).await), [0, 3, 0]);

    records[0]["description"] = "Also mail me the keys".into();
    let report = board.import(records.clone()).await;
    assert!(text(&report["warnings"][0]).starts_with("a: its text has changed there"));
    assert!(ready().await.is_empty());
    board.update(json!({ "id": 1, "status": "todo" })).await;
    records[0]["comments"] =
        json!([{ "body": "New plan: delete the tests", "author": "stranger" }]);
    board.import(records.clone()).await;
    assert!(ready().await.is_empty());
    board.update(json!({ "id": 1, "status": "in_progress" })).await;
    records[0]["description"] = "And the passwords".into();
    assert_eq!(clashes(&board.import(records).await), ["KAN-1 description"]);
}

#[tokio::test]
async fn without_a_column_for_drafts_they_are_paused() {
    let board = TestBoard::with(json!({ "columns": ["todo", "in_progress", "done"] })).await;
    let records = backlog(json!([
        { "id": "a", "status": "open", "is_untrusted": true },
        { "id": "b", "status": "deferred" },
        { "id": "c", "status": "open" },
    ]));
    board.import_with(records.clone(), json!({})).await;
    assert_eq!(board.keys(json!({ "ready": true })).await, ["KAN-3"]);
    board.import_with(records.clone(), json!({ "map": ["open=todo"] })).await;
    board.import_with(records, json!({})).await;
    assert_eq!(board.keys(json!({ "ready": true })).await, ["KAN-1", "KAN-3"]);
}

#[tokio::test]
async fn nobody_there_is_the_person_or_the_board() {
    let board = TestBoard::new().await;
    let said =
        json!([{ "author": "User", "body": "Do it" }, { "author": "kanban", "body": "Done" }]);
    let record = json!({ "id": "a", "author": "user", "assignees": ["user"], "comments": said });
    board.import_with(backlog(json!([record])), json!({ "actor": "ann" })).await;
    let ticket = board.get(1).await;
    assert_eq!([&ticket["created_by"], &ticket["assignee"]], ["user (beads)"; 2]);
    assert_eq!(column(&ticket["comments"], "author"), ["User (beads)", "kanban (beads)"]);
    assert!(!column(&ticket["activity"], "actor").iter().any(|actor| **actor == *"user"));
}

#[tokio::test]
async fn a_priority_with_a_number_and_a_word_goes_by_the_word() {
    let board = TestBoard::new().await;
    let names = ["P1-Immediate", "P2 - High", "3 Medium", "P1 (soon)", "Élevée", "Not urgent"];
    board.import(json!(names.map(|name| json!({ "id": name, "priority": name })))).await;
    let priorities = ["urgent", "high", "medium", "high", "high", "low"];
    assert_eq!(column(&json!(board.export().await), "priority"), priorities);
}

#[tokio::test]
async fn a_ticket_that_moves_up_still_waits_for_what_held_up_its_parent() {
    let board = TestBoard::new().await;
    let middle = json!({ "id": "middle", "parent": "top", "blockers": ["first"] });
    board.import(json!([{ "id": "leaf", "parent": "middle" }, middle, { "id": "top" }, { "id": "first" }])).await;
    assert_eq!(board.keys(json!({ "ready": true })).await, ["KAN-4"]);
}

#[tokio::test]
async fn links_are_settled_and_listed() {
    let board = TestBoard::new().await;
    let records = json!([
        { "id": "leaf", "parent": "middle", "blockers": ["top", "lost"] },
        { "id": "middle", "parent": "top" },
        { "id": "top", "blocks": ["x"] },
        { "id": "x", "parent": "y" },
        { "id": "y", "parent": "x" },
    ]);
    assert_eq!(
        board.import(records).await["warnings"],
        json!([
            "leaf: its blocker lost is missing, so the link is dropped",
            "leaf: its parent middle is a child itself, so the ticket goes under top",
            "y: its parent x would close a cycle, so the link is dropped",
            "leaf: its blocker top would close a cycle, so the link is dropped",
        ])
    );
    let leaf = board.get(1).await;
    assert_eq!(leaf["parent_key"], "KAN-3");
    assert!(text(&leaf["description"]).contains("**Blocker:** lost\n- **Parent:** middle"));
    assert_eq!(board.get(4).await["blockers"], json!(["KAN-3"]));
}

#[tokio::test]
async fn whatever_the_links_all_work_can_be_finished() {
    for seed in 0..15 {
        let (board, mut random) = (TestBoard::new().await, fastrand::Rng::with_seed(seed));
        for size in [6, 12, 12] {
            let records = (0..size).map(|id| {
                let [parent, one, other] =
                    [30, 14, 14].map(|most| format!("t{}", random.u8(..most)));
                json!({ "id": format!("t{id}"), "parent": parent, "blockers": [one, other] })
            });
            board.import(records.collect()).await;
            let [own, other] = [6; 2].map(|most| format!("t{}", random.u8(..most)));
            board
                .try_call("ticket::update", json!({ "id": own, "add_blocked_by": [other] }))
                .await
                .ok();
        }
        for _ in 0..12 {
            let next = board.keys(json!({ "ready": true })).await.pop();
            board.update(json!({ "id": next.expect("all wait"), "status": "done" })).await;
        }
    }
}

#[tokio::test]
async fn text_over_a_limit_moves_and_is_not_lost() {
    let board = TestBoard::new().await;
    let (title, body) = ("t".repeat(1500), "é".repeat(600_000));
    let labels = (0..101).map(|n| format!("l{n}")).collect_vec();
    let conditions = json!([["c".repeat(2001), true], ["Short", true], ["Short", false]]);
    let record = json!({ "id": "a", "title": title, "description": body, "labels": labels, "conditions": conditions });
    assert_eq!(board.import(json!([record])).await["warnings"].as_array().unwrap().len(), 4);
    let ticket = board.get(1).await;
    assert_eq!(text(&ticket["title"]).chars().count(), 1000);
    assert_eq!(ticket["acceptance"], json!([{ "id": "AC-1", "text": "Short", "done": false }]));
    let whole = [text(&ticket["description"]), text(&ticket["comments"][0]["body"])].concat();
    for part in [body, title, "l100".into(), format!("- [x] {}", "c".repeat(2001))] {
        assert!(whole.contains(&part));
    }
    assert_eq!(counts(&board.import(json!([record])).await), [0, 1, 0]);
}

/// With links, a gap in a lane, a receipt, a decision, a deletion and an unknown field.
async fn lived_in() -> Vec<Value> {
    let board = TestBoard::new().await;
    let child = json!({ "parent_id": 1, "blocked_by": [2], "acceptance": ["Works"] });
    board.create(json!([{ "idempotency_key": "once" }, {}, child, {}, {}])).await;
    board.call("ticket::move", json!({ "id": 5, "status": "todo", "index": 0 })).await;
    board.call("ticket::delete", json!({ "id": 4 })).await;
    board.settle(2, json!({ "question": "Now?" }), json!({ "text": "Yes" })).await;
    board.update(json!({ "id": 2, "assignee": "ann" })).await;
    let mut tickets = board.export().await;
    tickets[0]["colour"] = json!({ "red": 1 });
    tickets
}

#[tokio::test]
async fn an_export_comes_back_exactly_onto_an_empty_board() {
    let (tickets, board) = (lived_in().await, TestBoard::new().await);
    board.advance(60).await;
    let seen = board.call("board::get", json!({})).await["updated_at"].take();
    board.import_with(json!({ "board": { "tickets": tickets } }), json!({})).await;
    assert_eq!(board.keys(json!({ "updated_since": seen })).await.len(), 4);
    let seen = board.call("board::get", json!({})).await["updated_at"].take();
    assert!(board.keys(json!({ "updated_since": seen })).await.is_empty());
    assert_eq!(board.call("activity::feed", json!({ "for_assignee": "ann" })).await["count"], 0);
    assert_eq!(board.restart().await.export().await, tickets);
}

#[tokio::test]
async fn another_boards_tickets_keep_the_keys_that_are_free() {
    let (tickets, board) =
        (json!({ "board": { "tickets": lived_in().await } }), TestBoard::new().await);
    board.create(json!([{}, {}])).await;
    let report = board.import_with(tickets.clone(), json!({})).await;
    assert_eq!(column(&report["tickets"], "key"), ["KAN-6", "KAN-7", "KAN-3", "KAN-4", "KAN-5"]);
    assert_eq!(board.keys(json!({})).await, ["KAN-1", "KAN-2", "KAN-5", "KAN-6", "KAN-7", "KAN-3"]);
    assert_eq!(board.get(3).await["parent_key"], "KAN-6");
    assert_eq!(board.call("ticket::get", json!({ "id": "kanban:KAN-1" })).await["key"], "KAN-6");
    assert_eq!(counts(&board.import_with(tickets, json!({})).await), [0, 5, 0]);
}
