//! Made-up tickets, the same each time.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::boards::JOURNALED;
use super::prose::Prose;

/// Each column with its share of a hundred tickets.
const COLUMNS: [(&str, usize); 5] =
    [("backlog", 20), ("todo", 6), ("in_progress", 2), ("in_review", 2), ("done", 70)];
const EPIC: usize = 10;
const RELEASES: usize = 50;
const PROJECTS: usize = 5;

pub struct Seeder {
    prose: Prose,
    /// Places in `COLUMNS`, for a hundred tickets.
    columns: Vec<usize>,
    filled: [usize; COLUMNS.len()],
}

impl Seeder {
    pub fn new() -> Self {
        let mut prose = Prose::new(1);
        let mut columns: Vec<_> =
            (0..COLUMNS.len()).flat_map(|place| vec![place; COLUMNS[place].1]).collect();
        prose.random.shuffle(&mut columns);
        Self { prose, columns, filled: Default::default() }
    }

    /// The first `JOURNALED` have no links or questions, so that a test can do anything to them.
    pub fn ticket(&mut self, number: usize) -> Value {
        let (id, column) = (id(number, 0), self.column(number));
        let (status, at) = (COLUMNS[column].0, stamp(number));
        self.filled[column] += 1;
        let mut activity = vec![json!({
            "id": self::id(number, 1), "ticket_id": id, "seq": 1, "type": "ticket.created", "actor": "user",
            "at": at, "changes": [{ "field": "status", "from": null, "to": status }],
        })];
        let mut comments = Vec::new();
        for seq in 2..=4 {
            let (comment_id, author) = (self::id(number, 10 + seq), self.person(number));
            comments.push(json!({
                "id": comment_id, "ticket_id": id, "parent_id": null, "body": self.prose.text(25),
                "author": author, "created_at": at,
            }));
            activity.push(json!({
                "id": self::id(number, seq), "ticket_id": id, "seq": seq, "type": "comment.created",
                "actor": author, "at": at, "comment_id": comment_id,
            }));
        }
        let labels = [48 + number % 12, 60 + self.prose.random.usize(..40)]
            .map(|rank| self.prose.word(rank));
        let mut ticket = json!({
            "id": id,
            "key": format!("KAN-{number}"),
            "title": self.prose.text(6),
            "description": self.prose.text(84),
            "status": status,
            "priority": self.prose.random.choice(["low", "medium", "high", "urgent"]),
            "assignee": self.prose.random.choice([None, Some("ada"), Some("bo")]),
            "labels": labels,
            "order": self.filled[column],
            "created_at": at,
            "updated_at": at,
            "deleted_at": null,
            "created_by": "user",
            "comments": comments,
            "activity": activity,
        });
        if number > JOURNALED {
            self.plan(number, &mut ticket);
        }
        ticket
    }

    /// Every other ten are an epic, in which a child often waits for the one before it.
    fn plan(&mut self, number: usize, ticket: &mut Value) {
        let (epic, column) = (number - number % EPIC, self.column(number));
        if epic > JOURNALED && epic < number && epic.is_multiple_of(2 * EPIC) {
            ticket["parent_id"] = id(epic, 0).into();
            // Now and then work waits on a draft, and is stuck.
            let is_in_order = self.column(number - 1) >= column || self.prose.random.u8(..50) == 0;
            if number - 1 > epic && is_in_order {
                ticket["blocked_by"] = json!([id(number - 1, 0)]);
            }
        }
        if number.is_multiple_of(3) {
            ticket["acceptance"] =
                json!([{ "id": "AC-1", "text": self.prose.text(8), "done": false }]);
        }
        if COLUMNS[column].0 == "in_progress" && self.prose.random.u8(..3) == 0 {
            ticket["decisions"] = json!([{
                "id": id(number, 20), "ticket_id": id(number, 0), "question": self.prose.text(12),
                "author": "ada", "created_at": stamp(number), "status": "open", "comment_id": id(number, 14),
            }]);
        }
    }

    /// Puts a ticket of `count` into a release and a project, and gives every fifth a run's work.
    pub fn use_with_runs(&mut self, number: usize, count: usize, ticket: &mut Value) {
        ticket["release_id"] = id((number - 1) * RELEASES / count, 30).into();
        ticket["project_id"] = id(self.prose.random.usize(..PROJECTS), 31).into();
        let (status, at) = (COLUMNS[self.column(number)].0, stamp(number));
        let handed_in = COLUMNS[3].1 + COLUMNS[4].1;
        if !["in_review", "done"].contains(&status) || self.prose.random.usize(..handed_in) >= 20 {
            return;
        }
        let commit = |part| format!("{:0>40}", id(number, part).replace('-', ""));
        let branch = format!("kanban/KAN-{number}");
        ticket["refs"] = json!([branch]);
        ticket["attempts"] = json!([{
            "id": id(number, 40), "runner": "machine/run", "agent": "claude", "role": "work",
            "actor": "run-1", "claim_id": id(number, 41), "started_at": at, "expires_at": at,
            "ended_at": at, "ending": "handed_in", "summary": "Handed in after 4m.",
            "began_on": commit(42), "ended_on": commit(43), "tokens": 400_000, "cost_usd": 0.4,
        }]);
        let mut work = json!({
            "branch": branch, "base": "main", "head": commit(43), "files": 3, "added": 80,
            "removed": 20, "change": commit(44), "check": { "outcome": "passed" },
            "inspected": true, "retries": { "attempts": 3, "first_pause_ms": 10_000 },
        });
        if status == "done" {
            (work["landed"], work["landed_at"]) = (commit(45).into(), at.into());
            work["review"] = json!({ "is_unattended": self.prose.random.bool() });
        }
        ticket["work"] = work;
    }

    /// The members of the file that list those releases and projects.
    pub fn groupings() -> [(&'static str, Value); 2] {
        [("release", RELEASES, 30), ("project", PROJECTS, 31)].map(|(kind, count, part)| {
            let one = |number| {
                let (id, at) = (id(number, part), stamp(number));
                let name = format!("{kind}-{number}");
                (id.clone(), json!({ "id": id, "name": name, "created_at": at, "updated_at": at }))
            };
            (kind, (0..count).map(one).collect())
        })
    }

    fn column(&self, number: usize) -> usize {
        self.columns[(number - 1) % self.columns.len()]
    }

    fn person(&mut self, number: usize) -> String {
        if number <= JOURNALED {
            "user".into()
        } else {
            format!("agent-{}", self.prose.random.u8(..20))
        }
    }
}

fn id(number: usize, part: u64) -> String {
    let bytes = fastrand::Rng::with_seed(number as u64 * 100 + part).u128(..).to_le_bytes();
    uuid::Builder::from_random_bytes(bytes).into_uuid().to_string()
}

fn stamp(number: usize) -> String {
    let at = DateTime::from_timestamp(1_700_000_000 + 60 * number as i64, 0).unwrap();
    at.to_rfc3339_opts(SecondsFormat::Millis, true)
}
