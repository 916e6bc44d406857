//! Attempts and work, through an export and a merge. `failures.rs` has them through a recovery.

use serde_json::json;

use super::Night;
use crate::commands::harness::Board;

fn stored(board: &Board, key: &str) -> [serde_json::Value; 2] {
    let mut ticket = board.call("ticket::get", json!({ "id": key }));
    [
        ticket["work"].take(),
        board.call("attempt::list", json!({ "ticket_id": key }))["attempts"].take(),
    ]
}

#[test]
fn another_board_takes_them_from_an_export() {
    let night = Night::new(Board::served(), "[ $KEY$TRY != KAN-11 ]; commit $KEY.txt; hand_in");
    night.add(json!({}));
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    night.once(&[]).success();
    night.board.run(&["reject", "1", "Again"]).success();
    let other = Board::served();
    other.project.write("backlog.jsonl", night.board.run(&["export"]).success());
    other.run(&["import", "backlog.jsonl"]).success();
    assert_eq!(
        (&stored(&other, "KAN-2")[0]["state"], &stored(&other, "KAN-1")[1][0]["ending"]),
        (&json!("stale"), &json!("failed"))
    );
    for key in ["KAN-1", "KAN-2"] {
        assert_eq!(stored(&other, key), stored(&night.board, key));
    }
}

#[test]
fn a_merge_keeps_the_attempts_of_both_sides_in_order() {
    let night = Night::new(Board::served(), "commit a.txt; hand_in");
    night.add(json!({}));
    night.shell(r#"cp data/kanban/board.json "$OUT/base""#);
    for side in ["theirs", "ours"] {
        night.shell(r#"cp "$OUT/base" data/kanban/board.json"#);
        night.board.run(&["recover", "--discard"]);
        night.once(&[]).success();
        night.shell(&format!(r#"cp data/kanban/board.json "$OUT/{side}""#));
    }
    let [base, ours, theirs] =
        ["base", "ours", "theirs"].map(|name| night.out(name).display().to_string());
    night.board.run(&["merge", &base, &ours, &theirs]).success();
    let merged: serde_json::Value = serde_json::from_str(&night.noted("ours")).unwrap();
    let ticket = merged["tickets"].as_object().unwrap().values().next().unwrap();
    assert_eq!(ticket["work"]["head"], night.tip("KAN-1"));
    assert_eq!(ticket["attempts"][1]["began_on"], ticket["attempts"][0]["ended_on"]);
    assert_eq!(ticket["attempts"][1]["ended_on"], night.tip("KAN-1"));
}
