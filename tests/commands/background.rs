//! The owner that commands start by themselves, and how the board passes to the next one.

use std::collections::HashSet;
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::thread;

use serde_json::{Value, json};

use crate::commands::harness::{run, tree};
use crate::commands::workspace::Workspace;
use crate::support::{Engine, Process, Serve, Worker, assert_mentions, program, until};

fn project() -> Workspace {
    let work = Workspace::new();
    work.kanban("", "init").success();
    work
}

fn pretend_version(work: &Workspace, version: &str) {
    let file = "data/kanban/.kanban/owner.json";
    let mut owner: Value = serde_json::from_str(&work.0.read(file)).unwrap();
    owner["version"] = json!(version);
    work.0.write(file, owner.to_string());
}

#[test]
fn twenty_commands_at_once_end_with_one_owner_and_twenty_answers() {
    let work = project();
    let spawn =
        |_| work.command("", "call ticket::create title=T").stdout(Stdio::piped()).spawn().unwrap();
    let commands: Vec<_> = (0..20).map(spawn).collect();

    // Reading to the end also shows that the owner holds none of their pipes.
    let replies = commands.into_iter().map(|command| command.wait_with_output().unwrap().stdout);
    let keys: HashSet<_> = replies
        .map(|reply| serde_json::from_slice::<Value>(&reply).unwrap()["key"].to_string())
        .collect();

    assert_eq!(keys.len(), 20);
    assert_eq!(work.status("")["owner"]["background"], true);
    assert_eq!(work.0.read(".kanban/serve.log"), "", "no second owner was tried");
}

#[test]
fn the_owner_holds_no_other_descriptor_of_its_starter() {
    let work = project();
    let mut shell = Command::new("sh");
    shell.args(["-c", r#""$0" progress 7>&1 >/dev/null"#, program()]);
    shell.env_clear().env("HOME", work.0.home());
    assert!(shell.current_dir(work.path("")).output().unwrap().status.success());
    assert!(work.status("")["owner"]["pid"].is_number());
}

#[test]
fn status_starts_and_changes_nothing_and_stop_stops() {
    let work = project();
    work.0.write("data/kanban/board.json", "{\n<<<<<<< ours\n");
    let before = tree(&work.path(""));
    let status = work.status("");
    assert_eq!(status["owner"], Value::Null);
    assert_mentions(&status["problems"].to_string(), "conflict marker at line 2");
    assert_eq!(tree(&work.path("")), before);

    work.0.write("data/kanban/board.json", "{}");
    work.add("", "A");
    let owner = work.status("")["owner"].take();
    assert_eq!(owner["version"], env!("CARGO_PKG_VERSION"));
    let url = owner["url"].as_str().unwrap();
    assert_mentions(&work.kanban("", "open 1").success(), &format!("{url}/#/ticket/KAN-1?login="));
    assert_mentions(&work.kanban("", "stop").success(), "Stopped");
    assert_mentions(&work.kanban("", "stop").success(), "not running");
    // An open page finds it again.
    assert_mentions(&work.kanban("", "open").success(), &format!("{url}/#/?login="));
}

#[test]
fn the_hook_starts_the_board_and_a_start_that_fails_names_the_cause() {
    let work = project();
    work.0.write("kanban.yaml", "columns: [unclosed");
    assert_mentions(&work.kanban("", "progress").failure("BOARD_UNAVAILABLE"), "kanban.yaml");
    work.0.write("kanban.yaml", "");
    until("the hook has a table", || {
        let told =
            run(work.command("", "hook --timeout 1m"), r#"{"hook_event_name": "SessionStart"}"#)
                .success();
        told.contains("KANBAN_PROGRESS")
    });
}

#[test]
fn serve_and_the_worker_take_over_with_no_call_lost_and_waits_carry_on() {
    for is_worker in [false, true] {
        let (work, engine) = (project(), Engine::start());
        work.add("", "A");
        let former = work.status("")["owner"].take();
        let mut ask = Process::spawn(work.command("", "ask 1 Why?"));
        ask.wait_for_log("waits for an answer");
        let (sent, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
        let some_more = || {
            let goal = sent.load(Ordering::SeqCst) + 8;
            until("more are answered", || sent.load(Ordering::SeqCst) > goal);
        };

        let owners = thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    while !is_over.load(Ordering::SeqCst) {
                        work.kanban("", "call comment::create id=1 body=Hi ticket=summary")
                            .success();
                        sent.fetch_add(1, Ordering::SeqCst);
                    }
                });
            }
            some_more();
            let owners = (
                is_worker.then(|| Worker::start(&work.0, &engine)),
                (!is_worker).then(|| Serve::start(&work.0)),
            );
            some_more();
            is_over.store(true, Ordering::SeqCst);
            owners
        });

        let ticket = work.kanban("", "call ticket::get id=1").json();
        assert_eq!(ticket["comments"].as_array().unwrap().len(), 1 + sent.into_inner());
        assert_eq!(work.status("")["owner"]["background"], false);
        let decision = ticket["decisions"][0]["id"].as_str().unwrap();
        work.kanban("", &format!("call decision::answer id={decision} text=Because")).success();
        assert!(ask.wait().success() && ask.log().contains("Because"), "{}", ask.log());
        if let Some(serve) = &owners.1 {
            assert!(
                serve
                    .http
                    .get(former["url"].as_str().unwrap())
                    .send()
                    .unwrap()
                    .status()
                    .is_success()
            );
        } else {
            drop(owners);
            assert_mentions(&work.kanban("", "progress").stderr, "kanban --url ws://");
        }
    }
}

#[test]
fn an_older_background_owner_is_replaced_and_an_explicit_one_gets_a_warning() {
    let work = project();
    work.add("", "A");
    let pid = work.status("")["owner"]["pid"].take();
    pretend_version(&work, "99.0.0");
    work.add("", "B");
    assert_eq!(work.status("")["owner"]["pid"], pid);
    pretend_version(&work, "0.2.9");
    work.add("", "C");
    assert_ne!(work.status("")["owner"]["pid"], pid);

    let serve = Serve::start(&work.0);
    pretend_version(&work, "0.2.9");
    assert_mentions(&work.kanban("", "progress").stderr, "version 0.2.9, older");
    assert_eq!(work.status("")["owner"]["pid"], serve.process.id());
}

#[test]
fn a_wait_outlasts_a_crash_a_broken_file_and_a_stop() {
    let work = project();
    work.add("", "A");
    let mut ask = Process::spawn(work.command("", "ask 1 Why?"));
    ask.wait_for_log("waits for an answer");

    let pid = work.status("")["owner"]["pid"].take();
    // SAFETY: it takes no pointer, and the process holds this test's board.
    unsafe { libc::kill(pid.as_i64().unwrap() as libc::pid_t, libc::SIGKILL) };
    until("the wait starts an owner", || {
        ![&Value::Null, &pid].contains(&&work.status("")["owner"]["pid"])
    });
    let whole = work.0.read("data/kanban/board.json");
    work.0.write("data/kanban/board.json", "<<<<<<< ours\n");
    ask.wait_for_log("conflict marker");
    work.0.write("data/kanban/board.json", whole);
    work.kanban("", "stop").success();
    ask.wait_for_log("the board was stopped");
    assert_eq!(work.status("")["owner"], Value::Null);

    let decision = work.kanban("", "call decision::list").json()["decisions"][0]["id"].take();
    work.kanban(
        "",
        &format!("call decision::answer id={} text=Because", decision.as_str().unwrap()),
    )
    .success();
    assert!(ask.wait().success() && ask.log().contains("Because"), "{}", ask.log());
}
