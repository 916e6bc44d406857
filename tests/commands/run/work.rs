//! From a ready ticket to a branch in review.

use std::fs;

use serde_json::json;

use super::{Night, new_board};
use crate::commands::harness::{Board, HOSTILE, with_each_owner};
use crate::support::{assert_mentions, until};

with_each_owner!(a_ticket_that_becomes_ready_ends_in_review_on_its_own_branch);

fn a_ticket_that_becomes_ready_ends_in_review_on_its_own_branch(board: Board) {
    let script = r#"echo "$KANBAN_PROJECT" > "$OUT/project"; printf 'at \033[1mwork\n'
        commit a.txt; hand_in"#;
    let night = Night::new(board, script);
    let mut run = night.start(&["--prepare", r#"echo "$PWD" >> "$OUT/prepared""#]);
    night.add(json!({ "description": HOSTILE }));
    run.wait_for_log("KAN-1 run-1: Handed in after");

    let ticket = night.ticket("KAN-1");
    assert_eq!(
        (&ticket["refs"], &ticket["result"]),
        (&json!(["kanban/KAN-1"]), &json!("Built KAN-1"))
    );
    for part in ["The agent took", "Work on KAN-1", "a.txt | 1 +"] {
        assert!(night.thread("KAN-1").contains(part), "{part}: {}", night.thread("KAN-1"));
    }
    let prompt = night.noted("KAN-1.brief");
    let brief: serde_json::Value =
        serde_json::from_str(&prompt[prompt.find("\n{").unwrap()..]).unwrap();
    assert_eq!(brief["ticket"]["description"], HOSTILE);
    assert_eq!(night.noted("project").trim(), night.board.project.root.to_str().unwrap());
    assert!(night.board.run(&["logs", "1", "--follow"]).success().ends_with("run-1\nat work\n"));
    assert_eq!(night.git("status --porcelain --branch"), "## main\n");

    night.change("KAN-1", json!({ "status": "in_progress", "comment": "Handle the empty case" }));
    until("it is back in review", || night.thread("KAN-1").matches("The agent took").count() == 2);
    assert!(night.noted("KAN-1.brief").contains("Handle the empty case"));
    assert_eq!(night.git("show kanban/KAN-1:a.txt"), "KAN-1 1\nKAN-1 2\n");
    assert_eq!(night.noted("prepared"), format!("{}\n", night.worktree("KAN-1").display()));
    assert!(!night.worktree("KAN-1").starts_with(night.path("")));
    assert!(run.terminate().success());
}

#[test]
fn a_branch_has_its_blockers_work_and_the_agent_hears_of_a_conflict() {
    // The commit comes after the hand-in, and must still reach what is stacked on it.
    // Each agent holds it back until the run has looked at the board after the hand-in: the run
    // shows that by starting a ticket that the agent files only then.
    let script = r#"grep -q '"title": "Probe"' "$OUT/$KEY.brief" && { hand_in; exit; }
        hand_in
        probe=$(kanban add Probe --status todo | cut -d ' ' -f 1)
        until [ -e "$OUT/$probe.starts" ]; do sleep 0.02; done; sed -i.old '/^[<=>]/d' same.txt 2> /dev/null && rm same.txt.old
        commit same.txt"#;
    let night = Night::new(Board::served(), script);
    for blockers in [json!([]), json!([]), json!(["KAN-1", "KAN-2"]), json!(["KAN-3"])] {
        night.add(json!({ "blocked_by": blockers }));
    }
    night.once(&["--agents", "3", "--no-stack"]).success();
    assert_eq!(night.starts("KAN-3"), 0);
    night.once(&["--agents", "3"]).success();
    assert!(night.noted("KAN-3.brief").contains("\"conflicts\": [\n    \"same.txt\""));
    assert_eq!(night.git("show kanban/KAN-4:same.txt"), "KAN-1 1\nKAN-2 1\nKAN-3 1\nKAN-4 1\n");
    assert!(!night.thread("KAN-4").contains("Work on KAN-3"));
}

#[test]
fn a_question_frees_the_slot_and_its_answer_starts_the_agent_again() {
    let script = r#"if [ $KEY$TRY = KAN-11 ]; then echo kept > draft; kanban ask $KEY Which? --no-wait
        else cat draft && rm draft; hand_in; fi"#;
    let night = Night::new(Board::served(), script);
    (0..2).for_each(|_| night.add(json!({})));
    let mut run = night.start(&[]);
    run.wait_for_log("KAN-2 run-1: Handed in");
    assert_eq!(night.answer_all("The blue one"), 1);
    run.wait_for_log("KAN-1 run-1: Handed in");
    assert!(night.noted("KAN-1.brief").contains("The blue one"));
    assert!(night.board.run(&["logs", "KAN-1"]).success().ends_with("kept\n"));
}

#[test]
fn only_the_clean_worktree_of_a_closed_ticket_is_removed() {
    let night = Night::new(new_board(), "commit a.txt; hand_in");
    (0..4).for_each(|_| night.add(json!({})));
    night.once(&["--agents", "4"]).success();
    let trees = [1, 2, 3, 4].map(|number| night.worktree(&format!("KAN-{number}")));
    fs::write(trees[2].join("notes"), "mine").unwrap();
    for (key, status) in [("KAN-1", "done"), ("KAN-2", "canceled"), ("KAN-3", "done")] {
        night.change(key, json!({ "status": status }));
    }
    night.once(&[]).success();
    let kept = trees.map(|tree| tree.exists());
    assert_eq!(kept, [false, false, true, true]);

    // Sent back to the ready column, under the name of a slot that this run does not have.
    night.change("KAN-2", json!({ "status": "todo" }));
    night.once(&[]).success();
    assert_eq!(night.git("show kanban/KAN-2:a.txt"), "KAN-2 1\nKAN-2 2\n");
}

#[test]
fn a_run_can_be_narrowed_previewed_and_kept_in_place() {
    let night = Night::new(Board::served(), "touch here; hand_in");
    for labels in [json!(["ui"]), json!(["ui", "hard"]), json!([])] {
        night.add(json!({ "labels": labels }));
    }
    let preview = night.once(&["--dry-run", "--exclude-label", "hard"]).success();
    assert!(
        preview.ends_with("now   KAN-1  kanban/KAN-1  Work\nnext  KAN-3  kanban/KAN-3  Work\n"),
        "{preview}"
    );
    assert_eq!(night.ticket("KAN-1")["status"], "todo");
    night.once(&["--no-worktree", "--label", "ui", "--exclude-label", "hard"]).success();
    assert_eq!(["KAN-1", "KAN-2", "KAN-3"].map(|key| night.starts(key)), [1, 0, 0]);
    assert!(night.path("here").exists());
    assert_eq!(night.git("branch"), "* main\n");
}

#[test]
fn a_run_with_nothing_to_start_says_why() {
    let night = Night::new(Board::served(), "hand_in");
    assert!(night.once(&[]).success().ends_with(" No ticket is ready: todo has none.\n"));
    (0..4).for_each(|_| night.add(json!({ "assignee": "ann" })));
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    night.add(json!({}));
    night.change("KAN-6", json!({ "paused": true }));
    assert_eq!(
        night.once(&["--dry-run", "--check", "make test"]).success(),
        "The base is main.\nThe check is `make test`.\nNo budget is set.\nNo ticket is ready. In todo:\n  \
         4 assigned to others (free one with `kanban edit KEY --assignee ''`): KAN-1, KAN-2, KAN-3, …\n  \
         1 blocked: KAN-5\n  \
         1 on hold: KAN-6\n"
    );
    assert!(night.once(&["--label", "ui"]).success().ends_with("none that the flags allow.\n"));

    night.board.run(&["edit", "KAN-1", "--assignee", ""]).success();
    let log = night.once(&[]).success();
    assert_eq!(log.matches("No ticket is ready").count(), 1, "{log}");
    assert!(log.contains("KAN-5 run-1: Handed in") && log.contains("3 assigned"), "{log}");
}

#[test]
fn the_log_is_bounded_and_keeps_the_end() {
    let night =
        Night::new(Board::served(), "yes $(seq -s x 1000) | head -n 2500; echo End; hand_in");
    night.add(json!({}));
    night.once(&[]).success();
    let log = night.board.run(&["logs", "KAN-1"]).success();
    assert!(
        log.ends_with("\nEnd\n") && (4_000_000..8_500_000).contains(&log.len()),
        "{}",
        log.len()
    );
}

#[test]
fn commands_are_fenced_by_the_claim_in_the_environment() {
    let board = Board::served();
    (0..2).for_each(|_| board.add("Work", json!({ "status": "todo" })));
    let claimed = board.call("ticket::claim", json!({ "id": "KAN-1", "actor": "run-1" }));
    let as_agent = |words: &str| {
        let mut command = board.project.command(&words.split(' ').collect::<Vec<_>>());
        command.env("KANBAN_TICKET", "KAN-1").env("KANBAN_ACTOR", "run-1");
        command.env("KANBAN_CLAIM", claimed["ticket"]["claim"]["id"].as_str().unwrap());
        crate::commands::harness::run(command, "")
    };
    assert_eq!(as_agent("call comment::create body=Hello").json()["ticket"]["key"], "KAN-1");
    assert!(as_agent("show").success().contains("Hello"));
    board.call("ticket::unclaim", json!({ "id": "KAN-1" }));
    for late in ["call ticket::update title=Late", "comment 1 Late", "ask kan-1 Late? --no-wait"] {
        as_agent(late).failure("CLAIM_LOST");
    }
    as_agent("comment KAN-2 Fine").success();
}

#[test]
fn the_run_executes_nothing_that_an_agent_planted_in_git() {
    let script = r#"mkdir -p hooks; printf '#!/bin/sh\ntouch "$OUT/ran"\n' > hooks/post-merge
        chmod +x hooks/post-merge; git add hooks; commit a.txt
        if [ $KEY = KAN-2 ]; then rm .git; git init -q; git config core.fsmonitor hooks/post-merge; fi
        hand_in"#;
    let night = Night::new(Board::served(), script);
    night.git("config core.hooksPath hooks");
    night.add(json!({}));
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    night.once(&["--attempts", "2"]).success();
    assert!(night.thread("KAN-2").contains("is no longer a worktree of this repository"));
    assert!(!night.out("ran").exists());
    // The hook is live: any other git would have run it.
    let mut merge = std::process::Command::new("git");
    merge.args(["merge", "kanban/KAN-1"]).current_dir(night.path("")).env("OUT", night.out(""));
    crate::commands::harness::run(merge, "").success();
    assert!(night.out("ran").exists());
}

#[test]
fn ignored_files_go_only_with_a_worktree_whose_work_has_landed() {
    let night =
        Night::new(new_board(), "mkdir data; echo x > data/notes; commit $KEY.txt; hand_in");
    (0..3).for_each(|_| night.add(json!({})));
    night.once(&[]).success();
    let trees = ["KAN-1", "KAN-2", "KAN-3"].map(|key| night.worktree(key));
    for (key, status) in [("KAN-1", "done"), ("KAN-2", "done"), ("KAN-3", "canceled")] {
        night.change(key, json!({ "status": status }));
    }
    night.git("merge kanban/KAN-1");
    night.once(&[]).success();
    assert_eq!(trees.map(|tree| tree.exists()), [false, true, true]);
    assert_eq!(
        ["KAN-1", "KAN-2"].map(|key| night.work(key)["state"].take()),
        ["landed", "unlanded"]
    );
}

#[test]
fn plain_run_takes_its_orders_from_the_settings_and_names_its_base() {
    let night = Night::new(Board::served(), r#"cp .env "$OUT/env"; commit a.txt; hand_in"#);
    night.shell(
        "echo .env >> .gitignore; echo SECRET > .env; git commit -qam Ignore; git branch dev
         git commit -q --allow-empty -m Later; git branch -q --set-upstream-to main dev",
    );
    let settings = "run:\n  agent: own\n  base: dev\n  copy: [.env]\n  agnets: 2\n  profiles:\n    own: { command: [./agent.sh] }\n";
    night.board.project.write("kanban.yaml", settings);
    night.add(json!({}));
    let mut command = night.board.project.command(&["run", "--once"]);
    command.env("OUT", night.out(""));
    let outcome = crate::commands::harness::run(command, "");
    assert!(outcome.stderr.contains("run.agnets in kanban.yaml is no setting"), "{outcome}");
    assert!(outcome.success().contains("The base is dev. It is 1 commit behind main"));
    assert_eq!((&night.work("KAN-1")["base"], &*night.noted("env")), (&json!("dev"), "SECRET\n"));
    assert!(night.board.run(&["show", "1"]).success().contains("Base        dev"));
    assert!(night.once(&["--dry-run", "--base", "main"]).success().contains("The base is main.\n"));
}

#[test]
fn the_run_settings_that_the_third_release_wrote_are_read() {
    let night = Night::new(Board::served(), "");
    night.board.project.write("kanban.yaml", include_str!("../../fixtures/format-3/kanban.yaml"));
    night.git("switch -c other");
    assert_mentions(&night.once(&["--dry-run"]).success(), "The base is main.");
}

#[test]
fn a_prepare_of_several_lines_stops_at_the_first_that_fails() {
    let night = Night::new(Board::served(), "echo started >> $OUT/agent");
    night.add(json!({}));
    let prepare = "echo one >> $OUT/lines\nfalse\necho two >> $OUT/lines";
    night.once(&["--attempts", "1", "--prepare", prepare]);
    assert_eq!((&*night.noted("lines"), &*night.noted("agent")), ("one\n", ""));
}

#[test]
fn prepare_runs_again_when_a_dependency_changes() {
    let script = "[ $TRY != 1 ] || commit package.json; [ $TRY = 3 ]; hand_in";
    let night = Night::new(Board::served(), script);
    night.add(json!({}));
    night
        .once(&["--prepare", r#"echo again >> "$OUT/prepared"; date > made-by-prepare"#])
        .success();
    assert_eq!(night.noted("prepared"), "again\nagain\n");
    assert_eq!(night.work("KAN-1")["state"], "ready_for_review");
}

#[test]
fn agents_make_at_most_ten_ready_tickets_of_one() {
    let script = "for n in 1 2 3; do kanban add \"More $KEY $n\" --status todo; done; hand_in";
    let night = Night::new(Board::served(), script);
    night.add(json!({}));
    night.once(&["--no-worktree"]).success();
    let inbox = night.board.call("board::inbox", json!({}));
    assert_eq!((&inbox["review"]["total"], &inbox["proposed"]["total"]), (&json!(11), &json!(23)));
}
