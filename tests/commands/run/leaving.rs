//! A run that one can leave: detached, steered through the board, and told of afterwards.

use std::fs;

use serde_json::{Value, json};

use super::{Night, is_alive};
use crate::commands::harness::{Board, run};
use crate::support::{Process, until};

/// Each agent works until its ticket's gate is opened.
const GATED: &str =
    r#"until [ -e "$OUT/$KEY.gate" ]; do sleep 0.02; done; commit $KEY.txt; hand_in"#;

/// Kills a detached run that a failed test has left.
struct Detached(String);

impl Drop for Detached {
    fn drop(&mut self) {
        if std::thread::panicking() {
            std::process::Command::new("kill").arg(&self.0).status().ok();
        }
    }
}

impl Night {
    fn runs(&self) -> Value {
        self.board.call("runner::list", json!({}))
    }

    fn detach(&self) -> Detached {
        let said = run(self.command(&["--detach"]), "").success();
        let pid = self.runs()["runners"][0]["pid"].to_string();
        assert!(said.contains("The base is main") && said.contains(&pid), "{said}");
        Detached(pid)
    }

    fn open_gate(&self, key: &str) {
        fs::write(self.out(&format!("{key}.gate")), "").unwrap();
    }
}

#[test]
fn a_log_can_be_followed_before_its_agent_starts() {
    let night = Night::new(Board::served(), r#"echo "at work on $KEY"; hand_in"#);
    night.add(json!({ "paused": true }));
    assert!(night.board.run(&["logs", "1", "--follow"]).stderr.contains("has no log"));
    let mut run = night.start(&[]);
    run.wait_for_log("No ticket is ready");
    let mut log = Process::spawn(night.board.project.command(&["logs", "1", "--follow"]));
    log.wait_for_log("Waiting for an agent");
    night.change("KAN-1", json!({ "paused": false }));
    assert!(log.wait().success() && log.log().contains("at work on KAN-1"), "{}", log.log());

    night.change("KAN-1", json!({ "paused": true }));
    night.board.run(&["reject", "1", "Again"]).success();
    let mut log = Process::spawn(night.board.project.command(&["logs", "1", "--follow"]));
    log.wait_for_log("at work on KAN-1");
    night.change("KAN-1", json!({ "paused": false }));
    assert!(log.wait().success() && log.log().matches("at work").count() == 2, "{}", log.log());
}

#[test]
fn a_detached_run_is_paused_resumed_and_drained() {
    let night = Night::new(Board::served(), GATED);
    let failed = run(night.command(&["--detach", "--base", "nowhere"]), "");
    assert!(failed.code == Some(1) && failed.stderr.contains("no branch nowhere"), "{failed}");

    let detached = night.detach();
    let second = run(night.command(&["--detach"]), "");
    assert!(second.code == Some(1) && second.stderr.contains("at work already"), "{second}");
    assert_eq!(night.board.call("runner::pause", json!({}))["runners"][0]["state"], "paused");
    (0..2).for_each(|_| night.add(json!({})));
    assert!(night.board.run(&["status"]).success().contains("paused"));
    assert_eq!(night.ticket("KAN-1")["status"], "todo");
    night.board.call("runner::resume", json!({}));
    until("it has a slot", || night.runs()["runners"][0]["slots"][0]["key"] == "KAN-1");

    assert!(night.board.run(&["run", "--stop", "--drain"]).success().contains("after KAN-1"));
    night.open_gate("KAN-1");
    until("it has ended", || !is_alive(&detached.0));
    let inbox = night.board.run(&["inbox"]).success();
    assert!(
        inbox.starts_with("Last run: agent.sh") && inbox.contains("1 handed in (KAN-1)"),
        "{inbox}"
    );
    assert!(
        inbox.contains("once its agents had finished") && night.starts("KAN-2") == 0,
        "{inbox}"
    );
    assert!(fs::read_to_string(night.path(".kanban/run.log")).unwrap().contains("Handed in"));
}

#[test]
fn the_inbox_tells_of_a_run_that_was_stopped_or_killed() {
    let night = Night::new(Board::served(), GATED);
    night.add(json!({}));
    let _detached = night.detach();
    until("it has started", || night.starts("KAN-1") == 1);
    assert!(night.board.run(&["run", "--stop"]).success().starts_with("Stopped the run"));
    let inbox = night.board.run(&["inbox"]).success();
    assert!(
        inbox.contains("It was stopped.") && inbox.contains("KAN-1 is ready for one"),
        "{inbox}"
    );
    assert!(!inbox.contains("Nothing needs you"), "{inbox}");
    assert_eq!(night.board.run(&["run", "--stop"]).success(), "No run is at work.\n");

    let mut killed = night.start(&[]);
    until("it has started again", || night.starts("KAN-1") == 2);
    killed.kill();
    assert!(night.board.run(&["inbox"]).success().contains("It was killed"));
}

#[test]
fn tickets_go_to_their_profiles_and_one_that_is_not_installed_keeps_only_its_own_waiting() {
    let night = Night::new(Board::served(), r#"echo "$1" > "$OUT/$KEY.as"; hand_in"#);
    let profiles = "{ quick: { command: [./agent.sh, quick], labels: chore }, gone: { command: no-such-agent } }";
    night.board.project.write("kanban.yaml", format!("run:\n  profiles: {profiles}\n"));
    for fields in [json!({ "assignee": "gone" }), json!({ "labels": ["chore"] }), json!({})] {
        night.add(fields);
    }
    let preview = run(night.command(&["--dry-run", "--budget-usd", "5"]), "");
    let rows: Vec<Vec<_>> = preview
        .stdout
        .lines()
        .skip(2)
        .map(|line| line.split_whitespace().step_by(3).collect())
        .collect();
    assert_eq!(rows, [["held", "gone"], ["now", "quick"], ["next", "agent.sh"]], "{preview}");
    assert!(preview.stderr.contains("money does not bind agent.sh, quick, gone"), "{preview}");

    let outcome = night.once(&[]);
    assert!(outcome.code == Some(1) && outcome.stdout.contains("no-such-agent"), "{outcome}");
    assert_eq!([night.noted("KAN-2.as"), night.noted("KAN-3.as")], ["quick\n", "\n"]);
    assert_eq!(night.ticket("KAN-1")["work"], Value::Null);
}
