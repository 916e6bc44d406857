use insta::{allow_duplicates, assert_snapshot};
use serde_json::{Value, json};

use crate::commands::harness::{Board, with_each_owner};
use crate::support::{Project, boards, pluck, until};

with_each_owner!(
    tickets_are_added_changed_and_moved_together,
    texts_and_files_come_from_stdin,
    the_inbox_is_worked_off,
    call_reads_files
);

fn get(board: &Board, id: usize) -> Value {
    board.call("ticket::get", json!({ "id": id }))
}

fn tickets_are_added_changed_and_moved_together(board: Board) {
    let transcript = board.transcript(&[
        "add 'Guest checkout' -p high",
        "add 'Basket API' --parent 1 -s todo -l api --acceptance 'Adds, removes' --acceptance Taxes",
        "KANBAN_ACTOR=ada add 'Basket API' --blocked-by 2 -a bo",
        "edit 2 3 -l launch --acceptance Logs -p urgent",
        "edit 2 99 -p low",
        "edit 2 -p lowest",
        "edit 1 --pause --cascade -p medium",
        "edit 1 --resume",
        "edit 3 --replace -l ui --remove-blocked-by 2 -a ''",
        "move 1 3 'In progress' -m '- Now'",
        "edit 1 2",
        "edit 1",
    ]);
    allow_duplicates! { assert_snapshot!("writes", transcript); }
    assert_eq!(get(&board, 2)["labels"], json!(["api", "launch"]));
    assert_eq!(
        pluck(&get(&board, 2)["acceptance"], "text"),
        json!(["Adds, removes", "Taxes", "Logs"])
    );
    assert_eq!(get(&board, 3)["labels"], json!(["ui"]));
    assert_eq!(get(&board, 3)["created_by"], "ada");
    assert_eq!(get(&board, 3)["comments"][0]["author"], "user");

    board.call("ticket::claim", json!({ "id": 2, "actor": "bo" }));
    board.typed("comment 2 Stop.", "").success();
    let told = board.typed("KANBAN_ACTOR=ada comment 2 Going. --actor bo", "").stderr;
    assert_eq!(told, "news: KAN-2: user commented: Stop.\n");
}

fn texts_and_files_come_from_stdin(board: Board) {
    board.typed("add Notes -d -", "\u{feff}# One\r\n\r\n$two\r\n").success();
    board.typed("edit 1 --acceptance -", "First\n\nSecond\n").success();
    board.typed("comment 1 -", "Piped\n").success();
    board.typed("edit 1 -d -", "\n").failure("INVALID_ARGUMENT");
    board.typed("edit 1 -d - --title -", "Twice").failure("INVALID_ARGUMENT");
    board.project.write("shots/a.png", "a");
    board.typed("attach 1 shots/a.png missing.png", "").failure("INVALID_ARGUMENT");
    board.typed("attach 1 shots/a.png - -m Both", [0xff, 0]).success();

    let ticket = get(&board, 1);
    assert_eq!(ticket["description"], "# One\n\n$two");
    assert_eq!(pluck(&ticket["acceptance"], "text"), json!(["First", "Second"]));
    assert_eq!(pluck(&ticket["comments"], "body"), json!(["Piped", "Both"]));
    assert_eq!(pluck(&ticket["attachments"], "name"), json!(["a.png", "stdin"]));
    assert_eq!(pluck(&ticket["attachments"], "bytes"), json!([1, 2]));
}

fn the_inbox_is_worked_off(board: Board) {
    board.add("Choose a font", json!({}));
    let choices = ["Serif", "Sans"];
    for question in ["Which face?", "Which for code?", "Which for print?"] {
        let asked = json!({ "ticket_id": 1, "question": question, "choices": choices, "recommended": 2, "actor": "ada" });
        board.call("decision::ask", asked);
    }
    board.add("Basket API", json!({ "assignee": "bo", "acceptance": ["Taxes"] }));
    let handoff =
        json!({ "id": 2, "status": "in_review", "check": ["AC-1"], "comment": "It adds up." });
    board.call("ticket::update", handoff);
    board.add("Footer", json!({ "status": "in_review" }));
    board.add("Rounded twice", json!({ "status": "backlog", "actor": "bo" }));
    board
        .add("Rewrite it all", json!({ "status": "backlog", "actor": "bo", "discovered_from": 2 }));
    board.add("Invoices", json!({ "due": "2020-01-31", "blocked_by": [4] }));
    board.add("Abandoned", json!({}));
    board.call("ticket::claim", json!({ "id": 7, "actor": "cy", "lease_seconds": 1 }));
    until("the lapse is stored", || get(&board, 7)["claim"]["lapsed"] == true);
    assert_eq!(
        board.typed("inbox --json -n 1", "").json(),
        board.call("board::inbox", json!({ "limit": 1 }))
    );

    let transcript = board.transcript(&[
        "inbox -n 2",
        "answer 1 2",
        "answer 1 3 --question code",
        "answer 1 sans --question code --text 'And small.'",
        "answer 1 'Ask the printer.' --question print",
        "answer 1 1",
        "answer 1 1",
        "accept 3 6",
        "accept 3 4",
        "reject 2 'No tax on books.' --uncheck AC-1",
        "reject 5 'Not now.'",
        "edit 7 --assignee ''",
        "edit 6 --due ''",
        "inbox",
    ]);
    allow_duplicates! { assert_snapshot!("inbox", transcript); }
    let answers = pluck(&get(&board, 1)["decisions"], "answer");
    assert_eq!(pluck(&answers, "choice"), json!(["1", "2", null]));
    assert_eq!(get(&board, 2)["comments"][1]["body"], "No tax on books.");
    assert!(get(&board, 5)["deleted_at"].is_string());
}

#[test]
fn a_rejected_proposal_is_canceled_where_it_can_be() {
    let project = Project::new();
    project.command(&["init"]).output().unwrap();
    let board = Board::served_in(project);
    board.add("Rewrite it all", json!({ "status": "backlog", "actor": "bo" }));
    let row = &board.typed("reject 1 No. --json", "").json()["results"][0];
    assert_eq!((&row["status"], &get(&board, 1)["deleted_at"]), (&json!("canceled"), &json!(null)));
}

#[test]
fn the_inbox_names_missing_writes() {
    let board = Board::served();
    board.add("Kept", json!({}));
    let earlier = boards::read(&board.project);
    board.add("Lost", json!({}));
    boards::replace(&board.project, &earlier);
    until("the loss is shown", || board.typed("inbox", "").success().contains("kanban recover"));
}

fn call_reads_files(board: Board) {
    board.project.write("notes.md", "# \"Notes\" $HOME\n");
    let line = "call ticket::create --json - --file description=notes.md";
    let made = board.typed(line, r#"{"title": "Piped"}"#).json();
    assert_eq!(
        (&made["title"], &made["description"]),
        (&json!("Piped"), &json!("# \"Notes\" $HOME\n"))
    );
    let piped = board.typed("call ticket::update id=1 --file description=-", "Text").json();
    assert_eq!(piped["description"], "Text");

    let dashed = board.typed("call ticket::update id=1 description=-", "Unread");
    assert_eq!(
        dashed.stderr,
        "warning: description=- is a dash; --file description=- reads stdin\n"
    );
    assert_eq!(dashed.json()["description"], "-");
}

#[test]
fn the_inbox_names_a_removed_column_that_still_has_tickets() {
    let board = Board::served();
    board.add("Footer", json!({ "status": "in_review" }));
    board.project.write("kanban.yaml", "columns: [todo, in_progress, done]\n");
    assert!(
        board
            .run(&["inbox"])
            .success()
            .contains("Columns that the settings lack (1)\n  in_review\n")
    );
}
