use serde_json::{Value, json};

use super::{TestBoard, column};

fn reasons(readiness: &Value) -> Vec<String> {
    let groups = readiness["held_back"].as_array().unwrap().iter();
    groups.map(|group| format!("{} {}", group["reason"], group["keys"]).replace('"', "")).collect()
}

#[tokio::test]
async fn each_ticket_is_in_one_list_and_counts_once() {
    let board = TestBoard::new().await;
    let late = "2020-01-01";
    board
        .create(json!([
            { "status": "in_review", "due": late },
            { "status": "backlog", "actor": "ann", "due": late },
            { "blocked_by": [2] },
            { "due": late },
            { "status": "backlog", "actor": "ann", "due": late },
            { "due": late },
        ]))
        .await;
    board.claim(4, "ann").await;
    board.advance(4000).await;
    for question in ["One?", "Two?"] {
        board.call("decision::ask", json!({ "ticket_id": 1, "question": question })).await;
    }
    let inbox = board.call("board::inbox", json!({})).await;
    let lists = ["review", "stalled", "proposed", "overdue"]
        .map(|list| column(&inbox[list]["tickets"], "key"));
    assert_eq!(lists, [["KAN-1"], ["KAN-4"], ["KAN-5"], ["KAN-6"]]);
    assert_eq!(column(&inbox["stuck"], "key"), ["KAN-2"]);
    assert_eq!([&inbox["total"], &inbox["questions"]["total"]], [5, 2]);
}

#[tokio::test]
async fn work_for_a_name_that_is_not_at_work_is_stuck_however_much_there_is() {
    let board = TestBoard::new().await;
    board.create(json!([{ "assignee": "ann" }, { "assignee": "ann" }, { "assignee": "bob" }, { "blocked_by": [3] }])).await;
    board.create(vec![json!({ "assignee": "eve", "status": "in_progress" }); 60].into()).await;
    board.claim(1, "ann").await;
    let inbox = board.call("board::inbox", json!({ "limit": 2 })).await;
    assert_eq!([&inbox["total"], &inbox["stuck_total"]], [61, 61]);
    let first = &inbox["stuck"][0];
    assert_eq!(
        json!([first["key"], first["reason"], first["waiting"]]),
        json!(["KAN-3", "assigned", 1])
    );

    board.say(5, "eve", "On it.").await;
    assert_eq!(board.call("board::inbox", json!({})).await["total"], 1);
    board.advance(4000).await;
    assert_eq!(board.call("board::inbox", json!({})).await["stuck_total"], 62);
}

#[tokio::test]
async fn the_board_says_why_nothing_is_ready() {
    let board = TestBoard::with(json!({ "default_status": "todo", "columns": ["todo", { "id": "in_progress", "wip_limit": 1 }, "done"] })).await;
    board
        .create(json!([
            { "status": "in_progress" }, { "assignee": "ann" }, { "blocked_by": [1], "assignee": "ann" },
            { "paused": true }, {}, {}, { "parent_id": 6, "labels": ["ui"] }, { "labels": ["sample"] },
        ]))
        .await;
    board.call("decision::ask", json!({ "ticket_id": 5, "question": "Why?" })).await;
    let all = board.call("board::readiness", json!({})).await;
    assert_eq!(
        reasons(&all),
        [
            "assigned [KAN-2]",
            "blocked [KAN-3]",
            "on_hold [KAN-4]",
            "waiting [KAN-5]",
            "open_children [KAN-6]",
            "sample [KAN-8]",
            "wip_limit [KAN-7]"
        ]
    );
    assert_eq!([&all["ready"], &all["full"]["wip_limit"]], [0, 1]);
    assert_eq!(board.call("board::inbox", json!({})).await["readiness"], all);
    assert_eq!(
        reasons(&board.call("board::readiness", json!({ "labels": "ui" })).await),
        ["wip_limit [KAN-7]"]
    );

    board.configure(json!({ "columns": ["new", "done"] })).await;
    assert_eq!(board.call("board::inbox", json!({})).await["total"], 1);
}

#[tokio::test]
async fn a_child_does_not_stop_a_ready_parent_in_silence() {
    let board = TestBoard::with(json!({})).await;
    let children = [
        json!({ "parent_id": 1 }),
        json!({ "parent_id": 1, "actor": "ann" }),
        json!({ "parent_id": 2 }),
    ];
    board.create(json!([{ "status": "todo" }, {}])).await;
    board.create(json!(children)).await;
    assert_eq!(board.keys(json!({ "status": "todo" })).await, ["KAN-1", "KAN-3"]);
    assert_eq!(
        column(&board.call("board::inbox", json!({})).await["proposed"]["tickets"], "key"),
        ["KAN-4"]
    );
}

#[tokio::test]
async fn the_draft_that_a_ready_parent_still_waits_for_is_stuck() {
    let board = TestBoard::with(json!({})).await;
    board.create(json!([{ "status": "todo" }, { "parent_id": 1, "status": "backlog" }, { "parent_id": 1 }])).await;
    let stuck = async || board.call("board::inbox", json!({})).await["stuck"].take();
    assert_eq!(stuck().await, json!([]));
    board.update(json!({ "id": 3, "status": "done" })).await;
    assert_eq!(column(&stuck().await, "key"), ["KAN-2"]);
}

#[tokio::test]
async fn a_proposal_is_still_one_after_its_restoring() {
    let board = TestBoard::with(json!({})).await;
    board.create(json!([{ "actor": "ann" }])).await;
    board.call("ticket::delete", json!({ "id": 1 })).await;
    assert_eq!(board.call("ticket::restore", json!({ "id": 1 })).await["proposed"], true);
}
