//! What git says of a done ticket: whether the base has its work, and with which commits.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::io;
use std::path::Path;

use itertools::Itertools;
use serde::Serialize;

use crate::board::reads::release_notes::{HandedIn, Note};
use crate::repo::log::{self, Commit, Tag};

const SHORTEST_COMMIT_ID: usize = 7;

/// Why a done ticket is not among the notes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Absence {
    NotInBase,
    Reverted,
    NoChange,
    BeforeTag,
}

/// The default is that of a project with no repository, where the board's word counts.
#[derive(Default)]
pub struct Base {
    /// Its own, the latest first, and then those that only other branches have.
    commits: Vec<Commit>,
    own_count: usize,
    /// The places in `commits`, by id, and by each word of a subject or a trailer.
    by_id: BTreeMap<String, usize>,
    by_word: HashMap<String, Vec<usize>>,
    tips: HashMap<String, String>,
    reverted: HashSet<usize>,
    /// The tag's time in milliseconds, and the ids of the commits since.
    since: Option<(i64, HashSet<String>)>,
}

impl Base {
    pub fn read(folder: &Path, tip: &str, since: Option<&Tag>) -> io::Result<Self> {
        let mut base = Self { commits: log::commits(folder, &[tip])?, ..Self::default() };
        base.own_count = base.commits.len();
        base.commits.extend(log::commits(folder, &["--branches", "--not", tip])?);
        base.tips = log::branch_tips(folder)?.into_iter().collect();
        for (place, Commit { id, subject, ticket, .. }) in base.commits.iter().enumerate() {
            base.by_id.insert(id.clone(), place);
            let words =
                subject.split(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter));
            for word in words.chain([ticket.as_str()]).filter(|word| word.contains('-')) {
                base.by_word.entry(word.to_lowercase()).or_default().push(place);
            }
        }
        // From the latest on, since a revert that was itself reverted takes nothing out.
        for place in 0..base.own_count {
            if !base.reverted.contains(&place) {
                let named = base.reverted_by(place).collect_vec();
                let merged = named.iter().flat_map(|merge| base.brought_by(*merge)).collect_vec();
                base.reverted.extend(named.into_iter().chain(merged));
            }
        }
        if let Some(tag) = since {
            let later = log::commits(folder, &[tip, "--not", &tag.commit])?;
            // A tag's time is in whole seconds.
            base.since =
                Some((tag.seconds * 1000 + 999, later.into_iter().map(|one| one.id).collect()));
        }
        Ok(base)
    }

    /// The ids of its commits, oldest first. None for work of which git knows nothing.
    pub fn commits_of(&self, note: &Note) -> Result<Vec<String>, Absence> {
        let mentions = self.by_word.get(&note.key.to_lowercase()).into_iter().flatten().copied();
        let known = match &note.handed_in {
            None => {
                mentions.chain(note.refs.iter().filter_map(|name| self.place(name))).collect_vec()
            }
            Some(HandedIn { head: None, landed: None }) => return Err(Absence::NoChange),
            Some(HandedIn { head, landed }) => {
                let latest = landed.iter().chain(head).filter_map(|id| self.place(id));
                let latest = latest.take(1).find(|place| *place < self.own_count);
                if latest.is_some_and(|place| self.reverted.contains(&place)) {
                    return Err(Absence::Reverted);
                }
                // Earlier landings count too, and one that a rebase has given another id.
                let is_landing = |place: &usize| self.commits[*place].ticket == note.key;
                let landings =
                    mentions.filter(is_landing).filter(|_| latest.is_some() || landed.is_some());
                let all = landings.chain(latest).collect_vec();
                if all.is_empty() { return Err(Absence::NotInBase) } else { all }
            }
        };
        let done_at = note.done_at.map(|at| at.millis());
        let is_earlier = self.since.as_ref().is_some_and(|(tagged, _)| done_at <= Some(*tagged));
        if known.is_empty() {
            return if is_earlier { Err(Absence::BeforeTag) } else { Ok(Vec::new()) };
        }
        // A later commit can name an old ticket, and not be its work.
        let was_tagged = |place: &usize| *place < self.own_count && !self.is_new(*place);
        if is_earlier && note.handed_in.is_none() && known.iter().any(was_tagged) {
            return Err(Absence::BeforeTag);
        }
        let mut places = known.into_iter().sorted().rev().dedup().collect_vec();
        let tests: [(Absence, &dyn Fn(usize) -> bool); 3] = [
            (Absence::NotInBase, &|place| place < self.own_count),
            (Absence::Reverted, &|place| {
                self.stands(place) && self.commits[place].reverts.is_empty()
            }),
            (Absence::BeforeTag, &|place| self.is_new(place)),
        ];
        for (absence, test) in tests {
            places.retain(|place| test(*place));
            if places.is_empty() {
                return Err(absence);
            }
        }
        Ok(places.into_iter().map(|place| self.commits[place].id.clone()).collect())
    }

    /// The commits that the tag had, and that have been reverted since.
    pub fn taken_out(&self) -> impl Iterator<Item = &Commit> {
        let reverts =
            (0..self.own_count).rev().filter(|place| self.is_new(*place) && self.stands(*place));
        let earlier =
            reverts.flat_map(|place| self.reverted_by(place)).filter(|place| !self.is_new(*place));
        let has_landed_again = |commit: &Commit| {
            let mut same = self.by_word.get(&commit.ticket.to_lowercase()).into_iter().flatten();
            same.any(|&place| {
                let other = &self.commits[place];
                other.ticket == commit.ticket
                    && other.reverts.is_empty()
                    && self.is_new(place)
                    && self.stands(place)
            })
        };
        let earlier = earlier.map(|place| &self.commits[place]);
        earlier.filter(move |commit| commit.reverts.is_empty() && !has_landed_again(commit))
    }

    fn stands(&self, place: usize) -> bool {
        !self.reverted.contains(&place)
    }

    fn is_new(&self, place: usize) -> bool {
        self.since.as_ref().is_none_or(|(_, later)| later.contains(&self.commits[place].id))
    }

    fn reverted_by(&self, place: usize) -> impl Iterator<Item = usize> {
        self.commits[place].reverts.iter().filter_map(|id| self.place(id))
    }

    /// What a merge has beyond its first parent.
    fn brought_by(&self, merge: usize) -> Vec<usize> {
        let [first, rest @ ..] = &self.commits[merge].parents[..] else { return Vec::new() };
        let mut seen = HashSet::new();
        let mut walk = |ids: &[String]| {
            let (mut pending, mut found) = (Vec::from_iter(ids), Vec::new());
            while let Some(id) = pending.pop() {
                if let Some(&place) = self.by_id.get(id).filter(|place| seen.insert(**place)) {
                    pending.extend(&self.commits[place].parents);
                    found.push(place);
                }
            }
            found
        };
        if !rest.is_empty() {
            walk(std::slice::from_ref(first));
        }
        walk(rest)
    }

    /// Of a branch's tip, or of the commit whose id starts so.
    fn place(&self, name: &str) -> Option<usize> {
        let id = self.tips.get(name).map_or(name, String::as_str).to_lowercase();
        let (found, place) = self.by_id.range(id.clone()..).next()?;
        (id.len() >= SHORTEST_COMMIT_ID && found.starts_with(&id)).then_some(*place)
    }
}
