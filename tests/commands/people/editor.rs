use std::fs;

use serde_json::{Value, json};

use crate::commands::harness::{Board, Outcome, with_each_owner};
use crate::support::program;

with_each_owner!(the_editor_overwrites_nobody);

/// Edits KAN-1 with a shell script for an editor, in which `kanban` is another actor.
fn edit_with(board: &Board, script: &str) -> Outcome {
    let other = format!("kanban() {{ '{}' \"$@\" --actor ada >/dev/null; }}", program());
    board.project.write("editor.sh", format!("{other}\n{script}"));
    board.typed("TMPDIR=. 'EDITOR=sh editor.sh' edit 1", "")
}

fn texts(board: &Board) -> Value {
    let ticket = board.call("ticket::get", json!({ "id": 1 }));
    json!([ticket["title"], ticket["description"]])
}

fn the_editor_overwrites_nobody(board: Board) {
    board.add("Old", json!({ "description": "\n  Indented\r\n\n" }));
    let before = board.call("ticket::get", json!({ "id": 1 }));
    assert_eq!(edit_with(&board, "true").stderr, "Nothing was changed.\n");
    edit_with(&board, ": > $1").failure("INVALID_ARGUMENT");
    edit_with(&board, "exit 1").failure("INVALID_ARGUMENT");
    assert_eq!(board.call("ticket::get", json!({ "id": 1 })), before);

    edit_with(&board, r"kanban edit 1 --title Theirs; printf 'Old\r\n\r\nMine\r\n' > $1").success();
    assert_eq!(texts(&board), json!(["Theirs", "Mine"]));

    let refused = edit_with(&board, "kanban edit 1 -d Newer; echo More >> $1");
    let kept = refused.stderr.lines().next().unwrap().replace("Your text is kept in ", "");
    assert_eq!(
        fs::read_to_string(board.project.root.join(kept)).unwrap(),
        "Theirs\n\nMine\nMore\n"
    );
    assert_eq!(
        refused.failure("CONFLICT"),
        "CONFLICT: conflict on KAN-1: description was changed by ada at [time]. \
         Run `kanban edit KAN-1` again, and merge your text in"
    );
    assert_eq!(texts(&board), json!(["Theirs", "Newer"]));
}
