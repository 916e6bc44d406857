//! The runs that the board has heard from. They are kept in the user's state folder, so that the
//! last one can be told of after any restart.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;

use super::logins::Logins;
use crate::board::cost::Usage;
use crate::board::reads::runs::{RECENT_SECONDS, Runs};
use crate::board::run_report::{EndCause, RunEnd, RunReport, Steering};
use crate::board::sharing::Posts;
use crate::board::work::{Attempt, place_of};
use crate::board::{Id, Stamp};
use crate::files;
use crate::settings::LONGEST_LEASE_SECONDS;
use crate::store::Snapshot;
use crate::tokens::{self, Tokens};

/// A sign of life from afar is written down this often, so that a restart takes no run for gone.
const KEEP_SIGN_EVERY_MS: i64 = 20_000;
/// For a run that is neither here nor says that it is afar, as after the tokens were replaced.
const UNNAMED_LEASE_SECONDS: u64 = 30;
const LONGEST_TURN_SECONDS: u64 = 600;
/// The attempts of one that was killed still need its last report.
const MOST_ENDED: usize = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct Entry {
    pub report: RunReport,
    pub seen_at: Stamp,
    pub wanted: Steering,
}

pub struct Roster {
    file: PathBuf,
    tokens: Tokens,
    logins: Logins,
    entries: watch::Sender<Vec<Entry>>,
    writing: Mutex<()>,
    machine: OnceLock<String>,
    opened_at: Stamp,
    /// The place that was given the turn at landing last, and until when.
    turn: parking_lot::Mutex<Option<(String, Stamp)>>,
}

impl Roster {
    pub fn open(tokens: Tokens, root: &Path, opened_at: Stamp) -> Self {
        let name = &tokens::digest(root.as_os_str().as_encoded_bytes())[..32];
        let file = tokens.folder.join("runs").join(name).with_extension("json");
        let kept = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let entries = watch::Sender::new(kept.unwrap_or_default());
        let (writing, machine, turn) = Default::default();
        let logins = Logins::of(tokens.invitations(root));
        Self { file, tokens, logins, entries, writing, machine, opened_at, turn }
    }

    pub fn changes(&self) -> watch::Receiver<Vec<Entry>> {
        self.entries.subscribe()
    }

    /// Oldest first. A run that has gone without a word is given its end.
    pub fn entries(&self, now: Stamp) -> Vec<Entry> {
        let mut entries = self.entries.borrow().clone();
        for Entry { report, seen_at, .. } in &mut entries {
            if report.end.is_none() && !self.is_alive(report, *seen_at, now) {
                let words = match report.afar {
                    _ if self.logins.have_ended(&report.person) => "Its login was revoked.",
                    Some(_) => "It was killed, or is cut off from the board.",
                    None => "It was killed, or its machine went down.",
                }
                .into();
                report.end = Some(RunEnd { at: *seen_at, cause: EndCause::Lost, words });
            }
        }
        entries
    }

    pub fn runs(&self, snapshot: &Snapshot) -> Runs {
        let entries = self.entries(snapshot.now).into_iter();
        snapshot.reader().runs(entries.map(|entry| (entry.report, entry.seen_at)).collect())
    }

    pub fn living(&self, now: Stamp) -> Vec<Entry> {
        self.entries(now).into_iter().filter(|entry| entry.report.end.is_none()).collect()
    }

    pub fn is_here(&self, runner: &str) -> bool {
        self.machine() == Some(place_of(runner))
    }

    pub fn posts(&self, now: Stamp) -> Posts {
        let entries = self.entries.borrow();
        let living = entries.iter().filter(|Entry { report, seen_at, .. }| {
            report.end.is_none() && report.agents > 0 && self.is_alive(report, *seen_at, now)
        });
        let turn = self.turn.lock();
        Posts {
            own: self.machine().unwrap_or_default().into(),
            living: living.map(|entry| entry.report.post()).collect(),
            turn: turn.as_ref().map(|(place, _)| place.clone()),
        }
    }

    /// Returns false while another place has it.
    pub fn give_turn(&self, place: String, seconds: u64, now: Stamp) -> bool {
        let mut turn = self.turn.lock();
        let is_free = turn
            .as_ref()
            .is_none_or(|(holder, until)| *holder == place || seconds > 0 && *until <= now);
        if is_free {
            *turn = Some((place, now.plus_seconds(seconds.min(LONGEST_TURN_SECONDS))));
        }
        is_free
    }

    /// `None` if its run has never reported to this board.
    pub fn is_at_work(&self, attempt: &Attempt, now: Stamp) -> Option<bool> {
        if self.logins.have_ended(&attempt.person) {
            return Some(false);
        }
        if self.is_here(&attempt.runner) {
            return Some(self.tokens.is_alive(&attempt.id.to_string()));
        }
        let entries = self.entries.borrow();
        let Entry { report, seen_at, .. } =
            entries.iter().find(|entry| entry.report.id == attempt.runner)?;
        let named_at = report.slots.iter().any(|it| it.attempt == attempt.id).then_some(*seen_at);
        // While the board was down, no run could report.
        let vouched_at = named_at.unwrap_or(attempt.started_at).max(self.opened_at);
        Some(report.end.is_none() && vouched_at.plus_seconds(lease_of(report)) > now)
    }

    /// As its run last reported it.
    pub fn usage(&self, attempt: &Id) -> Usage {
        let entries = self.entries.borrow();
        let mut slots = entries.iter().flat_map(|entry| &entry.report.slots);
        slots
            .find(|slot| slot.attempt == *attempt)
            .map(|slot| slot.usage.clone())
            .unwrap_or_default()
    }

    pub async fn take(&self, report: RunReport, now: Stamp) {
        let forgotten = self.forgettable(&report.id, now);
        let mut is_news = true;
        self.entries.send_modify(|entries| {
            entries.retain(|entry| !forgotten.contains(&entry.report.id));
            match entries.iter_mut().find(|entry| entry.report.id == report.id) {
                // A report that was on its way must not undo the last one.
                Some(entry) if entry.report.end.is_some() => is_news = false,
                Some(entry) => {
                    let period = |at: Stamp| at.millis() / KEEP_SIGN_EVERY_MS;
                    is_news = lasting(&entry.report) != lasting(&report)
                        || report.afar.is_some() && period(entry.seen_at) != period(now);
                    (entry.report, entry.seen_at) = (report, now);
                }
                None => entries.push(Entry { wanted: report.steering, report, seen_at: now }),
            }
        });
        if is_news {
            self.keep().await;
        }
    }

    pub async fn steer(&self, runners: &[String], change: impl Fn(Steering) -> Steering) {
        self.entries.send_modify(|entries| {
            for entry in entries.iter_mut().filter(|entry| runners.contains(&entry.report.id)) {
                entry.wanted = change(entry.wanted);
            }
        });
        self.keep().await;
    }

    fn is_alive(&self, report: &RunReport, seen_at: Stamp, now: Stamp) -> bool {
        if self.logins.have_ended(&report.person) {
            false
        } else if self.is_here(&report.id) {
            self.tokens.is_running(&report.id)
        } else {
            seen_at.plus_seconds(lease_of(report)) > now
        }
    }

    fn machine(&self) -> Option<&str> {
        let read = || self.tokens.machine().ok().map(|name| self.machine.get_or_init(|| name));
        self.machine.get().or_else(read).map(String::as_str)
    }

    /// Only a new run makes room.
    fn forgettable(&self, runner: &str, now: Stamp) -> Vec<String> {
        if self.entries.borrow().iter().any(|entry| entry.report.id == runner) {
            return Vec::new();
        }
        let ended = self.entries(now).into_iter().filter(|entry| entry.report.end.is_some());
        let latest_first = ended.sorted_by_key(|entry| entry.seen_at).rev();
        let is_counted = |entry: &Entry| {
            entry.report.cost.known().is_some() && entry.seen_at.plus_seconds(RECENT_SECONDS) > now
        };
        latest_first
            .skip(MOST_ENDED)
            .filter(|entry| !is_counted(entry))
            .map(|entry| entry.report.id)
            .collect()
    }

    /// A full disk must not keep a run from being steered.
    async fn keep(&self) {
        let _turn = self.writing.lock().await;
        let mut entries = self.entries.borrow().clone();
        entries.iter_mut().for_each(|entry| entry.report = lasting(&entry.report));
        let (file, state) = (self.file.clone(), self.tokens.folder.clone());
        let write = move || -> io::Result<()> {
            files::create_private_folder(&state)?;
            file.parent().map(fs::create_dir_all).transpose()?;
            files::replace(&file, &serde_json::to_vec(&entries)?)
        };
        if let Ok(Err(cause)) = spawn_blocking(write).await {
            tracing::debug!("cannot keep what the runs have reported: {cause}");
        }
    }
}

fn lease_of(report: &RunReport) -> u64 {
    report
        .afar
        .as_ref()
        .map_or(UNNAMED_LEASE_SECONDS, |afar| afar.lease_seconds.min(LONGEST_LEASE_SECONDS))
}

/// Without the texts of agents and tickets, which no redaction would reach in that file.
fn lasting(report: &RunReport) -> RunReport {
    let mut report = report.clone();
    for slot in &mut report.slots {
        (slot.last_step, slot.title) = Default::default();
    }
    report
}
