//! Accepting, and the way into the base.

use std::fs;

use serde_json::json;

use super::Night;
use crate::commands::harness::{Board, with_each_owner};
use crate::support::until;

const OWN_FILE: &str = "commit $KEY.txt; commit $KEY.txt; hand_in";

/// With the tickets handed in, each blocked by those given.
pub fn reviewed(run: serde_json::Value, script: &str, blockers: &[&[&str]]) -> Night {
    let night = Night::with(run, script);
    blockers.iter().for_each(|keys| night.add(json!({ "blocked_by": keys })));
    night.once(&[]).success();
    night
}

with_each_owner!(the_board_has_accepted_work_landed_with_no_run);

fn the_board_has_accepted_work_landed_with_no_run(board: Board) {
    let night = Night::new(board, OWN_FILE);
    night.add(json!({}));
    night.once(&[]).success();
    let (head, worktree) = (night.tip("KAN-1"), night.worktree("KAN-1"));
    night.change("KAN-1", json!({ "title": "Add $(it)", "result": "Built.\n\nKanban: KAN-9" }));
    let accepted = night.board.call("ticket::accept", json!({ "id": "KAN-1", "head": head }));
    assert_eq!(
        (&accepted["status"], &accepted["work"]["state"]),
        (&json!("in_review"), &json!("landing"))
    );

    until("it is done", || night.ticket("KAN-1")["status"] == "done");
    assert_eq!(
        night.git("log --format=%an:%B main"),
        "Test:Add $(it)\n\nBuilt.\n\n> Kanban: KAN-9\n\nKanban: KAN-1\n\nTest:Start\n\n"
    );
    assert_eq!(
        (night.work("KAN-1")["landed"].as_str().unwrap(), &*night.state("KAN-1")),
        (night.git("rev-parse main").trim(), "landed")
    );
    assert_eq!(
        (&*night.git("status --porcelain"), &*night.git("branch"), worktree.exists()),
        ("", "* main\n", false)
    );
    assert_ne!(night.git(&format!("for-each-ref --contains {head}")), "");
}

#[test]
fn a_stack_waits_for_what_it_stands_on_and_then_lands_in_order() {
    let night = reviewed(
        json!({ "check": "true", "checks_at_once": 3 }),
        "commit a.txt; hand_in",
        &[&[], &["KAN-1"], &["KAN-2"]],
    );
    let early = night.board.run(&["accept", "3", "2"]);
    assert!(
        early.code == Some(1)
            && early.stderr.contains("KAN-3: It waits for KAN-1, which is not accepted."),
        "{early}"
    );
    night.board.run(&["accept", "1"]).success();
    until("all have landed", || night.state("KAN-3") == "landed");
    assert_eq!(night.landed(), ["KAN-1", "KAN-2", "KAN-3"]);
    assert_eq!(night.board.project.read("a.txt"), "KAN-1 1\nKAN-2 1\nKAN-3 1\n");
}

#[test]
fn work_in_review_keeps_its_head_when_what_it_stands_on_lands() {
    let night = reviewed(json!({ "check": "true" }), "commit a.txt; hand_in", &[&[], &["KAN-1"]]);
    let head = night.tip("KAN-2");
    night.board.run(&["accept", "1"]).success();
    night.once(&[]).success();
    assert_eq!(night.tip("KAN-2"), head);
    assert!(night.board.run(&["inbox"]).success().contains("merges cleanly"));
    night.board.run(&["reject", "2", "More"]).success();
    night.once(&[]).success();
    night.board.run(&["accept", "2"]).success();
    assert_eq!(night.board.project.read("a.txt"), "KAN-1 1\nKAN-2 1\nKAN-2 2\n");
}

#[test]
fn a_repair_lands_on_the_first_acceptance_only_if_the_change_is_the_same() {
    let agent = r#"case $TRY in 1) commit a.txt ;; *)
        { git show main:a.txt; echo "$KEY 1"; [ $KEY = KAN-2 ] || echo extra; } > a.txt; git commit -qam Resolve ;; esac; hand_in"#;
    let night = Night::with(json!({ "check": "true" }), agent);
    night.shell("echo first > a.txt; git add a.txt; git commit -qm First");
    (0..3).for_each(|_| night.add(json!({})));
    night.once(&[]).success();
    let bounced = night.board.run(&["accept", "1", "2"]);
    assert!(
        bounced.code == Some(1)
            && bounced.stderr.contains("KAN-2: This conflicts with main in `a.txt`"),
        "{bounced}"
    );
    assert!(!night.board.run(&["inbox"]).success().contains("merges cleanly"));
    night.once(&[]).success();
    assert!(
        night
            .noted("KAN-2.brief")
            .contains("conflicts with main in `a.txt`. That comes from `KAN-1 ")
    );
    assert_eq!(night.landed(), ["KAN-1", "KAN-2"]);
    assert!(night.board.run(&["inbox"]).success().contains("check passed  conflicts in a.txt"));

    assert_eq!(night.board.run(&["accept", "3"]).code, Some(1));
    night.once(&[]).success();
    assert_eq!((night.landed().len(), night.review_queue()), (2, vec!["KAN-3".into()]));
}

#[test]
fn a_repair_that_moves_a_line_is_another_change() {
    let agent =
        r#"sed -i -e /guard/d -e "$((TRY * 8))a guard" list; git commit -qam Guard; hand_in"#;
    let night =
        Night::with(json!({ "check": "! [ -e strict ] || ! sed -n 9p list | grep guard" }), agent);
    night.shell("seq 20 > list; git add list; git commit -qm List");
    night.add(json!({}));
    night.once(&[]).success();
    night.shell("touch strict; git add strict; git commit -qm Strict");
    assert_eq!(night.board.run(&["accept", "1"]).code, Some(1));
    night.once(&[]).success();
    assert_eq!(
        (night.landed().len(), night.review_queue(), &night.work("KAN-1")["check"]),
        (0, vec!["KAN-1".into()], &json!("passed"))
    );

    night.configure(json!({ "chek": "true" }));
    assert!(night.board.run(&["accept", "1"]).stderr.contains("no longer has one"));
}

#[test]
fn a_verdict_is_on_the_head_that_was_shown() {
    let night = reviewed(json!({}), OWN_FILE, &[&[]]);
    let add = || {
        night.shell(&format!(
            "cd {}; echo more >> KAN-1.txt; git commit -qam More",
            night.worktree("KAN-1").display()
        ))
    };
    night.board.run(&["inbox"]).success();
    add();
    night.once(&[]).success();
    night.board.run(&["accept", "1"]).failure("CONFLICT");

    // No run has seen this commit.
    night.board.run(&["show", "1"]).success();
    add();
    assert_eq!(night.board.run(&["accept", "1"]).code, Some(1));
    assert_eq!((night.landed().len(), night.review_queue()), (0, vec!["KAN-1".into()]));
    night.board.run(&["accept", "1"]).success();
}

#[test]
fn what_needs_no_landing_is_done_at_once() {
    let night =
        reviewed(json!({}), "[ $KEY = KAN-1 ] || commit $KEY.txt; hand_in", &[&[], &[], &[], &[]]);
    let accept = |key: &str| night.board.call("ticket::accept", json!({ "id": key }));
    night.shell(
        "git merge -q kanban/KAN-2; git merge -q --squash kanban/KAN-3; git commit -qm Squashed",
    );
    for key in ["KAN-1", "KAN-2"] {
        assert_eq!((&accept(key)["status"], &*night.state(key)), (&json!("done"), "landed"));
    }
    night.board.run(&["accept", "3"]).success();
    assert_eq!(night.work("KAN-3")["landed"], night.git("rev-parse main").trim());

    night.configure(json!({ "land": "off" }));
    assert_eq!((&accept("KAN-4")["status"], &*night.state("KAN-4")), (&json!("done"), "unlanded"));
    assert!(night.board.run(&["land", "4"]).failure("INVALID_ARGUMENT").contains("run.land"));
    assert!(
        night.landed().is_empty()
            && night.board.run(&["inbox"]).success().contains("Nothing needs you")
    );
}

#[test]
fn the_board_follows_a_reset_a_rebase_and_a_new_name_of_the_base() {
    let night = reviewed(json!({}), OWN_FILE, &[&[], &[], &[]]);
    night.board.run(&["accept", "1", "2"]).success();
    night.shell("git reset -q --hard HEAD~; git commit -q --amend -m Reworded");
    assert!(
        night.board.run(&["inbox"]).success().contains("Done, and not in the base (1)\n  KAN-2")
    );
    assert_eq!(night.work("KAN-1")["landed"], night.git("rev-parse main").trim());
    night.board.run(&["land", "2"]).success();
    night.board.run(&["revert", "1", "No"]).success();
    assert_eq!(["KAN-1.txt", "KAN-2.txt"].map(|file| night.path(file).exists()), [false, true]);

    night.git("branch -m trunk");
    assert!(night.board.run(&["accept", "3"]).stderr.contains("its base main is gone"));
    night.once(&["--base", "trunk"]).success();
    until("it has landed", || night.path("KAN-3.txt").exists());
}

#[test]
fn a_waiting_command_checks_in_its_own_environment() {
    let night = reviewed(json!({}), OWN_FILE, &[&[], &[]]);
    night.configure(json!({ "check": "${ONLY_HERE:-no-such-command}\ntrue" }));
    night.board.run(&["accept", "1", "--no-wait"]).success();
    until("it is held", || night.work("KAN-1")["held"] == true);
    assert!(night.work("KAN-1")["waits_for"].as_str().unwrap().contains("a command is not found"));
    let mut accept = night.board.project.command(&["accept", "2"]);
    accept.env("ONLY_HERE", "true");
    crate::commands::harness::run(accept, "").success();
    assert_eq!(night.landed(), ["KAN-1", "KAN-2"]);
}

#[test]
fn done_work_lands_on_request_and_can_be_taken_out_again() {
    let night = reviewed(
        json!({ "check": "true", "land_as": "merge" }),
        "commit a.txt; hand_in",
        &[&[], &["KAN-1"]],
    );
    night.board.run(&["move", "1", "2", "done"]).success();
    assert!(night.board.run(&["inbox"]).success().contains("Done, and not in the base (2)"));
    night.board.run(&["land", "2", "1"]).success();
    assert_eq!(night.git("log --merges --format=%s main").lines().count(), 2);

    let refused = night.board.run(&["revert", "1", "Wrong"]);
    assert!(
        refused.code == Some(1) && refused.stderr.contains("conflicts with main in `a.txt`"),
        "{refused}"
    );
    assert!(refused.stderr.contains("KAN-2 was built on it"), "{refused}");
    for number in ["2", "1"] {
        assert!(!night.board.run(&["revert", number, "Wrong"]).success().contains("built on"));
    }
    assert_eq!(
        (&night.ticket("KAN-1")["status"], night.path("a.txt").exists()),
        (&json!("todo"), false)
    );
    night.once(&[]).success();
    assert!(night.noted("KAN-1.brief").contains("Wrong"));
    night.board.run(&["accept", "1", "2"]).success();
    assert_eq!(night.board.project.read("a.txt"), "KAN-1 2\nKAN-2 2\n");
}

#[test]
fn work_that_follows_a_revert_is_verified_and_reviewed_anew() {
    let night = reviewed(json!({}), "commit a.txt; hand_in", &[&[]]);
    night.board.run(&["reject", "1", "--at", "a.txt:1", "No"]).success();
    night.once(&[]).success();
    night.change("KAN-1", json!({ "acceptance": ["It works"], "check": ["AC-1"] }));
    night.board.run(&["accept", "1"]).success();
    night.board.run(&["revert", "1", "It does not"]).success();
    assert_eq!(night.ticket("KAN-1")["acceptance"][0]["done"], false);
    night.once(&[]).success();
    let diff = night.board.call("ticket::diff", json!({ "id": 1, "since_review": true }));
    assert_eq!(json!([diff["since_review"], diff["remarks"]]), json!([false, null]), "{diff}");
}

#[test]
fn a_ticket_that_is_reopened_after_landing_goes_on_from_the_base() {
    let night = reviewed(json!({}), "[ $TRY != 2 ]; commit a.txt; hand_in", &[&[]]);
    night.board.run(&["accept", "1"]).success();
    night.change("KAN-1", json!({ "status": "todo" }));
    night.once(&[]).success();
    night.board.run(&["accept", "1"]).success();
    assert_eq!(night.board.project.read("a.txt"), "KAN-1 1\nKAN-1 3\n");
}

#[test]
fn a_board_file_alone_starts_nothing() {
    let mut night = reviewed(json!({ "check": "echo >> $OUT/checks" }), OWN_FILE, &[&[]]);
    night.shell("touch KAN-1.txt; git commit -q --allow-empty -m Later");
    assert_eq!(night.board.run(&["accept", "1"]).code, Some(1));
    night.board.kill();
    until("nothing attends", || {
        night.shell("flock -n .git/kanban/attended/* echo free || true") == "free\n"
    });
    // As in a clone.
    fs::remove_dir_all(night.path(".git/kanban/queued")).unwrap();
    fs::remove_file(night.path("KAN-1.txt")).unwrap();
    night.board.revive();
    assert!(
        night.board.run(&["inbox"]).success().contains("nothing is at work on these: kanban land")
    );
    assert!(night.landed().is_empty());
    night.board.run(&["land"]).success();
    // These very files have passed.
    assert_eq!((night.landed().len(), &*night.noted("checks")), (1, "\n"));
}
