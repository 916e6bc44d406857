//! What this machine remembers of a ticket's agent from one attempt to the next.
//!
//! Losing it is harmless: the next agent starts from the brief, and asks again.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::drivers::Tally;
use crate::board::{Id, Stamp};
use crate::files;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    #[serde(skip)]
    file: PathBuf,
    /// A digest of the profile and the folder, since only they can continue the session.
    holder: String,
    pub session: Option<Session>,
    /// The questions for permission whose answers have not been used, by the request's digest.
    pub asked: BTreeMap<String, Id>,
}

/// One that has been given its brief.
#[derive(Clone, Serialize, Deserialize)]
pub struct Session {
    /// The host's name for it.
    pub id: String,
    /// What the host has counted over all its attempts.
    pub total: Tally,
    /// It has had all the ticket's news until then.
    pub heard_until: Stamp,
}

impl Conversation {
    pub fn load(file: PathBuf, holder: String) -> Self {
        let stored =
            fs::read(&file).ok().and_then(|json| serde_json::from_slice::<Self>(&json).ok());
        Self {
            file,
            holder: holder.clone(),
            ..stored.filter(|it| it.holder == holder).unwrap_or_default()
        }
    }

    /// With only the answers that an earlier one has not used.
    pub fn anew(file: PathBuf, holder: String) -> Self {
        Self { session: None, ..Self::load(file, holder) }
    }

    pub fn save(&self) {
        // A file that is replaced keeps its permissions.
        files::open_private(&self.file, File::options().append(true))
            .and_then(|_| files::replace(&self.file, &serde_json::to_vec(self)?))
            .ok();
    }
}
