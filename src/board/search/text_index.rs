//! The one part of a board that is not a value.
//!
//! All copies share it, and a search first brings it up to the copy that it reads. So a write pays
//! nothing for it, and is still seen by the next search. Until it has been built, it knows nothing
//! of any ticket, and a search reads them all.

use std::fmt;
use std::sync::{Mutex, MutexGuard, OnceLock};

use itertools::Itertools;
use memchr::memmem::Finder;

use super::lexicon::Lexicon;
use super::seams::Seams;
use super::texts::{self, Part};
use super::{Found, TITLE_START, Zone, words};
use crate::board::list::{self, List};
use crate::board::ticket::Ticket;
use crate::board::{Card, Slot, Slots};
use crate::text;

/// What finding a word and reading a ticket take, where noting one holder of a word takes 1.
const COST_OF_WORD: usize = 16;
const COST_OF_TICKET: usize = 1000;

#[derive(Default)]
pub struct TextIndex(OnceLock<Mutex<Indexed>>);

impl fmt::Debug for TextIndex {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("TextIndex")
    }
}

impl TextIndex {
    pub(super) fn build(&self, cards: &List<Card>) {
        self.0.get_or_init(|| {
            let mut indexed = Indexed::default();
            indexed.bring_up_to(cards);
            indexed.into()
        });
        drop(self.of(cards));
    }

    /// The index of exactly these cards, once one has been built.
    pub(super) fn of(&self, cards: &List<Card>) -> Option<MutexGuard<'_, Indexed>> {
        let lock = self.0.get()?;
        let mut indexed = lock.lock().unwrap_or_else(|halfway| {
            lock.clear_poison();
            let mut indexed = halfway.into_inner();
            *indexed = Indexed::default();
            indexed
        });
        if !indexed.cards.ptr_eq(cards) {
            indexed.bring_up_to(cards);
        }
        Some(indexed)
    }
}

#[derive(Default)]
pub(super) struct Indexed {
    cards: List<Card>,
    zones: [Lexicon; 3],
    pub seams: Seams,
}

impl Indexed {
    /// A letter or two are in most words, and soon found in nearly every ticket. It stops once
    /// reading the other tickets costs no more than it has spent.
    pub fn containing(&self, fragment: &str, zones: &[Zone]) -> Found {
        let (count, fragment) = (self.cards.len(), Finder::new(fragment));
        let (mut bits, mut spent, mut next_look) = (vec![0u64; count.div_ceil(64)], 0, count);
        let slots = |bits: &[u64]| {
            Slots::from_lsb0_bytes(0, &bits.iter().flat_map(|it| it.to_le_bytes()).collect_vec())
        };
        // The last zone has the most text.
        let lexicons = zones.iter().rev().map(|zone| &self.zones[*zone as usize]);
        for holders in lexicons.flat_map(|lexicon| lexicon.holders(&fragment)) {
            holders.iter().for_each(|slot| bits[*slot as usize / 64] |= 1 << (slot % 64));
            spent += COST_OF_WORD + holders.len();
            if spent > next_look {
                let found: usize = bits.iter().map(|it| it.count_ones() as usize).sum();
                if (count - found) * COST_OF_TICKET <= spent {
                    return Found { slots: slots(&bits), is_all: false };
                }
                next_look = spent + count;
            }
        }
        Found { slots: slots(&bits), is_all: true }
    }

    fn bring_up_to(&mut self, cards: &List<Card>) {
        let former = std::mem::replace(&mut self.cards, cards.clone());
        for (place, card) in list::changed(&former, cards) {
            self.replace(
                place as Slot,
                former.get(place).map(|old| &*old.ticket),
                Some(&card.ticket),
            );
        }
        // Two readers can come in either order, so the copy may also be an older one.
        for place in cards.len()..former.len() {
            self.replace(place as Slot, Some(&former[place].ticket), None);
        }
    }

    fn replace(&mut self, slot: Slot, before: Option<&Ticket>, after: Option<&Ticket>) {
        let [old, new] = [before, after].map(|ticket| ticket.into_iter().flat_map(texts::of));
        let (old, new) = (Vec::from_iter(old), Vec::from_iter(new));
        // Comments come last, so one more on a long thread costs its own words alone.
        let kept = if new.starts_with(&old) { old.len() } else { 0 };
        for (part, text) in &old[kept..] {
            let lexicon = &mut self.zones[part.zone() as usize];
            with_words(*part, text, |words| {
                words.iter().for_each(|word| lexicon.remove(word, slot))
            });
        }
        if kept < old.len() {
            self.seams.clear(slot);
        }
        for (part, text) in &new[kept..] {
            with_words(*part, text, |words| {
                let lexicon = &mut self.zones[part.zone() as usize];
                words.iter().for_each(|word| lexicon.add(word, slot));
                self.seams.add(slot, words);
            });
        }
    }
}

fn with_words(part: Part, text: &str, take: impl FnOnce(&[&str])) {
    let plain = text::plain(text);
    let start = words(&plain)
        .next()
        .filter(|_| part == Part::Title)
        .map(|first| format!("{TITLE_START}{first}"));
    take(&words(&plain).chain(start.as_deref()).collect_vec());
}
