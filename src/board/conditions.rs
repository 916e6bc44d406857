//! A ticket's acceptance conditions, and their ids. No id is given out twice.

use super::ticket::{Condition, Ticket, Unknown};

impl Condition {
    pub(super) fn new(number: u64, text: &str) -> Self {
        Self { id: id_of(number), text: text.into(), done: false, unknown: Unknown::default() }
    }
}

impl Ticket {
    pub(super) fn condition_with(&self, text: &str) -> Option<&Condition> {
        self.acceptance.iter().find(|held| held.text.trim() == text)
    }

    pub(super) fn checked_ids(&self) -> Vec<String> {
        self.acceptance.iter().filter(|held| held.done).map(|held| held.id.clone()).collect()
    }

    pub(super) fn add_condition(&mut self, text: &str) {
        self.last_condition = self.highest_condition();
        self.acceptance.push(Condition::new(next(&mut self.last_condition), text));
    }

    /// A text that stays keeps its id and its state.
    pub(super) fn replace_conditions(&mut self, texts: &[String]) {
        let mut last = self.highest_condition();
        let conditions = texts.iter().map(|text| {
            let kept = self.condition_with(text).cloned();
            kept.unwrap_or_else(|| Condition::new(next(&mut last), text))
        });
        self.acceptance = conditions.collect();
        self.last_condition = last;
    }

    /// Gives the condition at `place` a new id, and returns the old one.
    pub(super) fn renumber_condition(&mut self, place: usize) -> String {
        self.last_condition = self.highest_condition();
        std::mem::replace(&mut self.acceptance[place].id, id_of(next(&mut self.last_condition)))
    }

    fn highest_condition(&self) -> Option<u64> {
        self.acceptance.iter().filter_map(|held| number(&held.id)).max().max(self.last_condition)
    }
}

/// The number in `AC-2`, `ac-2` or `2`.
pub(super) fn number(id: &str) -> Option<u64> {
    id.to_ascii_uppercase().trim_start_matches("AC-").parse().ok()
}

fn id_of(number: u64) -> String {
    format!("AC-{number}")
}

fn next(last: &mut Option<u64>) -> u64 {
    *last.insert(last.unwrap_or(0).saturating_add(1))
}
