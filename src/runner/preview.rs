//! What a run would start on, and why it would start nothing.

use std::sync::Arc;

use super::{NO_CHECK, Run};
use crate::api::config::GetInfo;
use crate::api::inbox::GetReadiness;
use crate::api::work::{GetUpcoming, RoutedOrder};
use crate::board::reads::held_back::Readiness;
use crate::board::sharing::LandBy;
use crate::error::Result;
use crate::repo::work::Repository;
use crate::text;

impl Run {
    /// The base, what is shared, and the check. A run without worktrees has none of them.
    pub fn opening_lines(&self) -> Vec<String> {
        let Some(repository) = &self.repository else { return Vec::new() };
        let check =
            self.settings.check.as_deref().map_or(NO_CHECK.into(), |check| {
                format!("The check is `{}`.", text::one_line(check))
            });
        [about_base(repository)].into_iter().chain(self.about_sharing()).chain([check]).collect()
    }

    /// What leaves this clone, and where work lands.
    fn about_sharing(&self) -> Option<String> {
        let remote = self.repository.as_ref()?.remote();
        let landing = match (self.settings.land, remote.takes_branches, self.gate.is_afar) {
            (_, false, false) => return None,
            (LandBy::Push, ..) => " Accepted work is pushed to the base.",
            (LandBy::Pr, ..) => " Accepted work gets a pull request.",
            (LandBy::Local, true, true) => " Accepted work lands in the board's own repository.",
            (_, true, false) => " They hold all that the base has here, pushed or not.",
            (LandBy::Local, false, true) => " Accepted work lands here.",
            _ => "",
        };
        Some(match remote.takes_branches {
            true => format!("Branches are pushed to {}.{landing}", remote.name()),
            false => format!(
                "Branches stay in this clone, so the board cannot show their changes; --share-branches pushes them.{landing}"
            ),
        })
    }

    /// The tickets that could start now, in order, each with its branch.
    pub async fn upcoming(&self) -> anyhow::Result<Vec<(RoutedOrder, Option<String>)>> {
        let orders = self.board.call(&GetUpcoming(self.orders.scope())).await?.orders;
        let with_branch = |routed: RoutedOrder| {
            let order = &routed.order;
            let name = |repository: &Arc<Repository>| {
                order
                    .work
                    .branch
                    .clone()
                    .map_or_else(|| repository.free_name(&order.key, &order.id.to_string()), Ok)
            };
            let branch = self.repository.as_ref().map(name).transpose()?;
            Ok((routed, branch))
        };
        orders.into_iter().map(with_branch).collect()
    }

    /// A heading, and a line for each reason that keeps tickets in the ready column.
    pub async fn explain_idleness(&self) -> Result<Vec<String>> {
        if let Some(problem) = self.board.call(&GetInfo {}).await?.missing_problem {
            return Ok(vec![format!("Nothing would start: {problem}.")]);
        }
        let route = self.orders.route.clone();
        let is_narrowed = route.is_narrow();
        let Readiness { status, held_back, .. } = self
            .board
            .call(&GetReadiness { actor: None, profiles: self.orders.routing.names(), route })
            .await?;
        let ready = status.unwrap_or_default();
        if held_back.is_empty() {
            let which = if is_narrowed { " that the flags allow" } else { "" };
            return Ok(vec![format!("No ticket is ready: {ready} has none{which}.")]);
        }
        let lines = held_back.iter().map(|group| format!("  {group}"));
        Ok([format!("No ticket is ready. In {ready}:")].into_iter().chain(lines).collect())
    }
}

pub(super) fn about_base(repository: &Repository) -> String {
    let (base, name) = (repository.shown_base(), repository.base_name());
    let gap = match repository.remote().has_base {
        true => repository.unpushed().map(|count| {
            format!(" Your {name} is {count} ahead of it, and agents start without that.")
        }),
        false => repository.lag().map(|(upstream, count)| {
            format!(
                " It is {count} commit{} behind {upstream}; pull, or agents start without that.",
                if count == 1 { "" } else { "s" }
            )
        }),
    };
    format!("The base is {base}.{}", gap.unwrap_or_default())
}
