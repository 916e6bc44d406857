//! Choosing the rows of `ticket::list` and `board::get`.

use itertools::{Either, Itertools};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::order::Place;
use super::sort::Sort;
use super::team_filters::TeamFilters;
use super::view::TicketRow;
use crate::board::index::Group;
use crate::board::rules::limits;
use crate::board::search::Query;
use crate::board::ticket::Ticket;
use crate::board::{Reader, Slot, Slots, Stamp, slots};
use crate::error::Result;
use crate::text::given;

/// The filters that both reads take. Those of the list alone are in `team_filters`.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Filters {
    /// Only tickets changed after this: a timestamp, a UTC date, or an age such as 12h.
    pub updated_since: Option<String>,
    /// Only tickets with this assignee; "" for the unassigned.
    pub assignee: Option<String>,
    /// Only tickets with this priority.
    pub priority: Option<String>,
    /// Only tickets with this label, in any case.
    pub label: Option<String>,
    /// Words or parts of words that must all occur in the ticket's text, whatever their case and
    /// accents; also "a phrase" and -word. A key, number or old id puts that ticket first.
    pub query: Option<String>,
    /// Also return deleted tickets.
    #[serde(default)]
    pub include_deleted: bool,
}

/// The tickets that match.
#[derive(Clone)]
pub struct Selection<'a> {
    pub(super) reader: Reader<'a>,
    pub(super) slots: Slots,
    pub(super) query: Option<Query>,
    /// The ticket whose key the query is.
    named: Option<Slot>,
    /// They are listed as they would be claimed.
    is_queue: bool,
}

impl<'a> Selection<'a> {
    pub fn new(reader: Reader<'a>, filters: &Filters, team: &TeamFilters) -> Result<Self> {
        let board = reader.board;
        let with_deleted = team.deleted.unwrap_or(filters.include_deleted);
        let query =
            given(&filters.query).map(|typed| limits::sentence("query", typed)).transpose()?;
        let mut selection = Self {
            reader,
            slots: if with_deleted { board.all() } else { board.live() },
            query: query.map(Query::read),
            named: query.and_then(|name| board.lookup(name).ok().flatten()),
            is_queue: team.ready == Some(true),
        };
        if let Some(since) = Stamp::argument("updated_since", &filters.updated_since, reader.now)? {
            selection.keep_updated(since);
        }
        if filters.assignee.is_some() {
            selection.slots &= board.assigned_to(given(&filters.assignee));
        }
        if let Some(name) = given(&filters.priority) {
            let priority = reader.settings.priority(name).unwrap_or(name);
            selection.slots &= board.group(Group::Priority(priority.into()));
        }
        if let Some(label) = given(&filters.label) {
            selection.slots &= board.group(Group::label(label));
        }
        selection.keep_for_team(team, given(&filters.assignee))?;
        if let Some(query) = &selection.query {
            let named = selection.named.filter(|slot| selection.slots.contains(*slot));
            selection.slots = query.filter(board, selection.slots);
            selection.slots.extend(named);
        }
        Ok(selection)
    }

    pub fn in_status(&self, status: &str) -> Self {
        let mut narrower = self.clone();
        narrower.slots &= self.reader.board.group(Group::Status(status.into()));
        narrower
    }

    pub fn keep_done_since(&mut self, since: Stamp) {
        let reader = self.reader;
        self.slots &= reader.finished();
        self.keep_updated(since);
        self.keep(|ticket| reader.finished_at(ticket) > since);
    }

    pub fn total(&self) -> usize {
        slots::count(&self.slots)
    }

    /// The ticket that the query names comes first, unless another order was asked for.
    pub fn page(&self, sort: Option<Sort>, offset: usize, limit: usize) -> Vec<Place> {
        let board = self.reader.board;
        let leads = sort.map_or(!self.is_queue, |sort| sort == Sort::Relevance);
        let named = self.named.filter(|slot| leads && self.slots.contains(*slot));
        let others = &self.slots - Slots::from_iter(named);
        if let Some(sort) = sort {
            let sorted = named.into_iter().chain(self.sorted(sort, others));
            return board.places(sorted.skip(offset).take(limit).collect());
        }
        let others = if self.is_queue {
            Either::Left(self.reader.in_claim_order(others))
        } else {
            Either::Right(board.in_lanes(&others))
        };
        let named = named.map(|slot| (slot, board.order(slot)));
        named.into_iter().chain(others).skip(offset).take(limit).collect()
    }

    pub fn rows(&self, places: Vec<Place>, compact: bool) -> Vec<TicketRow> {
        let row = |place: Place| {
            let ticket = &self.reader.board[place.0];
            self.reader.row(
                place,
                compact,
                self.query.as_ref().and_then(|query| query.matched(ticket)),
            )
        };
        places.into_iter().map(row).collect_vec()
    }

    fn keep_updated(&mut self, since: Stamp) {
        let board = self.reader.board;
        if board.restored_at <= Some(since) {
            self.slots &= board.index.updated.after(since).sorted_unstable().collect::<Slots>();
        }
    }

    /// Reads each ticket that is left, so it is for what no set can tell.
    pub(super) fn keep(&mut self, test: impl Fn(&'a Ticket) -> bool) {
        self.slots = self.slots.iter().filter(|slot| test(&self.reader.board[*slot])).collect();
    }
}

impl<'a> Reader<'a> {
    /// The status that a filter means. One that is no longer configured still selects its tickets.
    pub fn status_filter(self, name: &'a str) -> &'a str {
        let name = name.trim();
        let configured = self.settings.find_status(name);
        configured.filter(|_| self.board.lane(name).is_empty()).unwrap_or(name)
    }

    /// The configured columns, and then any other status that a ticket has.
    pub fn statuses(self, with_deleted: bool) -> impl Iterator<Item = &'a str> {
        let configured = self.settings.columns.iter().map(|column| column.id.as_str());
        let of_any =
            self.board.groups().take_while(move |_| with_deleted).filter_map(|(group, _)| {
                match group {
                    Group::Status(status) => Some(&**status),
                    _ => None,
                }
            });
        configured.chain(self.board.statuses()).chain(of_any).unique()
    }
}
