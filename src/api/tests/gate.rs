//! What the board makes of checks and landings, with the test in the place of git.

use serde_json::{Value, json};

use super::{TestBoard, column};
use crate::error::Code;

impl TestBoard {
    /// An attempt on the next ticket, which hands in `head`.
    pub(super) async fn hand_in_head(&self, head: &str, change: &str) -> Value {
        let attempt = uuid::Uuid::new_v4().to_string();
        let retries = json!({ "attempts": 2, "first_pause_ms": 0 });
        let start = json!({ "attempt": attempt, "runner": "far/1", "agent": "sh", "retries": retries, "lease_seconds": 600 });
        let assignment = self.call("attempt::start", start).await["assignment"].take();
        let id = &assignment["order"]["id"];
        self.update(
            json!({ "id": id, "status": "in_review", "actor": assignment["attempt"]["actor"] }),
        )
        .await;
        let work = json!({ "branch": "kanban/x", "base": "main", "files": 1, "change": change });
        let findings = json!({ "work": work, "tip": head, "has_check": true });
        self.call("attempt::end", json!({ "id": id, "attempt": attempt, "exit": "ended", "words": "", "findings": findings })).await;
        id.clone()
    }

    pub(super) async fn step(&self, id: &Value, head: &str, step: &str) -> bool {
        let report =
            json!({ "id": id, "head": head, "step": step, "words": "Why.", "commit": "c0ffee" });
        self.call("work::step", report).await["is_taken"] == true
    }

    async fn with_accepted_work() -> (Self, Value) {
        let board = Self::with_canceled().await;
        board.create(json!([{}])).await;
        let id = board.hand_in_head("one", "same").await;
        assert!(board.step(&id, "one", "cleared").await);
        board.call("ticket::accept", json!({ "id": 1, "head": "one", "actor": "lead" })).await;
        (board, id)
    }
}

#[tokio::test]
async fn repairs_are_counted_and_end_in_a_question() {
    let (board, id) = TestBoard::with_accepted_work().await;
    for (head, next) in [("one", "two"), ("two", "three")] {
        assert!(board.step(&id, head, "conflict").await);
        board.hand_in_head(next, "same").await;
        assert_eq!(board.get(1).await["work"]["state"], "landing");
        assert!(!board.step(&id, head, "moving").await, "that head is no longer the ticket's");
    }
    assert!(board.step(&id, "three", "red").await);
    assert_eq!(board.get(1).await["work"]["state"], "failed");
}

#[tokio::test]
async fn nothing_takes_a_ticket_away_while_the_base_moves_and_the_board_still_learns_of_it() {
    let (board, id) = TestBoard::with_accepted_work().await;
    assert!(board.step(&id, "one", "moving").await);
    let board = board.restart().await;
    board.refusal("ticket::reject", json!({ "id": 1, "comment": "No" }), Code::Blocked).await;
    board.refusal("ticket::delete", json!({ "id": 1 }), Code::Blocked).await;

    board.advance(31).await;
    board.update(json!({ "id": 1, "status": "canceled" })).await;
    assert_eq!(
        board.call("work::queue", json!({})).await["landings"][0]["moving"]["commit"],
        "c0ffee"
    );
    assert!(board.step(&id, "one", "moved").await);
    let ticket = board.get(1).await;
    assert_eq!([&ticket["status"], &ticket["work"]["landed"]], ["canceled", "c0ffee"]);
}

#[tokio::test]
async fn landed_work_is_made_done_by_whoever_accepted_it_and_only_once() {
    let (board, id) = TestBoard::with_accepted_work().await;
    for (step, is_taken) in [("moving", true), ("moved", true), ("moved", false), ("moving", false)]
    {
        assert_eq!(board.step(&id, "one", step).await, is_taken, "{step}");
    }
    let ticket = board.get(1).await;
    assert_eq!(
        (&ticket["status"], column(&ticket["activity"], "actor").pop()),
        (&json!("done"), Some("lead".into()))
    );
}

#[tokio::test]
async fn whoever_may_not_make_it_done_may_not_queue_it() {
    let board = TestBoard::with(json!({ "default_status": "todo", "accept_by": "user" })).await;
    board.create(json!([{}])).await;
    board.hand_in_head("one", "same").await;
    board.refusal("ticket::accept", json!({ "id": 1, "actor": "lead" }), Code::Forbidden).await;
    board.refusal("ticket::accept", json!({ "id": 1, "head": "other" }), Code::Conflict).await;
    board.refusal("ticket::land", json!({ "id": 1 }), Code::InvalidArgument).await;
    assert_eq!(board.call("work::queue", json!({})).await["landings"], json!([]));
}

#[tokio::test]
async fn any_move_out_of_review_ends_the_acceptance() {
    for status in ["todo", "done", "canceled"] {
        let (board, id) = TestBoard::with_accepted_work().await;
        for status in [status, "in_review"] {
            board.update(json!({ "id": 1, "status": status })).await;
            assert!(!board.step(&id, "one", "moving").await, "{status}");
        }
    }
}

#[tokio::test]
async fn a_person_takes_an_acceptance_back_during_a_repair() {
    for (function, change) in [
        ("ticket::reject", json!({ "id": 1, "comment": "No" })),
        ("ticket::update", json!({ "id": 1, "status": "backlog" })),
    ] {
        let (board, id) = TestBoard::with_accepted_work().await;
        assert!(board.step(&id, "one", "red").await);
        assert_eq!(board.call("board::inbox", json!({})).await["total"], 1, "it needs a run");
        board.call(function, change).await;
        board.update(json!({ "id": 1, "status": "todo" })).await;
        board.hand_in_head("two", "same").await;
        assert_eq!(board.get(1).await["work"]["state"], "checking", "{function}");
    }
}

#[tokio::test]
async fn accepted_work_counts_as_such_whatever_its_landing_comes_to() {
    let (board, id) = TestBoard::with_accepted_work().await;
    assert!(board.step(&id, "one", "conflict").await);
    board.hand_in_head("two", "other").await;
    assert!(board.step(&id, "two", "cleared").await);
    board.call("ticket::reject", json!({ "id": 1, "comment": "No" })).await;
    let figures = board.call("board::metrics", json!({})).await["profiles"][0].take();
    assert_eq!([&figures["reviewed"], &figures["accepted_first"]], [1, 1]);
}

#[tokio::test]
async fn one_clone_lands_at_a_time_and_what_an_overtaken_one_says_is_dropped() {
    let (board, id) = TestBoard::with_accepted_work().await;
    let has_turn = async |place: &str| {
        board.call("work::turn", json!({ "place": place, "seconds": 60 })).await["is_given"] == true
    };
    let says = async |place: &str, step: &str| {
        let report =
            json!({ "id": id, "head": "one", "step": step, "commit": "c0ffee", "place": place });
        board.call("work::step", report).await["is_taken"] == true
    };
    assert!(has_turn("near").await && !has_turn("far").await);
    board.advance(61).await;
    assert!(has_turn("far").await && !has_turn("near").await);
    for step in ["moving", "red", "conflict", "held", "offering"] {
        assert!(!says("near", step).await, "{step}");
    }
    assert!(says("far", "moving").await);
}

#[tokio::test]
async fn a_run_from_afar_has_a_whole_lease_after_a_restart_of_the_board() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    let token = crate::tokens::new_for_attempt();
    let run = crate::board::run_report::RunReport { id: "far/1".into(), ..Default::default() };
    let mut run = json!(run);
    run["afar"] = json!({ "name": "laptop", "lease_seconds": 60 });
    let (attempt, retries) = (
        crate::tokens::attempt_of(&token).to_string(),
        json!({ "attempts": 2, "first_pause_ms": 0 }),
    );
    let start = json!({ "attempt": attempt, "runner": "far/1", "agent": "sh", "retries": retries, "lease_seconds": 600 });
    board.call("attempt::start", start).await;
    assert!(
        board.service.attempt_with(&token).is_err(),
        "a board's file alone vouches for no token"
    );
    board.call("runner::report", json!({ "run": run })).await;

    board.advance(50).await;
    let board = board.restart().await;
    for (seconds, state) in [(50, "running"), (11, "ready")] {
        board.advance(seconds).await;
        board.service.end_lost_attempts().await;
        assert_eq!(board.get(1).await["work"]["state"], state);
        assert_eq!(board.service.attempt_with(&token).is_ok(), state == "running");
    }
}

#[tokio::test]
async fn a_person_is_asked_when_work_reaches_the_base_after_it_was_sent_back() {
    let (board, id) = TestBoard::with_accepted_work().await;
    assert!(board.step(&id, "one", "moving").await);
    board.advance(31).await;
    board.call("ticket::reject", json!({ "id": 1, "comment": "No" })).await;
    assert!(board.step(&id, "one", "moved").await);
    let asked = board.call("decision::list", json!({ "open": true })).await;
    assert!(column(&asked["decisions"], "question")[0].contains("no longer accepted"));
}

#[tokio::test]
async fn a_pull_request_outlasts_a_recovery_and_an_export() {
    let (board, id) = TestBoard::with_accepted_work().await;
    let before = board.stored();
    let offer = |url: &str| {
        let pull = json!({ "url": url, "state": "open", "commit": "c0ffee", "head": "one" });
        json!({ "id": id, "head": "one", "step": "offered", "pull": pull })
    };
    board.refusal("work::step", offer("javascript:alert(1)"), Code::InvalidArgument).await;
    board.call("work::step", offer("https://example.com/pull/7")).await;
    let work = board.get(1).await["work"].take();
    assert_eq!(work["pull"]["url"], "https://example.com/pull/7");

    std::fs::write(board.folder.path().join("data/kanban/board.json"), before).unwrap();
    board.call("board::recover", json!({})).await;
    let copy = TestBoard::with_canceled().await;
    copy.import_text(super::text(&board.call("board::export", json!({})).await["text"])).await;
    for board in [board, copy] {
        assert_eq!(board.get(1).await["work"], work);
    }
}

#[tokio::test]
async fn work_that_is_done_and_not_in_the_base_is_in_the_inbox() {
    let (board, _) = TestBoard::with_accepted_work().await;
    board.update(json!({ "id": 1, "status": "done" })).await;
    let inbox = board.call("board::inbox", json!({})).await;
    assert_eq!(column(&inbox["unlanded"]["tickets"], "key"), ["KAN-1"]);
    assert_eq!(inbox["total"], 1);
}

#[tokio::test]
async fn work_with_an_open_question_waits_for_that_and_then_for_the_reviewer() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    assert!(board.step(&board.hand_in_head("one", "same").await, "one", "cleared").await);
    board.call("work::policy", json!({ "agent": "sh", "reviewer": "sh" })).await;
    let asked = board.call("decision::ask", json!({ "ticket_id": 1, "question": "Why?" })).await;
    assert_eq!(asked["ticket"]["work"]["state"], "waiting");
    let inbox = board.call("board::inbox", json!({})).await;
    assert_eq!([&inbox["checking"]["total"], &inbox["total"]], [0, 1]);
    assert_eq!(inbox["unattended"], false);
    let answer = json!({ "id": asked["decision"]["id"], "text": "So." });
    assert_eq!(
        board.call("decision::answer", answer).await["ticket"]["work"]["state"],
        "reviewing"
    );
}

/// It is not stale, since it holds nothing that has ceased to count.
#[tokio::test]
async fn work_that_gets_a_blocker_after_its_hand_in_is_for_a_person_to_accept() {
    for (blockers, state) in [(json!([]), "landing"), (json!([2]), "ready_for_review")] {
        let board = TestBoard::new().await;
        board.create(json!([{}, {}])).await;
        let id = board.hand_in_head("one", "same").await;
        board.call("work::policy", json!({ "agent": "sh", "accept": "check" })).await;
        board.update(json!({ "id": 1, "blocked_by": blockers })).await;
        let green =
            json!({ "id": id, "head": "one", "step": "cleared", "check": { "outcome": "passed" } });
        board.call("work::step", green).await;
        assert_eq!(board.get(1).await["work"]["state"], state);
    }
}

#[tokio::test]
async fn accepted_work_lands_after_a_blocker_that_it_got_later() {
    let (board, first) = TestBoard::with_accepted_work().await;
    board.create(json!([{}])).await;
    board.hand_in_head("two", "other").await;
    let work = board.update(json!({ "id": 1, "blocked_by": [2] })).await["work"].take();
    assert_eq!(
        [&work["state"], &work["waits_for"]],
        ["landing", "It waits for KAN-2, which is not accepted."]
    );
    assert!(!board.step(&first, "one", "moving").await);
}
