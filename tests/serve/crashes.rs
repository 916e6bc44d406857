//! `kill -9`, and what the next start makes of the files.

use std::collections::HashSet;
use std::fs;
use std::sync::Mutex;
use std::thread;

use serde_json::json;

use crate::serve::{comment, create, get, info};
use crate::support::boards::{self, JOURNALED};
use crate::support::{Project, Serve, eventually, until};

const WRITERS: usize = 8;

/// Kills the server while every writer is in a call, and returns the answered comments.
fn kill_amid_writes(mut serve: Serve, round: usize) -> HashSet<String> {
    let (call, answered) = (serve.caller(), Mutex::new(HashSet::new()));
    let write = |writer: usize| {
        for count in 0.. {
            let body = format!("Round {round}, writer {writer}, comment {count}");
            let payload = json!({ "id": writer % 4 + 1, "body": body, "ticket": "summary" });
            let Some(reply) = call("kanban::comment::create", payload) else { return };
            reply.unwrap();
            answered.lock().unwrap().insert(body);
        }
    };
    thread::scope(|scope| {
        for writer in 0..WRITERS {
            scope.spawn(move || write(writer));
        }
        until("writes are under way", || answered.lock().unwrap().len() > 20 + 7 * round);
        serve.process.kill().unwrap();
    });
    answered.into_inner().unwrap()
}

fn survives_kills(tickets: usize) {
    let project = Project::new();
    boards::seed(&project, tickets);
    let mut expected = boards::comments(&project);

    for round in 0..4 {
        expected.extend(kill_amid_writes(Serve::start(&project), round));
        let in_file = boards::comments(&project);
        assert!(tickets == JOURNALED || in_file.is_superset(&expected), "a small file is current");
    }

    let mut serve = Serve::start(&project);
    assert_eq!(info(&serve)["problems"], json!([]));
    assert_eq!(create(&serve, "Next")["key"], format!("KAN-{}", tickets + 1));
    assert_eq!(serve.terminate().code(), Some(0));
    assert_eq!(&expected - &boards::comments(&project), HashSet::new(), "answered and lost");
    for kind in ["journal", "draft", "marker"] {
        assert_eq!(boards::work_files(&project, kind).len(), 0, "{kind} files are left");
    }
}

#[test]
fn no_answered_write_is_lost_on_a_small_board() {
    survives_kills(4);
}

#[test]
fn no_answered_write_is_lost_on_a_journaled_board() {
    survives_kills(JOURNALED);
}

#[test]
fn leases_and_idempotency_keys_survive() {
    for tickets in [4, JOURNALED] {
        let project = Project::new();
        boards::seed(&project, tickets);
        let id = tickets + 1;
        let calls = [
            ("ticket::create", json!({ "title": "Once", "status": "todo" }), "/id"),
            ("ticket::claim", json!({ "id": id }), "/ticket/claim/id"),
            ("comment::create", json!({ "ticket_id": id, "body": "Once" }), "/comment/id"),
            ("decision::ask", json!({ "ticket_id": id, "question": "Once?" }), "/decision/id"),
        ];
        let play = |serve: &Serve| {
            calls.clone().map(|(function, mut payload, made)| {
                (payload["actor"], payload["idempotency_key"]) = (json!("ada"), json!("one"));
                serve.call(&format!("kanban::{function}"), payload).pointer(made).unwrap().clone()
            })
        };
        let serve = Serve::start(&project);
        let (made, ticket) = (play(&serve), get(&serve, &id.to_string()));
        drop(serve);

        let serve = Serve::start(&project);
        assert_eq!(play(&serve), made);
        assert_eq!(get(&serve, &id.to_string()), ticket);
        let rival = serve.try_call("kanban::ticket::claim", json!({ "id": id, "actor": "bo" }));
        assert_eq!(rival.unwrap_err().code, "ALREADY_CLAIMED");
        serve.call("kanban::ticket::claim", json!({ "actor": "ada", "claim_id": made[1] }));
    }
}

/// A killed server's project, in which all that `write` did is in the journal alone. The mirror
/// can be quicker than the kill; then it takes another try.
pub fn with_pending_writes(write: impl Fn(&Serve)) -> Project {
    eventually("the kill comes before the mirror", || {
        let project = Project::new();
        let size = boards::seed(&project, JOURNALED);
        write(&Serve::start(&project));
        let is_unchanged = fs::metadata(project.root.join(boards::FILE)).unwrap().len() == size;
        (is_unchanged && boards::work_files(&project, "journal").len() == 1).then_some(project)
    })
}

#[test]
fn a_torn_last_record_is_dropped_and_the_rest_kept() {
    let project = with_pending_writes(|serve| {
        comment(serve, "KAN-1", "Whole");
        comment(serve, "KAN-2", "Torn");
    });
    let journal = fs::File::options().write(true).open(&boards::work_files(&project, "journal")[0]);
    journal.and_then(|file| file.set_len(file.metadata()?.len() - 10)).unwrap();

    let serve = Serve::start(&project);
    assert_eq!(info(&serve)["problems"], json!([]));
    comment(&serve, "KAN-2", "Later");
    drop(serve);
    Serve::start(&project).terminate();

    let stored = boards::comments(&project);
    assert_eq!(["Whole", "Torn", "Later"].map(|body| stored.contains(body)), [true, false, true]);
}
