//! Bringing a whole backlog onto the board.
//!
//! A record is a ticket that is here if it has the same id, and the same title or time of creation.
//! If at least half of those with known ids match so, one with no such time may also have been
//! renamed. So issue 1 of a second repository is a new ticket. What has changed since is told by
//! the fingerprints in `source.baseline`, which hold no text, or else by the timeline.
//!
//! A hierarchy deeper than two goes under its top ancestor. A link to a missing ticket, or one that
//! closes a cycle, is dropped with a warning. No new ticket counts as a proposal, and neither WIP
//! limits nor `accept_by` apply.

mod baseline;
mod fitting;
mod foreign;
mod groupings;
mod identity;
mod link_graph;
mod mapping;
mod own;
mod reconcile;
mod record;
mod report;
mod revise;
pub mod size;
mod timeline;
pub mod vocabulary;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use fitting::checkbox;
use link_graph::Held;
pub use mapping::Mapped;
use mapping::{Mapping, Placement};
pub use record::{Milestone, Record, Remark};
use report::{Arrival, Revision};
pub use report::{Conflict, Report};

use super::{Draft, Step, limits};
use crate::board::event::Happening;
use crate::board::grouping::Groupings;
use crate::board::source::Source;
use crate::board::ticket::{Activity, Change, Ticket};
use crate::board::{EventKind, Field, Id, Name, Reader, Stamp};
use crate::error::{Error, Result};
use crate::text;

const MOST_WARNINGS: usize = 1000;

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backlog {
    Records {
        system: String,
        records: Vec<Record>,
        #[serde(default)]
        milestones: Vec<Milestone>,
    },
    /// Those of another kanban board, as it stores them.
    Board {
        tickets: Vec<Ticket>,
        #[serde(default)]
        groupings: Groupings,
    },
}

/// What an import knows of a ticket, besides its fields.
struct Origin<'a> {
    /// Its id or key there.
    name: String,
    status: Placement<'a>,
    priority: Placement<'a>,
    /// Another tool's word for its status, with all else that decides its column.
    word: Option<String>,
    untold: Vec<Name<Field>>,
    changed_at: Option<Stamp>,
    /// A stranger can change its text, and no `--map` has accepted that.
    is_untrusted: bool,
}

type Arrivals<'a> = (Vec<Ticket>, Vec<Origin<'a>>);

/// What both kinds of backlog need on their way to being tickets.
struct Intake<'a> {
    reader: Reader<'a>,
    system: &'a str,
    mapping: Mapping<'a>,
    /// The board's projects and releases, as they are to be.
    groupings: Groupings,
    /// Our own tickets come onto an empty board, and so stay exactly as they were.
    is_restoring: bool,
    /// Each with the name of its ticket.
    warnings: Vec<(String, String)>,
    /// The tickets that have not changed there, and how many warnings there were when that showed.
    hushed: HashMap<String, usize>,
    conflicts: Vec<Conflict>,
    /// The tickets of which the board has a later version than the file.
    outdated: usize,
}

impl<'a> Origin<'a> {
    fn new(name: &str, status: Placement<'a>, priority: Placement<'a>) -> Self {
        let (word, untold, changed_at, is_untrusted) = Default::default();
        Self { name: name.into(), status, priority, word, untold, changed_at, is_untrusted }
    }

    fn is_untold(&self, field: Field) -> bool {
        self.untold.contains(&field.into())
    }
}

impl<'a> Intake<'a> {
    fn warn(&mut self, name: &str, what: &str) {
        self.warnings.push((text::excerpt(name).into(), what.into()));
    }

    /// An earlier import has given the warnings that there are about this ticket so far.
    fn hush(&mut self, name: &str) {
        self.hushed.insert(text::excerpt(name).into(), self.warnings.len());
    }

    /// Makes the links sound. Returns what a ticket lost: its id, the link's name, and a text.
    fn settle(
        &mut self,
        tickets: &mut [Ticket],
        origins: &[Origin<'_>],
        held: Held,
    ) -> Vec<(Id, &'static str, String)> {
        let board = self.reader.board;
        let flaws = link_graph::settle(board, tickets, held);
        let names: HashMap<_, _> = tickets.iter().map(|ticket| &ticket.id).zip(origins).collect();
        let name =
            |id: &Id| names.get(id).map_or_else(|| board.key_of(id), |origin| origin.name.clone());
        let losses = flaws.into_iter().map(|settled| {
            let ((link, outcome), other) = (settled.flaw.explain(name), name(&settled.other));
            let what = format!("its {} {} {outcome}", link.to_lowercase(), text::excerpt(&other));
            self.warn(&name(&settled.ticket), &what);
            (settled.ticket, link, other)
        });
        losses.collect()
    }

    /// Turns each ticket that is here already into what it is to be.
    fn combine(&mut self, tickets: &mut [Ticket], origins: &[Origin<'a>]) {
        let board = self.reader.board;
        for (ticket, origin) in tickets.iter_mut().zip(origins) {
            if let Some(slot) = board.by_id(&ticket.id) {
                *ticket = self.reconcile(&board[slot], ticket, origin);
            } else {
                self.mapping.count_status(&origin.status);
                self.mapping.count_priority(&origin.priority);
            }
        }
        // Their links are sound and so are ours, but both together may not be.
        if tickets.iter().any(|ticket| board.by_id(&ticket.id).is_some()) {
            self.settle(tickets, origins, Held::Kept);
        }
    }

    fn into_report(self) -> Report {
        let ([statuses, priorities], mut warnings) =
            (self.mapping.tally(), self.mapping.warnings());
        warnings.extend((self.outdated > 0).then(|| {
            format!(
                "tickets that are newer here than in the file stay as they are: {}",
                self.outdated
            )
        }));
        let own = self.warnings.into_iter().enumerate();
        let own =
            own.filter(|(place, (name, _))| self.hushed.get(name).is_none_or(|end| place >= end));
        let mut own = own.map(|(_, (name, what))| format!("{name}: {what}"));
        warnings.extend(own.by_ref().take(MOST_WARNINGS));
        warnings.extend(
            Some(own.count()).filter(|more| *more > 0).map(|more| format!("and {more} more")),
        );
        Report { statuses, priorities, warnings, conflicts: self.conflicts, ..Report::default() }
    }
}

impl Draft<'_> {
    /// Each of `map` reads `Their status=our column`. The guards on agents' moves do not apply.
    pub fn import(
        &mut self,
        mut backlog: Backlog,
        map: &[String],
        actor: &Option<String>,
    ) -> Result<Report> {
        backlog.check_size()?;
        if let Backlog::Board { tickets, .. } = &mut backlog {
            self.adopt_people(tickets)?;
        }
        let (actor, before) = (limits::actor(actor)?, self.board.clone());
        let system = match &backlog {
            Backlog::Records { system, .. } => limits::name("system", system)?.to_owned(),
            Backlog::Board { .. } => "kanban".into(),
        };
        let is_restoring = matches!(backlog, Backlog::Board { .. }) && before.cards.is_empty();
        let mut intake = Intake {
            reader: Reader { board: &before, settings: self.settings, now: self.now },
            system: &system,
            mapping: Mapping::new(self.settings, map)?,
            groupings: before.groupings().clone(),
            is_restoring,
            warnings: Vec::new(),
            hushed: HashMap::new(),
            conflicts: Vec::new(),
            outdated: 0,
        };
        let (mut tickets, origins) = match backlog {
            Backlog::Records { records, milestones, .. } => intake.convert(records, &milestones)?,
            Backlog::Board { mut tickets, groupings } => {
                intake.adopt_groupings(&groupings, &mut tickets)?;
                intake.adopt(tickets)?
            }
        };
        intake.combine(&mut tickets, &origins);
        let groupings = std::mem::take(&mut intake.groupings);
        let mut report = intake.into_report();
        [report.projects, report.releases] = self.put_imported_groupings(groupings, &tickets);

        let named = tickets.into_iter().zip(origins).map(|(ticket, origin)| (ticket, origin.name));
        let (known, new): (Vec<_>, Vec<_>) =
            named.partition(|(ticket, _)| before.by_id(&ticket.id).is_some());
        let (mut new, old_names): (Vec<_>, Vec<_>) = new.into_iter().unzip();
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
        let mut baselines = Vec::new();
        for (wanted, name) in known {
            report.skipped += 1;
            let Some(slot) = before.by_id(&wanted.id) else { continue };
            let source = wanted.source.clone();
            let fields = self.revise(slot, wanted, &Source::new(&system, &name), &actor);
            if !fields.is_empty() {
                let fields = fields.into_iter().map(Into::into).collect();
                report.updated.push(Revision { key: before[slot].key.clone(), fields });
                size::within(report.updated.len(), size::MOST_REVISED, "changed tickets")?;
            } else if source != before[slot].source {
                baselines.push((slot, source));
            }
        }
        // These only spare a later import a doubt, so those over the limit can wait for it.
        for (slot, source) in baselines.into_iter().take(size::MOST_REVISED - report.updated.len())
        {
            self.put(Ticket { source, ..self.board[slot].clone() });
        }
        report.extended = report.updated.len();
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
            let source = ticket.source.get().map(|own| Source::new(&own.system, &own.id));
            let mut changes = vec![Change::new(Field::Source, (), source)];
            if !free_number(ticket).is_some_and(|number| kept.insert(number)) {
                last = last.checked_add(1).ok_or_else(|| Error::invalid("no key is left"))?;
                let old = std::mem::replace(&mut ticket.key, format!("{prefix}-{last}"));
                changes
                    .extend((!old.is_empty()).then(|| Change::new(Field::Key, old, &ticket.key)));
            }
            if ticket.order > 0 {
                ticket.order = ticket.order.saturating_add(end);
            }
            self.at = self.at.max(ticket.updated_at.plus_millis(1));
            ticket.updated_at = self.at;
            let mark = ticket.history().filter(|(_, one)| one.field == Field::Source).count();
            let entry =
                timeline::entry(ticket, EventKind::Updated, actor, self.at, &mark.to_string());
            ticket.append(Activity { changes: Some(changes.into()), ..entry });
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
}
