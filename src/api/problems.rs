//! What is wrong with one part of a running board, for `kanban::config::info`.

use std::sync::{Mutex, PoisonError};

#[derive(Default)]
pub struct Problems(Mutex<Vec<String>>);

impl Problems {
    /// Logs those that are new.
    pub fn replace(&self, problems: Vec<String>) {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        for problem in problems.iter().filter(|problem| !known.contains(problem)) {
            tracing::warn!("{problem}");
        }
        *known = problems;
    }

    pub fn list(&self) -> Vec<String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}
