//! The reply of `kanban::board::progress`, as `progress` and `hook` read it.

use std::fmt;

use serde::Deserialize;

const MOST_BLOCKERS: usize = 3;

#[derive(Deserialize)]
pub struct Table {
    pub groups: Vec<Group>,
    /// Workable tickets, in `groups` or not.
    pub total: usize,
    pub pending: Option<Vec<Row>>,
    pub done: Option<Vec<Row>>,
    pub cursor: String,
}

#[derive(Deserialize)]
pub struct Group {
    pub parent: Option<Parent>,
    pub tickets: Vec<Row>,
}

#[derive(Deserialize)]
pub struct Parent {
    pub key: String,
    pub title: String,
    pub progress: Option<Tally>,
}

#[derive(Deserialize)]
pub struct Row {
    pub key: String,
    pub title: String,
    pub assignee: Option<String>,
    pub status: String,
    pub priority: String,
    pub checked: Option<Tally>,
    pub question: Option<String>,
    #[serde(default)]
    blockers: Vec<String>,
    #[serde(default)]
    stalled: bool,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Tally {
    done: usize,
    total: usize,
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.done, self.total)
    }
}

impl Row {
    /// What holds the ticket up, with each blocker's key as `show` writes it.
    pub fn obstacles(&self, show: fn(&str) -> String) -> Vec<String> {
        let mut obstacles = Vec::from_iter(self.stalled.then(|| "stalled".to_owned()));
        if !self.blockers.is_empty() {
            let (named, rest) = self.blockers.split_at(self.blockers.len().min(MOST_BLOCKERS));
            let named: Vec<String> = named.iter().map(|key| show(key)).collect();
            let rest = if rest.is_empty() { "" } else { &format!(" and {} more", rest.len()) };
            obstacles.push(format!("blocked by {}{rest}", named.join(", ")));
        }
        obstacles
    }
}
