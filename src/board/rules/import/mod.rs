//! Bringing a whole backlog onto the board.

mod fitting;
mod foreign;
mod identity;
mod link_graph;
mod mapping;
mod own;
mod record;
mod timeline;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use fitting::checkbox;
use mapping::Mapping;
pub use mapping::{Mapped, means_canceled};
pub use record::{Record, Remark};

use super::{Draft, Step, limits};
use crate::board::event::Happening;
use crate::board::ticket::{Activity, Ticket};
use crate::board::{EventKind, Field, Id, Reader, Slot};
use crate::error::{Error, Result};
use crate::text;

pub const MOST_TICKETS: usize = 50_000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backlog {
    Records {
        system: String,
        records: Vec<Record>,
    },
    /// Those of another kanban board, as it stores them.
    Tickets(Vec<Ticket>),
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The new tickets, deleted ones included.
    pub created: usize,
    /// Of those, the ones that were deleted or archived there, and are deleted here.
    pub deleted: usize,
    /// What was on the board already.
    pub skipped: usize,
    /// Of those, the ones that gained comments or blockers.
    pub extended: usize,
    pub statuses: Vec<Mapped>,
    pub priorities: Vec<Mapped>,
    /// The new tickets.
    pub tickets: Vec<Arrival>,
    #[serde(default)]
    pub warnings: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Arrival {
    /// Its old id.
    pub from: String,
    pub key: String,
}

/// What both kinds of backlog need on their way to being tickets.
struct Intake<'a> {
    reader: Reader<'a>,
    system: &'a str,
    mapping: Mapping<'a>,
    /// Our own tickets come onto an empty board, and so stay exactly as they were.
    is_restoring: bool,
    warnings: Vec<String>,
}

impl Backlog {
    pub fn check_size(&self) -> Result<()> {
        let count = match self {
            Self::Records { records, .. } => records.len(),
            Self::Tickets(tickets) => tickets.len(),
        };
        limits::count("the backlog", count, MOST_TICKETS)
    }
}

impl Intake<'_> {
    fn warn(&mut self, name: &str, what: &str) {
        self.warnings.push(format!("{}: {what}", text::excerpt(name)));
    }

    /// Makes the links sound. Returns what a ticket lost: its id, the link's name, and a text.
    fn settle(
        &mut self,
        tickets: &mut [Ticket],
        names: &HashMap<Id, String>,
    ) -> Vec<(Id, &'static str, String)> {
        let board = self.reader.board;
        // A link between two tickets that are here already is missing because it was removed here.
        for ticket in tickets.iter_mut().filter(|ticket| board.by_id(&ticket.id).is_some()) {
            ticket.blocked_by.retain(|id| names.contains_key(id) && board.by_id(id).is_none());
        }
        let name = |id: &Id| {
            let key = || board.by_id(id).map_or_else(|| id.to_string(), |at| board[at].key.clone());
            names.get(id).cloned().unwrap_or_else(key)
        };
        let losses = link_graph::settle(board, tickets).into_iter().map(|settled| {
            let ((link, outcome), other) = (settled.flaw.explain(name), name(&settled.other));
            let what = format!("its {} {} {outcome}", link.to_lowercase(), text::excerpt(&other));
            self.warn(&name(&settled.ticket), &what);
            (settled.ticket, link, other)
        });
        losses.collect()
    }
}

impl Draft<'_> {
    /// Each of `map` reads `Their status=our column`. The guards on agents' moves do not apply.
    pub fn import(
        &mut self,
        backlog: Backlog,
        map: &[String],
        actor: &Option<String>,
    ) -> Result<Report> {
        backlog.check_size()?;
        let (actor, before) = (limits::actor(actor)?, self.board.clone());
        let system = match &backlog {
            Backlog::Records { system, .. } => limits::name("system", system)?.to_owned(),
            Backlog::Tickets(_) => "kanban".into(),
        };
        let is_restoring = matches!(backlog, Backlog::Tickets(_)) && before.cards.is_empty();
        let mut intake = Intake {
            reader: Reader { board: &before, settings: self.settings, now: self.now },
            system: &system,
            mapping: Mapping::new(self.settings, map)?,
            is_restoring,
            warnings: Vec::new(),
        };
        let tickets = match backlog {
            Backlog::Records { records, .. } => intake.convert(records)?,
            Backlog::Tickets(tickets) => intake.adopt(tickets)?,
        };
        let ([statuses, priorities], mut warnings) =
            (intake.mapping.tally(), intake.mapping.warnings());
        warnings.append(&mut intake.warnings);
        let mut report = Report { statuses, priorities, warnings, ..Report::default() };

        let (known, mut new): (Vec<_>, Vec<_>) =
            tickets.into_iter().partition(|ticket| before.by_id(&ticket.id).is_some());
        let old_names = new.iter().map(|ticket| match ticket.source.get() {
            Some(source) if ticket.key.is_empty() => source.id.clone(),
            _ => ticket.key.clone(),
        });
        let old_names = old_names.collect_vec();
        if is_restoring {
            self.board.restored_at = Some(self.at);
        } else {
            self.make_ours(&mut new, &actor)?;
        }
        for (ticket, from) in new.into_iter().zip(old_names) {
            report.created += 1;
            report.deleted += usize::from(!ticket.is_live());
            report.tickets.push(Arrival { from, key: ticket.key.clone() });
            self.add_imported(ticket, &actor);
        }
        for theirs in known {
            report.skipped += 1;
            let slot = before.by_id(&theirs.id);
            report.extended +=
                usize::from(slot.is_some_and(|slot| self.extend(slot, theirs, &actor)));
        }
        Ok(report)
    }

    /// Gives out keys and places, and ends each timeline with the import. That entry is what
    /// readers of the feed see, since the rest lies behind their cursors.
    fn make_ours(&mut self, tickets: &mut [Ticket], actor: &str) -> Result<()> {
        let (prefix, unused) = (&self.settings.id_prefix, self.board.next_number());
        let free_number = |ticket: &Ticket| {
            ticket.number().filter(|n| *n >= unused && ticket.key == format!("{prefix}-{n}"))
        };
        let mut last = tickets.iter().filter_map(free_number).max().unwrap_or(unused - 1);
        let mut kept = HashSet::new();
        let end = self.board.orders().into_iter().max().unwrap_or(0);
        for ticket in tickets {
            let mut changes = vec![timeline::change(Field::Source, (), &ticket.source)];
            if !free_number(ticket).is_some_and(|number| kept.insert(number)) {
                last = last.checked_add(1).ok_or_else(|| Error::invalid("no key is left"))?;
                let old = std::mem::replace(&mut ticket.key, format!("{prefix}-{last}"));
                changes.extend(
                    (!old.is_empty()).then(|| timeline::change(Field::Key, old, &ticket.key)),
                );
            }
            if ticket.order > 0 {
                ticket.order = ticket.order.saturating_add(end);
            }
            self.at = self.at.max(ticket.updated_at.plus_millis(1));
            ticket.updated_at = self.at;
            let mark = ticket.history().filter(|(_, one)| one.field == Field::Source).count();
            let entry =
                timeline::entry(ticket, EventKind::Updated, actor, self.at, &mark.to_string());
            timeline::append(ticket, Activity { changes: Some(changes.into()), ..entry });
        }
        Ok(())
    }

    /// One event for the ticket, and none for what it went through.
    fn add_imported(&mut self, ticket: Ticket, actor: &str) {
        // The journal needs the order, which the board takes out of the ticket.
        self.steps.push(Step::Put { before: None, after: Arc::new(ticket.clone()) });
        let entered = ticket.lane().map(str::to_owned);
        let slot = self.board.put(ticket);
        if entered.is_some() {
            let (kind, actor) = (EventKind::Created, Some(actor.into()));
            let what =
                Happening { kind, at: self.at, actor, entered, activity: None, comment: None };
            self.happenings.push((slot, what));
        }
    }

    /// Adds the comments and the blockers that are new, and says whether there were any.
    fn extend(&mut self, slot: Slot, theirs: Ticket, actor: &str) -> bool {
        let ours = &self.board[slot];
        let held: HashSet<_> = ours.comments.iter().map(|comment| &comment.id).collect();
        let comments = theirs.comments.iter().filter(|one| !held.contains(&one.id)).collect_vec();
        let blockers = ours.blocked_by.iter().chain(&theirs.blocked_by).unique().cloned();
        let blockers = blockers.collect_vec();
        if comments.is_empty() && blockers == ours.blocked_by {
            return false;
        }
        let mut edit = self.open_beside(slot, actor);
        for comment in comments {
            let said = timeline::said(&edit.ticket, comment, edit.at);
            timeline::append(&mut edit.ticket, said);
            edit.ticket.comments.push_back(comment.clone());
        }
        self.set_blocker_ids(&mut edit, blockers).ok();
        if edit.has_changed(Field::BlockedBy) {
            self.record(&mut edit, EventKind::Updated);
        } else {
            edit.announce(EventKind::Updated);
        }
        self.save(edit);
        true
    }
}
