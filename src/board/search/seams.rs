//! A sketch of which words follow each other in a ticket. It spares a phrase most of its reading.

use itertools::Itertools;

use crate::board::{Slot, Slots};

const SKETCH_BITS: u32 = 11;
/// A seam is entered by so many bytes on each of its sides. More of them tell it better from
/// others, but the outer words of a phrase may have fewer.
const EDGES: [usize; 2] = [2, 3];

/// For each 64 tickets, and each bit of the sketch, which of them have it.
#[derive(Default)]
pub struct Seams(Vec<[u64; 1 << SKETCH_BITS]>);

impl Seams {
    pub fn add(&mut self, slot: Slot, words: &[&str]) {
        let (block, ticket) = self.block(slot);
        for edge in EDGES {
            bits(words, edge).for_each(|bit| block[bit] |= ticket);
        }
    }

    pub fn clear(&mut self, slot: Slot) {
        let (block, ticket) = self.block(slot);
        block.iter_mut().for_each(|tickets| *tickets &= !ticket);
    }

    /// At least the tickets that have these words in a row, of which the outer ones may be parts.
    pub fn may_have(&self, words: &[&str]) -> Slots {
        let wanted = EDGES.into_iter().flat_map(|edge| bits(with_whole_edges(words, edge), edge));
        let wanted = wanted.collect_vec();
        let sieve = |block: &[u64; _]| wanted.iter().fold(u64::MAX, |all, bit| all & block[*bit]);
        let tickets = self.0.iter().flat_map(|block| sieve(block).to_le_bytes());
        Slots::from_lsb0_bytes(0, &tickets.collect_vec())
    }

    fn block(&mut self, slot: Slot) -> (&mut [u64], u64) {
        let place = slot as usize / 64;
        self.0.resize_with(self.0.len().max(place + 1), || [0; _]);
        (&mut self.0[place], 1 << (slot % 64))
    }
}

fn with_whole_edges<'a, 'w>(mut words: &'a [&'w str], edge: usize) -> &'a [&'w str] {
    if let [first, rest @ ..] = words
        && first.len() < edge
    {
        words = rest;
    }
    if let [rest @ .., last] = words
        && last.len() < edge
    {
        words = rest;
    }
    words
}

/// Two for each seam.
fn bits(words: &[&str], edge: usize) -> impl Iterator<Item = usize> {
    words.array_windows().flat_map(move |[left, right]| {
        let sides = left.bytes().rev().take(edge).chain(right.bytes().take(edge));
        let packed = sides.fold(0, |packed, byte| packed << 8 | u64::from(byte));
        let spread = packed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        [spread, spread << SKETCH_BITS].map(|bits| (bits >> (64 - SKETCH_BITS)) as usize)
    })
}
