//! `kanban import` and `kanban export`

use std::fs::File;

use serde_json::{Value, json};

use crate::commands::harness::{Board, with_each_owner};
use crate::support::{assert_mentions, pluck};

with_each_owner!(an_import_reports_and_ends_a_wait, a_large_import_outlives_a_crash);

const SHEET: &str =
    "ID,Title,Status,Priority,Blocked by\nT-1,Search,Shaping,P1,T-9\nT-2,Index,QA,,\n";

fn an_import_reports_and_ends_a_wait(board: Board) {
    board.add("Ours", json!({}));
    board.project.write("plan.csv", SHEET);
    let cursor = board.cursor();
    assert_eq!(
        board.run(&["import", "plan.csv", "--map", "Shaping=todo"]).success(),
        "Status    QA → in_review (1)\n\
         Status    Shaping → todo (1)\n\
         Priority  P1 → high (1)\n\
         Warning   T-1: its blocker T-9 is missing, so the link is dropped\n\
         Imported 2 tickets from csv: KAN-2 to KAN-3.\n"
    );
    assert_mentions(&board.run(&["wait", "--after", &cursor, "--timeout", "0"]).success(), "KAN-3");
    assert_mentions(
        &board.run(&["show", "T-2"]).success(),
        "imported it from csv, where it was T-2",
    );
    let again = board.run(&["import", "plan.csv", "--json"]).json();
    assert_eq!(
        [&again["created"], &again["skipped"], &again["warnings"]],
        [&json!(0), &json!(2), &json!([])]
    );
}

#[test]
fn a_sheet_has_numbers_for_priorities_a_start_that_moves_and_no_person_of_ours() {
    let board = Board::served();
    board.add("Ours", json!({ "assignee": "user" }));
    board.project.write("own.csv", board.run(&["export", "--format", "csv"]).success());
    board.run(&["import", "own.csv"]).success();
    for year in [2090, 2091] {
        let rows = ["0", "1", "1.0", "\"2,00\"", "P1.0", "1.5", "10"].iter().zip(1..);
        let rows =
            rows.map(|(rank, id)| format!("T-{id},Row {id},todo,{rank},user,{year}-01-01\n"));
        let header = "ID,Title,Status,Priority,Assignee,Not before\n";
        board.project.write("plan.csv", header.to_owned() + &String::from_iter(rows));
        board.run(&["import", "plan.csv"]).success();
    }
    let rows = board.call("ticket::list", json!({ "sort": "key" }))["tickets"].take();
    let priorities = ["low", "urgent", "high", "high", "medium", "high", "low", "low"];
    assert_eq!(pluck(&rows, "priority"), json!(priorities));
    assert_eq!([&rows[0]["assignee"], &rows[1]["assignee"]], ["user", "user (csv)"]);
    assert_eq!(rows[1]["not_before"], "2091-01-01T00:00:00.000Z");
}

/// It has more values than a call may, and the second half goes through the journal.
fn a_large_import_outlives_a_crash(mut board: Board) {
    let labels: Vec<_> = (0..100).map(|number| format!("label-{number}")).collect();
    let issue = |id: usize| {
        json!({ "id": format!("bd-{id}"), "title": "T", "labels": labels }).to_string() + "\n"
    };
    for count in [600, 1200] {
        board.project.write(".beads/issues.jsonl", (0..count).map(issue).collect::<String>());
        assert_eq!(board.run(&["import", ".", "--json"]).json()["created"], 600);
    }
    board.kill();
    board.revive();
    let last = board.call("ticket::get", json!({ "id": "bd-1199" }));
    assert_eq!([&last["key"], &last["order"]], [&json!("KAN-1200"), &json!(1200)]);
}

#[test]
fn what_is_refused_changes_nothing() {
    let board = Board::served();
    board.project.write("bad.csv", format!("{SHEET}T-3,,Done,,\n"));
    board.project.write("plan.csv", SHEET);
    board.project.write("old.csv", b"Title\nCaf\xe9\n");
    File::create(board.project.root.join("huge.csv")).unwrap().set_len(65 << 20).unwrap();
    for (arguments, code, cause) in [
        (&["bad.csv"][..], "INVALID_ARGUMENT", "bad.csv, line 4: the title is missing"),
        (&["old.csv"], "INVALID_ARGUMENT", "old.csv, line 2: this is not UTF-8"),
        (&["plan.csv", "--map", "QA=testing"], "INVALID_ARGUMENT", "unknown status: testing"),
        (&["huge.csv"], "TOO_LARGE", "at most 64 MiB"),
    ] {
        assert_mentions(&board.run(&[&["import"], arguments].concat()).failure(code), cause);
    }
    assert_eq!(board.run(&["export"]).success(), "");
}

#[test]
fn an_export_has_every_ticket_unless_a_filter_chooses() {
    let (board, copy) = (Board::served(), Board::served());
    board.add("Open", json!({ "description": "# Why\nBecause", "acceptance": ["Works"] }));
    board.add("Finished", json!({ "status": "done", "labels": ["ui"] }));
    board.add("Deleted", json!({ "labels": ["ui"] }));
    board.call("ticket::delete", json!({ "id": 3 }));
    let whole = board.run(&["export"]).success();
    assert_eq!(whole.lines().count(), 3);
    copy.project.write("all.jsonl", &whole);
    copy.run(&["import", "all.jsonl"]).success();
    assert_eq!(copy.run(&["export"]).success(), whole);

    assert_eq!(board.run(&["export", "--label", "ui"]).json()["title"], "Finished");
    board.run(&["export", "--status", "nope"]).failure("INVALID_ARGUMENT");
    let document = board.run(&["export", "--format", "markdown"]).success();
    for part in ["## KAN-1: Open\n", "> # Why\n> Because\n\n- [ ] Works\n", "# Done\n\n## KAN-2"] {
        assert_mentions(&document, part);
    }
}

#[test]
fn no_cell_of_a_sheet_can_run_and_the_texts_come_back() {
    let (board, copy) = (Board::served(), Board::served());
    for text in ["=1+1", "+1", "-1", "@SUM(A1)", "'=kept", "'tis", "a;=1,\"b\""] {
        let fields = json!({ "description": format!("\t{text}\r\n "), "labels": [text], "assignee": text, "acceptance": [format!("{text}\nmore")] });
        board.add(text, fields);
        board.call("ticket::update", json!({ "id": 1, "result": format!("{text}\n\nDone") }));
    }
    let sheet = board.run(&["export", "--format", "csv"]).success();
    for row in csv::Reader::from_reader(sheet.as_bytes()).records() {
        assert!(
            row.unwrap().iter().all(|cell| !cell.starts_with(['=', '+', '-', '@', '\t', '\r']))
        );
    }
    let [ours, theirs] = [(&board, 0), (&copy, 7)].map(|(board, created)| {
        board.project.write("all.csv", &sheet);
        let report = board.run(&["import", "all.csv", "--json"]).json();
        assert_eq!(report["created"], created);
        assert_eq!([&report["updated"], &report["conflicts"]], [&json!([]); 2]);
        let lines = board.run(&["export"]).success();
        lines.lines().map(|line| line.parse::<Value>().unwrap()).collect::<Value>()
    });
    for field in [
        "title",
        "description",
        "labels",
        "assignee",
        "acceptance",
        "status",
        "created_at",
        "result",
    ] {
        assert_eq!(pluck(&theirs, field), pluck(&ours, field));
    }
}

#[test]
fn a_bare_cr_stays_inside_its_quote_and_its_item() {
    let board = Board::served();
    board.add("T", json!({ "description": "a\r# b\r\nc", "acceptance": ["d\r# e"] }));
    let document = board.run(&["export", "--format", "markdown"]).success();
    assert_mentions(&document, "> a\n> # b\n> c\n\n- [ ] d\n  # e\n");
}

#[test]
fn importing_again_says_what_it_took_and_what_it_left() {
    let board = Board::served();
    let import = |issues: Value| {
        board.project.write("issues.json", issues.to_string());
        board.run(&["import", "issues.json"]).success()
    };
    let issue = |number: u32, title, state| json!({ "number": number, "title": title, "state": state, "blockedBy": { "nodes": [] } });
    let mut issues = json!([issue(1, "A", "OPEN"), issue(2, "B", "OPEN")]);
    issues[0]["labels"] = json!([{ "name": "bug" }]);
    assert_mentions(&import(issues), "--map 'open=todo' makes these tickets ready");
    board.call("ticket::update", json!({ "id": 2, "title": "Ours" }));
    // This file has no field for labels, which is not the same as having none.
    assert_eq!(
        import(json!([issue(1, "A", "CLOSED"), issue(2, "Theirs", "OPEN")])),
        "Status    closed → done (1)\n\
         Updated   KAN-1: status\n\
         Conflict  KAN-2: title is \"Ours\" here and \"Theirs\" there\n\
         Imported 0 tickets from github. Already here: 2. Of those, updated: 1. \
         Changed on both sides, and left as here: 1.\n"
    );
}

#[test]
fn a_status_column_that_is_named_later_moves_the_tickets() {
    let board = Board::served();
    board.project.write("plan.csv", "ID,Title,Tila\nT-1,Search,Done\nT-2,Index,Open\n");
    let statuses =
        || [1, 2].map(|id| board.call("ticket::get", json!({ "id": id }))["status"].take());
    assert_mentions(&board.run(&["import", "plan.csv"]).success(), "no status column was found");
    assert_eq!(statuses(), ["backlog"; 2]);
    board.run(&["import", "plan.csv", "--column", "Tila=status"]).success();
    assert_eq!(statuses(), ["done", "todo"]);
    board.run(&["import", "plan.csv"]).success();
    assert_eq!(statuses(), ["done", "todo"]);
}

#[test]
fn a_hold_outlasts_our_own_sheet() {
    let (board, other) = (Board::served(), Board::served());
    for mut hold in [
        json!({ "not_before": "2100-01-01" }),
        json!({ "paused": true }),
        json!({ "title": "Free" }),
    ] {
        let key = board.call("ticket::create", json!({ "title": "Held", "status": "todo" }))["key"]
            .take();
        hold["id"] = key;
        board.call("ticket::update", hold);
    }
    other.project.write("plan.csv", board.run(&["export", "--format", "csv"]).success());
    other.run(&["import", "plan.csv"]).success();
    let ready = other.call("ticket::list", json!({ "ready": true }));
    assert_eq!((&ready["total"], &ready["tickets"][0]["title"]), (&json!(1), &json!("Free")));
}
