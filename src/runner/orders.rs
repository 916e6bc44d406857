//! What the person asked of a run.

use std::time::Duration;

use super::gate::{GateSettings, Overrides};
use crate::board::budget::Budget;
use crate::board::reads::profiles::Routing;
use crate::board::reads::route::Route;
use crate::board::reads::run_queue::Scope;
use crate::board::review::Acceptor;
use crate::board::sharing::LandBy;
use crate::settings::{AcceptBy, Role, Settings};

/// The flags of `kanban run` describe each.
pub struct Orders {
    pub agents: u8,
    pub route: Route,
    pub routing: Routing,
    pub budget: Budget,
    pub reviewer: Option<String>,
    pub accept: Acceptor,
    pub base: Option<String>,
    pub overrides: Overrides,
    pub no_worktree: bool,
    pub timeout: Duration,
    pub attempts: u32,
    pub pause: Duration,
    pub linger: Duration,
    pub patience: Duration,
    pub once: bool,
}

impl Orders {
    pub(super) fn scope(&self) -> Scope {
        let Orders { route, routing, budget, reviewer, accept, .. } = self;
        Scope {
            route: route.clone(),
            routing: routing.clone(),
            ticket_budget: budget.of_ticket(),
            reviewer: reviewer.clone(),
            accept: *accept,
        }
    }
}

/// Fails unless the board has the columns for such a run, and work can be accepted in that way.
pub(super) fn expect_fit(
    has_reviewer: bool,
    accept: Acceptor,
    own: &GateSettings,
    board: &Settings,
) -> anyhow::Result<()> {
    board.require(Role::Ready).and(board.require(Role::Active))?;
    if has_reviewer || accept != Acceptor::Person {
        board.require(Role::Review)?;
    }
    let lack = match accept {
        Acceptor::Person => return Ok(()),
        _ if own.check.is_none() => "a check, and `run.check` is not set",
        Acceptor::Reviewer if !has_reviewer => "a reviewer, and `run.reviewer` is not set",
        _ if own.land == LandBy::Off => "landing, and `run.land` is off",
        _ if board.accept_by == AcceptBy::User => "another setting than `accept_by: user`",
        _ => return Ok(()),
    };
    anyhow::bail!("to accept work with no person, `run.accept` needs {lack}")
}
