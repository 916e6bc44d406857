//! Agents that know only what the skills say and what the board has told them.

use std::cell::RefCell;
use std::collections::BTreeMap;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::skills::documents::{Example, examples};
use crate::support::{Events, Failure, Serve};

/// The placeholders that an agent fills from earlier replies.
const LEARNED: [(&str, &str); 6] = [
    ("claim id", "/ticket/claim/id"),
    ("claim id", "/claim/id"),
    ("comment id", "/comments/0/id"),
    ("cursor", "/cursor"),
    ("decision id", "/decision/id"),
    ("updated_at", "/updated_at"),
];

pub struct Team {
    pub board: Serve,
    /// The examples that the board can run, until each has succeeded.
    pub unplayed: RefCell<Vec<Example>>,
}

pub struct Agent<'a> {
    team: &'a Team,
    known: BTreeMap<String, String>,
    wakes: BTreeMap<String, Events>,
}

fn board_examples() -> impl Iterator<Item = Example> {
    let for_the_board = |example: &Example| {
        example.payload["trigger_type"].as_str().unwrap_or(&example.function).starts_with("kanban:")
    };
    examples().into_iter().filter(for_the_board)
}

impl Team {
    pub fn new(board: Serve) -> Self {
        Self { board, unplayed: RefCell::new(board_examples().collect()) }
    }

    pub fn agent(&self, profile: &str) -> Agent<'_> {
        Agent {
            team: self,
            known: BTreeMap::from([("you".into(), profile.into())]),
            wakes: BTreeMap::new(),
        }
    }
}

impl Agent<'_> {
    pub fn with(&mut self, placeholder: &str, value: &str) -> &mut Self {
        self.known.insert(placeholder.into(), value.into());
        self
    }

    /// Makes the calls of one section in order, and returns the last reply.
    #[track_caller]
    pub fn follow(&mut self, skill: &str, section: &str) -> Value {
        self.try_follow(skill, section).unwrap()
    }

    pub fn try_follow(&mut self, skill: &str, section: &str) -> Result<Value, Failure> {
        let mut last = None;
        for example in
            board_examples().filter(|example| example.skill == skill && example.section == section)
        {
            let payload = self.fill(&example.payload);
            if example.function == "engine::register_trigger" {
                self.arm(&payload);
            } else {
                let reply = self.team.board.try_call(&example.function, payload)?;
                self.learn(&reply);
                last = Some(reply);
            }
            self.team.unplayed.borrow_mut().retain(|unplayed| *unplayed != example);
        }
        Ok(last.unwrap_or_else(|| panic!("{skill} has no call under \"{section}\"")))
    }

    /// The next delivery to the wake with this label.
    pub fn woken(&mut self, label: &str) -> Value {
        let events = self.wakes.get_mut(label);
        events.unwrap_or_else(|| panic!("no wake is labelled \"{label}\"")).next().unwrap()
    }

    fn fill(&self, payload: &Value) -> Value {
        let known = |found: &Captures| {
            self.known.get(&found[1]).unwrap_or_else(|| panic!("unknown {}", &found[0])).clone()
        };
        serde_json::from_str(
            &Regex::new("<([a-z0-9_ ]+)>").unwrap().replace_all(&payload.to_string(), known),
        )
        .unwrap()
    }

    fn learn(&mut self, reply: &Value) {
        for (placeholder, pointer) in LEARNED {
            if let Some(value) = reply.pointer(pointer).and_then(Value::as_str) {
                self.with(placeholder, value);
            }
        }
    }

    /// As in the harness, arming a wake again keeps the first.
    fn arm(&mut self, wake: &Value) {
        let (trigger, config) = (wake["trigger_type"].as_str().unwrap(), wake["config"].clone());
        let label = wake["label"].as_str().unwrap().into();
        self.wakes.entry(label).or_insert_with(|| self.team.board.events(trigger, config));
    }
}
