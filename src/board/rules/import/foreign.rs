//! Making tickets of another tool's records.

use std::collections::HashMap;
use std::sync::Arc;

use itertools::Itertools;

use super::baseline::Baseline;
use super::link_graph::Held;
use super::mapping::Fit;
use super::{
    Arrivals, Intake, Milestone, Origin, Record, fitting, groupings, identity, record, timeline,
    vocabulary,
};
use crate::board::people::People;
use crate::board::rules::limits::LARGEST_TEXT;
use crate::board::source::{CANCELED_LABEL, Source};
use crate::board::ticket::{Condition, Ticket};
use crate::board::{Field, Id, Reader, Stamp};
use crate::error::{Error, Result};
use crate::text::{self, given};

impl<'a> Intake<'a> {
    /// One for each record, as a first import would make it.
    pub(super) fn convert(
        &mut self,
        mut records: Vec<Record>,
        milestones: &[Milestone],
    ) -> Result<Arrivals<'a>> {
        let (board, system) = (self.reader.board, self.system);
        if records.iter().any(|one| one.id.trim().is_empty() || one.title.trim().is_empty()) {
            return Err(Error::invalid("invalid data: each record needs an id and a title"));
        }
        for (place, link, name) in record::turn_links(&mut records) {
            let (kind, other) = (link.to_lowercase(), text::excerpt(&name));
            self.warn(
                &records[place].id,
                &format!("its {kind} {other} is not in this import, so the link is dropped"),
            );
            records[place].keep(link, name);
        }
        let grouping_ids = self.take_named(milestones, &records)?;
        let ids = identity::identify(board, system, &records);
        // Of records that share an id, links mean the first.
        let named = records.iter().zip(&ids).rev();
        let named: HashMap<_, _> = named.map(|(one, id)| (text::fold(&one.id), id)).collect();
        let resolve = |name: &String| {
            let earlier = || board.by_old_name(&format!("{system}:{name}")).last();
            let found = named.get(&text::fold(name)).copied();
            found.or_else(|| Some(&board[earlier()?].id)).cloned()
        };
        let link = |name: &String| resolve(name).unwrap_or_else(|| Id::Text(name.as_str().into()));

        let (mut tickets, mut origins) = (Vec::new(), Vec::new());
        for (record, id) in records.iter_mut().zip(&ids) {
            record.prefer_parent(|name| resolve(name).is_some());
            let (mut ticket, origin) = self.new_ticket(record, id);
            origins.push(origin);
            if named[&text::fold(&record.id)] != id && board.by_id(id).is_none() {
                self.warn(&record.id, "an earlier ticket has this id too; links lead to that one");
            }
            for (kind, name) in record.groupings() {
                ticket
                    .set_grouping_id(kind, grouping_ids.get(&groupings::key(kind, name)).cloned());
            }
            ticket.parent_id = record.parent.as_ref().map(link);
            ticket.blocked_by = record.blockers.iter().map(link).unique().collect();
            ticket.discovered_from = record.discovered_from.as_ref().and_then(resolve).into();
            let origin = record.discovered_from.take().filter(|name| resolve(name).is_none());
            record.other_links.extend(origin.map(|name| ("discovered-from".into(), name)));
            for (kind, name) in std::mem::take(&mut record.other_links) {
                if resolve(&name).is_none() {
                    let (kind, name) = (text::excerpt(&kind), text::excerpt(&name));
                    self.warn(
                        &record.id,
                        &format!("its {kind} link leads to {name}, which is missing"),
                    );
                }
                record.keep(&kind, name);
            }
            let comments = timeline::comments(&ticket, record, system, self.reader);
            ticket.comments = comments.into_iter().map(Arc::new).collect();
            tickets.push(ticket);
        }

        let places: HashMap<_, _> = ids.iter().zip(0..).collect();
        for (id, link, text) in self.settle(&mut tickets, &origins, Held::Forgotten) {
            records[places[&id]].keep(link, text);
        }
        for ((ticket, mut record), origin) in tickets.iter_mut().zip(records).zip(&origins) {
            self.drop_superseded(ticket, &mut record);
            self.describe(ticket, &record);
            if board.by_id(&ticket.id).is_none() {
                timeline::write(ticket, &record, system, self.reader);
                let mut baseline = Baseline::of(ticket);
                origin.word.iter().for_each(|word| baseline.set_word(word));
                baseline.set_time(origin.changed_at);
                baseline.set_bare(origin.is_untold(Field::Description));
                let baseline = Some(baseline.to_string());
                ticket.source = Some(Source { baseline, ..Source::new(system, &record.id) }).into();
            }
        }
        Ok((tickets, origins))
    }

    fn new_ticket(&mut self, record: &mut Record, id: &Id) -> (Ticket, Origin<'a>) {
        let (Reader { board, settings, now }, name) = (self.reader, record.id.clone());
        let origin = self.origin(record);
        let (status, fit) = (origin.status.to, origin.status.fit);
        // The description must not depend on `--map`, or that would look like a change there.
        let (unchosen, unchosen_fit) = self.mapping.unchosen(record);
        let unfit = [
            ("Status", &record.status, unchosen_fit),
            ("Priority", &record.priority, origin.priority.fit),
        ];
        let unfit =
            unfit.into_iter().filter(|(.., fit)| matches!(fit, Fit::Unknown | Fit::Canceled));
        let unfit = unfit.filter_map(|(name, word, _)| Some((name.into(), word.clone()?)));
        record.extras.extend(unfit);
        if fit == Fit::Canceled {
            record.labels.insert(0, CANCELED_LABEL.into());
        }
        // The row of a sheet that this board exported has the times of its timeline.
        let is_ours = board.by_id(id).is_some_and(|slot| {
            board[slot].source.get().is_none_or(|own| !own.is(&Source::new(self.system, &name)))
        });
        if !timeline::is_closed(settings, unchosen) && !is_ours {
            let is_under_way = settings.is_in_progress(unchosen);
            let unused = [
                ("Started", record.started_at.filter(|_| !is_under_way)),
                ("Closed", record.closed_at),
            ];
            record.extras.extend(
                unused.iter().filter_map(|(name, at)| Some(((*name).into(), (*at)?.to_string()))),
            );
        }
        if record.assignees.len() > 1 {
            record.keep("Also assigned", record.assignees[1..].join(", "));
        }
        for other in std::mem::take(&mut record.further_parents) {
            let what = format!(
                "a ticket has one parent, so the link to {} is dropped",
                text::excerpt(&other)
            );
            self.warn(&name, &what);
            record.keep("Parent", other);
        }
        for field in fitting::fit(record) {
            let field = field.to_lowercase();
            self.warn(&name, &format!("{field} over the limit; the description has the rest"));
        }

        let times = [record.created_at, record.started_at, record.closed_at, record.updated_at];
        if times.iter().any(|at| *at > Some(now)) {
            self.warn(&name, "a time that lies ahead is taken as now");
        }
        let said = record.comments.iter().filter_map(|comment| comment.at);
        let earliest = times.into_iter().flatten().chain(said).min();
        let conditions = record.conditions.iter().zip(1..).map(|((text, done), number)| {
            Condition { done: *done, ..Condition::new(number, text) }
        });
        // Only in this board's own sheet is the assignee `user` the person.
        let assignee = record.assignees.first().map(|name| match self.system {
            "csv" if is_ours => fitting::name(name),
            system => fitting::stranger(name, system, &People::default()),
        });
        let ticket = Ticket {
            entry: id.clone(),
            id: id.clone(),
            title: record.title.clone(),
            status: status.into(),
            priority: origin.priority.to.into(),
            assignee,
            labels: record.labels.clone(),
            created_at: record.created_at.or(earliest).unwrap_or(now).min(now),
            updated_at: Stamp::EARLIEST,
            created_by: fitting::stranger(
                given(&record.author).unwrap_or(self.system),
                self.system,
                self.reader.board.people(),
            ),
            deleted_at: record.is_deleted.then_some(now),
            last_condition: Some(record.conditions.len() as u64).filter(|count| *count > 0),
            acceptance: conditions.collect(),
            due: record.due.into(),
            not_before: record.not_before.filter(|at| *at > now).into(),
            paused: origin.status.needs_pause(settings).then_some(true).into(),
            release_note: given(&record.release_note)
                .map(|note| text::clip(note, LARGEST_TEXT).into())
                .into(),
            result: given(&record.result).map(Into::into).into(),
            ..Ticket::default()
        };
        (ticket, origin)
    }

    fn origin(&mut self, record: &mut Record) -> Origin<'a> {
        let status = self.mapping.status(record);
        let priority = self.mapping.priority(given(&record.priority));
        let word = record.status.as_deref().map(vocabulary::word);
        let has_status = !record.untold.iter().any(|field| *field == Field::Status);
        Origin {
            // A status can be a bare emoji.
            word: Some(format!(
                "{} {} {}",
                word.filter(|word| !word.is_empty()).or(record.status.clone()).unwrap_or_default(),
                record.is_finished,
                record.is_withheld
            )),
            untold: std::mem::take(&mut record.untold),
            changed_at: record.updated_at.filter(|at| *at <= self.reader.now),
            is_untrusted: record.is_untrusted && has_status && !status.is_chosen,
            ..Origin::new(&record.id, status, priority)
        }
    }

    /// A ticket that was imported with them keeps them, or its text would seem to have changed there.
    fn drop_superseded(&self, theirs: &Ticket, record: &mut Record) {
        let board = self.reader.board;
        let ours = board.by_id(&theirs.id).filter(|_| !record.superseded.is_empty());
        let has_them = ours.map(|slot| &board[slot]).is_some_and(|ours| {
            let stored = ours.source.get().and_then(|source| source.baseline.as_deref());
            let was = stored.map_or_else(|| Baseline::rewound(board, ours, theirs), Baseline::read);
            was.has(Field::Description, &fitting::describe(record))
        });
        if !has_them {
            record.extras.retain(|(name, _)| !record.superseded.contains(name));
        }
    }

    fn describe(&mut self, ticket: &mut Ticket, record: &Record) {
        let whole = fitting::describe(record);
        let mut pieces = fitting::pieces(&whole);
        ticket.description = pieces.next().unwrap_or_default().into();
        for (place, piece) in pieces.enumerate() {
            let (mark, author) = (format!("description {place}"), &ticket.created_by);
            let comment = timeline::comment(ticket, &mark, author, ticket.created_at, piece);
            ticket.comments.insert(place, comment.into());
        }
        if ticket.description.len() < whole.len() {
            self.warn(&record.id, "description over the limit; it goes on in the first comment");
        }
        if record.comments.iter().any(|comment| fitting::pieces(&comment.body).nth(1).is_some()) {
            self.warn(&record.id, "comment over the limit; it goes on in the next one");
        }
    }
}
