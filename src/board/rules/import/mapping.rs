//! Which column and which priority another tool's words mean.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Record;
use super::vocabulary::{self, word};
use crate::error::{Error, Result};
use crate::settings::{Role, Settings};
use crate::text::{self, given};

/// What `--map` and the report call a status that is missing.
const NO_STATUS: &str = "none";

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Mapped {
    pub from: String,
    pub to: String,
    pub tickets: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Good,
    /// It means that the work is not to start yet.
    Parked,
    /// The word means nothing here.
    Unknown,
    /// It means canceled, and the board has no such column.
    Canceled,
    /// It means ready, but the person has not chosen to trust the ticket.
    Untrusted,
    /// It means ready, but its own tool would not offer the ticket.
    Withheld,
}

/// Where a status or a priority of theirs goes.
pub struct Placement<'a> {
    /// `None` if they have none, and there is nothing to report.
    from: Option<String>,
    pub to: &'a str,
    pub fit: Fit,
    /// Where it would go if it were not held back.
    pub meant: &'a str,
    /// By `--map`.
    pub is_chosen: bool,
}

/// Also counts what it has mapped.
pub struct Mapping<'a> {
    settings: &'a Settings,
    /// Their status, our column, and whether any ticket has that status.
    chosen: Vec<(&'a str, &'a str, bool)>,
    statuses: BTreeMap<(String, &'a str, Fit), usize>,
    priorities: BTreeMap<(String, &'a str, Fit), usize>,
}

impl<'a> Placement<'a> {
    fn new(from: Option<&str>, (to, fit): (&'a str, Fit)) -> Self {
        let from = from.map(|name| text::excerpt(name).into());
        Self { from, to, fit, meant: to, is_chosen: false }
    }

    /// On a board with no column for drafts, a pause keeps the ticket from being ready.
    pub fn needs_pause(&self, settings: &Settings) -> bool {
        self.fit != Fit::Good && settings.role(Role::Ready) == Some(self.to)
    }

    fn count_in(&self, counts: &mut BTreeMap<(String, &'a str, Fit), usize>) {
        if let Some(from) = &self.from {
            *counts.entry((from.clone(), self.to, self.fit)).or_default() += 1;
        }
    }
}

impl<'a> Mapping<'a> {
    /// Each choice reads `Their status=our column`.
    pub fn new(settings: &'a Settings, choices: &'a [String]) -> Result<Self> {
        let read = |choice: &'a String| {
            let (theirs, ours) = choice.rsplit_once('=').ok_or_else(|| {
                let choice = text::excerpt(choice);
                Error::invalid(format!("invalid map: {choice} (write 'Their status=our column')"))
            })?;
            Ok((
                theirs.trim(),
                named(settings, ours).map_or_else(|| settings.status(ours), Ok)?,
                false,
            ))
        };
        let chosen = choices.iter().map(read).collect::<Result<_>>()?;
        Ok(Self { settings, chosen, statuses: BTreeMap::new(), priorities: BTreeMap::new() })
    }

    pub fn backlog(&self) -> &'a str {
        let settings = self.settings;
        let mut ids = settings.columns.iter().map(|column| column.id.as_str());
        (settings.find_status("backlog").filter(|id| settings.role(Role::Ready) != Some(id)))
            .or_else(|| ids.find(|id| settings.holds_drafts(id)))
            .unwrap_or(&settings.default_status)
    }

    pub fn column(&self, name: &str) -> Option<(&'a str, Fit)> {
        let chosen = self.chosen.iter().rfind(|(theirs, ..)| is_same(theirs, name));
        chosen.map(|(_, ours, _)| (*ours, Fit::Good)).or_else(|| self.by_meaning(name))
    }

    fn by_meaning(&self, name: &str) -> Option<(&'a str, Fit)> {
        let settings = self.settings;
        if let Some(id) = named(settings, name) {
            return Some((id, Fit::Good));
        }
        let role = vocabulary::meaning(name)?;
        Some(match (role, role.and_then(|role| settings.role(role))) {
            (_, Some(id)) => (id, Fit::Good),
            (Some(Role::Canceled), _) => (&settings.done_status, Fit::Canceled),
            (Some(Role::Review), _) => (settings.role(Role::Active)?, Fit::Good),
            (Some(Role::Active), _) => return None,
            _ => (self.backlog(), Fit::Parked),
        })
    }

    /// Where the record would go without `--map`, if nothing held it back.
    pub fn unchosen(&self, record: &Record) -> (&'a str, Fit) {
        let settings = self.settings;
        let mut names = [&record.status, &record.category].into_iter().filter_map(given).peekable();
        let fallback = match names.peek() {
            Some(_) => (self.backlog(), Fit::Unknown),
            None => (settings.default_status.as_str(), Fit::Good),
        };
        let (to, fit) = names.find_map(|name| self.by_meaning(name)).unwrap_or(fallback);
        if record.is_finished && !super::timeline::is_closed(settings, to) {
            return (&settings.done_status, Fit::Good);
        }
        (to, fit)
    }

    pub fn status(&mut self, record: &Record) -> Placement<'a> {
        let names = [&record.status, &record.category].map(given);
        let name = names[0].or(names[1]);
        let is_known = names[0].is_some_and(|name| self.by_meaning(name).is_some());
        let choice = self.choice(name.unwrap_or(NO_STATUS));
        let choice = choice.or_else(|| self.choice(names[1].filter(|_| !is_known)?));
        let found = choice.map_or_else(|| self.unchosen(record), |id| (id, Fit::Good));
        let mut placed = Placement { is_chosen: choice.is_some(), ..Placement::new(name, found) };
        if self.settings.role(Role::Ready) == Some(placed.to) {
            if record.is_withheld {
                (placed.to, placed.fit) = (self.backlog(), Fit::Withheld);
            } else if record.is_untrusted && !placed.is_chosen {
                (placed.to, placed.fit) = (self.backlog(), Fit::Untrusted);
            }
        }
        if placed.is_chosen || placed.fit != Fit::Good {
            placed.from.get_or_insert_with(|| NO_STATUS.into());
        }
        placed
    }

    fn choice(&mut self, name: &str) -> Option<&'a str> {
        let fitting = self.chosen.iter_mut().filter(|(theirs, ..)| is_same(theirs, name));
        fitting.fold(None, |_, (_, ours, is_used)| {
            *is_used = true;
            Some(*ours)
        })
    }

    pub fn priority(&self, name: Option<&str>) -> Placement<'a> {
        let ours = &self.settings.priorities;
        let Some(theirs) = name.map(text::excerpt) else {
            return Placement::new(None, (&ours[0], Fit::Good));
        };
        let whole = vocabulary::without_decimals(&theirs);
        let by_rank = || {
            let as_code = || vocabulary::rank(&format!("P{}", whole.parse::<u8>().ok()?));
            let rank = vocabulary::rank(whole).or_else(as_code)?;
            let namesake = ours.iter().find(|id| vocabulary::rank(id) == Some(rank));
            Some(namesake.unwrap_or(&ours[(rank * (ours.len() - 1) + 1) / 3]).as_str())
        };
        let found = [&*theirs, whole].iter().find_map(|name| self.settings.priority(name).ok());
        let found = found.or_else(by_rank);
        Placement::new(name, found.map_or((&*ours[0], Fit::Unknown), |id| (id, Fit::Good)))
    }

    pub fn count_status(&mut self, placed: &Placement<'a>) {
        placed.count_in(&mut self.statuses);
    }

    pub fn count_priority(&mut self, placed: &Placement<'a>) {
        placed.count_in(&mut self.priorities);
    }

    /// The statuses, and the priorities.
    pub fn tally(&self) -> [Vec<Mapped>; 2] {
        [&self.statuses, &self.priorities].map(|counts| {
            let rows = counts.iter().map(|((from, to, _), tickets)| Mapped {
                from: from.clone(),
                to: (*to).into(),
                tickets: *tickets,
            });
            rows.collect()
        })
    }

    pub fn warnings(&self) -> Vec<String> {
        let ready = self.settings.role(Role::Ready).unwrap_or_default();
        let statuses = self.statuses.iter().filter_map(|((from, to, fit), count)| {
            let to = if *to == ready { &format!("{to}, paused") } else { *to };
            Some(match fit {
                Fit::Good | Fit::Parked => return None,
                Fit::Unknown => format!(
                    "the status {from:?} means nothing here and goes to {to}; --map chooses a column"
                ),
                Fit::Canceled => format!(
                    "the board has no canceled column, so {from:?} goes to {to}, labelled canceled"
                ),
                Fit::Untrusted => format!(
                    "the status {from:?} goes to {to}, so that no agent starts what you have not \
                     read; --map '{from}={ready}' makes these tickets ready"
                ),
                Fit::Withheld => format!(
                    "of the tickets with the status {from:?}, their own tool would not offer \
                     {count} as work, so those go to {to}"
                ),
            })
        });
        let priorities = self.priorities.keys().filter(|(.., fit)| *fit == Fit::Unknown);
        let priorities = priorities.map(|(from, to, _)| {
            format!("the priority {from:?} means nothing here and becomes {to}")
        });
        let unused = self.chosen.iter().filter(|(.., is_used)| !is_used);
        let unused = unused.map(|(theirs, ..)| format!("no ticket has the status {theirs:?}"));
        statuses.chain(priorities).chain(unused).collect()
    }
}

/// The column with that id or label, whatever its spaces and dashes.
fn named<'a>(settings: &'a Settings, name: &str) -> Option<&'a str> {
    let mut columns = settings.columns.iter();
    let mut alike = || columns.find(|one| is_same(&one.id, name) || is_same(&one.label, name));
    settings.find_status(name).or_else(|| Some(&alike()?.id))
}

/// A status can be a bare emoji, which has no letters.
fn is_same(one: &str, other: &str) -> bool {
    let own = word(one);
    one == other || !own.is_empty() && own == word(other)
}
