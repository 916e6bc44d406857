//! A file that lacks answered writes replaces the board.

use std::sync::atomic::Ordering;

use itertools::Itertools;
use serde_json::json;

use super::faults::{FAULTS, disks_after_crash};
use super::{BOARD, DIRECT, JOURNALED, Rig, ticket_in};
use crate::error::Code;

fn missing(rig: &mut Rig) -> Option<String> {
    rig.board();
    rig.writer.published().state().missing.map(|missing| missing.to_string())
}

/// The file is back at "A", and "B" is missing.
fn after_reset(mode: u64) -> Rig {
    let mut rig = Rig::new(mode);
    rig.create(&["A"]);
    let old = rig.disk.content(BOARD).unwrap();
    rig.create(&["B"]);
    rig.writer.mirror().unwrap();
    rig.disk.put(BOARD, old);
    rig
}

#[test]
fn losses_add_up_in_one_kept_copy_and_a_recovery_resets_the_feed() {
    for mode in [DIRECT, JOURNALED] {
        let mut rig = after_reset(mode);
        let old = rig.disk.content(BOARD).unwrap();
        let counts = ["C", "D", "E"].map(|title| {
            rig.create(&[title]);
            rig.writer.mirror().unwrap();
            rig.disk.put(BOARD, old.clone());
            rig = Rig::open(&rig.disk.after_kill(), mode).unwrap();
            rig.disk.files().len()
        });
        assert!(counts.iter().all_equal());
        assert_eq!(missing(&mut rig).unwrap(), "4 tickets");

        let edition = rig.writer.published().state().edition;
        rig.writer.recover(false).unwrap();
        assert_eq!(
            rig.fired().into_iter().sorted().collect_vec(),
            (2..6).map(|key| format!("ticket.created KAN-{key}")).collect_vec()
        );
        assert_ne!(rig.writer.published().state().edition, edition);
        assert_eq!(missing(&mut Rig::open(&rig.disk.after_kill(), mode).unwrap()), None);
    }
}

#[test]
fn no_fault_while_a_loss_is_noted_or_recovered_makes_it_final() {
    for (mode, fault) in [DIRECT, JOURNALED].into_iter().cartesian_product(FAULTS) {
        for operation in 0.. {
            let mut rig = after_reset(mode);
            rig.writer.files().safekeeping.settle();
            rig.disk.plan(operation, fault);
            rig.writer.recover(false).ok();
            for disk in disks_after_crash(&rig.disk) {
                let mut restarted = Rig::open(&disk, mode).unwrap();
                restarted.writer.recover(false).unwrap();
                assert_eq!(restarted.titles(), ["A", "B"], "{fault:?} at {operation}");
            }
            if !rig.disk.has_struck() {
                assert!(operation > 30);
                break;
            }
        }
    }
}

#[test]
fn journaled_writes_wait_for_a_file_that_is_away() {
    let mut rig = Rig::new(JOURNALED);
    rig.create(&["A", "Journaled"]);
    let away = rig.disk.content(BOARD).unwrap();
    rig.disk.delete(BOARD);
    assert!(rig.writer.begin_mirror().is_err());
    rig.writer.mirror().unwrap();
    assert_eq!(rig.disk.content(BOARD), None);

    rig.disk.put(BOARD, away);
    assert_eq!(rig.titles(), ["A", "Journaled"]);
    assert_eq!(missing(&mut rig), None);
}

#[test]
fn if_unchanged_since_sees_the_fields_that_an_edit_changed_running_or_not() {
    for is_running in [true, false] {
        let mut rig = Rig::new(DIRECT);
        rig.create(&["A", "B"]);
        let read = rig.board()[0].updated_at;
        rig.clock.fetch_add(1000, Ordering::SeqCst);
        rig.edit(|file| ticket_in(file, "KAN-1")["title"] = json!("Edited"));
        if !is_running {
            rig = Rig::open(&rig.disk.after_kill(), DIRECT).unwrap();
        }
        let read_again = rig.board()[0].updated_at;
        rig.edit(|file| ticket_in(file, "KAN-2")["title"] = json!("Unrelated"));

        let retitle = |since| json!({ "id": "1", "title": "Mine", "if_unchanged_since": since });
        assert_eq!(rig.try_write("update", retitle(read)).unwrap_err().code, Code::Conflict);
        rig.write("update", json!({ "id": "1", "priority": "high", "if_unchanged_since": read }));
        rig.write("update", retitle(read_again));
    }
}
