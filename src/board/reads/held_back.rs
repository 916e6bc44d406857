//! Why the tickets of the ready column are not ready.

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::marks::Mark;
use super::route::Route;
use crate::board::{Reader, slots};
use crate::error::Result;
use crate::settings::Role;

const MOST_KEYS: usize = 10;

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Readiness {
    /// The ready column, if the board has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
    /// How many tickets can be claimed now.
    pub ready: usize,
    /// The rest of the ready column, each ticket under one reason.
    pub held_back: Vec<HeldBack>,
    /// The active column, while its limit keeps the actor from claiming.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub full: Option<FullColumn>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct HeldBack {
    pub reason: HeldBackReason,
    pub total: usize,
    /// The first ten.
    pub keys: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HeldBackReason {
    Assigned,
    Blocked,
    OnHold,
    Waiting,
    OpenChildren,
    Lapsed,
    Sample,
    WipLimit,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct FullColumn {
    pub status: String,
    pub wip_limit: usize,
    pub ticket_count: usize,
}

impl Reader<'_> {
    /// What is assigned to one of `profiles` is ready too.
    pub fn readiness(
        self,
        actor: Option<&str>,
        profiles: &[String],
        route: &Route,
    ) -> Result<Readiness> {
        let Some(status) = self.settings.role(Role::Ready) else { return Ok(Readiness::default()) };
        let (mut ready, mut rest) =
            (self.ready_with(actor, profiles, route.stack), self.lane(Role::Ready));
        route.narrow(self.board, &mut ready)?;
        route.narrow(self.board, &mut rest)?;
        rest -= &ready;
        let marks = self.marks();
        let of_others = &rest
            - self.board.assigned_to(None)
            - self.board.assigned_to(actor)
            - self.assigned_to_any(profiles);
        // An assignee comes late, since freeing a ticket that waits for something else is no help.
        let causes = [
            (HeldBackReason::Sample, &marks[Mark::Sample]),
            (HeldBackReason::Waiting, &marks[Mark::Waiting]),
            (HeldBackReason::OnHold, &marks[Mark::OnHold]),
            (HeldBackReason::OpenChildren, &marks[Mark::Heading]),
            (HeldBackReason::Blocked, &marks[Mark::blocked(route.stack)]),
            (HeldBackReason::Lapsed, &marks[Mark::GivenUp]),
            (HeldBackReason::Assigned, &of_others),
            (HeldBackReason::WipLimit, &rest.clone()),
        ];
        let held_back = causes.into_iter().filter_map(|(reason, members)| {
            let found = &rest & members;
            rest -= members;
            let first = self.board.in_lane(status, &found).take(MOST_KEYS);
            let keys = first.map(|(slot, _)| self.board[slot].key.clone()).collect();
            (!found.is_empty()).then(|| HeldBack { reason, total: slots::count(&found), keys })
        });
        Ok(Readiness {
            status: Some(status.into()),
            ready: slots::count(&ready),
            held_back: held_back.sorted_by_key(|group| group.reason).collect(),
            full: self.full_column(actor),
        })
    }

    fn full_column(self, actor: Option<&str>) -> Option<FullColumn> {
        let status = self.settings.role(Role::Active)?;
        let (wip_limit, ticket_count) =
            (self.reached_limit(status, actor)?, self.board.lane(status).len());
        Some(FullColumn { status: status.into(), wip_limit, ticket_count })
    }
}
