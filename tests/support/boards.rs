//! A project's board files: seeded ones of any size, and what the binary has made of them.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use chrono::{DateTime, SecondsFormat};
use fastrand::Rng;
use serde_json::{Value, json};

use super::Project;

pub const FILE: &str = "data/kanban/board.json";
pub const WORK_FOLDER: &str = "data/kanban/.kanban";
/// This many seeded tickets pass 1 MiB, above which writes go to the journal.
pub const JOURNALED: usize = 300;

const WORDS: &str = "account backup banner browser cursor dialog digest invoice journal locale \
    mailbox network payment profile refund release retry rollout sandbox sidebar storage summary \
    tenant webhook";
/// Each column with its share of a hundred tickets.
const COLUMNS: [(&str, usize); 5] =
    [("backlog", 20), ("todo", 6), ("in_progress", 2), ("in_review", 2), ("done", 70)];

/// Writes a board of about 3.8 KB a ticket, the same each time, and returns its size in bytes.
pub fn seed(project: &Project, tickets: usize) -> u64 {
    project.write(FILE, "");
    let mut file = BufWriter::new(File::create(project.root.join(FILE)).unwrap());
    let mut author = Author { random: Rng::with_seed(1), words: WORDS.split(' ').collect() };
    let mut statuses: Vec<_> = COLUMNS.iter().flat_map(|(id, share)| vec![*id; *share]).collect();
    author.random.shuffle(&mut statuses);

    let next = tickets + 1;
    write!(file, "{{\n  \"version\": 1,\n  \"next_number\": {next},\n  \"tickets\": {{").unwrap();
    let mut filled = std::collections::HashMap::new();
    for (number, status) in (1..=tickets).zip(statuses.into_iter().cycle()) {
        let order = filled.entry(status).and_modify(|order| *order += 1).or_insert(1);
        let ticket = author.ticket(number, status, *order);
        let indented = format!("{ticket:#}").replace('\n', "\n    ");
        let comma = if number < tickets { "," } else { "" };
        write!(file, "\n    {}: {indented}{comma}", ticket["id"]).unwrap();
    }
    writeln!(file, "\n  }}\n}}").unwrap();
    let file = file.into_inner().unwrap();
    file.sync_all().unwrap();
    file.metadata().unwrap().len()
}

pub fn read(project: &Project) -> Value {
    serde_json::from_str(&project.read(FILE)).unwrap()
}

/// Replaces the file in one step, as editors and git do.
pub fn replace(project: &Project, board: &Value) {
    project.write("edited.json", format!("{board:#}"));
    fs::rename(project.root.join("edited.json"), project.root.join(FILE)).unwrap();
}

#[track_caller]
pub fn ticket<'a>(board: &'a mut Value, key: &str) -> &'a mut Value {
    let mut tickets = board["tickets"].as_object_mut().unwrap().values_mut();
    tickets.find(|ticket| ticket["key"] == key).expect("the file has that ticket")
}

/// The text of every comment in the file. None may be there twice.
pub fn comments(project: &Project) -> HashSet<String> {
    let (board, mut bodies) = (read(project), HashSet::new());
    for ticket in board["tickets"].as_object().unwrap().values() {
        for comment in ticket["comments"].as_array().unwrap() {
            let body = comment["body"].as_str().unwrap();
            assert!(bodies.insert(body.to_owned()), "the comment {body:?} is there twice");
        }
    }
    bodies
}

/// The working files of a kind: `journal`, `draft` or `marker`.
pub fn work_files(project: &Project, kind: &str) -> Vec<PathBuf> {
    let files = fs::read_dir(project.root.join(WORK_FOLDER)).unwrap().flatten();
    let of_kind = files.filter(|file| file.file_name().to_string_lossy().starts_with(kind));
    of_kind.map(|file| file.path()).collect()
}

struct Author {
    random: Rng,
    words: Vec<&'static str>,
}

impl Author {
    fn ticket(&mut self, number: usize, status: &str, order: usize) -> Value {
        let id = self.id();
        let at = DateTime::from_timestamp(1_700_000_000 + 60 * number as i64, 0).unwrap();
        let at = at.to_rfc3339_opts(SecondsFormat::Millis, true);
        let mut activity = vec![json!({
            "id": self.id(), "ticket_id": id, "seq": 1, "type": "ticket.created", "actor": "user",
            "at": at, "changes": [{ "field": "status", "from": null, "to": status }],
        })];
        let mut comments = Vec::new();
        for seq in 2..=4 {
            let comment_id = self.id();
            comments.push(json!({
                "id": comment_id, "ticket_id": id, "parent_id": null, "body": self.text(23),
                "author": "user", "created_at": at,
            }));
            activity.push(json!({
                "id": self.id(), "ticket_id": id, "seq": seq, "type": "comment.created",
                "actor": "user", "at": at, "comment_id": comment_id,
            }));
        }
        json!({
            "id": id,
            "key": format!("KAN-{number}"),
            "title": self.text(5),
            "description": self.text(66),
            "status": status,
            "priority": self.random.choice(["low", "medium", "high", "urgent"]),
            "assignee": self.random.choice([None, Some("ada"), Some("bo")]),
            "labels": [self.words[number % 12], self.words[12 + self.random.usize(..12)]],
            "order": order,
            "created_at": at,
            "updated_at": at,
            "deleted_at": null,
            "created_by": "user",
            "comments": comments,
            "activity": activity,
        })
    }

    fn id(&mut self) -> String {
        uuid::Builder::from_random_bytes(self.random.u128(..).to_le_bytes()).into_uuid().to_string()
    }

    fn text(&mut self, length: usize) -> String {
        let words = (0..length).map(|_| self.words[self.random.usize(..self.words.len())]);
        words.collect::<Vec<_>>().join(" ")
    }
}
