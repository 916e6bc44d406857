//! What the board decides for a run: routing, budgets and cost, and what it knows of the run itself.

use serde_json::{Value, json};

use super::{Caller, Code, TestBoard, column, find, text};
use crate::board::run_report::RunReport;
use crate::board::{Id, Stamp};

/// On another machine, so that only the clock ends it and its attempts.
const RUNNER: &str = "far/1";

impl TestBoard {
    async fn start(&self, more: Value) -> Value {
        let mut request = json!({
            "attempt": Id::random(), "runner": RUNNER, "agent": "claude", "lease_seconds": 600,
            "profiles": [{ "name": "quick", "labels": ["chore", "Small"] }, { "name": "any", "labels": ["chore"] }, { "name": "own" }],
            "retries": { "attempts": 2, "first_pause_ms": 0 },
        });
        request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.call("attempt::start", request).await
    }

    async fn end(&self, started: &Value, exit: &str, mut usage: Value) {
        let assignment = &started["assignment"];
        (usage["id"], usage["attempt"]) =
            (assignment["order"]["id"].clone(), assignment["attempt"]["id"].clone());
        (usage["exit"], usage["words"]) = (exit.into(), "It ended.".into());
        self.call("attempt::end", usage).await;
    }

    async fn finish(&self, started: &Value, usage: Value) {
        let Value::Object(assignment) = &started["assignment"] else { panic!("{started}") };
        let (id, actor) = (&assignment["order"]["id"], &assignment["attempt"]["actor"]);
        self.update(json!({ "id": id, "actor": actor, "status": "in_review" })).await;
        self.end(started, "ended", usage).await;
    }

    pub(super) async fn report(&self, more: Value) {
        let started_at = Stamp::from_millis(1_800_000_000_000);
        let mut report = json!(RunReport { id: RUNNER.into(), started_at, ..RunReport::default() });
        report.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        self.call("runner::report", json!({ "run": report })).await;
    }
}

fn taken(started: &Value) -> String {
    let assignment = &started["assignment"];
    assignment["order"]["key"]
        .as_str()
        .map_or_else(String::new, |key| format!("{key} {}", text(&assignment["attempt"]["agent"])))
}

#[tokio::test]
async fn a_ticket_goes_to_its_assignee_or_by_its_labels_and_a_held_one_lets_others_by() {
    let board = TestBoard::new().await;
    board
        .create(json!([
            { "labels": ["small", "chore"] }, { "labels": ["chore"] }, { "labels": ["small"] },
            { "labels": ["chore"], "assignee": "own" }, { "assignee": "ann" },
        ]))
        .await;
    let readiness = board.call("board::readiness", json!({ "profiles": ["own"] })).await;
    assert_eq!(
        (&readiness["ready"], &readiness["held_back"][0]["keys"]),
        (&json!(4), &json!(["KAN-5"]))
    );
    board.report(json!({ "profiles": ["own"] })).await;
    let inbox = board.call("board::inbox", json!({})).await;
    assert_eq!(
        (column(&inbox["stuck"], "key"), &inbox["readiness"]),
        (vec!["KAN-5".into()], &readiness)
    );

    for expected in ["KAN-2 any", "KAN-3 claude", "KAN-4 own"] {
        assert_eq!(taken(&board.start(json!({ "held": ["quick"] })).await), expected);
    }
    assert_eq!(board.start(json!({ "held": ["quick", "any"] })).await["awaited"], json!(["quick"]));
    assert_eq!(taken(&board.start(json!({})).await), "KAN-1 quick");
}

#[tokio::test]
async fn a_ticket_stays_with_its_profile_until_a_person_takes_that_off() {
    let board = TestBoard::new().await;
    board.create(json!([{ "assignee": "own", "labels": ["chore"] }])).await;
    board.end(&board.start(json!({})).await, "ended", json!({})).await;
    assert_eq!(board.get(1).await["assignee"], "own");
    board.finish(&board.start(json!({})).await, json!({})).await;
    board.call("ticket::reject", json!({ "id": 1, "comment": "Again" })).await;
    assert_eq!(taken(&board.start(json!({ "profiles": [] })).await), "");
    let started = board.start(json!({})).await;
    assert_eq!(taken(&started), "KAN-1 own");
    board.end(&started, "run_stopped", json!({})).await;
    board.update(json!({ "id": 1, "assignee": "" })).await;
    assert_eq!(taken(&board.start(json!({})).await), "KAN-1 any");
}

#[tokio::test]
async fn limits_spend_no_attempt_and_totals_cover_what_is_no_longer_listed() {
    let board = TestBoard::new().await;
    board.create(json!([{ "status": "backlog" }, { "parent_id": 1 }])).await;
    for exit in ["limited", "logged_out", "over_budget"].repeat(8) {
        let usage = json!({ "model": "haiku", "tokens": 10, "cost_usd": 0.1 });
        board.end(&board.start(json!({})).await, exit, usage).await;
    }
    let (board, totals) = (board.restart().await, json!({ "tokens": 240, "cost_usd": 2.4 }));
    assert_eq!(board.get(1).await["children_cost"], totals);
    assert_eq!(board.call("board::metrics", json!({})).await["cost"], totals);
    assert_eq!(board.get(2).await["comments"], json!([]));

    board
        .end(&board.start(json!({})).await, "limited", json!({ "tokens": 5, "cost_usd": -1 }))
        .await;
    let work = json!({ "state": "waiting", "tokens": 245, "cost_usd": 2.4, "unpriced": 1 });
    assert_eq!(board.get(2).await["work"], work);

    let other = TestBoard::new().await;
    other.import_with(json!({ "board": { "tickets": board.export().await } }), json!({})).await;
    assert_eq!(other.get(2).await["work"], work);
}

#[tokio::test]
async fn at_a_tickets_budget_a_person_is_asked_and_only_a_yes_grants_as_much_again() {
    let (board, budget) = (TestBoard::new().await, json!({ "ticket_budget": { "usd": 5 } }));
    board.create(json!([{}])).await;
    let spend = async |usd: f64| {
        let started = board.start(budget.clone()).await;
        assert_eq!(taken(&started), "KAN-1 claude");
        board.finish(&started, json!({ "cost_usd": usd })).await;
        board.call("ticket::reject", json!({ "id": 1, "comment": "Again" })).await;
    };
    for (round, total) in [(0, "$6.00"), (1, "$12.00")] {
        spend(4.0).await;
        spend(2.0).await;
        let upcoming = json!({ "agent": "claude", "ticket_budget": { "usd": 5 } });
        assert_eq!(board.call("work::upcoming", upcoming).await["orders"], json!([]));
        assert_eq!(taken(&board.start(budget.clone()).await), "");
        assert_eq!(taken(&board.start(budget.clone()).await), "");
        let asked = board.get(1).await["decisions"].take();
        assert_eq!(asked.as_array().unwrap().len(), round + 1);
        assert!(
            text(&asked[round]["question"]).contains(&format!("$5.00. So far it has cost {total}"))
        );
        let mut answer = [json!({ "choice": "yes" }), json!({ "text": "No more." })][round].clone();
        answer["id"] = asked[round]["id"].clone();
        board.call("decision::answer", answer).await;
    }
    assert_eq!(taken(&board.start(budget.clone()).await), "");
    assert_eq!(board.get(1).await["assignee"], "user");
}

#[tokio::test]
async fn only_a_reviewers_first_verdict_counts_for_a_profile() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}])).await;
    let usage = || json!({ "tokens": 100, "cost_usd": 1 });
    board.finish(&board.start(json!({})).await, usage()).await;
    board.update(json!({ "id": 1, "status": "in_progress", "actor": "run-1" })).await;
    board.finish(&board.start(json!({})).await, usage()).await;
    board.finish(&board.start(json!({})).await, usage()).await;
    board.call("ticket::reject", json!({ "id": 2, "comment": "Again" })).await;
    board.finish(&board.start(json!({})).await, json!({ "tokens": 100 })).await;
    for id in [1, 2] {
        board.call("ticket::accept", json!({ "id": id })).await;
    }
    let findings = json!({ "work": { "landed": "abc" } });
    board
        .call("work::report", json!({ "id": board.get(1).await["id"], "findings": findings }))
        .await;
    let figures = json!([{
        "profile": "claude", "attempts": 4, "cost": { "tokens": 400, "cost_usd": 3.0, "unpriced": 1 },
        "reviewed": 2, "accepted_first": 1, "landed": 1, "cost_per_landed": { "tokens": 200, "cost_usd": 2.0 },
    }]);
    assert_eq!(board.call("board::metrics", json!({})).await["profiles"], figures);
}

#[tokio::test]
async fn a_later_run_does_not_hide_what_the_night_has_cost() {
    let board = TestBoard::new().await;
    for (number, usd) in [Some(2.0), Some(3.0)].into_iter().chain([None; 8]).enumerate() {
        let mut run = json!(RunReport { id: format!("far/{number}"), ..RunReport::default() });
        run["cost"] = json!({ "cost_usd": usd });
        run["end"] = json!({ "at": Stamp::EARLIEST, "cause": "finished", "words": "" });
        board.call("runner::report", json!({ "run": run })).await;
        board.advance(60).await;
    }
    let runs = board.call("runner::list", json!({})).await;
    assert_eq!(
        (text(&runs["last_run"]["id"]), &runs["other_cost"]),
        ("far/1", &json!({ "cost_usd": 2.0 }))
    );
    board.advance(24 * 3600).await;
    assert_eq!(board.call("runner::list", json!({})).await["other_cost"], Value::Null);
}

#[tokio::test]
async fn a_run_that_has_gone_is_the_last_run_and_its_attempt_keeps_its_cost() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}])).await;
    board.finish(&board.start(json!({})).await, json!({})).await;
    let attempt = board.start(json!({})).await["assignment"]["attempt"].take();
    let slot = json!({
        "attempt": attempt["id"], "actor": "run-1", "agent": "claude", "ticket_id": "2", "key": "KAN-2",
        "title": "", "started_at": attempt["started_at"], "last_step": "a secret", "tokens": 70,
    });
    let login = json!({ "host": "codex", "words": "Codex cannot log in" });
    let stored = board.stored();
    board.report(json!({ "slots": [slot], "holds": [login] })).await;
    let inbox = board.call("board::inbox", json!({})).await;
    assert_eq!(
        (&inbox["total"], &inbox["runs"]["runners"][0]["state"]),
        (&json!(2), &json!("working"))
    );
    assert_eq!(board.stored(), stored);

    let board = board.restart().await;
    let listed = board.call("runner::list", json!({})).await;
    assert_eq!(listed["runners"][0]["slots"][0]["last_step"], "");
    board.advance(601).await;
    board.service.end_lost_attempts().await;
    let runs = board.call("runner::list", json!({})).await;
    let last = &runs["last_run"];
    assert_eq!(
        (&runs["runners"], &last["slots"], &last["holds"]),
        (&json!([]), &json!([]), &json!([]))
    );
    assert_eq!(
        (&last["end"]["cause"], &last["handed_in"]["keys"]),
        (&json!("lost"), &json!(["KAN-1"]))
    );
    assert_eq!(runs["left_ready"]["keys"], json!(["KAN-2"]));
    assert_eq!(board.get(2).await["work"]["tokens"], 70);
}

#[tokio::test]
async fn only_the_owner_starts_a_run_and_only_the_one_that_is_configured() {
    let board = TestBoard::new().await;
    let start = find("kanban::runner::start").unwrap();
    let refusal = board.service.call(Caller::Engine, start, json!({})).await.unwrap_err();
    assert_eq!(refusal.code, Code::Forbidden);
    let sent = json!({ "agent": "claude", "command": ["sh"] });
    assert!(
        board.refusal("runner::start", sent, Code::InvalidArgument).await.contains("run.agent")
    );
    board.refusal("runner::pause", json!({ "runner": "nobody" }), Code::InvalidArgument).await;
}

#[tokio::test]
async fn a_move_on_to_a_further_column_of_review_is_no_verdict() {
    let columns = ["todo", "in_progress", "in_review", "qa", "done"];
    let board = TestBoard::with(json!({ "default_status": "todo", "columns": columns })).await;
    board.create(json!([{}])).await;
    board.finish(&board.start(json!({})).await, json!({})).await;
    for (status, verdicts) in [("qa", 0), ("done", 1)] {
        board.update(json!({ "id": 1, "status": status })).await;
        let figures = board.call("board::metrics", json!({})).await["profiles"][0].take();
        assert_eq!([&figures["reviewed"], &figures["accepted_first"]], [verdicts; 2]);
    }
}

#[tokio::test]
async fn the_inbox_tells_of_a_failing_remote_for_as_long_as_it_fails() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    for _ in 0..3 {
        board.end(&board.start(json!({})).await, "no_remote", json!({})).await;
    }
    let hold = json!({ "host": "git remote", "words": "A clone cannot use its git remote" });
    for (holds, total, state) in [(json!([hold]), 1, "holding"), (json!([]), 0, "idle")] {
        board.report(json!({ "holds": holds })).await;
        let inbox = board.call("board::inbox", json!({})).await;
        let runner = &inbox["runs"]["runners"][0];
        assert_eq!(
            json!([inbox["total"], runner["state"], runner["holds"]]),
            json!([total, state, holds])
        );
    }
    assert_eq!(taken(&board.start(json!({})).await), "KAN-1 claude", "no attempt was spent");
}
