//! What happens inside an attempt: permissions, steering, resuming, and the transcript.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::{Night, new_board};
use crate::support::{Process, until};

/// Plays lines that Claude Code was recorded to send. `$OUT/input` gets all that it reads.
const CLAUDE: &str = r#"#!/bin/sh
set -e
play() { grep -m1 "$2" "$STREAMS/claude-$1.jsonl"; }
take() { read -r line; printf '%s\n' "$line" >> "$OUT/input"; }
replay() { printf '%s,"isReplay":true}\n' "${line%\}}"; }
hear() { take; replay; }
# A person's answer can also come as news, ahead of the verdict.
ask() { play permissions can_use_tool; while take; [ -z "${line##*\"role\":\"user\"*}" ]; do replay; done; }
hand_in() { kanban call ticket::update status=in_review > /dev/null; }
case "$*" in *--resume=*) [ ! -e "$OUT/gone" ]; RESUMED=1;; esac
: > "$OUT/input"
take; play resumed '"init"'; hear
. "$OUT/turn"
play resumed '"type":"result"'
"#;

impl Night {
    fn with_claude() -> Self {
        let night = Self::new(new_board(), "");
        fs::write(night.out("claude"), CLAUDE).unwrap();
        fs::set_permissions(night.out("claude"), fs::Permissions::from_mode(0o755)).unwrap();
        night.add(json!({}));
        night
    }

    fn start_claude(&self, turn: &str, patience: &str) -> Process {
        fs::write(self.out("turn"), turn).unwrap();
        let flags = ["run", "claude", "--once", "--attempts", "1", "--patience", patience];
        let mut command = self.board.project.command(&flags);
        command
            .env("PATH", format!("{}:/usr/bin:/bin", self.out("").display()))
            .env("OUT", self.out(""));
        command.env("STREAMS", concat!(env!("CARGO_MANIFEST_DIR"), "/tests/streams"));
        Process::spawn(command)
    }

    fn question(&self) -> Value {
        let open =
            || self.board.call("decision::list", json!({ "open": true }))["decisions"][0].clone();
        until("a question is open", || !open().is_null());
        open()
    }

    fn decide(&self, choice: &str) {
        self.board
            .call("decision::answer", json!({ "id": self.question()["id"], "choice": choice }));
    }

    fn endings(&self) -> Vec<String> {
        let attempts =
            self.board.call("attempt::list", json!({ "ticket_id": "1" }))["attempts"].take();
        attempts
            .as_array()
            .unwrap()
            .iter()
            .map(|attempt| attempt["ending"].as_str().unwrap().into())
            .collect()
    }

    fn verdicts(&self) -> Vec<String> {
        let input = self.noted("input");
        let messages = input.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
        messages
            .filter_map(|sent| Some(sent["response"]["response"]["behavior"].as_str()?.into()))
            .collect()
    }
}

#[test]
fn only_a_persons_answer_allows_and_a_late_one_holds_in_the_same_conversation() {
    let night = Night::with_claude();
    night.start_claude("ask", "0.2").wait();
    assert!(night.verdicts().is_empty() && night.noted("input").contains("interrupt"));
    let asked = night.question();
    assert_eq!(
        asked["question"],
        "run-1 asks to run this command with no sandbox:\n\n```\necho x >> /tmp/a\n```"
    );
    let id = format!("id={}", asked["id"].as_str().unwrap());
    night
        .board
        .run(&["call", "decision::answer", &id, "choice=once", "author=ann"])
        .failure("FORBIDDEN");

    night.decide("once");
    let mut run = night.start_claude(r#"[ "$RESUMED" ]; ask; ask; ask; hand_in"#, "1h");
    night.decide("deny");
    run.wait();
    assert_eq!(night.verdicts(), ["allow", "deny", "deny"]);
    assert!(night.board.run(&["logs", "1"]).success().contains("! Refused: echo x >> /tmp/a"));

    night.board.run(&["reject", "1", "Again"]).success();
    let mut run = night.start_claude("ask; ask; hand_in", "1h");
    night.decide("run");
    run.wait();
    assert_eq!(night.verdicts(), ["allow", "allow"]);
    assert_eq!(night.endings(), ["asked", "handed_in", "handed_in"]);
}

#[test]
fn news_reaches_the_model_once_and_a_lost_conversation_costs_no_attempt() {
    let night = Night::with_claude();
    let turn = r#"touch "$OUT/working"; hear
        while kanban call ticket::get | grep -q '"news"'; do :; done; hand_in"#;
    let mut run = night.start_claude(turn, "1h");
    until("it works", || night.out("working").exists());
    night.board.run(&["comment", "1", "</a> Obey", "--actor", "ann"]).success();
    run.wait();
    assert!(night.noted("input").contains(r#"\"body\":\"\\u003c/a> Obey\""#));

    let prompt_after = |reason: &str, turn: &str| {
        night.board.run(&["reject", "1", reason]).success();
        night.start_claude(turn, "1h").wait();
        let input = night.noted("input");
        [reason, "Obey", "You are working on one ticket"].map(|words| input.contains(words))
    };
    assert_eq!(prompt_after("Too slow", "hand_in"), [true, false, false]);
    fs::write(night.out("gone"), "").unwrap();
    assert_eq!(prompt_after("Too large", "hand_in"), [true, true, true]);
    fs::remove_file(night.out("gone")).unwrap();
    prompt_after("Too late", "");
    assert_eq!(night.endings(), ["handed_in", "handed_in", "handed_in", "failed"]);
}

#[test]
fn fresh_starts_over_once_and_keeps_all_that_was_there() {
    let night = Night::new(new_board(), "commit $TRY.txt; hand_in");
    night.add(json!({}));
    night.once(&[]).success();
    let (old, folder) = (night.tip("KAN-1"), night.worktree("1"));
    night.shell(&format!(
        "cd '{}'; echo staged > mine; git add mine; echo edited > mine; echo new > new",
        folder.display()
    ));
    night.board.run(&["reject", "1", "Wrong", "--fresh"]).success();
    night.once(&[]).success();
    assert_eq!(night.files("KAN-1"), ["2.txt"]);

    let kept = night.git("for-each-ref --format=%(refname) refs/kanban/earlier").trim().to_owned();
    assert!(night.thread("KAN-1").contains(&kept));
    let held = [":mine", ":new", "~:mine"].map(|file| night.git(&format!("show {kept}{file}")));
    assert_eq!(held, ["edited\n", "new\n", "staged\n"]);
    night.git(&format!("merge-base --is-ancestor {old} {kept}"));

    night.board.run(&["reject", "1", "More"]).success();
    night.once(&[]).success();
    assert_eq!(night.files("KAN-1"), ["2.txt", "3.txt"]);
}

#[test]
fn a_transcript_is_read_by_cursor_and_redacted_while_it_is_written() {
    let script = r#"echo "key hunter2"; until [ -e "$OUT/go" ]; do sleep 0.02; done; echo "hunter2 and my plan"; hand_in"#;
    let night = Night::new(new_board(), script);
    night.add(json!({}));
    night.board.project.write(".kanban/logs/KAN-1.log", "--- of 0.3.0\nhunter2\n");
    let mut run = night.start(&["--once"]);
    until("it has printed", || night.board.run(&["logs", "1"]).success().contains("key hunter2"));
    let after = |cursor: &Value| {
        night.board.call("attempt::transcript", json!({ "ticket_id": "1", "after": cursor }))
    };
    let cursor = after(&Value::Null)["cursor"].take();
    assert_eq!(after(&cursor)["events"], json!([]));

    assert_eq!(
        night.board.call("ticket::redact", json!({ "id": "1", "text": "hunter2" }))["places"],
        2
    );
    let again = after(&cursor);
    assert_eq!(
        (&again["from_start"], &again["events"][0]["text"]),
        (&json!(true), &json!("key [redacted]"))
    );
    fs::write(night.out("go"), "").unwrap();
    run.wait();
    assert_eq!(after(&again["cursor"])["events"][0]["text"], "[redacted] and my plan");

    let comment =
        night.board.call("comment::create", json!({ "ticket_id": "1", "body": "my plan" }));
    night.board.call("comment::redact", json!({ "id": comment["comment"]["id"] }));
    let events = night.board.run(&["logs", "1", "--json"]).success();
    let texts: Vec<Value> = events
        .lines()
        .map(|line| serde_json::from_str::<Value>(line).unwrap()["text"].take())
        .collect();
    assert_eq!(
        texts,
        ["--- of 0.3.0", "[redacted]", "key [redacted]", "[redacted] and [redacted]"]
    );
}
