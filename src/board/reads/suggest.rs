//! The ranked search behind chat mentions and ticket pickers.

use std::cmp::Reverse;

use itertools::Itertools;
use roaring::MultiOps;
use strum::VariantArray;

use crate::board::rules::limits;
use crate::board::search::Zone;
use crate::board::ticket::Ticket;
use crate::board::{Board, Slot, Slots};
use crate::text::{self, plain};

/// An import gives thousands of tickets one stamp. Only so many of them are ranked by key.
const MOST_TIES: usize = 100;

/// The best first.
#[derive(Clone, Copy, PartialEq, VariantArray)]
enum Rank {
    Key,
    KeyStart,
    TitleStart,
    WordStarts,
    InTitle,
    InDetails,
}

struct Typed {
    text: String,
    /// If that is all, but for a `#`.
    digits: Option<String>,
}

impl Board {
    /// The best `limit` live tickets: by key, then title, then labels and description.
    pub fn suggest(&self, query: &str, limit: usize) -> Vec<Slot> {
        let (typed, mut left) = (Typed::read(query), self.live());
        if typed.text.is_empty() {
            return self.latest_fitting(left, limit, |_| true);
        }
        let mut best = Vec::new();
        for rank in Rank::VARIANTS {
            if best.len() < limit {
                let candidates = typed.candidates(*rank, self) & &left;
                let found = self.latest_fitting(candidates, limit - best.len(), |ticket| {
                    typed.fits(*rank, ticket)
                });
                left -= Slots::from_iter(&found);
                best.extend(found);
            }
        }
        best
    }

    /// By when they changed, and then by key.
    fn latest_fitting(
        &self,
        slots: Slots,
        limit: usize,
        fits: impl Fn(&Ticket) -> bool,
    ) -> Vec<Slot> {
        let mut rest = self.latest_first(slots);
        let mut found = rest.by_ref().filter(|slot| fits(&self[*slot])).take(limit).collect_vec();
        let last = found.last().map(|slot| self[*slot].updated_at);
        let ties = rest.take_while(|slot| Some(self[*slot].updated_at) == last).take(MOST_TIES);
        found.extend(ties.filter(|slot| fits(&self[*slot])));
        found.sort_by_key(|slot| (Reverse(self[*slot].updated_at), &self[*slot].key));
        found.truncate(limit);
        found
    }
}

impl Typed {
    fn read(query: &str) -> Self {
        // No title is longer, and each word costs a look at the index.
        let text = plain(&text::clip(query.trim(), limits::LONGEST_SENTENCE)).trim().to_owned();
        let digits = text.strip_prefix('#').unwrap_or(&text);
        let is_number = !digits.is_empty() && digits.bytes().all(|digit| digit.is_ascii_digit());
        Self { digits: is_number.then(|| digits.into()), text }
    }

    /// At least the tickets that fit, by the index.
    fn candidates(&self, rank: Rank, board: &Board) -> Slots {
        let within = |zone| board.may_contain(&self.text, &[zone]);
        match (rank, &self.digits) {
            (Rank::Key, digits) => {
                let number = digits.as_deref().or(self.text.rsplit_once('-').map(|(_, end)| end));
                board.index.numbers.get(number.and_then(|number| number.parse().ok())).collect()
            }
            (Rank::KeyStart, Some(digits)) => board.word_may_start(digits, Zone::Keys),
            (Rank::KeyStart, None) => match self.text.rsplit_once('-') {
                Some((_, digits)) if digits.parse::<u64>().is_ok() => {
                    within(Zone::Keys) & board.word_may_start(digits, Zone::Keys)
                }
                _ => within(Zone::Keys),
            },
            (Rank::TitleStart, _) => board.title_may_start(&self.text) & within(Zone::Titles),
            (Rank::WordStarts, _) => {
                let starts = self.text.split_ascii_whitespace().unique();
                starts.map(|start| board.word_may_start(start, Zone::Titles)).intersection()
            }
            (Rank::InTitle, _) => within(Zone::Titles),
            (Rank::InDetails, _) => within(Zone::Bodies),
        }
    }

    fn fits(&self, rank: Rank, ticket: &Ticket) -> bool {
        let (query, digits) = (self.text.as_str(), self.digits.as_deref());
        let number = ticket.key.rsplit('-').next().unwrap_or_default();
        match rank {
            Rank::Key => plain(&ticket.key) == query || digits == Some(number),
            Rank::KeyStart => {
                plain(&ticket.key).starts_with(query)
                    || digits.is_some_and(|digits| number.starts_with(digits))
            }
            Rank::TitleStart => plain(&ticket.title).starts_with(query),
            Rank::WordStarts => {
                let title = plain(&ticket.title);
                let starts_a_word = |term| text::words(&title).any(|word| word.starts_with(term));
                query.split_ascii_whitespace().all(starts_a_word)
            }
            Rank::InTitle => plain(&ticket.title).contains(query),
            Rank::InDetails => {
                let mut details =
                    ticket.labels.iter().map(String::as_str).chain([&*ticket.description]);
                details.any(|detail| plain(detail).contains(query))
            }
        }
    }
}
