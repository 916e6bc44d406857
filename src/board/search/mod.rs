//! Finding tickets by their text.

mod lexicon;
mod query;
mod seams;
mod text_index;
mod texts;

use itertools::Itertools;

pub use query::{Matched, Query};
pub use text_index::TextIndex;

use super::{Board, Slots};

/// A title's first word is also entered with this before it.
const TITLE_START: char = '\u{1}';

/// The texts that are indexed apart, since they rank apart.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Zone {
    Keys,
    Titles,
    Bodies,
}

impl Zone {
    const ALL: [Self; 3] = [Self::Keys, Self::Titles, Self::Bodies];
}

/// The tickets that the index knows to have a word.
#[derive(Default)]
struct Found {
    slots: Slots,
    /// No other ticket has it.
    is_all: bool,
}

/// The runs of letters and digits, and those of other signs: `c++` is two words.
fn words(plain: &str) -> impl Iterator<Item = &str> {
    let mut rest = plain;
    std::iter::from_fn(move || {
        rest = rest.trim_ascii_start();
        let is_letters = rest.chars().next()?.is_alphanumeric();
        let ascii =
            rest.bytes().take_while(|byte| is_letters && byte.is_ascii_alphanumeric()).count();
        let ends = |next: char| next.is_ascii_whitespace() || next.is_alphanumeric() != is_letters;
        let word;
        (word, rest) =
            rest.split_at(rest[ascii..].find(ends).map_or(rest.len(), |more| ascii + more));
        Some(word)
    })
}

impl Board {
    /// Spares searches the reading of every ticket, and the next one the work of catching up.
    pub fn index_text(&self) {
        self.text_index.build(&self.cards);
    }

    /// For a board that was read anew: most of its text is that of `former`.
    pub fn take_over_text_index(&mut self, former: &Self) {
        self.text_index = former.text_index.clone();
    }

    /// At least the tickets that have the plain text in one of those zones.
    pub(super) fn may_contain(&self, plain: &str, zones: &[Zone]) -> Slots {
        let words = words(plain).collect_vec();
        // A letter or two are in most words, and so say little at the highest cost.
        let has_long = words.iter().any(|word| word.len() > 2);
        let is_telling =
            |word: &&&str| !has_long || word.len() > 2 || !word.starts_with(char::is_alphanumeric);
        let mut slots = self.all();
        if let Some(index) = self.text_index.of(&self.cards).filter(|_| words.len() > 1) {
            slots &= index.seams.may_have(&words);
        }
        for word in words.iter().filter(is_telling).unique() {
            if !slots.is_empty() {
                slots &= self.may_have(word, zones);
            }
        }
        slots
    }

    /// At least the tickets whose title starts with the plain text.
    pub(super) fn title_may_start(&self, plain: &str) -> Slots {
        let first = words(plain).next().unwrap_or_default();
        self.may_have(&format!("{TITLE_START}{first}"), &[Zone::Titles])
    }

    /// At least the tickets in which a word starts so.
    pub(super) fn word_may_start(&self, start: &str, zone: Zone) -> Slots {
        self.may_have(&format!(" {start}"), &[zone])
    }

    fn may_have(&self, fragment: &str, zones: &[Zone]) -> Slots {
        let found = self.containing(fragment, zones);
        if found.is_all { found.slots } else { self.all() }
    }

    fn containing(&self, fragment: &str, zones: &[Zone]) -> Found {
        let index = self.text_index.of(&self.cards);
        index.map(|index| index.containing(fragment, zones)).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::ticket::Ticket;
    use crate::board::{Header, Id};

    #[test]
    fn a_letter_that_nearly_every_ticket_has_is_found_in_the_last_few_by_reading() {
        let ticket = |number: usize| {
            let description = match number {
                2998 => "last".into(),
                2999 => "late".into(),
                _ => format!("the one we see here, e{number}"),
            };
            let entry = Id::derived(&number.to_string());
            Ticket { entry, description: description.into(), ..Ticket::default() }
        };
        let board = Board::new(Header::default(), (0..3000).map(ticket));
        board.index_text();
        let found = board.containing("e", &Zone::ALL);
        assert_eq!((found.slots.len(), found.is_all), (2998, false));
        let lacking = |query| board.all() - Query::read(query).filter(&board, board.all());
        assert_eq!(lacking("e"), Slots::from([2998]));
        assert_eq!(lacking("-e").len(), 2999);
        assert!(board.may_contain("e", &Zone::ALL).contains(2999));
    }
}
