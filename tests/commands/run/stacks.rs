//! Work that stands on other work, and on a base that moves.

use serde_json::json;

use super::{Night, new_board};
use crate::support::until;

/// Each ticket writes a file of its own, and a rework replaces it.
const AGENT: &str =
    "echo $KEY $TRY > $KEY.txt; git add -A; git commit -qm \"Work on $KEY\"; hand_in";

/// Each blocked by the one before it, and all in review.
fn stack(count: usize, script: &str) -> Night {
    let night = Night::new(new_board(), script);
    night.add(json!({}));
    (1..count).for_each(|below| night.add(json!({ "blocked_by": [format!("KAN-{below}")] })));
    night.once(&[]).success();
    night
}

#[test]
fn work_on_a_canceled_ticket_is_stale_until_a_person_lets_it_go_on_without() {
    let night = stack(3, AGENT);
    assert_eq!(night.work("KAN-2")["stands_on"][0]["commit"], night.tip("KAN-1"));
    night.change("KAN-1", json!({ "status": "canceled" }));
    night.once(&[]).success();
    assert_eq!(["KAN-2", "KAN-3"].map(|key| night.work(key)["state"].take()), ["stale", "stale"]);
    assert!(
        night.review_queue().is_empty() && night.board.run(&["inbox"]).success().contains("KAN-1")
    );
    night.board.run(&["accept", "2"]).failure("BLOCKED");

    night.change("KAN-2", json!({ "blocked_by": [] }));
    night.once(&[]).success();
    assert_eq!(night.files("KAN-3"), ["KAN-2.txt", "KAN-3.txt"]);
    assert_eq!(
        night.git("log --format=%s,%an kanban/KAN-3"),
        "Work on KAN-3,Test\nWork on KAN-2,Test\nStart,Test\n"
    );
    assert_eq!(
        (night.review_queue().len(), night.starts("KAN-2"), night.starts("KAN-3")),
        (2, 1, 1)
    );
    assert!(!night.worktree("KAN-3").join("KAN-1.txt").exists());
}

#[test]
fn after_a_rework_the_stack_is_carried_over_with_no_agent() {
    for rework in ["", "[ $TRY = 1 ] || git reset -q --hard main;"] {
        let night = stack(3, &format!("{rework} {AGENT}"));
        night.board.run(&["reject", "1", "Again"]).success();
        assert!(night.review_queue().is_empty());
        night.once(&[]).success();
        assert_eq!(night.git("show kanban/KAN-3:KAN-1.txt"), "KAN-1 2\n");
        assert_eq!(["KAN-1", "KAN-2", "KAN-3"].map(|key| night.starts(key)), [2, 1, 1]);
        let work = night.work("KAN-3");
        assert_eq!((&work["head"], &work["files"]), (&json!(night.tip("KAN-3")), &json!(1)));
        assert_eq!(night.review_queue().len(), 3);
    }
}

#[test]
fn only_a_conflict_starts_an_agent() {
    let night = stack(2, "echo $KEY $TRY > same.txt; git add -A; git commit -qm Work; hand_in");
    night.board.run(&["reject", "1", "Again"]).success();
    night.once(&[]).success();
    assert!(night.thread("KAN-2").contains("conflict with that in `same.txt`"));
    assert_eq!(night.git("show kanban/KAN-2:same.txt"), "KAN-2 2\n");
    assert_eq!(night.work("KAN-2")["stands_on"][0]["commit"], night.tip("KAN-1"));
    assert_eq!(night.review_queue().len(), 2);
}

#[test]
fn an_agent_at_work_hears_that_its_ground_has_changed() {
    let script = format!(
        r#"[ $KEY != KAN-2 ] || {{ until [ -e "$OUT/go" ]; do sleep 0.02; done; hand_in 2> "$OUT/news" || true; }}; {AGENT}"#
    );
    let night = Night::new(new_board(), &script);
    night.add(json!({}));
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    let mut run = night.start(&["--once"]);
    until("it has started", || night.starts("KAN-2") == 1);
    night.board.run(&["reject", "1", "Again"]).success();
    std::fs::write(night.out("go"), "").unwrap();
    assert!(run.wait().success());
    assert!(
        night.noted("news").contains("the work it stands on has changed"),
        "{}",
        night.noted("news")
    );
    assert_eq!(night.git("show kanban/KAN-2:KAN-1.txt"), "KAN-1 2\n");
}

#[test]
fn work_that_reached_the_base_by_hand_is_landed_and_does_not_come_back() {
    for landing in [
        "git merge -q --no-ff --no-edit kanban/KAN-1",
        "git merge -q --squash kanban/KAN-1; git commit -qm Squashed",
        "git cherry-pick main..kanban/KAN-1",
    ] {
        let night = stack(2, "commit $KEY.txt; commit $KEY.txt; hand_in");
        night.change("KAN-1", json!({ "status": "done" }));
        night.shell(&format!("echo x > other.txt; git add other.txt; git commit -qm Other; {landing}; git rm -q KAN-1.txt; git commit -qm Delete"));
        night.add(json!({ "blocked_by": ["KAN-1"] }));
        night.once(&[]).success();
        assert_eq!(night.work("KAN-1")["state"], "landed", "{landing}");
        assert_eq!(night.files("KAN-3"), ["KAN-3.txt", "other.txt"], "{landing}");
        night.git("merge --no-edit kanban/KAN-2");
        assert!(
            !night.path("KAN-1.txt").exists() && night.work("KAN-2")["files"] == 1,
            "{landing}"
        );
    }
}

#[test]
fn a_stack_that_is_squashed_as_one_has_all_landed() {
    let night = stack(2, "echo $KEY > same.txt; git add -A; git commit -qm Work; hand_in");
    night.shell("git merge -q --squash kanban/KAN-2; git commit -qm Squashed");
    night.once(&[]).success();
    let main = night.git("rev-parse main");
    assert_eq!(["KAN-1", "KAN-2"].map(|key| night.work(key)["landed"].take()), [main.trim(); 2]);
}

#[test]
fn every_start_is_on_the_base_as_it_is_and_keeps_uncommitted_work() {
    let script = "if [ $TRY = 1 ]; then commit own.txt; echo draft > draft.txt; kanban ask $KEY Which? --no-wait
        else git add -A; git commit -qm Draft; hand_in; fi";
    let night = Night::new(new_board(), script);
    night.shell("echo x > regretted.txt; git add regretted.txt; git commit -qm Regretted");
    night.add(json!({}));
    night.once(&[]).success();
    night.shell("git reset -q --hard HEAD~; echo x > new.txt; git add new.txt; git commit -qm New");
    night.answer_all("That one");
    night.once(&[]).success();
    assert_eq!(night.files("KAN-1"), ["draft.txt", "new.txt", "own.txt"]);
    assert_eq!(night.work("KAN-1")["files"], 2);
}

#[test]
fn uncommitted_work_that_is_in_the_way_is_left_to_the_agent() {
    let script = r#"if [ $TRY = 1 ]; then echo draft > same.txt; kanban ask $KEY Which? --no-wait
        else cp same.txt "$OUT/kept"; kanban ask $KEY Really? --no-wait; fi"#;
    let night = Night::new(new_board(), script);
    night.add(json!({}));
    night.once(&[]).success();
    night.shell("echo base > same.txt; git add same.txt; git commit -qm Same");
    night.answer_all("That one");
    night.once(&[]).success();
    assert_eq!(night.noted("kept"), "draft\n");
    assert!(
        night
            .noted("KAN-1.brief")
            .contains(&format!("git merge {}", night.git("rev-parse main").trim()))
    );
}

#[test]
fn an_agent_that_rewrites_what_it_stands_on_does_not_make_that_its_own() {
    for rewrite in [
        r#"(cd "$KANBAN_PROJECT"; git commit -q --allow-empty -m Later); git rebase -q main"#,
        "git reset -q --soft main; git commit -qm Squashed",
        "git reset -q --soft HEAD~; git commit -q --amend -m Amended",
    ] {
        let night =
            stack(2, &format!("commit $KEY.txt; [ $KEY = KAN-1 ] || {{ {rewrite}; }}; hand_in"));
        assert_eq!(night.work("KAN-2")["files"], 1, "{rewrite}");
        night.change("KAN-1", json!({ "status": "canceled" }));
        night.change("KAN-2", json!({ "blocked_by": [] }));
        night.once(&[]).success();
        assert_eq!(
            (night.files("KAN-2"), night.starts("KAN-2")),
            (vec!["KAN-2.txt".into()], 1),
            "{rewrite}"
        );
    }
}

#[test]
fn landed_is_about_the_tickets_own_base_as_it_is_now() {
    let night = stack(1, AGENT);
    night.change("KAN-1", json!({ "status": "done" }));
    night.shell("git branch dev; git merge -q kanban/KAN-1");
    night.once(&[]).success();
    night.once(&["--base", "dev"]).success();
    assert_eq!(night.work("KAN-1")["state"], "landed");
    night.git("reset --hard dev");
    night.once(&[]).success();
    assert_eq!(night.work("KAN-1")["state"], "unlanded");
}

#[test]
fn what_prepare_left_is_not_in_the_way() {
    let night = Night::new(new_board(), "commit $KEY.txt; hand_in");
    night.shell("echo locked > lock; git add lock; git commit -qm Lock");
    night.add(json!({}));
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    let flags = ["--prepare", "echo made >> lock"];
    night.once(&flags).success();
    night.shell("echo newer >> lock; git commit -qam Newer");
    night.board.run(&["reject", "1", "Again"]).success();
    night.once(&flags).success();
    assert_eq!(
        (night.git("show kanban/KAN-2:lock"), night.starts("KAN-2")),
        ("locked\nnewer\n".into(), 1)
    );
}

#[test]
fn work_that_stays_stale_whatever_its_agent_does_goes_to_a_person() {
    let night = stack(
        2,
        "[ $KEY = KAN-1 ] || [ $TRY = 1 ] || { hand_in; exit; }; commit $KEY.txt; hand_in",
    );
    // Git does not list this change, and does not move over it either.
    night.shell(&format!(
        "cd '{}'; git update-index --assume-unchanged KAN-1.txt; echo mine > KAN-1.txt",
        night.worktree("2").display()
    ));
    night.board.run(&["reject", "1", "Again"]).success();
    let log = night.once(&[]).success();
    assert_eq!(
        (&night.work("KAN-2")["state"], &night.ticket("KAN-2")["waiting"], night.starts("KAN-2")),
        (&json!("stale"), &json!(true), 4),
        "{log}"
    );
}

#[test]
fn work_in_review_does_not_bring_back_what_an_amend_took_out_of_the_base() {
    let night = Night::new(new_board(), AGENT);
    night.shell(
        "echo x > secret.txt; echo x > kept.txt; git add secret.txt kept.txt; git commit -qm Both",
    );
    night.add(json!({}));
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    night.once(&[]).success();
    night.shell("git rm -q secret.txt; git commit -q --amend -m One");
    night.once(&[]).success();
    assert_eq!(night.files("KAN-2"), ["KAN-1.txt", "KAN-2.txt", "kept.txt"]);
    assert_eq!((night.review_queue().len(), night.starts("KAN-1")), (2, 1));
}
