//! What readers see, and the rule that keeps timestamps safe as `since`.

use std::sync::{Arc, OnceLock};

use parking_lot::{Mutex, MutexGuard};
use tokio::sync::watch;

use super::board_files::Landing;
use super::disk::Fingerprint;
use super::folder::Folder;
use crate::board::merge::loss::Missing;
use crate::board::reads::problems::Irregularities;
use crate::board::{Board, Reader, Stamp};
use crate::error::Error;
use crate::settings::{Paths, Settings};

pub type Clock = Arc<dyn Fn() -> Stamp + Send + Sync>;

/// The durable state at one moment. It never changes.
#[derive(Clone)]
pub struct State {
    pub board: Board,
    pub settings: Arc<Settings>,
    pub paths: Arc<Paths>,
    /// Tells this board from others.
    pub identity: u64,
    /// Answered writes that the file has lost, and that can be recovered.
    pub missing: Option<Missing>,
    /// Changes when the file is edited from outside.
    pub edition: u64,
    /// Why the board cannot be used. `board` is then the last one that could.
    pub fault: Option<Error>,
    /// What went wrong with the files, without stopping the board.
    pub(super) mishaps: Arc<[String]>,
    /// What is odd about the board, if anything was when it was loaded. Writes only settle such
    /// things, so it is worked out anew, on demand, after each.
    pub(super) irregularities: Option<Arc<OnceLock<Irregularities>>>,
    pub(super) folder: Arc<Folder>,
    pub(super) file: Option<Fingerprint>,
    pub(super) landing: Landing,
}

impl State {
    /// One `stat`: whether the file is still the one that this state came from.
    pub(super) fn is_current(&self) -> bool {
        let found = self.folder.disk.stat(&self.paths.board);
        self.fault.is_none()
            && found.is_ok_and(|found| found == self.file || self.landing.is(found))
    }
}

pub struct Snapshot {
    pub state: Arc<State>,
    pub now: Stamp,
    /// Every write that this snapshot lacks is stamped above this.
    pub as_of: Stamp,
}

impl Snapshot {
    /// Passes over the whole board if `is_odd`, as `problems` does.
    pub fn irregularities(&self) -> Option<&Irregularities> {
        Some(self.state.irregularities.as_ref()?.get_or_init(|| self.reader().irregularities()))
    }

    pub fn problems(&self) -> Vec<String> {
        let State { fault, mishaps, missing, .. } = &*self.state;
        let irregularities = self.irregularities().into_iter().flat_map(|found| &found.problems);
        let grave =
            fault.iter().map(|fault| fault.message.clone()).chain(missing.map(Missing::notice));
        grave.chain(irregularities.chain(&**mishaps).cloned()).collect()
    }

    pub fn is_odd(&self) -> bool {
        self.state.irregularities.is_some()
    }

    pub fn reader(&self) -> Reader<'_> {
        Reader { board: &self.state.board, settings: &self.state.settings, now: self.now }
    }
}

pub struct Published {
    pub clock: Clock,
    inner: Mutex<Inner>,
    changes: watch::Sender<()>,
}

struct Inner {
    state: Arc<State>,
    /// The latest stamp that any reader may have seen.
    latest: Stamp,
    /// While a commit is under way, `latest` stays below its stamps.
    is_committing: bool,
}

impl Published {
    pub fn new(state: State, clock: Clock) -> Self {
        let inner =
            Inner { latest: state.board.latest(), state: state.into(), is_committing: false };
        Self { clock, inner: Mutex::new(inner), changes: watch::Sender::new(()) }
    }

    pub fn state(&self) -> Arc<State> {
        self.lock().state.clone()
    }

    pub fn snapshot(&self) -> Snapshot {
        let now = (self.clock)();
        let mut inner = self.lock();
        if !inner.is_committing {
            // A millisecond back, so that a write in this same millisecond can keep its time.
            inner.latest = inner.latest.max(now.plus_millis(-1));
        }
        Snapshot { state: inner.state.clone(), now, as_of: inner.latest }
    }

    /// Returns the lowest stamp that the commit may use.
    pub fn begin_commit(&self, now: Stamp) -> Stamp {
        let mut inner = self.lock();
        inner.is_committing = true;
        now.max(inner.latest.plus_millis(1))
    }

    pub fn abandon_commit(&self) {
        self.lock().is_committing = false;
    }

    pub fn publish(&self, state: State) {
        let landing = state.landing.clone();
        let mut inner = self.lock();
        inner.latest = inner.latest.max(state.board.latest());
        inner.is_committing = false;
        let former = std::mem::replace(&mut inner.state, state.into());
        drop(inner);
        landing.set(None);
        self.changes.send_replace(());
        drop(former);
    }

    pub fn changes(&self) -> watch::Receiver<()> {
        self.changes.subscribe()
    }

    fn lock(&self) -> MutexGuard<'_, Inner> {
        self.inner.lock()
    }
}
