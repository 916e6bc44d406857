//! What is wrong with one part of a running board, for `kanban::config::info`.

use parking_lot::Mutex;

#[derive(Default)]
pub struct Problems(Mutex<Vec<String>>);

impl Problems {
    /// Logs those that are new.
    pub fn replace(&self, problems: Vec<String>) {
        let mut known = self.0.lock();
        for problem in problems.iter().filter(|problem| !known.contains(problem)) {
            tracing::warn!("{problem}");
        }
        *known = problems;
    }

    pub fn list(&self) -> Vec<String> {
        self.0.lock().clone()
    }
}
