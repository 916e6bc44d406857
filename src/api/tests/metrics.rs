//! The clock starts at 2027-01-15T08:00:00Z.

use std::fs;

use serde_json::{Value, json};

use super::{TestBoard, column};
use crate::error::Code;

const HOUR: i64 = 3600;

impl TestBoard {
    async fn after(&self, hours: i64, function: &str, payload: Value) -> Value {
        self.advance(hours * HOUR).await;
        self.call(function, payload).await
    }

    async fn move_after(&self, hours: i64, id: u32, status: &str) {
        self.after(hours, "ticket::move", json!({ "id": id, "status": status })).await;
    }

    async fn metrics(&self, survey: Value) -> Value {
        self.call("board::metrics", survey).await
    }
}

/// To the nearest hour, since writes in one instant are stamped a millisecond apart.
fn hours(seconds: &Value) -> i64 {
    (seconds.as_i64().unwrap() + HOUR / 2) / HOUR
}

#[tokio::test]
async fn a_reopened_ticket_counts_once_and_for_its_worker() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}])).await;
    board.after(2, "ticket::claim", json!({ "id": 1, "actor": "ada" })).await;
    board
        .after(3, "ticket::update", json!({ "id": 1, "status": "in_review", "assignee": "pm" }))
        .await;
    board.move_after(1, 1, "done").await;
    board
        .after(24, "ticket::update", json!({ "id": 1, "status": "in_progress", "assignee": "ada" }))
        .await;
    let reopened = board.metrics(json!({})).await;
    assert_eq!((&reopened["done"], hours(&reopened["aging"][0]["age_seconds"])), (&json!(0), 28));
    board.move_after(4, 1, "done").await;

    let metrics = board.metrics(json!({ "since": "2027-01-15" })).await;

    assert_eq!(
        [hours(&metrics["cycle_time"]["p50"]), hours(&metrics["lead_time"]["p95"])],
        [32, 34]
    );
    let days = json!([{ "date": "2027-01-15", "count": 0 }, { "date": "2027-01-16", "count": 1 }]);
    assert_eq!(metrics["throughput"], days);
    let ada = json!({ "actor": "ada", "finished": 1, "sent_back": 1, "waiting_seconds": 0 });
    assert_eq!(metrics["actors"], json!([ada]));
    let counts = json!({ "backlog": 0, "todo": 1, "in_progress": 0, "in_review": 0, "done": 1 });
    assert_eq!(metrics["flow"][0]["counts"], counts);
    let earlier = board.metrics(json!({ "until": "2027-01-16" })).await;
    assert_eq!(hours(&earlier["finished"][0]["cycle_seconds"]), 4);
    assert_eq!(earlier["throughput"].as_array().unwrap().len(), 30);
}

#[tokio::test]
async fn canceled_deleted_and_sample_tickets_are_not_done_and_no_start_is_invented() {
    let columns =
        ["todo", "in_progress", "done", "canceled"].map(|id| json!({ "id": id, "label": id }));
    let board = TestBoard::with(json!({ "columns": columns, "default_status": "todo" })).await;
    board.create(json!([{}, {}, { "labels": ["sample"] }, { "labels": ["bug"] }, { "status": "in_progress" }, {}])).await;
    for (id, status) in [(1, "canceled"), (2, "done"), (3, "done"), (4, "done")] {
        board.move_after(1, id, status).await;
    }
    board.call("ticket::delete", json!({ "id": 2 })).await;
    let file = board.folder.path().join("data/kanban/board.json");
    let stored = fs::read_to_string(&file).unwrap();
    fs::write(file, stored.replace(r#""status": "todo""#, r#""status": "in_progress""#)).unwrap();

    let metrics = board.metrics(json!({})).await;

    assert_eq!([&metrics["done"], &metrics["canceled"], &metrics["in_progress"]], [1, 1, 2]);
    assert_eq!(metrics["cycle_time"], json!({ "count": 0, "p50": null, "p85": null, "p95": null }));
    assert_eq!(column(&metrics["aging"], "key"), ["KAN-5", "KAN-6"]);
    assert_eq!(metrics["aging"][1]["age_seconds"], Value::Null);
    let counts = json!({ "todo": 0, "in_progress": 2, "done": 1, "canceled": 1 });
    assert_eq!(metrics["flow"][30]["counts"], counts);
    let bugs = board.metrics(json!({ "label": "Bug" })).await;
    assert_eq!([&bugs["done"], &bugs["in_progress"]], [1, 0]);
    for nothing in [json!({ "assignee": "ada" }), json!({ "parent_id": 1 })] {
        assert_eq!(board.metrics(nothing).await["done"], 0);
    }
}

#[tokio::test]
async fn percentiles_cover_all_tickets_and_points_only_the_latest() {
    let board = TestBoard::new().await;
    board.create(json!(vec![json!({ "status": "in_progress" }); 20])).await;
    for id in 1..=20 {
        board.move_after(1, id, "done").await;
    }
    let metrics = board.metrics(json!({ "limit": 2 })).await;
    assert_eq!(["p50", "p85", "p95"].map(|rank| hours(&metrics["cycle_time"][rank])), [10, 17, 19]);
    assert_eq!(column(&metrics["finished"], "key"), ["KAN-20", "KAN-19"]);
}

#[tokio::test]
async fn waiting_counts_each_hour_once_and_only_within_the_period() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    let ask = async |hours| {
        let question = json!({ "ticket_id": 1, "question": "Why?", "author": "ada" });
        board.after(hours, "decision::ask", question).await["decision"]["id"].take()
    };
    let (first, second) = (ask(0).await, ask(1).await);
    board.after(1, "decision::answer", json!({ "id": first, "text": "So." })).await;
    board.after(1, "decision::withdraw", json!({ "id": second })).await;
    ask(10).await;
    board.advance(2 * HOUR).await;

    for (since, waited) in [("1d", 5), ("1h", 1)] {
        let metrics = board.metrics(json!({ "since": since })).await;
        assert_eq!(hours(&metrics["actors"][0]["waiting_seconds"]), waited);
    }
}

#[tokio::test]
async fn days_follow_the_time_zone() {
    let board = TestBoard::new().await;
    board.create(json!([{ "status": "done" }])).await;

    let hawaii =
        board.metrics(json!({ "since": "2027-01-14", "time_zone": "pacific/honolulu" })).await;
    assert_eq!(hawaii["throughput"], json!([{ "date": "2027-01-14", "count": 1 }]));
    assert_eq!(
        [&hawaii["since"], &hawaii["time_zone"]],
        ["2027-01-14T10:00:00.000Z", "Pacific/Honolulu"]
    );
    let skipped =
        json!({ "since": "2024-09-08", "until": "2024-09-09", "time_zone": "America/Santiago" });
    let chile = board.metrics(skipped).await;
    assert_eq!(
        [&chile["since"], &chile["until"]],
        ["2024-09-08T04:00:00.000Z", "2024-09-09T03:00:00.000Z"]
    );
    let ever = board.metrics(json!({ "since": "0001-01-01" })).await;
    assert_eq!(ever["warnings"], json!(["only the last 3660 days are measured"]));
    for bad in [json!({ "time_zone": "Mars" }), json!({ "since": "1d", "until": "2d" })] {
        board.refusal("board::metrics", bad, Code::InvalidArgument).await;
    }
}

#[tokio::test]
async fn an_actor_counts_once_whatever_the_case() {
    let board = TestBoard::new().await;
    for (id, assignee) in (1..).zip(["Claude", "claude", "claude"]) {
        board.create(json!([{ "assignee": assignee }])).await;
        board.move_after(1, id, "done").await;
    }
    let claude = json!({ "actor": "claude", "finished": 3, "sent_back": 0, "waiting_seconds": 0 });
    assert_eq!(board.metrics(json!({})).await["actors"], json!([claude]));
}
