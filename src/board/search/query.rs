//! The `query` filter: words, `"a phrase"` and `-word`.

use itertools::Itertools;
use memchr::memmem::Finder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::texts::{self, Part};
use super::{Zone, words};
use crate::board::ticket::Ticket;
use crate::board::{Board, Slot, Slots};
use crate::text;

/// In characters: all of an excerpt, and what it shows before the match.
const EXCERPT: usize = 80;
const LEAD: usize = 20;

#[derive(Clone)]
pub struct Query {
    wanted: Vec<Term>,
    barred: Vec<Term>,
}

/// A word or a phrase in plain form, with single spaces.
#[derive(Clone)]
struct Term {
    text: String,
    /// Finds what stands before its first space.
    first: Finder<'static>,
}

/// Where `query` was found.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Matched {
    pub field: Part,
    /// The words around the match, unless it is in the key or the title.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}

impl Query {
    /// Anything is a query: a quote runs to the end unless it is closed, and `--force` is a word.
    pub fn read(typed: &str) -> Self {
        let (plain, mut wanted, mut barred) = (text::plain(typed), Vec::new(), Vec::new());
        let mut rest = plain.trim_ascii_start();
        while !rest.is_empty() {
            let is_word = |after: &&str| {
                after.starts_with(|next: char| next != '-' && !next.is_ascii_whitespace())
            };
            let negated = rest.strip_prefix('-').filter(is_word);
            let start = negated.unwrap_or(rest);
            let (term, after) = match start.strip_prefix('"') {
                Some(quoted) => quoted.split_once('"').unwrap_or((quoted, "")),
                None => {
                    start.split_once(|next: char| next.is_ascii_whitespace()).unwrap_or((start, ""))
                }
            };
            let term =
                Some(term.split_ascii_whitespace().join(" ")).filter(|term| !term.is_empty());
            if negated.is_some() { &mut barred } else { &mut wanted }.extend(term);
            rest = after.trim_ascii_start();
        }
        let [wanted, barred] =
            [wanted, barred].map(|terms| terms.into_iter().unique().map(Term::new).collect());
        Self { wanted, barred }
    }

    /// Those of `slots` that match.
    pub fn filter(&self, board: &Board, slots: Slots) -> Slots {
        let words_first = self.wanted.iter().sorted_by_key(|term| !term.is_word());
        let slots = words_first.fold(slots, |slots, term| term.among(board, slots, &Zone::ALL));
        self.barred
            .iter()
            .fold(slots, |slots, term| &slots - term.among(board, slots.clone(), &Zone::ALL))
    }

    /// Parts matches by whether their key or title has all of the terms, some, or none.
    pub fn by_title(&self, board: &Board, matches: &Slots) -> [Slots; 3] {
        let (mut all, mut some) = (matches.clone(), Slots::new());
        for term in &self.wanted {
            let titled = term.among(board, matches.clone(), &[Zone::Keys, Zone::Titles]);
            all &= &titled;
            some |= titled;
        }
        let none = matches - &some - &all;
        [all.clone(), some - all, none]
    }

    /// Of the term that lies furthest down the ticket, since the row shows the top.
    pub fn matched(&self, ticket: &Ticket) -> Option<Matched> {
        let mut missing = self.wanted.iter().collect_vec();
        texts::of(ticket).find_map(|(field, whole)| {
            let plain = text::plain(whole);
            let found = missing.extract_if(.., |term| term.is_in(&plain)).last()?;
            let is_shown = [Part::Key, Part::Title].contains(&field);
            missing
                .is_empty()
                .then(|| Matched { field, text: (!is_shown).then(|| found.excerpt(whole, &plain)) })
        })
    }
}

impl Term {
    fn new(text: String) -> Self {
        Self { first: Finder::new(text.split(' ').next().unwrap_or_default()).into_owned(), text }
    }

    fn is_word(&self) -> bool {
        words(&self.text).count() == 1
    }

    fn is_in(&self, plain: &str) -> bool {
        self.position(plain).is_some()
    }

    /// Any run of spaces and line ends counts as a space.
    fn position(&self, plain: &str) -> Option<usize> {
        let (plain, first) = (plain.as_bytes(), &self.first);
        let mut starts = std::iter::successors(first.find(plain), |last| {
            Some(last + 1 + first.find(&plain[last + 1..])?)
        });
        starts.find(|start| {
            let mut parts = self.text.split(' ').skip(1);
            let rest = parts.try_fold(&plain[start + first.needle().len()..], |rest, part| {
                rest.first().filter(|gap| gap.is_ascii_whitespace())?;
                rest.trim_ascii_start().strip_prefix(part.as_bytes())
            });
            rest.is_some()
        })
    }

    /// The index knows words. What it cannot tell, such as whether they stand together, is read.
    fn among(&self, board: &Board, slots: Slots, zones: &[Zone]) -> Slots {
        let (known, unknown) = if slots.is_empty() {
            return slots;
        } else if self.is_word() {
            let found = board.containing(&self.text, zones);
            (&slots & &found.slots, if found.is_all { Slots::new() } else { slots - found.slots })
        } else {
            (Slots::new(), slots & board.may_contain(&self.text, zones))
        };
        let has_it = |slot: &Slot| {
            texts::within(&board[*slot], zones).any(|whole| self.is_in(&text::plain(whole)))
        };
        known | unknown.into_iter().filter(has_it).collect::<Slots>()
    }

    /// Counts words and then characters, since plain text can differ from its original in length.
    fn excerpt(&self, whole: &str, plain: &str) -> String {
        let before = &plain[..self.position(plain).unwrap_or(0)];
        let (passed, begun) =
            before.rsplit_once(|c: char| c.is_ascii_whitespace()).unwrap_or(("", before));
        let passed = passed.split_ascii_whitespace().count();
        let mut words = whole.split_whitespace();
        let (lead, into_word) = (words.by_ref().take(passed).last(), begun.chars().count());
        let skipped = into_word.saturating_sub(LEAD);
        let lead = lead.filter(|lead| lead.chars().count() + into_word <= LEAD);
        let is_cut = skipped > 0 || passed > usize::from(lead.is_some());
        let shown =
            lead.into_iter().chain(words).flat_map(|word| [' '].into_iter().chain(word.chars()));
        let shown =
            is_cut.then_some('…').into_iter().chain(shown.skip(1 + skipped).take(EXCERPT + 1));
        text::clip(&shown.collect::<String>(), EXCERPT).into()
    }
}
