//! Other programs at the board's files, and a disk that refuses.

use std::fs;
use std::os::unix::process::CommandExt;

use serde_json::{Value, json};

use crate::serve::crashes::with_pending_writes;
use crate::serve::{comment, create, get, info};
use crate::support::boards::{self, JOURNALED};
use crate::support::{Process, Project, Serve, assert_mentions, eventually, pluck, until};

fn retitled(project: &Project, key: &str, title: &str) -> Value {
    let mut board = boards::read(project);
    boards::ticket(&mut board, key)["title"] = json!(title);
    board
}

fn last_comment(ticket: &Value) -> &Value {
    &ticket["comments"].as_array().unwrap().last().unwrap()["body"]
}

#[test]
fn an_edit_is_noticed_with_no_call_and_not_rewritten() {
    let project = Project::new();
    let mut serve = Serve::start(&project);
    create(&serve, "Before");
    let mut changes = serve.events("kanban:change", json!({}));
    let edited = retitled(&project, "KAN-1", "After").to_string();

    project.write(boards::FILE, &edited);

    let event = changes.next().unwrap();
    assert_eq!(json!([event["ticket"]["title"], event["activity"]]), json!(["After", null]));
    serve.terminate();
    assert_eq!(project.read(boards::FILE), edited);
}

#[test]
fn the_very_next_call_sees_an_edit() {
    let project = Project::new();
    let serve = Serve::start(&project);
    create(&serve, "Title 0");

    for title in (1..10).map(|number| format!("Title {number}")) {
        project.write(
            boards::FILE,
            project
                .read(boards::FILE)
                .replace(get(&serve, "KAN-1")["title"].as_str().unwrap(), &title),
        );
        assert_eq!(get(&serve, "KAN-1")["title"], title);
    }
}

#[test]
fn an_edit_is_merged_with_writes_that_are_still_in_the_journal() {
    // Were the mirror quicker, the edit would rightly replace the write; then try again.
    let (project, mut serve) = eventually("the edit comes before the mirror", || {
        let project = Project::new();
        boards::seed(&project, JOURNALED);
        project.write("edited.json", retitled(&project, "KAN-1", "Edited").to_string());
        let (file, serve) = (project.root.join(boards::FILE), Serve::start(&project));
        comment(&serve, "KAN-1", "Journaled");
        fs::rename(project.root.join("edited.json"), file).unwrap();
        // In this order, no mirror can land and tidy up unseen between two looks.
        let has = |kind| !boards::work_files(&project, kind).is_empty();
        let is_pending = !has("draft") && !has("marker") && has("journal");
        is_pending.then_some((project, serve))
    });

    let ticket = get(&serve, "KAN-1");
    assert_eq!([&ticket["title"], last_comment(&ticket)], ["Edited", "Journaled"]);
    serve.terminate();
    assert_eq!(*boards::ticket(&mut boards::read(&project), "KAN-1"), ticket);
}

#[test]
fn an_edit_that_the_journal_overrides_is_kept_beside_the_board() {
    let project = with_pending_writes(|serve| {
        serve.call("kanban::ticket::update", json!({ "id": 1, "title": "Answered" }));
    });
    boards::replace(&project, &retitled(&project, "KAN-1", "Edited"));

    let serve = Serve::start(&project);

    assert_eq!(get(&serve, "KAN-1")["title"], "Answered");
    let problems = info(&serve)["problems"].take();
    let (_, kept) = problems[0].as_str().unwrap().split_once("kept as ").unwrap();
    assert!(project.read(kept).contains(r#""title": "Edited""#));
    assert_mentions(&serve.log(), kept);
}

#[test]
fn a_broken_file_is_never_overwritten_and_its_journal_waits() {
    let project = with_pending_writes(|serve| _ = comment(serve, "KAN-1", "Waiting"));
    let whole = project.read(boards::FILE);
    let broken = whole.replacen('\n', "\n<<<<<<< ours\n", 1);
    project.write(boards::FILE, &broken);

    let mut serve = Serve::start(&project);
    let failure = serve.try_call("kanban::ticket::create", json!({ "title": "No" })).unwrap_err();
    assert_eq!(failure.code, "BOARD_UNAVAILABLE");
    assert_mentions(&failure.message, "board.json: a git conflict marker at line 2");
    serve.terminate();
    assert!(project.read(boards::FILE) == broken);

    let serve = Serve::start(&project);
    project.write(boards::FILE, whole);
    assert_eq!(last_comment(&get(&serve, "KAN-1")), "Waiting");
}

#[test]
fn the_file_catches_up_with_the_journal_after_a_pause() {
    let project = Project::new();
    boards::seed(&project, JOURNALED);
    let serve = Serve::start(&project);

    comment(&serve, "KAN-1", "Mirrored");

    until("the journal is gone", || boards::work_files(&project, "journal").is_empty());
    assert!(boards::comments(&project).contains("Mirrored"));
}

#[test]
fn a_file_size_limit_fails_that_write_only() {
    // On the large board the limit leaves room for a journal and none for `board.json`.
    const LIMIT: libc::rlimit = libc::rlimit { rlim_cur: 100_000, rlim_max: 100_000 };
    for tickets in [4, JOURNALED] {
        let project = Project::new();
        boards::seed(&project, tickets);
        let mut command = Serve::command(&project);
        // SAFETY: `setrlimit` is safe between fork and exec, and `LIMIT` is a constant.
        unsafe { command.pre_exec(|| Ok(_ = libc::setrlimit(libc::RLIMIT_FSIZE, &LIMIT))) };
        let mut serve = Serve::start_with(command);
        let mut changes = serve.events("kanban:change", json!({}));

        create(&serve, "Before");
        let large = json!({ "title": "Large", "description": "x".repeat(200_000) });
        let failure = serve.try_call("kanban::ticket::create", large).unwrap_err();
        assert_eq!(failure.code, "BOARD_UNAVAILABLE");
        assert_mentions(&failure.message, "too large");
        assert_eq!(create(&serve, "After")["key"], format!("KAN-{}", tickets + 2));

        assert_eq!(serve.terminate().code(), Some(0));
        let heard = changes.by_ref().map(|mut event| event["ticket"]["title"].take());
        assert_eq!(heard.collect::<Vec<_>>(), ["Before", "After"]);
        let since = json!({ "updated_since": "1h" });
        let written = Serve::start(&project).call("kanban::ticket::list", since);
        assert_eq!(pluck(&written["tickets"], "title"), json!(["Before", "After"]));
    }
}

#[test]
fn working_folders_that_are_removed_come_back_with_nothing_lost() {
    for tickets in [4, JOURNALED] {
        let project = Project::new();
        boards::seed(&project, tickets);
        let serve = Serve::start(&project);
        comment(&serve, "KAN-1", "Before");

        for (number, folder) in [".kanban", boards::WORK_FOLDER].iter().enumerate() {
            // Moved, since removing file by file would race with the owner's repair.
            fs::rename(project.root.join(folder), project.root.join(format!("trash-{number}")))
                .unwrap();
        }
        comment(&serve, "KAN-1", "After");

        let mut second = Process::spawn(Serve::command(&project));
        assert_eq!(second.wait().code(), Some(1), "the folder is owned again");
        assert!(project.command(&["call", "config::info"]).output().unwrap().status.success());
        drop(serve);
        let comments = get(&Serve::start(&project), "KAN-1")["comments"].take();
        assert_eq!(pluck(&comments, "body").as_array().unwrap()[3..], ["Before", "After"]);
    }
}

#[test]
fn commands_find_the_board_again_after_the_projects_signpost_is_removed() {
    let project = Project::new();
    let _serve = Serve::start(&project);

    fs::remove_dir_all(project.root.join(".kanban")).unwrap();

    let find = || project.command(&["call", "config::info"]).output().unwrap().status.success();
    until("a command finds the board", find);
}

#[test]
fn a_line_break_in_a_key_forges_no_line_of_the_log() {
    let project = Project::new();
    boards::seed(&project, 2);
    let mut board = boards::read(&project);
    for key in ["KAN-1", "KAN-2"] {
        boards::ticket(&mut board, key)["key"] = json!("A\nERROR forged\u{3164}-1");
    }
    boards::replace(&project, &board);

    assert_mentions(&Serve::start(&project).log(), "the key A ERROR forged-1 belongs");
}

#[test]
fn a_second_serve_is_refused_just_after_the_working_folder_is_removed() {
    let project = Project::new();
    let serve = Serve::start(&project);
    create(&serve, "First");

    fs::rename(project.root.join(boards::WORK_FOLDER), project.root.join("trash")).unwrap();

    assert_eq!(Process::spawn(Serve::command(&project)).wait().code(), Some(1));
    assert_eq!(create(&serve, "Second")["key"], "KAN-2");
}

#[test]
fn a_write_does_not_bring_back_a_project_that_was_removed() {
    let project = Project::new();
    let serve = Serve::start(&project);
    fs::remove_dir_all(&project.root).unwrap();

    let failure = serve.try_call("kanban::ticket::create", json!({ "title": "No" })).unwrap_err();

    assert_mentions(&failure.message, "is gone");
    assert!(!project.root.exists());
}
