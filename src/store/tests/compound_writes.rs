//! Fails each file operation of an upload, a batch and an import in turn.

use itertools::Itertools;
use serde_json::json;

use super::faults::{FAULTS, disks_after_crash};
use super::memory_disk::Fault;
use super::{DIRECT, JOURNALED, Rig, text_of};
use crate::board::Board;
use crate::error::Result;
use crate::store::Content;

/// Runs `write` under each fault. Whatever the crash, the board that opens is the one before it or
/// `is_whole`, and which of them agrees with the answer.
fn under_each_fault(
    write: impl Fn(&mut Rig) -> Result<()>,
    is_whole: impl Fn(&Rig, &Board) -> bool,
) {
    for (mode, fault) in [DIRECT, JOURNALED].into_iter().cartesian_product(FAULTS) {
        for operation in 0.. {
            let case = format!("{fault:?} at operation {operation}, small_board {mode}");
            let mut rig = Rig::new(mode);
            rig.create(&["A"]);
            let before = text_of(&rig.board());
            rig.disk.plan(operation, fault);
            let is_answered = write(&mut rig).is_ok();
            rig.writer.mirror().ok();
            for disk in disks_after_crash(&rig.disk) {
                let mut reopened = Rig::open(&disk, mode).unwrap();
                let board = reopened.board();
                let has_it = text_of(&board) != before;
                assert!(!has_it || is_whole(&reopened, &board), "{case}: a part of it is there");
                assert!(has_it == is_answered || has_it && fault == Fault::Dies, "{case}");
            }
            if !rig.disk.has_struck() {
                assert!(is_answered && operation > 8, "{case}: the faults were not injected");
                break;
            }
        }
    }
}

#[test]
fn an_attachment_is_never_recorded_without_its_file_and_no_file_is_torn() {
    let content = Content::new(b"a screenshot".to_vec());
    let file = format!("/data/attachments/{}", content.sha256());
    let upload = |rig: &mut Rig| {
        let kept = rig.writer.published().state().keep_file(&content);
        let mut found =
            disks_after_crash(&rig.disk).into_iter().filter_map(|disk| disk.content(&file));
        assert!(found.all(|found| found == content.bytes()));
        kept?;
        rig.try_write(
            "attach",
            json!({ "ticket_id": "1", "name": "a", "data": "a screenshot", "comment": "See" }),
        )
    };
    under_each_fault(upload, |rig, board| {
        rig.disk.content(&file).is_some()
            && board[0].attachments().len() == 1
            && board[0].comments.len() == 1
    });
}

#[test]
fn a_batch_is_there_whole_or_not_at_all() {
    let calls = json!([
        ["create", { "title": "B" }],
        ["update", { "id": "1", "blocked_by": ["2"] }],
        ["move", { "id": "2", "status": "backlog", "index": 0 }],
    ]);
    under_each_fault(
        |rig| rig.try_write("batch", calls.clone()),
        |_, board| board.lane("backlog") == [1, 0] && board[0].blocked_by == [board[1].id.clone()],
    );
}

#[test]
fn an_import_is_there_whole_or_not_at_all() {
    let records = json!([
        { "id": "bd-1", "title": "B", "comments": [{ "body": "Old" }] },
        { "id": "bd-2", "title": "C", "parent": "bd-1" },
    ]);
    under_each_fault(
        |rig| {
            rig.try_write("import", json!({ "records": { "system": "beads", "records": records } }))
        },
        |_, board| {
            board[1].comments.len() == 1
                && board.parent(&board[board.find("bd-2").unwrap()]) == Some(1)
        },
    );
}

#[test]
fn a_redaction_that_a_crash_left_in_the_journal_is_replayed_whole() {
    let mut rig = Rig::new(JOURNALED);
    rig.write("create", json!({ "title": "hunter2", "idempotency_key": "hunter2" }));
    rig.write("update", json!({ "id": "1", "title": "Other", "comment": "hunter2" }));
    rig.writer.mirror().unwrap();
    rig.write("redact", json!("hunter2"));

    let replayed = text_of(&Rig::open(&rig.disk.after_kill(), JOURNALED).unwrap().board());

    assert_eq!(replayed, text_of(&rig.board()));
    assert!(!replayed.contains("hunter2"));
}

#[test]
fn an_undo_that_a_crash_left_in_the_journal_is_replayed_whole() {
    let mut rig = Rig::new(JOURNALED);
    rig.create(&["A", "B", "C"]);
    let change = json!({ "id": "2", "status": "done", "comment": "Taken back" });
    rig.write("undoably", json!([["update", change]]));
    rig.write("comment", json!({ "ticket_id": "2", "body": "Stays" }));
    rig.writer.mirror().unwrap();
    rig.write("undo", json!({ "id": "batch" }));

    let replayed = text_of(&Rig::open(&rig.disk.after_kill(), JOURNALED).unwrap().board());

    assert_eq!(replayed, text_of(&rig.board()));
    assert!(replayed.contains("Stays") && !replayed.contains("Taken back"));
}
