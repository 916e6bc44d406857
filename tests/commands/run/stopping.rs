//! Agents that must end, and runs that do.

use serde_json::json;

use super::{Night, is_alive, new_board};
use crate::commands::harness::Board;
use crate::support::until;

#[test]
fn an_agent_whose_ticket_is_taken_away_is_stopped_with_all_it_started() {
    let night = Night::new(new_board(), "[ $TRY = 1 ] || { hand_in; exit; }; linger");
    let takings = [
        ("ticket::delete", json!({})),
        ("ticket::update", json!({ "status": "canceled" })),
        ("ticket::update", json!({ "paused": true })),
        ("ticket::update", json!({ "assignee": "user" })),
        ("ticket::unclaim", json!({})),
    ];
    takings.iter().for_each(|_| night.add(json!({})));
    let mut run = night.start(&["--agents", "5"]);
    for (number, (function, mut request)) in (1..).zip(takings) {
        let key = format!("KAN-{number}");
        let child = night.child(&key);
        assert!(is_alive(&child));
        request["id"] = json!(key);
        night.board.call(function, request);
        until("the agent's child is gone", || !is_alive(&child));
    }
    run.wait_for_log("put on hold");
    night.change("KAN-3", json!({ "paused": false }));
    until("it is resumed", || night.ticket("KAN-3")["status"] == "in_review");
    assert_eq!(["KAN-1", "KAN-2", "KAN-4"].map(|key| night.starts(key)), [1, 1, 1]);
}

#[test]
fn a_stopped_run_gives_its_tickets_back_even_from_a_deaf_agent() {
    let night = Night::new(Board::served(), "trap '' TERM; linger");
    night.add(json!({}));
    let mut run = night.start(&[]);
    let child = night.child("KAN-1");
    assert_eq!(night.work("KAN-1")["state"], "running");
    assert!(run.terminate().success());
    until("the agent's child is gone", || !is_alive(&child));
    let ticket = night.ticket("KAN-1");
    assert_eq!((&ticket["status"], &ticket["assignee"]), (&json!("todo"), &json!(null)));
}

#[test]
fn after_a_kill_the_next_run_starts_only_when_the_old_agent_is_dead() {
    let script = r#"[ $TRY != 1 ] || { trap '' TERM; linger; }
        echo "$(ps -o stat= -p $$) and $(ps -o stat= -p $(cat "$OUT/$KEY.child") || true)" > "$OUT/states"
        hand_in"#;
    let night = Night::new(Board::served(), script);
    night.add(json!({}));
    let mut run = night.start(&[]);
    night.child("KAN-1");
    run.kill();
    night.once(&[]).success();
    // Its own state shows that `ps` works.
    let states = night.noted("states");
    let (own, old) = states.split_once(" and ").unwrap();
    assert!(!own.trim().is_empty() && (old.trim().is_empty() || old.contains('Z')), "{states}");
    assert_eq!(night.starts("KAN-1"), 2);
    assert_eq!(night.ticket("KAN-1")["status"], "in_review");
}

#[test]
fn an_agent_outlasts_a_restart_of_the_board() {
    let script = r#"while [ ! -e "$OUT/go" ]; do sleep 0.05; done; hand_in"#;
    let mut night = Night::new(Board::served(), script);
    night.add(json!({}));
    let mut run = night.start(&[]);
    until("it has started", || night.starts("KAN-1") == 1);
    night.board.kill();
    night.board.revive();
    std::fs::write(night.out("go"), "").unwrap();
    night.add(json!({}));
    run.wait_for_log("KAN-2 run-1: Handed in");
    assert_eq!(night.starts("KAN-1"), 1);
}

#[test]
fn every_descendant_is_asked_to_end_and_has_its_grace() {
    let tidy = r#"trap 'sleep 0.3; echo $1 >> "$OUT/tidied"; exit' TERM; echo $$ > "$OUT/$1.child"; sleep 300 & wait"#;
    let script = r#"(setsid sh "$OUT/tidy.sh" orphan &)
        (env -u KANBAN_CLAIM setsid sh "$OUT/tidy.sh" unmarked &)
        timeout 600 sh "$OUT/tidy.sh" wrapped"#;
    let night = Night::new(Board::served(), script);
    std::fs::write(night.out("tidy.sh"), tidy).unwrap();
    night.add(json!({}));
    let mut run = night.start(&[]);
    let names = ["orphan", "unmarked", "wrapped"];
    let children = names.map(|name| night.child(name));
    night.board.call("attempt::stop", json!({ "id": "KAN-1" }));
    run.wait_for_log("put on hold");
    assert!(!children.iter().any(|child| is_alive(child)));
    assert!(
        names.iter().all(|name| night.noted("tidied").contains(name)),
        "{}",
        night.noted("tidied")
    );
    let attempts =
        night.board.call("attempt::list", json!({ "ticket_id": "KAN-1" }))["attempts"].take();
    assert_eq!((&attempts[0]["ending"], &attempts[1]), (&json!("stopped"), &json!(null)));
}

#[test]
fn an_agent_whose_supervisor_died_with_the_run_is_ended_before_the_next_starts() {
    let script = r#"[ $TRY != 1 ] || { echo $PPID > "$OUT/supervisor"; linger; }
        ps -o stat= -p $(cat "$OUT/$KEY.child") | grep -v Z > "$OUT/alive" || true; hand_in"#;
    let night = Night::new(Board::served(), script);
    night.add(json!({}));
    let mut run = night.start(&[]);
    let child = night.child("KAN-1");
    night.shell(&format!(r#"kill -STOP {0}; kill -KILL $(cat "$OUT/supervisor") {0}"#, run.id()));
    run.wait();
    assert!(is_alive(&child));
    night.once(&[]).success();
    assert_eq!((night.starts("KAN-1"), &*night.noted("alive")), (2, ""));
}

#[test]
fn an_agent_has_no_terminal_to_freeze_on() {
    let night =
        Night::new(Board::served(), r#"ps -o sid= -p $$ > "$OUT/session"; bash -ic true; hand_in"#);
    night.add(json!({}));
    night.once(&[]).success();
    assert_ne!(night.noted("session").trim(), night.shell("ps -o sid= -p $$").trim());
    assert_eq!(night.ticket("KAN-1")["status"], "in_review");
}

#[test]
fn a_cleaned_main_tree_lets_no_second_agent_in() {
    let night = Night::new(Board::served(), "[ $KEY = KAN-2 ] || linger; hand_in");
    night.add(json!({}));
    let mut first = night.start(&[]);
    night.child("KAN-1");
    night.shell("git add -f data/kanban/board.json; git clean -fdx");
    until("the owner has written its record again", || night.board.run(&["list"]).code == Some(0));
    let mut second = night.start(&[]);
    night.add(json!({}));
    second.wait_for_log("KAN-2 run-2: Handed in");
    assert!(second.terminate().success() && first.terminate().success());
    assert_eq!(night.starts("KAN-1"), 1);
}
