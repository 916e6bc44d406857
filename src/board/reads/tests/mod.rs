//! Holds the indexed reads against the same answers from a pass over every ticket.

mod lists;
mod team;

use fastrand::Rng;
use itertools::Itertools;

use super::feed::{Interest, Position};
use crate::board::grouping::GroupingKind;
use crate::board::ticket::{DecisionStatus, Ticket};
use crate::board::{EventKinds, Reader, Slot};

pub const ACTORS: [&str; 3] = ["user", "ann", "bob"];
pub const STATUSES: [&str; 6] = ["backlog", "todo", "in_progress", "in_review", "done", "canceled"];
pub const PRIORITIES: [&str; 3] = ["low", "high", "urgent"];
pub const LABELS: [&str; 5] = ["bug", "BUG", "ui", "Ärger", "sample"];
/// The first stands for none.
pub const GROUPINGS: [&str; 3] = ["", "one", "two"];
pub const WORDS: [&str; 8] =
    ["login", "log", "Café", "cafeteria,", "重试上传", "a::b", "in", "kan"];

/// Panics at the first difference.
pub fn compare_with_scans(reader: Reader<'_>, random: &mut Rng) {
    // One search in four comes before the text is indexed.
    let mut board = reader.board.clone();
    match random.u8(..4) {
        0 => board.take_over_text_index(&Default::default()),
        _ => board.index_text(),
    }
    let reader = Reader { board: &board, ..reader };
    team::compare(reader, random);
    (0..4).for_each(|_| lists::compare(reader, random));
    lists::compare_suggestions(reader, random);
    lists::compare_facets(reader);
    compare_feed(reader, random);
    compare_questions(reader);
    compare_groupings(reader);
}

fn compare_groupings(reader: Reader<'_>) {
    let projects = reader.projects(true).into_iter().map(|it| (GroupingKind::Project, it.grouping));
    let releases = reader.releases().into_iter().map(|it| (GroupingKind::Release, it.grouping));
    for (kind, view) in projects.chain(releases) {
        let own = reader.board.tickets().map(|(_, ticket)| ticket).filter(|ticket| {
            ticket.grouping_id(kind) == Some(&view.id)
                && (reader.is_open(ticket) || reader.is_delivered(ticket))
        });
        let own = own.collect_vec();
        let done = own.iter().filter(|ticket| !reader.is_open(ticket)).count();
        let questions = own.iter().flat_map(|ticket| ticket.open_decisions()).count();
        assert_eq!((view.total, view.done, view.open_questions), (own.len(), done, questions));
    }
}

fn scan<'a>(reader: Reader<'a>, test: impl Fn(Slot, &'a Ticket) -> bool) -> Vec<Slot> {
    reader
        .board
        .tickets()
        .filter(|(slot, ticket)| test(*slot, ticket))
        .map(|(slot, _)| slot)
        .collect()
}

fn urgency(reader: Reader<'_>, ticket: &Ticket) -> i64 {
    let rank = reader.settings.priorities.iter().position(|known| *known == ticket.priority);
    rank.map_or(-1, |rank| rank as i64)
}

fn sometimes<T: Copy>(random: &mut Rng, choices: &[T]) -> Option<T> {
    random.choice(choices).copied().filter(|_| random.u8(..6) == 0)
}

fn compare_feed(reader: Reader<'_>, random: &mut Rng) {
    let board = reader.board;
    let all = board
        .tickets()
        .flat_map(|(slot, ticket)| Position::of(slot, ticket, 0))
        .sorted()
        .collect_vec();
    assert_eq!(board.feed_head(), all.last().copied().unwrap_or(Position::START));
    let kinds =
        sometimes(random, &["comment.created", "ticket.moved"]).map(|kind| vec![kind.to_owned()]);
    let interest = Interest {
        after: sometimes(random, &all).unwrap_or(Position::START),
        ticket: sometimes(random, &all).map(|position| position.slot),
        kinds: EventKinds::read(&kinds),
        exclude_actor: sometimes(random, &ACTORS),
        for_assignee: sometimes(random, &ACTORS),
    };
    let expected = all.into_iter().filter(|position| {
        let entry = board.activity_at(*position);
        *position > interest.after
            && interest.ticket.is_none_or(|slot| slot == position.slot)
            && interest.kinds.admit(&entry.kind)
            && interest.exclude_actor != Some(&entry.actor)
            && interest.for_assignee.is_none_or(|name| reader.calls_back(*position, name))
    });
    assert_eq!(reader.feed(&interest, false).collect_vec(), expected.clone().collect_vec());
    assert_eq!(reader.feed(&interest, true).collect_vec(), expected.rev().collect_vec());
}

fn compare_questions(reader: Reader<'_>) {
    for open in [true, false] {
        let live = reader.board.tickets().filter(|(_, ticket)| ticket.is_live());
        let all = live.flat_map(|(_, ticket)| &ticket.decisions);
        let expected = all.filter(|one| open == (one.status == DecisionStatus::Open));
        let expected = expected.map(|one| (one.created_at, &one.id)).sorted().collect_vec();
        let (total, found) = reader.board.decisions(None, Some(open));
        let found = found.map(|(_, one)| (one.created_at, &one.id)).collect_vec();
        assert!(found.is_sorted_by_key(|(at, _)| at));
        assert_eq!((total, found.into_iter().sorted().collect()), (expected.len(), expected));
    }
}
