//! Fails each file operation of a commit, a mirror and a recovery in turn.

use std::collections::HashSet;

use itertools::Itertools;
use serde_json::json;

use super::memory_disk::{Fault, MemoryDisk};
use super::{BOARD, DIRECT, JOURNALED, Rig, ticket_in};

pub const FAULTS: [Fault; 3] = [Fault::Fails, Fault::CutShort, Fault::Dies];

/// What a process that ends now can leave behind.
pub fn disks_after_crash(disk: &MemoryDisk) -> Vec<MemoryDisk> {
    let mixes = (1..=14u64).map(|seed| seed.wrapping_mul(0x9E37_79B9_7F4A_7C15));
    let cuts = [0, u64::MAX].into_iter().chain(mixes).map(|luck| disk.after_power_cut(luck));
    cuts.unique_by(MemoryDisk::image).chain([disk.after_kill()]).collect()
}

fn comments(rig: &mut Rig) -> Vec<String> {
    rig.board()[0].comments.iter().map(|comment| comment.body.clone()).collect()
}

#[derive(Default)]
struct Ledger {
    sent: usize,
    answered: Vec<String>,
    /// In flight when the process died, so their callers heard nothing.
    unanswered: Vec<String>,
}

impl Ledger {
    fn comment(&mut self, rig: &mut Rig, together: usize, fault: Fault) {
        let bodies = (0..together).map(|offset| format!("c{}", self.sent + offset)).collect_vec();
        self.sent += together;
        let was_dead = rig.disk.has_struck();
        let calls =
            bodies.iter().map(|body| ("comment", json!({ "ticket_id": "1", "body": body })));
        for (body, answer) in bodies.iter().zip(rig.batch(calls.collect())) {
            match answer {
                Ok(()) => self.answered.push(body.clone()),
                Err(_) if fault == Fault::Dies && !was_dead => self.unanswered.push(body.clone()),
                Err(error) => assert!(error.message.contains("board"), "{error}"),
            }
        }
    }

    #[track_caller]
    fn check(&self, rig: &mut Rig, case: &str) {
        let mut found = comments(rig);
        found.retain(|body| !self.unanswered.contains(body));
        assert_eq!(found, self.answered, "{case}");
    }
}

#[test]
fn every_answered_write_survives_any_fault_and_no_refused_one_does() {
    for (mode, fault) in [DIRECT, JOURNALED].into_iter().cartesian_product(FAULTS) {
        for operation in 0.. {
            let (mut rig, mut ledger) = (Rig::new(mode), Ledger::default());
            let case = format!("{fault:?} at operation {operation}, small_board {mode}");
            let check = |rig: &Rig, ledger: &Ledger| {
                for disk in disks_after_crash(&rig.disk) {
                    ledger.check(&mut Rig::open(&disk, mode).unwrap(), &case);
                }
            };
            rig.create(&["A"]);
            rig.disk.plan(operation, fault);

            ledger.comment(&mut rig, 1, fault);
            ledger.comment(&mut rig, 2, fault);
            check(&rig, &ledger);
            if mode == JOURNALED {
                let mirror = rig.writer.begin_mirror();
                ledger.comment(&mut rig, 1, fault);
                mirror.and_then(|mirror| rig.writer.end_mirror(mirror.write(None))).ok();
                ledger.comment(&mut rig, 1, fault);
                check(&rig, &ledger);
                rig.writer.mirror().ok();
            }
            check(&rig, &ledger);
            if !rig.disk.has_struck() {
                assert!(operation > 15, "{case}: the faults were not injected");
                break;
            }
            if fault != Fault::Dies {
                assert!(
                    ledger.answered.len() + 1 >= ledger.sent,
                    "{case}: one fault failed two writes"
                );
                ledger.check(&mut rig, &case);
            }
        }
    }
}

#[test]
fn a_fault_in_recovery_loses_nothing() {
    // Killed at each point of a mirror, so that recovery meets every mix of leftovers.
    for (killed_at, fault) in (0..24).cartesian_product(FAULTS) {
        let (mut rig, mut ledger) = (Rig::new(JOURNALED), Ledger::default());
        rig.create(&["A"]);
        ledger.comment(&mut rig, 1, fault);
        let mirror = rig.writer.begin_mirror().unwrap();
        ledger.comment(&mut rig, 1, fault);
        rig.disk.plan(killed_at, Fault::Dies);
        rig.writer.end_mirror(mirror.write(None)).ok();

        let mut seen = HashSet::new();
        for operation in 0.. {
            let disk = rig.disk.after_kill();
            disk.plan(operation, fault);
            Rig::open(&disk, JOURNALED).ok();
            let case = format!("killed at {killed_at}, then {fault:?} at {operation}");
            let cuts = [0, 0xAAAA_AAAA, 0x5555_5555].map(|luck| disk.after_power_cut(luck));
            for disk in
                cuts.into_iter().filter(|cut| seen.insert(cut.image())).chain([disk.after_kill()])
            {
                let mut recovered = Rig::open(&disk, JOURNALED).unwrap();
                ledger.check(&mut recovered, &case);
                recovered.writer.mirror().unwrap();
                recovered.writer.files().safekeeping.settle();
                let lasting = ["edition", "identity", "last.json"]
                    .map(|name| format!("/data/.kanban/{name}"));
                let left = disk.files().into_iter().filter(|file| !lasting.contains(file));
                assert_eq!(left.collect_vec(), [BOARD], "{case}");
            }
            if !disk.has_struck() {
                break;
            }
        }
    }
}

#[test]
fn a_record_that_reached_the_mirror_is_never_replayed() {
    let mut mirrored = 0;
    for killed_at in 0..30 {
        let mut rig = Rig::new(JOURNALED);
        rig.create(&["Old"]);
        rig.write("update", json!({ "id": "1", "title": "Journaled" }));
        rig.disk.plan(killed_at, Fault::Dies);
        rig.writer.mirror().ok();
        for disk in disks_after_crash(&rig.disk) {
            let mut file = serde_json::from_slice(&disk.content(BOARD).unwrap()).unwrap();
            if ticket_in(&mut file, "KAN-1")["title"] == "Journaled" {
                ticket_in(&mut file, "KAN-1")["title"] = json!("Edited later");
                disk.put(BOARD, file.to_string());
                assert_eq!(
                    Rig::open(&disk, JOURNALED).unwrap().titles(),
                    ["Edited later"],
                    "{killed_at}"
                );
                mirrored += 1;
            }
        }
    }
    assert!(mirrored > 0);
}

#[test]
fn a_write_that_does_not_fit_fails_alone() {
    for mode in [DIRECT, JOURNALED] {
        let mut rig = Rig::new(mode);
        rig.create(&["A"]);
        rig.fired();
        rig.disk.limit_file_size(Some(5000));
        let comment = |body: String| ("comment", json!({ "ticket_id": "1", "body": body }));
        let answers = rig.batch(vec![
            comment("before".into()),
            comment("x".repeat(9000)),
            comment("after".into()),
        ]);
        assert_eq!(answers.iter().map(Result::is_ok).collect_vec(), [true, false, true]);
        assert_eq!(rig.fired().len(), 2);
        let files = rig.disk.files();
        rig.disk.limit_file_size(Some(0));
        (0..5).for_each(|_| drop(rig.try_write("create", json!({ "title": "B" })).unwrap_err()));
        assert_eq!(rig.disk.files(), files, "refused writes leave no files");
        rig.disk.limit_file_size(None);
        rig.create(&["C"]);
        assert_eq!(rig.board()[1].key, "KAN-2", "refused writes use up no key");
        assert_eq!(
            comments(&mut Rig::open(&rig.disk.after_power_cut(0), mode).unwrap()),
            ["before", "after"]
        );
    }
}
