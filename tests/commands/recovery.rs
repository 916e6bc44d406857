//! Git replaces the board's file, and the writes that it lacks come back.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::commands::harness::{run, tree};
use crate::commands::workspace::Workspace;
use crate::support::{Process, Serve, assert_mentions, boards};

fn with_uncommitted_writes() -> Workspace {
    let work = Workspace::with_repository(&["Committed"]);
    work.add("main", "Lost");
    work.kanban("main", "call ticket::update id=1 priority=high comment=Lost").success();
    work
}

#[test]
fn a_reset_is_reported_and_recovered_whether_the_board_ran_or_not() {
    let ends: [fn(&Workspace); 3] = [
        |_| {},
        |work| drop(work.kanban("main", "stop").success()),
        |work| work.kill_owner("main"),
    ];
    for end in ends {
        let work = with_uncommitted_writes();
        end(&work);

        work.git("main", "reset --hard");

        assert_mentions(
            &work.kanban("main", "status").success(),
            "lacks 1 ticket, 1 comment, 1 change",
        );
        assert_eq!(work.add("main", "Later"), "KAN-3");
        let told = run(
            work.command("main", "hook --timeout 1m"),
            r#"{"hook_event_name": "SessionStart"}"#,
        )
        .success();
        assert_mentions(&told, "lacks 1 ticket");
        work.kanban("main", "stop").success();
        assert_eq!(
            work.kanban("main", "recover").success(),
            "Recovered 1 ticket, 1 comment, 1 change.\n"
        );
        assert_eq!(work.titles("main"), json!(["Committed", "Lost", "Later"]));
        assert_eq!(work.kanban("main", "call ticket::get id=1").json()["priority"], "high");
        assert_eq!(work.status("main")["problems"], json!([]));
    }
}

#[test]
fn the_notice_clears_when_the_writes_return() {
    let work = with_uncommitted_writes();
    work.git("main", "stash");
    assert_eq!(work.status("main")["missing"]["tickets"], 1);
    work.git("main", "stash pop");
    assert_eq!(work.status("main")["missing"], Value::Null);
    assert_eq!(work.kanban("main", "recover").success(), "Nothing is missing.\n");
}

#[test]
fn discarded_writes_stay_forgotten_and_their_keys_stay_used() {
    let work = with_uncommitted_writes();
    work.git("main", "reset --hard");
    assert_mentions(&work.kanban("main", "recover --discard").success(), "Discarded 1 ticket");
    work.kill_owner("main");
    assert_eq!(work.status("main")["problems"], json!([]));
    assert_eq!(work.add("main", "Later"), "KAN-3");
}

#[test]
fn a_board_that_git_clean_removes_whole_keeps_its_one_owner_and_comes_back() {
    let work = Workspace::new();
    work.git("main", "init");
    work.kanban("main", "init").success();
    work.commit("main");
    let first = Serve::start_with(work.command("main", "serve --port 0"));
    work.add("main", "Untracked");

    work.git("main", "clean -fdx");

    assert_eq!(Process::spawn(work.command("main", "serve --port 0")).wait().code(), Some(1));
    assert_eq!(work.add("main", "Later"), "KAN-2");
    drop(first);
    work.git("main", "clean -fdx");
    work.kanban("main", "recover").success();
    assert_eq!(work.titles("main"), json!(["Untracked", "Later"]));
}

#[test]
fn an_attached_file_that_git_clean_took_comes_back_or_is_named() {
    let work = Workspace::with_repository(&["Committed"]);
    let attach = |name: &str| {
        let call = format!("call attachment::add id=1 name={name} data={name}");
        work.kanban("main", &call).json()["attachment"].take()
    };
    let [back, lost, removed] = ["back", "lost", "gone"].map(attach);
    let copies = |attachment: &Value| {
        let is_copy = |file: &PathBuf| file.ends_with(attachment["sha256"].as_str().unwrap());
        tree(&work.path("")).into_keys().filter(is_copy).collect::<Vec<_>>()
    };
    let call = |function: &str, attachment: &Value| {
        work.kanban("main", &format!("call {function} id={}", attachment["id"].as_str().unwrap()))
    };
    call("attachment::remove", &removed).success();
    assert_eq!(copies(&removed).len(), 0);
    copies(&lost).iter().for_each(|file| fs::remove_file(work.path("").join(file)).unwrap());

    work.git("main", "reset --hard");
    work.git("main", "clean -fd");

    assert_eq!(
        work.kanban("main", "recover").success(),
        "Recovered 4 changes.\nPut back 1 attached file.\nNo copy is left of the file KAN-1 lost.\n"
    );
    assert_eq!(call("attachment::get", &back).json()["data"], "back");
}

#[test]
fn a_redaction_leaves_the_secret_in_no_file_and_a_recovery_does_not_bring_it_back() {
    for (tickets, is_whole) in [(2, true), (2, false), (boards::JOURNALED, false)] {
        let work = Workspace::new();
        work.git("", "init");
        boards::seed(&work.0, tickets);
        let id = work.kanban("", "call comment::create id=1 body=hunter2").json()["comment"]["id"]
            .take();
        work.kanban("", "stop").success();
        let (stale, id) = (work.0.read(boards::FILE), id.as_str().unwrap());
        work.add("", "Lost");
        work.kanban("", "stop").success();
        work.0.write(boards::FILE, &stale);
        work.0.write("data/kanban/board.edited-0.json", &stale);
        work.0.write("data/kanban/.kanban/damaged-journal-1", format!("{id} hunter2\nother\n"));
        work.kanban("", "call comment::create id=1 body=Journaled").success();
        let holders = || {
            let has_secret = |bytes: &Vec<u8>| String::from_utf8_lossy(bytes).contains("hunter2");
            let files = tree(&work.path("")).into_iter();
            files
                .filter(|(_, bytes)| bytes.as_ref().is_some_and(has_secret))
                .map(|(file, _)| file)
                .collect::<Vec<_>>()
        };
        assert!(holders().len() >= 5);

        let what = if is_whole { format!("--comment {id}") } else { "-".into() };
        let said = run(work.command("", &format!("redact 1 {what}")), "hunter2\n").success();

        assert_eq!(
            said,
            if is_whole { "Redacted the comment.\n" } else { "Redacted it in 1 place.\n" }
        );
        assert_eq!(holders(), Vec::<PathBuf>::new());
        assert_eq!(work.kanban("", "recover").success(), "Recovered 1 ticket.\n");
        assert_eq!(holders(), Vec::<PathBuf>::new());
    }
}

#[test]
fn a_redacted_text_does_not_come_back_with_a_branch_that_still_has_it() {
    let work = Workspace::with_repository(&["Use-hunter2"]);
    work.kanban("main", "stop").success();
    work.git("", "clone main other");
    work.kanban("other", "comment 1 hunter2?").success();
    work.commit("other");
    work.kanban("main", "redact 1 hunter2").success();
    work.commit("main");

    work.git("main", "pull --no-rebase --no-edit ../other");

    let merged = work.0.read("main/data/kanban/board.json");
    assert!(merged.contains("[redacted]?") && !merged.contains("hunter2"), "{merged}");
}

#[test]
fn redacting_a_comment_names_the_files_that_stay_or_takes_them_along() {
    let work = Workspace::with_repository(&["A", "B"]);
    work.0.write("main/shot.png", "Secret");
    let posted = work.kanban("main", "attach 1 shot.png -m Look --json").json();
    let file = posted["results"][0]["attachment"]["id"].as_str().unwrap();
    let comment = work.kanban("main", "show 1 --json").json()["comments"][0]["id"].take();
    let redact = |words: &str| {
        work.kanban("main", &format!("redact {words} --comment {}", comment.as_str().unwrap()))
    };

    assert_mentions(&redact("2").failure("COMMENT_NOT_FOUND"), "KAN-2 has no comment");
    assert_mentions(&redact("1").stderr, &format!("attachment::remove id={file}"));
    assert_mentions(&redact("1 --attachments").success(), "Removed shot.png");
    assert_eq!(fs::read_dir(work.path("main/data/kanban/attachments")).unwrap().count(), 0);
}
