//! The runs that the board has heard from. They are kept in the user's state folder, so that the
//! last one can be told of after any restart.

use std::path::{Path, PathBuf};
use std::{fs, io};

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use tokio::sync::{Mutex, watch};
use tokio::task::spawn_blocking;

use crate::board::cost::Usage;
use crate::board::reads::runs::{RECENT_SECONDS, Runs};
use crate::board::run_report::{EndCause, RunEnd, RunReport, Steering};
use crate::board::work::machine_of;
use crate::board::{Id, Stamp};
use crate::files;
use crate::store::Snapshot;
use crate::tokens::{self, Tokens};

/// Of another machine's run, only the time can tell. It reports three times as often.
const GONE_AFTER_SECONDS: u64 = 30;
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
    entries: watch::Sender<Vec<Entry>>,
    writing: Mutex<()>,
}

impl Roster {
    pub fn open(tokens: Tokens, root: &Path) -> Self {
        let name = &tokens::digest(root.as_os_str().as_encoded_bytes())[..32];
        let file = tokens.folder.join("runs").join(name).with_extension("json");
        let kept = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let entries = watch::Sender::new(kept.unwrap_or_default());
        Self { file, tokens, entries, writing: Mutex::default() }
    }

    pub fn changes(&self) -> watch::Receiver<Vec<Entry>> {
        self.entries.subscribe()
    }

    /// Oldest first. A run that has gone without a word is given its end.
    pub fn entries(&self, now: Stamp) -> Vec<Entry> {
        let mut entries = self.entries.borrow().clone();
        for Entry { report, seen_at, .. } in &mut entries {
            if report.end.is_none() && !self.is_alive(&report.id, *seen_at, now) {
                let words = "It was killed, or its machine went down.".into();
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
        self.tokens.machine().is_ok_and(|machine| machine == machine_of(runner))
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
                    is_news = lasting(&entry.report) != lasting(&report);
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

    fn is_alive(&self, runner: &str, seen_at: Stamp, now: Stamp) -> bool {
        if self.is_here(runner) {
            self.tokens.is_running(runner)
        } else {
            seen_at.plus_seconds(GONE_AFTER_SECONDS) > now
        }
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

/// Without the texts of agents and tickets, which no redaction would reach in that file.
fn lasting(report: &RunReport) -> RunReport {
    let mut report = report.clone();
    for slot in &mut report.slots {
        (slot.last_step, slot.title) = Default::default();
    }
    report
}
