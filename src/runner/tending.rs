//! Looking after branches that no agent is on: new commits, landings, stale stacks, and worktrees
//! that can go.

use std::collections::{HashMap, HashSet};
use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use itertools::Itertools;
use tokio::task::spawn_blocking;

use super::gate::Gate;
use super::{flags, inspection};
use crate::api::work::{Agenda, Closed, GetAgenda};
use crate::board::Id;
use crate::board::reads::run_queue::WorkOrder;
use crate::board::rules::work::{Findings, ReportWork};
use crate::error::Error;
use crate::repo::work::{Branch, Repository, Tips};

const AT_MOST_EVERY: Duration = Duration::from_secs(1);
/// Rounds grow longer with the board, so they also grow rarer.
const REST_PER_BRANCH: Duration = Duration::from_millis(40);
const AT_LEAST_EVERY: Duration = Duration::from_secs(30);

/// All that the last look at a branch depended on.
#[derive(PartialEq)]
struct Look {
    order: WorkOrder,
    tip: Option<String>,
    base: String,
    has_check: bool,
}

pub struct Tending {
    gate: Arc<Gate>,
    repository: Arc<Repository>,
    pub due: Instant,
    base: String,
    looks: HashMap<Id, Look>,
    /// The tickets that may have a worktree.
    worktrees: HashSet<Id>,
    /// Those whose worktree had to stay, and whether their work had landed then.
    kept: HashSet<(Id, bool)>,
    /// For the person, each once.
    pub complaints: Vec<String>,
    /// The last round left a branch out, since another process had it.
    pub was_locked_out: bool,
}

impl Tending {
    pub fn new(gate: Arc<Gate>, repository: Arc<Repository>) -> Self {
        let worktrees =
            repository.tickets_with_worktrees().iter().map(|id| id.as_str().into()).collect();
        let (looks, kept, complaints) = Default::default();
        Self {
            gate,
            repository,
            due: Instant::now(),
            base: String::new(),
            looks,
            worktrees,
            kept,
            complaints,
            was_locked_out: false,
        }
    }

    pub fn note_start(&mut self, ticket: &Id) {
        self.worktrees.insert(ticket.clone());
        self.kept.retain(|(other, _)| other != ticket);
    }

    /// Then the board may not know that a blocker has landed.
    pub fn has_base_moved(&self) -> anyhow::Result<bool> {
        Ok(self.repository.base_commit()? != self.base)
    }

    /// Goes on until the board has all that git can tell.
    pub async fn tend(&mut self) -> anyhow::Result<()> {
        self.due = Instant::now() + AT_MOST_EVERY;
        while !self.gate.stopping.is_cancelled() {
            let Tips { base, branches } = self.repository.tips()?;
            // Work that had landed may have gone with a reset of the base.
            let with_landed = base != self.base && !self.repository.has_only_advanced(&base)?;
            let request =
                GetAgenda { worktrees: self.worktrees.iter().cloned().collect(), with_landed };
            let Agenda { watched, closed } = self.gate.board.call(&request).await?;
            let ids: HashSet<&Id> = watched.iter().map(|order| &order.id).collect();
            self.looks.retain(|id, _| ids.contains(id));
            // Work for another base lands there, and is carried over to that.
            let names = watched.iter().filter_map(|order| order.work.base.clone()).unique();
            let others = names.filter(|name| name != self.repository.base_name());
            let bases: HashMap<String, String> = others
                .filter_map(|name| Some((name.clone(), self.repository.branch_tip(&name)?)))
                .collect();
            let rest = REST_PER_BRANCH * u32::try_from(watched.len().max(branches.len()))?;
            let has_check = self.gate.has_check();
            let tip = |order: &WorkOrder| branches.get(order.work.branch.as_ref()?).cloned();
            let looks = watched.into_iter().map(|order| Look {
                tip: tip(&order),
                base: order
                    .work
                    .base
                    .as_ref()
                    .and_then(|name| bases.get(name))
                    .unwrap_or(&base)
                    .clone(),
                order,
                has_check,
            });
            let due =
                looks.filter(|look| self.looks.get(&look.order.id) != Some(look)).collect_vec();
            let (is_any_due, mut has_looked) = (!due.is_empty(), false);
            for look in due {
                has_looked |= !self.gate.stopping.is_cancelled() && self.look_at(look).await?;
            }
            if !has_looked {
                self.was_locked_out = is_any_due;
                self.sweep(closed).await?;
                if base != self.base {
                    self.repository.note_base(&base)?;
                }
                (self.base, self.due) =
                    (base, Instant::now() + rest.clamp(AT_MOST_EVERY, AT_LEAST_EVERY));
                break;
            }
        }
        Ok(())
    }

    /// Returns false while another run has the branch.
    async fn look_at(&mut self, look: Look) -> anyhow::Result<bool> {
        let order = &look.order;
        let Some(branch) = self.repository.try_branch(&order.id.to_string())? else {
            return Ok(false);
        };
        let is_same_work = |last: &&Look| {
            last.tip == look.tip
                && last.order.work.landed.is_none()
                && last.order.work.head == order.work.head
        };
        let searched = self.looks.get(&order.id).filter(is_same_work).map(|last| last.base.clone());
        if let Err(cause) = look_at(&self.gate, branch, order, &look.base, searched).await? {
            self.complaints.push(format!("{}: cannot look after its branch: {cause}", order.key));
        }
        self.worktrees.insert(order.id.clone());
        self.looks.insert(order.id.clone(), look);
        Ok(true)
    }

    async fn sweep(&mut self, closed: Vec<Closed>) -> anyhow::Result<()> {
        let pending = closed.into_iter().map(|Closed { id, landed }| (id, landed));
        for (id, landed) in pending.filter(|closed| !self.kept.contains(closed)).collect_vec() {
            let Some(mut branch) = self.repository.try_branch(&id.to_string())? else { continue };
            if spawn_blocking(move || branch.remove_worktree(landed)).await?.unwrap_or(false) {
                self.worktrees.remove(&id);
            } else {
                self.kept.insert((id, landed));
            }
        }
        Ok(())
    }
}

/// Tells the board what is new on one branch. The inner error is git's.
pub async fn look_at(
    gate: &Gate,
    mut branch: Branch,
    order: &WorkOrder,
    base: &str,
    searched: Option<String>,
) -> Result<io::Result<()>, Error> {
    let (own, onto) = (order.clone(), base.to_owned());
    // Settings that cannot be read must not pass for ones that protect nothing.
    let settings = gate.settings().map_err(io::Error::other);
    let inspect = move || {
        let found = inspection::inspect(&mut branch, &own, &onto, searched.as_deref()).and_then(
            |mut found| {
                if searched.is_none() || found.tip != own.work.head {
                    flags::add(&mut found, &branch, &settings?)?;
                }
                Ok(found)
            },
        );
        (found, branch)
    };
    let (findings, branch) = spawn_blocking(inspect).await.map_err(Error::internal)?;
    let mut findings = match findings {
        Ok(findings) => Findings { has_check: gate.has_check(), ..findings },
        Err(cause) => return Ok(Err(cause)),
    };
    // Work stays with its base for as long as that exists.
    let own = branch.repository.base_name();
    findings.work.base = match order.work.base.as_deref() {
        Some(other) if other != own && !branch.repository.exists(other) => Some(own.into()),
        Some(named) => Some(named.into()),
        None => findings.work.base,
    };
    let has_moved = findings.tip.is_some() && findings.tip != order.work.head;
    let is_news =
        has_moved || !order.inspected || findings.conflict.is_some() || findings.work != order.work;
    if is_news || findings.has_check && order.is_unchecked {
        let known = Some(order.work.clone());
        gate.board
            .call(&ReportWork { id: order.id.clone(), attempt: None, known, findings })
            .await?;
    }
    Ok(Ok(()))
}
