//! Text search: the `query` filter, and the ranked search behind chat mentions.

use std::cmp::Reverse;
use std::sync::OnceLock;

use itertools::Itertools;
use memchr::memmem::Finder;

use super::ticket::Ticket;
use super::{Board, Card, Slot};
use crate::text::fold;

/// A ticket's folded text, each part made when it is first searched. NULs part the fields.
#[derive(Debug, Default)]
pub(super) struct SearchText {
    details: OnceLock<Box<[u8]>>,
    rest: OnceLock<Box<[u8]>>,
}

impl Card {
    /// The labels and the description.
    fn details(&self) -> &[u8] {
        let ticket = &self.ticket;
        self.text
            .details
            .get_or_init(|| fold_all(ticket.labels.iter().chain([&ticket.description])))
    }

    /// The key, the title and the comments.
    fn rest(&self) -> &[u8] {
        let ticket = &self.ticket;
        let bodies = ticket.comments.iter().map(|comment| &comment.body);
        self.text
            .rest
            .get_or_init(|| fold_all([&ticket.key, &ticket.title].into_iter().chain(bodies)))
    }
}

fn fold_all<'a>(fields: impl Iterator<Item = &'a String>) -> Box<[u8]> {
    fields.map(|field| fold(field)).join("\0").into_bytes().into()
}

/// Words that must all occur somewhere in a ticket.
pub struct Words(Vec<Finder<'static>>);

impl Words {
    pub fn new(query: &str) -> Self {
        let folded = fold(query);
        Self(
            folded.split_whitespace().unique().map(|word| Finder::new(word).into_owned()).collect(),
        )
    }

    pub fn are_in(&self, card: &Card) -> bool {
        self.0
            .iter()
            .all(|word| word.find(card.details()).or_else(|| word.find(card.rest())).is_some())
    }
}

/// One bit for each pair of adjacent bytes in a key and title. A ticket that lacks a bit of the
/// query's cannot match it, so a search passes over most tickets without reading them.
#[derive(Debug, Clone, Copy)]
pub(super) struct Sketch(u128);

impl Sketch {
    pub fn of(ticket: &Ticket) -> Self {
        Self(Self::of_text(&fold(&ticket.key)).0 | Self::of_text(&fold(&ticket.title)).0)
    }

    fn of_text(folded: &str) -> Self {
        let pairs = folded.split_whitespace().flat_map(|word| word.bytes().tuple_windows());
        Self(pairs.fold(0, |bits, (first, second)| {
            let pair = u32::from(u16::from_be_bytes([first, second]));
            bits | 1 << (pair.wrapping_mul(0x9E37_79B1) >> 25)
        }))
    }

    fn covers(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl Board {
    /// The best `limit` live tickets: by key, then title, then labels and description.
    pub fn suggest(&self, query: &str, limit: usize) -> Vec<Slot> {
        let query = fold(query.trim());
        let mut best = if query.is_empty() { Vec::new() } else { self.by_name(&query, limit) };
        let finder = Finder::new(&query);
        let mut rest = self.by_recency().filter(|slot| {
            let card = self.card(*slot);

            card.ticket.is_live()
                && !best.contains(slot)
                && (query.is_empty() || finder.find(card.details()).is_some())
        });
        let mut found = rest.by_ref().take(limit - best.len()).collect_vec();
        if let Some(last) = found.last().map(|slot| self[*slot].updated_at) {
            found.extend(rest.take_while(|slot| self[*slot].updated_at == last));
        }
        found.sort_by_key(|slot| (Reverse(self[*slot].updated_at), &self[*slot].key));
        best.extend(found);
        best.truncate(limit);
        best
    }

    fn by_name(&self, query: &str, limit: usize) -> Vec<Slot> {
        let digits = query.strip_prefix('#').unwrap_or(query);
        let digits = Some(digits).filter(|digits| {
            !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit())
        });
        let wanted = Sketch::of_text(digits.unwrap_or(query));
        (0..)
            .zip(&self.cards)
            .filter(|(_, (sketch, card))| sketch.covers(wanted) && card.ticket.is_live())
            .filter_map(|(slot, (_, card))| {
                let ticket = &card.ticket;
                Some((rank(ticket, query, digits)?, Reverse(ticket.updated_at), &ticket.key, slot))
            })
            .k_smallest(limit)
            .map(|(.., slot)| slot)
            .collect()
    }
}

fn rank(ticket: &Ticket, query: &str, digits: Option<&str>) -> Option<u8> {
    let (key, title) = (fold(&ticket.key), fold(&ticket.title));
    let number = key.rsplit('-').next().unwrap_or_default();
    let starts_a_word = |term: &str| {
        title.split(|letter: char| !letter.is_alphanumeric()).any(|word| word.starts_with(term))
    };
    if key == query || digits == Some(number) {
        Some(0)
    } else if key.starts_with(query) || digits.is_some_and(|digits| number.starts_with(digits)) {
        Some(1)
    } else if title.starts_with(query) {
        Some(2)
    } else if query.split_whitespace().all(starts_a_word) {
        Some(3)
    } else {
        title.contains(query).then_some(4)
    }
}
