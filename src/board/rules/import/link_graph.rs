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
    /// The ticket has children here.
    ParentOfOthers,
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
    /// Whether a ticket's link to its parent may be changed.
    is_movable: Vec<bool>,
    settled: Vec<Settled>,
}

/// What becomes of the links that the board has, of a ticket that is being settled again.
#[derive(Clone, Copy, PartialEq)]
pub enum Held {
    /// They are settled like new ones, as on a first import.
    Forgotten,
    /// Those that the ticket still wants stay, and the new ones give way.
    Kept,
}

/// Each of `tickets` has all the links that it wants, and is left with those that it can have.
pub fn settle(board: &Board, tickets: &mut [Ticket], held: Held) -> Vec<Settled> {
    let old = || board.tickets().map(|(_, ticket)| ticket);
    let added = tickets.iter().filter(|ticket| board.by_id(&ticket.id).is_none());
    let ids: Vec<Id> = old().chain(added).map(|ticket| ticket.id.clone()).collect();
    let places: HashMap<Id, usize> = ids.iter().cloned().zip(0..).collect();
    let mut parents: Vec<_> = old().map(|t| board.parent(t).map(|slot| slot as usize)).collect();
    let mut blockers: Vec<Vec<_>> =
        old().map(|t| board.prerequisites(t).map(|slot| slot as usize).collect()).collect();
    parents.resize(ids.len(), None);
    blockers.resize(ids.len(), Vec::new());
    let (is_movable, new, settled) = (vec![false; ids.len()], HashSet::new(), Vec::new());
    let mut graph = LinkGraph { ids, parents, blockers, new, is_movable, settled };

    let stored = |ticket: &Ticket| {
        board.by_id(&ticket.id).filter(|_| held == Held::Kept).map(|slot| &board[slot])
    };
    let is_held = |ticket: &Ticket, id| stored(ticket).is_some_and(|it| it.blocked_by.contains(id));
    for ticket in tickets.iter() {
        let own = places[&ticket.id];
        if stored(ticket).is_none_or(|stored| stored.parent_id != ticket.parent_id) {
            graph.is_movable[own] = true;
            graph.parents[own] = ticket.parent_id.as_ref().and_then(|id| places.get(id)).copied();
            if let Some(id) = ticket.parent_id.as_ref().filter(|id| !places.contains_key(id)) {
                graph.note(own, id.clone(), Flaw::MissingParent);
            }
        }
        graph.blockers[own].clear();
        for id in &ticket.blocked_by {
            match (places.get(id), is_held(ticket, id)) {
                (other, true) => graph.blockers[own].extend(other),
                (None, _) => graph.note(own, id.clone(), Flaw::MissingBlocker),
                (Some(other), _) => graph.add_blocker(own, *other),
            }
        }
    }
    graph.flatten();
    while graph.cut_cycles() {}
    for ticket in tickets {
        let (own, id) = (places[&ticket.id], |place: &usize| graph.ids[*place].clone());
        if graph.is_movable[own] {
            ticket.parent_id = graph.parents[own].as_ref().map(id);
        }
        if stored(ticket).is_none_or(|stored| stored.blocked_by != ticket.blocked_by) {
            ticket.blocked_by = graph.blockers[own].iter().map(id).collect();
        }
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

    fn add_blocker(&mut self, own: usize, other: usize) {
        if self.blockers[own].contains(&other) {
            return;
        }
        if self.blockers[own].len() >= MOST_PER_TICKET {
            self.note(own, self.ids[other].clone(), Flaw::ExcessBlocker);
        } else {
            self.blockers[own].push(other);
            self.new.insert((own, other));
        }
    }

    /// Puts each movable ticket under its top ancestor. It still waits for what held up the
    /// ancestors between them.
    fn flatten(&mut self) {
        let all = 0..self.ids.len();
        let fixed = all.clone().filter(|own| !self.is_movable[*own]);
        for own in fixed.filter_map(|child| self.parents[child]).collect::<Vec<_>>() {
            if let Some(parent) = self.parents[own].take_if(|_| self.is_movable[own]) {
                self.note(own, self.ids[parent].clone(), Flaw::ParentOfOthers);
            }
        }
        let wanted = self.parents.clone();
        let mut tops: Vec<_> = (all.clone())
            .map(|own| (!self.is_movable[own]).then(|| self.parents[own].unwrap_or(own)))
            .collect();
        for start in all {
            let (mut own, mut climbed, mut path) = (start, HashSet::from([start]), Vec::new());
            while let Some(parent) = self.parents[own].filter(|_| tops[own].is_none()) {
                if climbed.insert(parent) {
                    path.push((own, parent));
                    own = parent;
                } else {
                    self.parents[own] = None;
                    self.note(own, self.ids[parent].clone(), Flaw::CircularParent);
                }
            }
            let top = tops[own].unwrap_or(own);
            climbed.into_iter().for_each(|place| tops[place] = Some(top));
            for (own, parent) in path.into_iter().rev().filter(|(_, parent)| *parent != top) {
                self.parents[own] = Some(top);
                self.note(own, self.ids[parent].clone(), Flaw::DeepParent(self.ids[top].clone()));
                let mut passed = self.blockers[parent].clone();
                passed.retain(|other| wanted[*other] != Some(parent) && *other != own);
                passed.truncate(MOST_PER_TICKET.saturating_sub(self.blockers[own].len()));
                passed.into_iter().for_each(|other| self.add_blocker(own, other));
            }
        }
    }

    /// A depth-first walk that cuts the last new blocker of each ring that it meets, or else its
    /// last new link to a parent. Says whether it cut one of those, which can open further rings.
    fn cut_cycles(&mut self) -> bool {
        let mut has_orphaned = false;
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
            let link = node.and_then(|node| parent_link(node, next));
            let is_cut = link.is_some_and(|(child, parent)| self.parents[child] != Some(parent));
            if is_cut || cleared.contains(&next) {
                continue;
            }
            let Some(&start) = depths.get(&next) else {
                depths.insert(next, path.len());
                path.push((Some(next), self.awaited(next, &children)));
                continue;
            };
            let mut ring = (start..path.len()).rev().filter_map(|depth| {
                Some((
                    depth,
                    path[depth].0?,
                    path.get(depth + 1).map_or(Some(next), |step| step.0)?,
                ))
            });
            let blocker = ring.clone().find_map(|step| match step {
                (depth, Node::Blockers(own), Node::Ticket(other)) => {
                    self.new.contains(&(own, other)).then_some((depth, own, other))
                }
                _ => None,
            });
            let depth = if let Some((depth, own, other)) = blocker {
                self.blockers[own].retain(|blocker| *blocker != other);
                self.note(own, self.ids[other].clone(), Flaw::CircularBlocker);
                depth
            } else if let Some((depth, (own, parent))) = ring.find_map(|(depth, from, to)| {
                Some((depth, parent_link(from, to).filter(|(own, _)| self.is_movable[*own])?))
            }) {
                has_orphaned |= self.parents[own].take().is_some();
                self.note(own, self.ids[parent].clone(), Flaw::CircularParent);
                depth
            } else {
                continue;
            };
            for left in path.drain(depth + 1..).filter_map(|(node, _)| node) {
                depths.remove(&left);
            }
        }
        has_orphaned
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

/// The child and the parent, if one node waits for the other by such a link.
fn parent_link(from: Node, to: Node) -> Option<(usize, usize)> {
    match (from, to) {
        (Node::Ticket(parent), Node::Ticket(child)) => Some((child, parent)),
        (Node::Ticket(child), Node::Blockers(parent)) if child != parent => Some((child, parent)),
        _ => None,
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
            Self::ParentOfOthers => ("Parent", dropped("would stand above its children here")),
            Self::MissingBlocker => ("Blocker", dropped(missing)),
            Self::CircularBlocker => ("Blocker", dropped(circular)),
            Self::ExcessBlocker => ("Blocker", dropped("is over the limit")),
        }
    }
}
