//! The branches and worktrees that a run of 0.3.0 left, and an upgrade under a run that is at work.

use std::fs;

use serde_json::json;

use super::Night;
use crate::commands::harness::Board;
use crate::commands::packaged::Unpacked;
use crate::support::{Process, until};

/// KAN-2 is stacked on KAN-1, both are in review, and KAN-3 is at work.
fn left_by_earlier_run() -> Night {
    let night = Night::new(Board::served(), "git add -A; git commit -qm Draft; hand_in");
    for (number, below) in [(1, "main"), (2, "kanban/KAN-1"), (3, "main")] {
        let (key, blockers) =
            (format!("KAN-{number}"), if number == 2 { json!(["KAN-1"]) } else { json!([]) });
        night.add(json!({ "blocked_by": blockers }));
        night.board.call(
            "ticket::claim",
            json!({ "id": key, "actor": "run-1", "stack": true, "lease_seconds": 90 }),
        );
        let status = if number == 3 { "in_progress" } else { "in_review" };
        night.change(
            &key,
            json!({ "refs": [format!("kanban/{key}")], "status": status, "actor": "run-1" }),
        );
        night.shell(&format!(
            "git worktree add -q -b kanban/{key} .kanban/worktrees/{key} {below}; cd .kanban/worktrees/{key}
             echo x > {key}.txt; git add -A; git commit -qm Work"
        ));
    }
    night
}

#[test]
fn they_are_taken_over_with_their_uncommitted_files() {
    let night = left_by_earlier_run();
    night.shell(
        "echo draft > .kanban/worktrees/KAN-3/draft.txt; echo note > .kanban/worktrees/KAN-2/note",
    );
    night.once(&[]).success();

    assert_eq!(fs::read_dir(night.path(".kanban/worktrees")).unwrap().count(), 0);
    assert_eq!(night.files("KAN-3"), ["KAN-3.txt", "draft.txt"]);
    assert_eq!(fs::read_to_string(night.worktree("2").join("note")).unwrap(), "note\n");
    let stacked = night.work("KAN-2");
    assert_eq!(
        (&stacked["files"], &stacked["stands_on"][0]["commit"]),
        (&json!(1), &json!(night.tip("KAN-1")))
    );
    assert!(!night.git("worktree list --porcelain").contains("prunable"));
}

#[test]
fn a_stack_lands_with_no_run_and_without_what_was_withdrawn() {
    let night = left_by_earlier_run();
    night.board.call("ticket::delete", json!({ "id": 1 }));
    night.board.run(&["accept", "2"]).success();
    assert_eq!(night.git("show --format= --name-only main"), "KAN-2.txt\n");

    let night = left_by_earlier_run();
    night.change("KAN-1", json!({ "status": "done" }));
    assert!(night.board.run(&["accept", "2"]).stderr.contains("`kanban land KAN-1`"));
    night.board.run(&["land", "1", "2"]).success();
    assert_eq!(night.landed(), ["KAN-1", "KAN-2"]);
}

#[test]
fn a_run_works_and_checks_on_after_its_program_was_replaced() {
    let night = Night::with(json!({ "check": "test -f KAN-1.txt" }), "commit $KEY.txt; hand_in");
    let package = Unpacked::in_folder("bin");
    let _run = Process::spawn(package.running(&night.command(&[])));
    until("it has begun", || night.board.call("runner::list", json!({}))["runners"] != json!([]));
    package.replace();

    night.add(json!({}));
    until("it is checked", || night.work("KAN-1")["check"] == "passed");
}
