//! Taking over the tickets of another kanban board, with all that they store.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::link_graph::Held;
use super::mapping::{Fit, Placement};
use super::{Arrivals, Intake, Origin, Record};
use crate::board::rules::{Caller, limits};
use crate::board::source::{CANCELED_LABEL, Source};
use crate::board::ticket::Ticket;
use crate::board::work::Ending;
use crate::board::{Draft, Loose, Reader, people};
use crate::error::{Error, Result};
use crate::text;

const MOST_PEOPLE: usize = 1000;

impl Draft<'_> {
    /// The tickets keep their history, so only the owner brings in what other people signed.
    pub(super) fn adopt_people(&mut self, tickets: &mut [Ticket]) -> Result<()> {
        if !matches!(self.caller, Caller::Owner) {
            // A comment that is here already would get the file's text.
            let reworded = tickets.iter().flat_map(|theirs| {
                let ours = self.board.by_id(&theirs.id).map(|slot| &self.board[slot]);
                let ids: HashSet<_> = theirs.comments.iter().map(|comment| &comment.id).collect();
                let held = ours.into_iter().flat_map(|ours| &ours.comments);
                held.filter(move |held| ids.contains(&held.id)).map(|held| held.author.as_str())
            });
            let mut signers = tickets.iter().flat_map(Ticket::signers).chain(reworded).unique();
            let is_foreign =
                |name: &&str| self.caller.expect_own_name(name, self.board.people()).is_err();
            if let Some(name) = signers.find(is_foreign) {
                return Err(Error::forbidden(format!(
                    "these tickets hold what {} wrote, so only the board's owner may import them",
                    text::excerpt(name)
                )));
            }
        }
        let lists = tickets.iter_mut().filter_map(|ticket| ticket.unknown.take(people::MEMBER));
        let lists =
            lists.filter_map(|names| serde_json::from_value::<BTreeSet<String>>(names).ok());
        let names: BTreeSet<_> = lists.flatten().collect();
        limits::count(people::MEMBER, names.len(), MOST_PEOPLE)?;
        if self.caller.person().is_none() {
            self.add_people(&names.into());
        }
        Ok(())
    }
}

impl<'a> Intake<'a> {
    pub(super) fn adopt(&mut self, mut tickets: Vec<Ticket>) -> Result<Arrivals<'a>> {
        let Reader { board, .. } = self.reader;
        if let Some(twice) = tickets.iter().duplicates_by(|ticket| &ticket.id).next() {
            let key = text::excerpt(&twice.key);
            return Err(Error::invalid(format!("invalid data: {key} is listed twice")));
        }
        let mut origins = Vec::new();
        for ticket in &mut tickets {
            ticket.entry = ticket.id.clone();
            let status = self.map_columns(ticket);
            let priority = self.mapping.priority(Some(&ticket.priority));
            ticket.priority = priority.to.into();
            let is_canceled = status.fit == Fit::Canceled;
            origins.push(Origin::new(&ticket.key, status, priority));
            if is_canceled && !ticket.labels.iter().any(|label| label == CANCELED_LABEL) {
                ticket.labels.push(CANCELED_LABEL.into());
            }
            if board.by_id(&ticket.id).is_some() {
                continue;
            }
            if ticket.source.is_absent() && (is_canceled || !self.is_restoring) {
                ticket.source = Loose::Known(Source::new(self.system, &ticket.key));
            }
            if let Some(claim) = ticket.claim.take() {
                self.warn(&ticket.key, &format!("the claim of {} is left behind", claim.actor));
            }
            while let Some(id) = ticket.open_attempt().map(|open| open.id.clone()) {
                let summary = Some("It was running on the board that this came from.".to_owned());
                ticket.change_attempt(&id, |attempt| {
                    (attempt.ending, attempt.summary) = (Some(Ending::Stopped), summary.clone())
                });
            }
            if !ticket.attachments().is_empty() {
                let advice = "the attached files do not travel; copy the attachments folder";
                self.warn(&ticket.key, advice);
            }
        }
        self.settle(&mut tickets, &origins, Held::Forgotten);
        Ok((tickets, origins))
    }

    /// Also those in the timeline, by which Insights knows when work began and ended.
    fn map_columns(&mut self, ticket: &mut Ticket) -> Placement<'a> {
        let status = Some(ticket.status.clone());
        let placed = self.mapping.status(&Record { status, ..Record::default() });
        ticket.status = placed.to.into();
        ticket.rename_columns(|name| self.mapping.column(name).map(|(id, _)| id));
        placed
    }
}
