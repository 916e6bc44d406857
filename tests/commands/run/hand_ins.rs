//! Which commit a hand-in is, and when it does not count.

use serde_json::json;

use super::{is_alive, one_ticket};
use crate::commands::harness::{Outcome, run};
use crate::support::until;

#[test]
fn a_hand_in_counts_once_the_agent_has_gone_and_later_commits_are_a_new_head() {
    let night = one_ticket("commit a.txt; hand_in; commit a.txt; linger");
    let mut run = night.start(&["--linger", "1h"]);
    let child = night.child("KAN-1");
    assert_eq!((&night.work("KAN-1")["state"], night.review_queue()), (&json!("running"), vec![]));
    night.board.run(&["accept", "1"]).failure("BLOCKED");
    night.shell(&format!("kill {child}"));
    run.wait_for_log("Handed in");
    let work = json!({
        "state": "ready_for_review", "branch": "kanban/KAN-1", "base": "main", "head": night.tip("KAN-1"),
        "files": 1, "added": 2, "removed": 0, "change": night.work("KAN-1")["change"],
    });
    assert_eq!((night.work("KAN-1"), night.review_queue()), (work, vec!["KAN-1".into()]));

    night.shell(&format!(
        "cd '{}'; echo mine > b.txt; git add b.txt; git commit -qm Mine",
        night.worktree("1").display()
    ));
    until("the head has moved", || night.work("KAN-1")["head"] == night.tip("KAN-1"));
    assert_eq!(night.work("KAN-1")["files"], 2);
    assert_eq!(night.board.run(&["show", "1"]).success().matches("pinned the commit").count(), 2);
}

#[test]
fn an_agent_that_lingers_is_stopped_and_no_change_is_marked() {
    let night = one_ticket(r#"sleep 300 & echo $! > "$OUT/$KEY.child"; hand_in; wait"#);
    night.once(&["--linger", "0.1"]).success();
    assert!(!is_alive(&night.child("KAN-1")));
    assert!(night.board.run(&["inbox"]).success().contains("no change"));
}

#[test]
fn loose_ends_go_back_to_the_agent_as_a_failed_attempt() {
    let conflict =
        "git checkout -qb side; commit a.txt; git checkout -q -; echo own > a.txt; git add a.txt
        git commit -qm Own; git merge side || true";
    for (first, said) in [
        ("commit a.txt; echo more >> a.txt".to_owned(), "uncommitted changes in `a.txt`"),
        ("touch 'new file'".into(), "uncommitted changes in `new file`"),
        ("touch a.txt; git stash -qu".into(), "git stash"),
        (conflict.into(), "an unfinished merge"),
        (format!("{conflict}; git commit -qam Merge"), "conflict markers in `a.txt`"),
    ] {
        let script = format!(
            "if [ $TRY = 1 ]; then {first}; else printf 'Title\\n=======\\n' > a.txt; git add -A; git commit -qm Fix; fi; hand_in"
        );
        let night = one_ticket(&script);
        night.once(&[]).success();
        let attempts =
            night.board.call("attempt::list", json!({ "ticket_id": "KAN-1" }))["attempts"].take();
        assert_eq!(
            [&attempts[0]["ending"], &attempts[1]["ending"]],
            ["failed", "handed_in"],
            "{attempts}"
        );
        assert!(night.noted("KAN-1.brief").contains(said), "{attempts}");
    }
}

#[test]
fn what_the_agent_merges_from_the_base_is_not_its_change() {
    let script = r#"commit own.txt; (cd "$KANBAN_PROJECT"; seq 50 > base.txt; git add base.txt; git commit -qm Fifty)
        git merge -q --no-edit main; hand_in"#;
    let night = one_ticket(script);
    night.once(&[]).success();
    assert_eq!([&night.work("KAN-1")["files"], &night.work("KAN-1")["added"]], [1, 1]);
    assert!(!night.thread("KAN-1").contains("Fifty"));
}

#[test]
fn commits_are_the_work_wherever_the_agent_made_them_and_the_base_stays() {
    for script in [
        "git checkout -qb mine; commit a.txt",
        "git checkout -qb mine; commit a.txt; git checkout -q -",
        "commit a.txt; git checkout -qb mine; commit a.txt; git checkout -q -",
        "git checkout -q --detach; commit a.txt",
        "git checkout -q --detach; commit a.txt; git checkout -q -",
        "git checkout -qb trial; commit b.txt; git checkout -q -; commit a.txt; git checkout -q trial",
        "git branch -m renamed; commit a.txt",
        "git checkout -q main; commit a.txt",
        "commit a.txt; git push -q . HEAD:main",
        "commit a.txt; git branch -f main HEAD",
        "commit a.txt; git checkout -q main; git merge -q kanban/KAN-1; git checkout -q -",
    ] {
        let night = one_ticket(&format!("{script}; hand_in"));
        night.git("checkout -b elsewhere");
        night.once(&["--base", "main"]).success();
        let work = night.work("KAN-1");
        assert_eq!(
            (&work["files"], &work["state"]),
            (&json!(1), &json!("ready_for_review")),
            "{script}"
        );
        assert_eq!(
            (night.files("KAN-1"), night.starts("KAN-1")),
            (vec!["a.txt".into()], 1),
            "{script}"
        );
        assert_eq!(night.git("log --format=%s main"), "Start\n", "{script}");
        let commits = script.matches("commit a.txt").count().to_string();
        assert_eq!(work["added"].to_string(), commits, "{script}");
    }
}

#[test]
fn variables_of_git_do_not_lead_the_agent_to_the_main_tree() {
    let night = one_ticket("commit a.txt; hand_in");
    let mut command = night.command(&["--once"]);
    command
        .env("GIT_DIR", night.path(".git"))
        .env("GIT_WORK_TREE", night.path(""))
        .env("GIT_INDEX_FILE", night.path(".git/index"));
    Outcome::success(run(command, ""));
    assert_eq!(
        (night.git("log --format=%s main"), night.git("status --porcelain")),
        ("Start\n".into(), String::new())
    );
    assert_eq!(night.files("KAN-1"), ["a.txt"]);
}

#[test]
fn a_change_after_acceptance_is_reviewed_again_and_a_mere_rebase_is_not() {
    let night = one_ticket("commit a.txt; hand_in");
    night.once(&[]).success();
    night.board.run(&["move", "1", "done"]).success();
    let tree = night.worktree("1");
    // An ignored file keeps the worktree of work that has not landed.
    std::fs::write(tree.join("data"), "").unwrap();
    night.shell(&format!(
        "echo x > b.txt; git add b.txt; git commit -qm Other; cd '{}'; git rebase -q main",
        tree.display()
    ));
    night.once(&[]).success();
    assert_eq!(
        (&night.work("KAN-1")["head"], &night.work("KAN-1")["state"]),
        (&json!(night.tip("KAN-1")), &json!("unlanded"))
    );
    night.shell(&format!(
        "cd '{}'; echo other > a.txt; git commit -qam Later",
        night.worktree("1").display()
    ));
    night.once(&[]).success();
    assert_eq!((night.review_queue(), night.starts("KAN-1")), (vec!["KAN-1".into()], 1));
    assert!(night.thread("KAN-1").contains("Its branch has changed since the hand-in"));
}

#[test]
fn a_conflict_with_no_markers_that_the_agent_passed_over_is_named_to_the_reviewer() {
    let night = one_ticket("commit $([ $TRY = 1 ] && echo old.txt || echo new.txt); hand_in");
    night.shell("seq 9 > old.txt; git add old.txt; git commit -qm Old");
    night.once(&[]).success();
    night.shell("git rm -q old.txt; git commit -qm Delete");
    night.board.run(&["reject", "1", "Again"]).success();
    night.once(&[]).success();
    assert!(night.thread("KAN-1").contains("**Look at `old.txt`.**"));
}

#[test]
fn what_the_agent_takes_from_the_bases_upstream_is_not_its_change() {
    let night = one_ticket("commit own.txt; git rebase -q upstream; hand_in");
    night.shell("git checkout -qb upstream; seq 50 > base.txt; git add base.txt; git commit -qm Fifty; git checkout -q main; git branch -qu upstream");
    night.once(&[]).success();
    assert_eq!(night.work("KAN-1")["added"], 1);
}
