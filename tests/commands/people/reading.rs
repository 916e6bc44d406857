use insta::{allow_duplicates, assert_snapshot};
use serde_json::json;
use unicode_width::UnicodeWidthStr;

use crate::commands::harness::{Board, HOSTILE, with_each_owner};
use crate::support::{Project, assert_mentions, boards};

with_each_owner!(
    list_filters_and_counts_the_rest,
    the_lanes_fit_the_width,
    watch_follows_the_board,
    show_and_log_tell_the_story,
    the_report_groups_by_parent
);

fn list_filters_and_counts_the_rest(board: Board) {
    board.add_variety();
    let transcript = board.transcript(&[
        "list",
        "COLUMNS=60 list --sort key -n 4",
        "list --parent 1 --all --sort -key",
        "list --ready",
        "list a body --assignee codex",
        "list -s done,backlog",
        "list sketch",
        "list --assignee Codex",
        "list --status tood",
        "list --parent 99",
    ]);
    allow_duplicates! { assert_snapshot!("list", transcript); }
    assert_eq!(board.typed("list --blocked-by 2 --json", "").json()["tickets"][0]["key"], "KAN-4");
}

fn the_lanes_fit_the_width(board: Board) {
    board.add_variety();
    board.add("A title that is far too long for two lines of a narrow lane 👩‍💻", json!({}));
    let transcript =
        board.transcript(&["COLUMNS=100 board", "COLUMNS=50 board -n 1", "board -s todo,nope"]);
    allow_duplicates! { assert_snapshot!("board", transcript); }
}

fn watch_follows_the_board(board: Board) {
    board.add("Before", json!({}));
    let mut watcher = board.spawn(&["board", "--watch"]);
    watcher.wait_for_log("Before");
    board.add("Afterwards", json!({}));
    watcher.wait_for_log("Afterwards");
}

fn show_and_log_tell_the_story(board: Board) {
    board.add_variety();
    board.project.write("shot.png", "picture");
    for line in [
        "edit 3 -l api,search --blocked-by 2 --due 2999-01-31 -d '# Goal\n\n\tFind a note by any of its words, in any case.'",
        "comment 3 'Two\nlines' --actor ada",
        "attach 3 shot.png",
        "ask 3 'Stem words?' --choice Yes --choice No --recommended 2 --no-wait --actor claude",
    ] {
        board.typed(line, "").success();
    }
    let transcript = board.transcript(&[
        "COLUMNS=60 show 3",
        "show 1",
        "log -n 9",
        "log --since 2999-01-01",
        "show 99",
    ]);
    allow_duplicates! { assert_snapshot!("show_and_log", transcript); }
}

fn the_report_groups_by_parent(board: Board) {
    board.add_variety();
    board.add("Export", json!({}));
    board.add("To <CSV>", json!({ "parent_id": 11, "labels": ["v2"] }));
    for (id, result) in
        [(3, "Use `find_all`.\nIt is *fast*."), (5, ""), (12, ""), (11, "All of it.")]
    {
        board.call("ticket::move", json!({ "id": id, "status": "done", "result": result }));
    }
    board.call("ticket::update", json!({ "id": 3, "refs": ["4f2a91c"] }));
    board.call("ticket::move", json!({ "id": 10, "status": "done" }));
    let transcript = board.transcript(&["report", "report --label v2", "report --parent 99"]);
    allow_duplicates! { assert_snapshot!("report", transcript); }
    let report = board.typed("report --parent 1 --json", "").json();
    assert_eq!((&report["done"]["total"], &report["metrics"]["done"]), (&json!(2), &json!(2)));
}

#[test]
fn users_text_moves_no_cursor_and_passes_no_edge() {
    let board = Board::served();
    let text = format!("{HOSTILE} {}", "検索👩‍💻é".repeat(20));
    let fields = json!({ "description": text, "assignee": HOSTILE, "acceptance": [text] });
    board.add(&text, fields);
    board.call("decision::ask", json!({ "ticket_id": 1, "question": text, "choices": [HOSTILE] }));
    board.call("ticket::move", json!({ "id": 1, "status": "in_review", "comment": text }));
    for columns in [1, 30, 41, 80] {
        for command in ["list", "board", "show 1", "inbox", "log"] {
            let printed = board.typed(&format!("COLUMNS={columns} {command}"), "").success();
            for line in printed.lines() {
                assert!(
                    !line.contains(char::is_control) && !line.starts_with("KAN-99"),
                    "{line:?}"
                );
                assert!(line.width() <= columns.max(40), "{command} in {columns}: {line}");
            }
        }
    }
}

#[test]
fn a_missing_ticket_points_a_person_to_a_command_and_a_caller_to_a_function() {
    let board = Board::served();
    let refusal = |line| board.typed(line, "").failure("TICKET_NOT_FOUND");
    assert_mentions(&refusal("open 9"), "from `kanban list`");
    assert_mentions(&refusal("call ticket::get id=9"), "from kanban::ticket::list");
}

#[test]
fn a_search_lists_the_best_match_first_and_says_what_matched() {
    let board = Board::served();
    board.add("Sign in at the Café", json!({}));
    board.add("Guest access", json!({ "priority": "high" }));
    board.add("Flaky café test", json!({}));
    let body = "Guests say that they cannot\nsign in on the café's wifi";
    board.call("comment::create", json!({ "ticket_id": 2, "body": body }));
    assert_snapshot!(board.transcript(&[r#"list 'cafe "sign in" -flaky'"#, "COLUMNS=50 list cannot"]), @r#"
    $ list 'cafe "sign in" -flaky'
    KEY    TITLE                OWNER  STATUS  PRIORITY  NOTE
    KAN-1  Sign in at the Café  -      todo    low
    KAN-2  Guest access         -      todo    high
           comment: …cannot sign in on the café's wifi

    $ COLUMNS=50 list cannot
    KEY    TITLE         OWNER  STATUS  PRIORITY  NOTE
    KAN-2  Guest access  -      todo    high
           comment: …they cannot sign in on the café'…
    "#);
}

#[test]
fn times_are_local_and_a_due_date_is_not() {
    let project = Project::new();
    boards::seed(&project, 1);
    let board = Board::served_in(project);
    board.typed("edit 1 --due 2999-01-31", "").success();
    let shown = board.typed("TZ=EST5 show 1", "").success();
    assert!(shown.contains("2023-11-14 17:14  user created it"), "{shown}");
    assert!(shown.contains("Due         2999-01-31\n"), "{shown}");
}

#[test]
fn completions_need_no_board() {
    let script =
        crate::commands::harness::run(Project::new().command(&["completions", "bash"]), "")
            .success();
    assert!(script.contains("--blocked-by"), "{script}");
}
