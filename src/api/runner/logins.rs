//! Whether the person whose run it is can still log in.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::tokens::invitations::Invitations;

/// It is asked for every run, with most calls of any run.
const KNOWN_FOR: Duration = Duration::from_millis(200);

pub struct Logins {
    invitations: Invitations,
    known: Mutex<Option<(Instant, BTreeSet<String>)>>,
}

impl Logins {
    pub fn of(invitations: Invitations) -> Self {
        Self { invitations, known: Mutex::default() }
    }

    /// False if that cannot be told.
    pub fn have_ended(&self, person: &Option<String>) -> bool {
        let Some(person) = person else { return false };
        let mut known = self.known.lock();
        if known
            .as_ref()
            .is_some_and(|(at, names)| at.elapsed() < KNOWN_FOR && names.contains(person))
        {
            return false;
        }
        let Ok(people) = self.invitations.list() else { return false };
        let names =
            people.into_iter().filter(|(_, access)| access.logins > 0).map(|(name, _)| name);
        !known.insert((Instant::now(), names.collect())).1.contains(person)
    }
}
