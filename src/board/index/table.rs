//! An index by one value of a ticket.

use std::ops::Bound;

use imbl::OrdSet;

use crate::board::Slot;
use crate::board::list::List;
use crate::board::ticket::Ticket;

/// An ordered map from a value to every ticket that has it.
#[derive(Debug, Clone)]
pub struct Table<K: Ord + Clone>(OrdSet<(K, Slot)>);

impl<K: Ord + Clone> Default for Table<K> {
    fn default() -> Self {
        Self(OrdSet::new())
    }
}

impl<K: Ord + Clone> Table<K> {
    pub fn get(&self, key: K) -> impl DoubleEndedIterator<Item = Slot> + use<'_, K> {
        self.0.range((key.clone(), Slot::MIN)..=(key, Slot::MAX)).map(|(_, slot)| *slot)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &(K, Slot)> {
        self.0.iter()
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// The tickets under `key` and the lower ones.
    pub fn up_to(&self, key: K) -> impl Iterator<Item = Slot> + use<'_, K> {
        self.0.range(..=(key, Slot::MAX)).map(|(_, slot)| *slot)
    }

    pub fn after(&self, key: K) -> impl DoubleEndedIterator<Item = Slot> + use<'_, K> {
        self.0.range((Bound::Excluded((key, Slot::MAX)), Bound::Unbounded)).map(|(_, slot)| *slot)
    }

    /// For a list whose entries keep their keys and their places.
    pub(super) fn append<T>(
        &mut self,
        slot: Slot,
        edit: Edit<'_>,
        list: fn(&Ticket) -> &List<T>,
        key: fn(&T) -> K,
    ) {
        let (known, list) = (edit.before.map_or(0, |before| list(before).len()), list(edit.after));
        self.0.extend((known..list.len()).map(|place| (key(&list[place]), slot)));
    }

    pub(super) fn replace<I>(&mut self, slot: Slot, edit: Edit<'_>, keys: impl Fn(&Ticket) -> I)
    where
        I: IntoIterator<Item = K>,
    {
        let before: Vec<K> = edit.before.into_iter().flat_map(&keys).collect();
        let after: Vec<K> = keys(edit.after).into_iter().collect();
        let kept = before.iter().zip(&after).take_while(|(old, new)| old == new).count();
        for key in before.into_iter().skip(kept) {
            self.0.remove(&(key, slot));
        }
        self.0.extend(after.into_iter().skip(kept).map(|key| (key, slot)));
    }
}

#[derive(Clone, Copy)]
pub(super) struct Edit<'a> {
    pub before: Option<&'a Ticket>,
    pub after: &'a Ticket,
}
