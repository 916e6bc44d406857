//! A seeded board that runs as a worker, and the calls that more than one measurement makes.

use std::sync::Mutex;
use std::time::Duration;

use serde_json::{Value, json};

use crate::figures::Figures;
use crate::support::{Client, Engine, Project, Prose, boards, until};

const LOST_AFTER: Duration = Duration::from_millis(500);

pub struct Rig<'a> {
    pub project: &'a Project,
    pub engine: &'a Engine,
    pub client: Client,
    pub tickets: usize,
    pub prose: Mutex<Prose>,
}

impl Rig<'_> {
    /// Notes the time of a workload that starts with the file at rest.
    pub fn note(
        &self,
        figures: &mut Figures,
        table: &'static str,
        row: &str,
        workload: impl FnOnce() -> Option<f64>,
    ) {
        self.wait_for_mirror();
        if let Some(time) = workload() {
            figures.note(table, row, time);
        }
    }

    /// It reads nothing, and its reply is one word.
    pub fn empty_call(&self) -> Value {
        self.call("configuration-id", json!({}))
    }

    pub fn get(&self) -> Value {
        self.call("ticket::get", json!({ "id": self.any_key() }))
    }

    pub fn comment(&self) -> Value {
        self.call("comment::create", json!({ "ticket_id": self.any_key(), "body": self.text(4) }))
    }

    pub fn text(&self, words: usize) -> String {
        self.prose.lock().unwrap().text(words)
    }

    pub fn any_key(&self) -> String {
        format!("KAN-{}", self.prose.lock().unwrap().random.usize(1..=self.tickets))
    }

    /// Seeds a small board again, which earlier writes would push over into the journal.
    pub fn start_afresh(&self) {
        self.wait_for_mirror();
        if self.tickets < boards::JOURNALED {
            boards::seed_with_runs(self.project, self.tickets);
            self.call("board::recover", json!({ "discard": true }));
        }
    }

    pub fn wait_for_bindings(&self, count: usize) {
        until(&format!("{count} bindings are held"), || {
            self.call("config::info", json!({}))["subscribers"]
                == json!({ "change": count / 2, "comment": count / 2 })
        });
    }

    pub fn wait_for_mirror(&self) {
        until("the file is complete", || boards::work_files(self.project, "journal").is_empty());
    }

    pub fn call(&self, function: &str, payload: Value) -> Value {
        let function = format!("kanban::{function}");
        let first = self.client.begin(&function, payload.clone());
        if !self.engine.is_real() {
            return first.wait().unwrap();
        }
        first.wait_at_most(LOST_AFTER).map(Result::unwrap).unwrap_or_else(|| {
            // Engine 0.23 drops a reply now and then.
            eprintln!("no reply to {function}; calling again");
            self.client.call(&function, payload)
        })
    }
}
