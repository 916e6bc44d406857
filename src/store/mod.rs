//! The one board in memory, and the one way to change it.
//!
//! Readers take an immutable [`Snapshot`] and never wait for each other. Writes queue for one
//! thread, and are durable before their reply, their events, or any reader sees them.

mod attachment_files;
mod attachment_upkeep;
mod board_files;
pub mod board_json;
mod commit;
mod disk;
mod edit_detector;
mod folder;
mod folder_hold;
mod identity;
mod journal;
mod journal_line;
mod json_walk;
mod mirror;
mod mirror_schedule;
mod purge;
mod queued_write;
mod read_only_disk;
mod safekeeping;
mod snapshot;
mod writer_thread;

#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

pub use attachment_files::{Content, Reservation};
use board_files::BoardFiles;
pub use board_json::NEWEST_VERSION;
use commit::Writer;
pub use commit::{Listener, Recovery};
pub use disk::Fingerprint;
use folder::Folder;
use folder_hold::{FolderHold, SMALL_BOARD, unopenable};
use read_only_disk::ReadOnlyDisk;
use snapshot::Published;
pub use snapshot::{Clock, Snapshot, State};
use writer_thread::{Message, WriterThread};

use crate::board::Draft;
use crate::error::{Error, Result};
use crate::owner::Owner;
use crate::settings::{Paths, Settings};

pub struct Store {
    published: Arc<Published>,
    post: Sender<Message>,
    panicked: CancellationToken,
}

impl Store {
    /// Takes the folder and reads the board, blocking meanwhile. A broken file is no error here:
    /// calls report it until it is repaired.
    pub fn open(
        root: &Path,
        settings: Settings,
        owner: &Owner,
        clock: Clock,
        listener: Listener,
    ) -> Result<Self> {
        let (post, inbox) = mpsc::channel();
        let paths = Paths::new(root, &settings);
        let (hold, files) = FolderHold::begin(&paths, owner, &post)?;
        let writer = Writer::new(files, settings, paths, clock, listener);
        let published = writer.published().clone();
        let writer_thread = WriterThread::new(writer, hold, post.clone());
        let thread = thread::Builder::new().name("kanban-writer".into());
        let panicked = CancellationToken::new();
        let alarm = panicked.clone().drop_guard();
        let run = move || {
            writer_thread.run(&inbox);
            alarm.disarm();
        };
        thread.spawn(run).map_err(Error::internal)?;
        Ok(Self { published, post, panicked })
    }

    /// The board as the file has it now.
    pub async fn read(&self) -> Result<Snapshot> {
        let snapshot = self.inspect().await;
        snapshot.state.fault.clone().map_or(Ok(snapshot), Err)
    }

    /// Like `read`, but also while the board is unusable.
    pub async fn inspect(&self) -> Snapshot {
        let snapshot = self.published.snapshot();
        if snapshot.state.is_current() {
            return snapshot;
        }
        let (reader, refreshed) = oneshot::channel();
        self.post.send(Message::Refresh(Some(reader))).ok();
        refreshed.await.ok();
        self.published.snapshot()
    }

    /// The last known state, without a look at the file.
    pub fn peek(&self) -> Snapshot {
        self.published.snapshot()
    }

    /// Is marked changed whenever there is a new state.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.published.changes()
    }

    /// Runs `rule` with no other write between its reading and its writing. It may be run more
    /// than once; only the last run counts.
    pub async fn write<T: Send + 'static>(
        &self,
        rule: impl Fn(&mut Draft<'_>) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (job, answer) = queued_write::job(move |draft| Ok((rule(draft)?, draft.purge())));
        self.post.send(Message::Write(job)).map_err(|_| Error::stopping())?;
        let cut_off = "the board stopped during this write, which may have taken effect";
        let (reply, purge) = answer.await.unwrap_or_else(|_| Err(Error::unavailable(cut_off)))?;
        if let Some(leaks) = purge {
            self.ask(|done| Message::Purge(leaks, done)).await?;
        }
        Ok(reply)
    }

    /// Fails, and changes nothing, if the settings name a folder that cannot be taken.
    pub async fn configure(&self, settings: Settings) -> Result<()> {
        self.ask(|done| Message::Configure(settings.into(), done)).await
    }

    /// Merges back the writes that the file has lost, or forgets them.
    pub async fn recover(&self, discard: bool) -> Result<Recovery> {
        self.ask(|done| Message::Recover(discard, done)).await
    }

    async fn ask<T>(
        &self,
        message: impl FnOnce(oneshot::Sender<Result<T>>) -> Message,
    ) -> Result<T> {
        let (done, outcome) = oneshot::channel();
        self.post.send(message(done)).ok();
        outcome.await.unwrap_or_else(|_| Err(Error::stopping()))
    }

    /// Resolves if the writer thread dies. The process can then write nothing, and has to end.
    pub async fn breakdown(&self) -> Error {
        self.panicked.cancelled().await;
        Error::internal("its writer stopped; every answered write is on disk, so start it again")
    }

    /// Finishes the writes in the queue, completes `board.json` and releases the folder.
    pub async fn close(&self) {
        let (done, closed) = oneshot::channel();
        self.post.send(Message::Stop(done)).ok();
        closed.await.ok();
    }
}

/// The board as an owner would find it, with nothing changed and no lock taken.
pub fn examine(root: &Path, settings: Settings, clock: Clock) -> Result<Snapshot> {
    let (paths, disk) = (Paths::new(root, &settings), Arc::new(ReadOnlyDisk));
    let folder = Folder::locate(disk, &paths.board);
    let files = folder.and_then(|folder| BoardFiles::open(folder, SMALL_BOARD));
    let files = files.map_err(|cause| unopenable(&paths.board, &cause))?;
    Ok(Writer::new(files, settings, paths, clock, Box::new(|_, _| {})).published().snapshot())
}

/// Runs `other` on a thread of its own meanwhile. Loading a large board is worth two cores.
fn side_by_side<A, B: Send>(one: impl FnOnce() -> A, other: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let other = scope.spawn(other);
        (one(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
