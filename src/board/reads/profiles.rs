//! Which of a run's profiles works on a ticket.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::board::ticket::Ticket;
use crate::board::{Reader, Slots};
use crate::text;

/// The agents that a run can start.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Routing {
    /// The one for every ticket that no profile takes.
    pub agent: String,
    /// Those of run.profiles, in order.
    #[serde(default)]
    pub profiles: Vec<ProfileRoute>,
}

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct ProfileRoute {
    pub name: String,
    /// It takes the tickets that have all of these. With none, only those assigned to it.
    #[serde(default)]
    pub labels: Vec<String>,
}

impl Routing {
    pub fn names(&self) -> Vec<String> {
        self.profiles.iter().map(|profile| profile.name.clone()).collect()
    }

    /// `None` if the ticket belongs to a profile that this run lacks.
    pub fn agent_for(&self, ticket: &Ticket) -> Option<&str> {
        if let Some(name) = self.assigned(ticket) {
            return self.named(name);
        }
        let has = |label: &String| ticket.labels.iter().any(|own| text::same(own, label));
        let fits =
            |profile: &&ProfileRoute| !profile.labels.is_empty() && profile.labels.iter().all(has);
        Some(self.profiles.iter().find(fits).map_or(&self.agent, |profile| &profile.name))
    }

    /// The profile that the ticket is assigned to, or was until a slot took it.
    pub fn assigned<'t>(&self, ticket: &'t Ticket) -> Option<&'t str> {
        let assignee = ticket.assignee.as_deref();
        ticket.kept_profile().or(assignee.filter(|name| self.named(name).is_some()))
    }

    fn named(&self, name: &str) -> Option<&str> {
        self.profiles.iter().map(|profile| profile.name.as_str()).find(|own| *own == name)
    }
}

impl Ticket {
    /// The profile that it stays with, until a person gives it another assignee or none.
    pub(in crate::board) fn kept_profile(&self) -> Option<&str> {
        let profile = self.work()?.profile.as_deref();
        profile.filter(|_| self.is_assigned_to_run() || self.assignee.as_deref() == profile)
    }
}

impl Reader<'_> {
    /// The tickets that `actor` or one of the profiles could start now.
    pub(super) fn ready_with(self, actor: Option<&str>, profiles: &[String], stack: bool) -> Slots {
        let own = profiles.iter().map(|name| self.ready(Some(name), stack));
        own.fold(self.ready(actor, stack), |all, own| all | own)
    }

    pub(super) fn assigned_to_any(self, profiles: &[String]) -> Slots {
        profiles.iter().fold(Slots::new(), |all, name| all | self.board.assigned_to(Some(name)))
    }
}
