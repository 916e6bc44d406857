//! Settling the links of many new tickets in one pass. Trying each link on the board, as a call
//! does, would walk a long chain once for each of its links.

use std::collections::{HashMap, HashSet};

use crate::board::rules::limits::MOST_PER_TICKET;
use crate::board::ticket::Ticket;
use crate::board::{Board, Id};

/// A link that could not stay as it was.
pub struct Settled {
    pub ticket: Id,
    pub other: Id,
    pub flaw: Flaw,
}

pub enum Flaw {
    MissingParent,
    CircularParent,
    /// The ticket went under this ancestor instead.
    DeepParent(Id),
    MissingBlocker,
    CircularBlocker,
    ExcessBlocker,
}

/// The board's tickets by their slots, and then the new ones.
struct LinkGraph {
    ids: Vec<Id>,
    parents: Vec<Option<usize>>,
    blockers: Vec<Vec<usize>>,
    /// The blockers that may be cut, as ticket and blocker.
    new: HashSet<(usize, usize)>,
    settled: Vec<Settled>,
}

/// `tickets` are new, or else are on the board and bring further blockers.
pub fn settle(board: &Board, tickets: &mut [Ticket]) -> Vec<Settled> {
    let old = || board.tickets().map(|(_, ticket)| ticket);
    let added = tickets.iter().filter(|ticket| board.by_id(&ticket.id).is_none());
    let ids: Vec<Id> = old().chain(added).map(|ticket| ticket.id.clone()).collect();
    let places: HashMap<Id, usize> = ids.iter().cloned().zip(0..).collect();
    let mut parents: Vec<_> = old().map(|t| board.parent(t).map(|slot| slot as usize)).collect();
    let mut blockers: Vec<Vec<_>> =
        old().map(|t| board.prerequisites(t).map(|slot| slot as usize).collect()).collect();
    let first_new = parents.len();
    parents.resize(ids.len(), None);
    blockers.resize(ids.len(), Vec::new());
    let mut graph = LinkGraph { ids, parents, blockers, new: HashSet::new(), settled: Vec::new() };

    for ticket in tickets.iter() {
        let own = places[&ticket.id];
        if let Some(parent) = ticket.parent_id.as_ref().filter(|_| own >= first_new) {
            graph.parents[own] = places.get(parent).copied();
            if graph.parents[own].is_none() {
                graph.note(own, parent.clone(), Flaw::MissingParent);
            }
        }
        for id in &ticket.blocked_by {
            match places.get(id) {
                None => graph.note(own, id.clone(), Flaw::MissingBlocker),
                Some(other) if graph.blockers[own].contains(other) => {}
                Some(_) if graph.blockers[own].len() >= MOST_PER_TICKET => {
                    graph.note(own, id.clone(), Flaw::ExcessBlocker);
                }
                Some(other) => {
                    graph.blockers[own].push(*other);
                    graph.new.insert((own, *other));
                }
            }
        }
    }
    graph.flatten(first_new);
    graph.cut_cycles();
    for ticket in tickets {
        let (own, id) = (places[&ticket.id], |place: &usize| graph.ids[*place].clone());
        ticket.parent_id = graph.parents[own].as_ref().map(id);
        ticket.blocked_by = graph.blockers[own].iter().map(id).collect();
    }
    graph.settled
}

/// Each ticket is two nodes: itself, and the blockers that it shares with its children.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Ticket(usize),
    Blockers(usize),
}

impl LinkGraph {
    fn note(&mut self, own: usize, other: Id, flaw: Flaw) {
        self.settled.push(Settled { ticket: self.ids[own].clone(), other, flaw });
    }

    /// Puts each new ticket under its top ancestor.
    fn flatten(&mut self, first_new: usize) {
        let mut tops: Vec<_> = (0..self.ids.len())
            .map(|own| (own < first_new).then(|| self.parents[own].unwrap_or(own)))
            .collect();
        for start in first_new..self.ids.len() {
            let (mut own, mut climbed) = (start, HashSet::from([start]));
            while let Some(parent) = self.parents[own].filter(|_| tops[own].is_none()) {
                if climbed.insert(parent) {
                    own = parent;
                } else {
                    self.parents[own] = None;
                    self.note(own, self.ids[parent].clone(), Flaw::CircularParent);
                }
            }
            let top = tops[own].unwrap_or(own);
            climbed.into_iter().for_each(|place| tops[place] = Some(top));
            if let Some(parent) = self.parents[start].filter(|parent| *parent != top) {
                self.parents[start] = Some(top);
                self.note(start, self.ids[parent].clone(), Flaw::DeepParent(self.ids[top].clone()));
            }
        }
    }

    /// A depth-first walk that cuts the last new blocker of each ring that it meets.
    fn cut_cycles(&mut self) {
        let mut children = vec![Vec::new(); self.ids.len()];
        for (child, parent) in self.parents.iter().enumerate() {
            parent.inspect(|parent| children[*parent].push(child));
        }
        let (mut cleared, mut depths) = (HashSet::new(), HashMap::new());
        let mut path = vec![(None, (0..self.ids.len()).rev().map(Node::Ticket).collect())];
        while let Some((node, ahead)) = path.last_mut() {
            let Some(next) = Vec::pop(ahead) else {
                cleared.extend(*node);
                path.pop();
                continue;
            };
            if cleared.contains(&next) {
                continue;
            }
            let Some(&start) = depths.get(&next) else {
                depths.insert(next, path.len());
                path.push((Some(next), self.awaited(next, &children)));
                continue;
            };
            let cut = (start..path.len()).rev().find_map(|depth| {
                match (path[depth].0?, path.get(depth + 1).map_or(Some(next), |step| step.0)?) {
                    (Node::Blockers(own), Node::Ticket(other)) => {
                        self.new.contains(&(own, other)).then_some((depth, own, other))
                    }
                    _ => None,
                }
            });
            if let Some((depth, own, other)) = cut {
                self.blockers[own].retain(|blocker| *blocker != other);
                self.note(own, self.ids[other].clone(), Flaw::CircularBlocker);
                for left in path.drain(depth + 1..).filter_map(|(node, _)| node) {
                    depths.remove(&left);
                }
            }
        }
    }

    /// As [`Board::awaited`] has it.
    fn awaited(&self, node: Node, children: &[Vec<usize>]) -> Vec<Node> {
        match node {
            Node::Ticket(own) => {
                let holders = [own].into_iter().chain(self.parents[own]).map(Node::Blockers);
                children[own].iter().copied().map(Node::Ticket).chain(holders).collect()
            }
            Node::Blockers(own) => {
                let others = self.blockers[own].iter().copied();
                others.filter(|other| self.parents[*other] != Some(own)).map(Node::Ticket).collect()
            }
        }
    }
}

impl Flaw {
    /// The link's name, and what became of it. `name` says what a ticket is called.
    pub fn explain(&self, name: impl Fn(&Id) -> String) -> (&'static str, String) {
        let (missing, circular) = ("is missing", "would close a cycle");
        let dropped = |cause: &str| format!("{cause}, so the link is dropped");
        match self {
            Self::MissingParent => ("Parent", dropped(missing)),
            Self::CircularParent => ("Parent", dropped(circular)),
            Self::DeepParent(top) => {
                ("Parent", format!("is a child itself, so the ticket goes under {}", name(top)))
            }
            Self::MissingBlocker => ("Blocker", dropped(missing)),
            Self::CircularBlocker => ("Blocker", dropped(circular)),
            Self::ExcessBlocker => ("Blocker", dropped("is over the limit")),
        }
    }
}
