//! Every distinct word, with the tickets that have it.
//!
//! A run of letters is in a text exactly if it is in one of the text's words, whatever the script.
//! A search therefore reads words, which are few, and not tickets.

use hashbrown::HashTable;
use itertools::Itertools;
use memchr::memmem::Finder;
use smallvec::{SmallVec, smallvec};
use xxhash_rust::xxh3::xxh3_64;

use crate::board::Slot;

/// The words are read in pages of this many.
const PAGE: usize = 32;
const TRIGRAM_BITS: u32 = 12;

/// A word is known by its number, in the order in which words were first met. The commonest
/// therefore come early.
#[derive(Default)]
pub struct Lexicon {
    /// The words, each after a space. One that no ticket has any more stays.
    spellings: String,
    /// For each word, where in `spellings` it ends.
    ends: Vec<usize>,
    /// For each word, sorted.
    holders: Vec<SmallVec<[Slot; 4]>>,
    words: HashTable<Word>,
    /// For each 64 pages, and the hash of any three bytes, a bit for each page that may hold them.
    trigrams: Vec<[u64; 1 << TRIGRAM_BITS]>,
}

struct Word {
    /// Stands for the spelling: two of a million words share one with odds of 1 in 30 million.
    hash: u64,
    number: u32,
    /// Above every slot that it has had.
    end: Slot,
}

impl Lexicon {
    pub fn add(&mut self, spelling: &str, slot: Slot) {
        let hash = xxh3_64(spelling.as_bytes());
        let Some(word) = self.words.find_mut(hash, |word| word.hash == hash) else {
            let word = Word { hash, number: self.holders.len() as u32, end: slot + 1 };
            self.words.insert_unique(hash, word, |word| word.hash);
            self.holders.push(smallvec![slot]);
            return self.spell(spelling);
        };
        let holders = &mut self.holders[word.number as usize];
        if slot >= word.end {
            holders.push(slot);
            word.end = slot + 1;
        } else if holders.last() != Some(&slot)
            && let Err(position) = holders.binary_search(&slot)
        {
            holders.insert(position, slot);
        }
    }

    pub fn remove(&mut self, spelling: &str, slot: Slot) {
        let hash = xxh3_64(spelling.as_bytes());
        let Some(word) = self.words.find(hash, |word| word.hash == hash) else { return };
        let holders = &mut self.holders[word.number as usize];
        if let Ok(position) = holders.binary_search(&slot) {
            holders.remove(position);
        }
    }

    /// For each word that contains the fragment, the tickets that have it. A leading space stands
    /// for the start of the word.
    pub fn holders<'a>(&'a self, fragment: &'a Finder<'_>) -> impl Iterator<Item = &'a [Slot]> {
        let words = self.pages_with(fragment.needle()).flat_map(move |page| {
            let mut word = page * PAGE;
            let start = word.checked_sub(1).map_or(0, |before| self.ends[before]);
            let end = self.ends[(word + PAGE).min(self.ends.len()) - 1];
            fragment.find_iter(&self.spellings.as_bytes()[start..end]).map(move |hit| {
                while self.ends[word] <= start + hit {
                    word += 1;
                }
                word
            })
        });
        words.dedup().map(|word| self.holders[word].as_slice())
    }

    fn pages_with(&self, fragment: &[u8]) -> impl Iterator<Item = usize> {
        let sieve =
            |known: &[u64; _]| trigrams(fragment).fold(u64::MAX, |pages, one| pages & known[one]);
        let sieved = self.trigrams.iter().map(sieve).collect_vec();
        (0..self.ends.len().div_ceil(PAGE))
            .filter(move |page| sieved[page / 64] >> (page % 64) & 1 == 1)
    }

    fn spell(&mut self, word: &str) {
        let (start, page) = (self.spellings.len(), self.ends.len() / PAGE);
        self.spellings.extend([" ", word]);
        self.ends.push(self.spellings.len());
        self.trigrams.resize_with(page / 64 + 1, || [0; _]);
        for trigram in trigrams(&self.spellings.as_bytes()[start..]) {
            self.trigrams[page / 64][trigram] |= 1 << (page % 64);
        }
    }
}

fn trigrams(text: &[u8]) -> impl Iterator<Item = usize> {
    text.array_windows().map(|&[first, second, third]| {
        let spread = u32::from_le_bytes([first, second, third, 0]).wrapping_mul(0x9E37_79B1);
        (spread >> (32 - TRIGRAM_BITS)) as usize
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_fragment_finds_the_words_that_contain_it_on_any_page() {
        let mut random = fastrand::Rng::with_seed(1);
        let letters = ['a', 'b', 'c', '-', 'я', '登', '录'];
        let mut word = |most| {
            (0..random.usize(1..most)).map(|_| random.choice(letters).unwrap()).collect::<String>()
        };
        let words = (0..3000).map(|n| word(if n % 100 == 0 { 600 } else { 9 })).collect_vec();
        let mut lexicon = Lexicon::default();
        words.iter().enumerate().rev().for_each(|(slot, word)| lexicon.add(word, slot as Slot));
        (0..1000).for_each(|slot| lexicon.remove(&words[slot], slot as Slot));
        for fragment in (0..100).map(|n| " ".repeat(n % 2) + &word(7)) {
            let found = lexicon.holders(&Finder::new(&fragment)).flatten().copied().sorted();
            let expected = (1000..3000)
                .filter(|slot| format!(" {}", words[*slot as usize]).contains(&fragment));
            assert!(found.eq(expected), "{fragment}");
        }
    }
}
