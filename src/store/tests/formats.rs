//! What users have stored must open for ever. Add fixtures for a new format; never change one.

use std::fs;

use serde_json::{Value, json};

use super::memory_disk::MemoryDisk;
use super::{BOARD, DIRECT, JOURNALED, Rig, text_of, ticket_in};
use crate::settings::Settings;
use crate::yaml;

const FORMATS: [&str; 3] = ["format-1", "format-2", "format-3"];

fn fixture_path(format: &str, name: &str) -> String {
    format!("{}/tests/fixtures/{format}/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn fixture(format: &str, name: &str) -> String {
    fs::read_to_string(fixture_path(format, name)).unwrap()
}

fn open(board: impl Into<Vec<u8>>) -> Rig {
    let disk = MemoryDisk::default();
    disk.put(BOARD, board);
    Rig::open(&disk, DIRECT).unwrap()
}

#[test]
fn a_saved_board_opens_whole() {
    for saved in FORMATS.map(|format| fixture(format, "board.json")) {
        assert_eq!(text_of(&open(saved.clone()).board()), saved);
    }
}

#[test]
fn a_saved_journal_replays_to_the_board_that_wrote_it() {
    for format in FORMATS {
        let disk = MemoryDisk::default();
        disk.put(BOARD, fixture(format, "board-before-journal.json"));
        disk.put("/data/.kanban/journal-1", fixture(format, "journal-1"));
        assert_eq!(
            text_of(&Rig::open(&disk, JOURNALED).unwrap().board()),
            fixture(format, "board.json")
        );
    }
}

#[test]
fn saved_settings_open_whole() {
    for format in FORMATS {
        let stored = yaml::read(fixture_path(format, "kanban.yaml").as_ref()).unwrap();
        let (settings, repairs) = Settings::repair(&stored);
        assert_eq!(repairs, [""; 0]);
        // `run` is not the board's. The tests of `kanban run` open it.
        for (name, value) in stored.as_object().unwrap().iter().filter(|(name, _)| *name != "run") {
            assert_eq!(&settings.to_stored()[name], value, "{format}: {name}");
        }
    }
}

#[test]
fn a_journal_of_a_newer_release_is_refused_and_kept() {
    let mut rig = Rig::new(JOURNALED);
    rig.create(&["A"]);
    let record = r#"{"format":3,"steps":[]}"#;
    let line = format!("{:016x} {record}\n", xxhash_rust::xxh3::xxh3_64(record.as_bytes()));
    rig.disk.put("/data/.kanban/journal-9", line.clone());
    let mut rig = Rig::open(&rig.disk, JOURNALED).unwrap();
    assert!(rig.writer.mirror().unwrap_err().message.contains("needs a newer kanban"));
    assert_eq!(rig.disk.content("/data/.kanban/journal-9"), Some(line.into()));
}

#[test]
fn a_board_that_uses_no_team_features_has_only_the_reference_fields() {
    let mut rig = Rig::new(DIRECT);
    rig.create(&["Änderung"]);
    rig.write("move", json!({ "id": "1", "status": "in_progress", "comment": "Started" }));
    rig.write("update", json!({ "id": "1", "assignee": "ann", "acceptance": [], "blocked_by": [], "parent_id": null }));
    let mut file = rig.file();
    let names =
        |object: &Value| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(names(&file), "version next_number tickets");
    let ticket = ticket_in(&mut file, "KAN-1");
    assert_eq!(
        names(ticket),
        "id key title description status priority assignee labels order created_at updated_at deleted_at created_by comments activity"
    );
    assert_eq!(names(&ticket["comments"][0]), "id ticket_id parent_id body author created_at");
    assert_eq!(names(&ticket["activity"][1]), "id ticket_id seq type actor at changes");
    assert_eq!(rig.disk.content(BOARD), Some(format!("{:#}\n", rig.file()).into()));
}

#[test]
fn unknown_fields_at_any_level_and_the_version_are_kept() {
    fn mark(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(mark),
            Value::Object(fields) => {
                fields.values_mut().for_each(mark);
                if fields.keys().all(|name| name.len() < 30) {
                    fields.insert(
                        "later".into(),
                        json!({ "z": [1.5, null], "a": 18_446_744_073_709_551_615u64 }),
                    );
                }
            }
            _ => {}
        }
    }
    for mode in [DIRECT, JOURNALED] {
        let mut file: Value = serde_json::from_str(&fixture("format-1", "board.json")).unwrap();
        mark(&mut file);
        file["version"] = json!(3);
        let mut rig = Rig::open(&open(file.to_string()).disk, mode).unwrap();
        rig.write("update", json!({ "id": "1", "title": "Changed" }));
        let mut rig = Rig::open(&rig.disk.after_kill(), mode).unwrap();
        rig.writer.mirror().unwrap();

        let mut written = rig.file();
        let (before, after) = (ticket_in(&mut file, "WEB-1"), ticket_in(&mut written, "WEB-1"));
        after["activity"].as_array_mut().unwrap().pop();
        assert_eq!(after["title"], "Changed");
        (after["title"], after["updated_at"]) =
            (before["title"].clone(), before["updated_at"].clone());
        assert_eq!(written, file);
    }
}

#[test]
fn a_board_opens_however_an_editor_saved_it() {
    let clean = fixture("format-1", "board.json");
    let utf16: Vec<u8> =
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for saved in
        [format!("\u{feff}{clean}").into_bytes(), clean.replace('\n', "\r\n").into_bytes(), utf16]
    {
        assert_eq!(text_of(&open(saved).board()), clean);
    }
}

#[test]
fn twin_keys_and_stray_ids_stay_reachable_and_are_reported() {
    let ticket = |id: &str| json!({ "id": id, "key": "KAN-7", "title": id, "status": "todo", "priority": "low", "created_at": "2026-01-01", "updated_at": "2026-01-01" });
    let mut rig = open(
        json!({ "next_number": 2, "tickets": { "a": ticket("a"), "listed": ticket("b") } })
            .to_string(),
    );
    rig.write("update", json!({ "id": "b", "title": "By id" }));
    let refusal = rig.try_write("update", json!({ "id": "7", "title": "Guessed" })).unwrap_err();
    assert!(refusal.message.ends_with(r#"use a uuid: a "a" or listed "By id""#), "{refusal}");
    rig.write("delete", json!({ "id": "b" }));
    rig.write("update", json!({ "id": "kan-7", "title": "By key" }));
    rig.create(&["New"]);
    assert_eq!(rig.titles(), ["By key", "By id", "New"]);
    assert_eq!(rig.board()[2].key, "KAN-8");
    assert_eq!(rig.writer.published().snapshot().irregularities().unwrap().shared_keys, ["KAN-7"]);
    assert_eq!(
        rig.writer.published().snapshot().problems(),
        [
            "board: the key KAN-7 belongs to more than one ticket, listed among them; writes need a uuid",
            "board: KAN-7 has the id b but is listed under listed",
        ]
    );
}

#[test]
fn an_empty_board_and_a_text_that_looks_like_a_field_are_written_as_json() {
    let empty = "{\n  \"version\": 1,\n  \"next_number\": 1,\n  \"tickets\": {}\n}\n";
    let mut rig = Rig::new(DIRECT);
    assert_eq!(text_of(&rig.board()), empty);
    let lookalike = "\n      \"order\": 7";
    rig.write("create", json!({ "title": "A", "description": lookalike }));
    let mut file = rig.file();
    let ticket = ticket_in(&mut file, "KAN-1");
    assert_eq!((&ticket["description"], &ticket["order"]), (&json!(lookalike), &json!(1)));
}
