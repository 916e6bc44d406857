//! The writer thread: it holds the folder's lock, gathers writes, and times the mirror.

use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use notify::RecommendedWatcher;
use tokio::sync::oneshot;

use super::disk::RealDisk;
use super::folder::Folder;
use super::job::Job;
use super::mirror::Written;
use super::vault::Vault;
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::owner::{Address, Ownership};
use crate::settings::{Paths, Settings};
use crate::watch;

const SMALL_BOARD: u64 = 1 << 20;
const LARGEST_BATCH: usize = 256;
const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
/// A larger board waits for a longer pause, so that scattered writes do not rewrite it nonstop.
const BYTES_PER_SECOND_OF_PAUSE: f64 = 160e6;
const LONGEST_LAG: Duration = Duration::from_secs(20);
const RETRY_AFTER: Duration = Duration::from_secs(5);
/// Some file systems send no notifications.
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub enum Message {
    Write(Box<dyn Job>),
    /// Look at the file, and then drop the sender.
    Refresh(Option<oneshot::Sender<()>>),
    Configure(Box<Settings>, oneshot::Sender<Result<()>>),
    MirrorWritten,
    /// The sender is dropped once the lock has been released.
    Stop(oneshot::Sender<()>),
}

/// The hold on one folder.
pub struct Tenancy {
    ownership: Ownership,
    _watcher: Option<RecommendedWatcher>,
}

impl Tenancy {
    pub fn begin(
        paths: &Paths,
        address: &Address,
        post: &Sender<Message>,
    ) -> Result<(Self, Vault)> {
        let folder = locate(&paths.board)?;
        let ownership = Ownership::take(&paths.root, &folder.work, address)?;
        let post = post.clone();
        let _watcher = watch::file(&folder.board, move || drop(post.send(Message::Refresh(None))));
        let vault =
            Vault::open(folder, SMALL_BOARD).map_err(|cause| unopenable(&paths.board, &cause))?;
        Ok((Self { ownership, _watcher }, vault))
    }
}

fn locate(board: &Path) -> Result<Folder> {
    Folder::locate(Arc::new(RealDisk), board).map_err(|cause| unopenable(board, &cause))
}

fn unopenable(board: &Path, cause: &io::Error) -> Error {
    Error::unavailable(format!("cannot open the board {}: {cause}", board.display()))
}

pub struct Keeper {
    writer: Writer,
    tenancy: Tenancy,
    address: Address,
    post: Sender<Message>,
    mirroring: Option<JoinHandle<io::Result<Written>>>,
    last_write: Instant,
    /// When the file was last known to hold, or be about to hold, every write.
    caught_up: Instant,
    no_mirror_before: Instant,
}

impl Keeper {
    pub fn new(writer: Writer, tenancy: Tenancy, address: Address, post: Sender<Message>) -> Self {
        let now = Instant::now();
        Self {
            writer,
            tenancy,
            address,
            post,
            mirroring: None,
            last_write: now,
            caught_up: now,
            no_mirror_before: now,
        }
    }

    pub fn run(mut self, inbox: &Receiver<Message>) {
        loop {
            let until_mirror =
                self.mirror_due().map(|due| due.saturating_duration_since(Instant::now()));
            let first = inbox.recv_timeout(until_mirror.unwrap_or(LOOK_EVERY).min(LOOK_EVERY));
            if first.is_err() {
                self.restore_work_folder();
            }
            let (mut jobs, mut readers) = (Vec::new(), Vec::new());
            for message in first.into_iter().chain(inbox.try_iter()).take(LARGEST_BATCH) {
                match message {
                    Message::Write(job) => jobs.push(job),
                    Message::Refresh(reader) => readers.extend(reader),
                    Message::MirrorWritten => self.end_mirror(),
                    Message::Configure(settings, done) => {
                        self.commit(std::mem::take(&mut jobs));
                        done.send(self.configure(*settings)).ok();
                    }
                    Message::Stop(done) => {
                        self.commit(jobs);
                        self.leave();
                        drop(self);
                        return drop(done);
                    }
                }
            }
            self.commit(jobs);
            drop(readers);
            if self.mirror_due().is_some_and(|due| due <= Instant::now()) {
                self.begin_mirror();
            }
        }
    }

    /// With no jobs, this only looks for an edit.
    fn commit(&mut self, jobs: Vec<Box<dyn Job>>) {
        if self.writer.vault().is_mirrored() {
            self.caught_up = Instant::now();
        }
        if let Err(error) = self.follow_link() {
            return jobs.into_iter().for_each(|job| job.answer(Err(error.clone())));
        }
        if jobs.is_empty() {
            return drop(self.writer.refresh());
        }
        if let Err(error) = self.keep_lock() {
            return jobs.into_iter().for_each(|job| job.answer(Err(error.clone())));
        }
        let before = self.writer.shown().state();
        self.writer.commit(jobs);
        // Refused and empty writes, such as a claim that finds nothing, do not end a pause.
        if !Arc::ptr_eq(&before, &self.writer.shown().state()) {
            self.last_write = Instant::now();
        }
    }

    fn follow_link(&mut self) -> Result<()> {
        if !self.writer.vault().folder.is_relinked() {
            return Ok(());
        }
        self.configure(Settings::clone(&self.writer.shown().state().settings))
    }

    /// Only a write brings back a board's folder that someone has deleted whole.
    fn restore_work_folder(&mut self) {
        if self.writer.vault().folder.data.exists() && self.keep_lock().is_ok() {
            self.tenancy.ownership.stay_findable();
        }
    }

    fn keep_lock(&mut self) -> Result<()> {
        if self.tenancy.ownership.retake()? {
            tracing::warn!(
                "{} was removed; restoring it",
                self.writer.vault().folder.work.display()
            );
            let outcome = self.writer.replace_lost_journal();
            self.note_mirror(outcome);
        }
        Ok(())
    }

    fn configure(&mut self, settings: Settings) -> Result<()> {
        let paths = Paths::new(&self.writer.shown().state().paths.root, &settings);
        if locate(&paths.board)?.board == self.writer.vault().folder.board {
            self.writer.configure(settings, paths, None);
            return Ok(());
        }
        let (tenancy, vault) = Tenancy::begin(&paths, &self.address, &self.post)?;
        self.leave();
        self.writer.configure(settings, paths, Some(vault));
        self.tenancy = tenancy;
        Ok(())
    }

    fn mirror_due(&self) -> Option<Instant> {
        let vault = self.writer.vault();
        if vault.is_mirrored() || self.mirroring.is_some() {
            return None;
        }
        let pause = Duration::from_secs_f64(vault.file_len() as f64 / BYTES_PER_SECOND_OF_PAUSE);
        let due = (self.last_write + pause.max(SHORTEST_PAUSE)).min(self.caught_up + LONGEST_LAG);
        Some(due.max(self.no_mirror_before))
    }

    fn begin_mirror(&mut self) {
        let post = self.post.clone();
        let started =
            self.keep_lock().and_then(|()| self.writer.begin_mirror()).and_then(|mirror| {
                let spawned =
                    thread::Builder::new().name("kanban-mirror".into()).spawn(move || {
                        let written = mirror.write(None);
                        drop(mirror);
                        post.send(Message::MirrorWritten).ok();
                        written
                    });
                spawned.map_err(Error::internal)
            });
        match started {
            Ok(thread) => (self.mirroring, self.caught_up) = (Some(thread), Instant::now()),
            // The fault has been logged, and its repair is seen before any call needs the board.
            Err(_) => self.no_mirror_before = Instant::now() + SHORTEST_PAUSE,
        }
    }

    /// Waits for the mirror under way, if there is one, and puts it in place.
    fn end_mirror(&mut self) {
        if let Some(thread) = self.mirroring.take() {
            let written =
                thread.join().unwrap_or_else(|_| Err(io::Error::other("the mirror panicked")));
            let outcome = self.writer.end_mirror(written);
            self.note_mirror(outcome);
        }
    }

    fn note_mirror(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome {
            tracing::warn!("{}; the latest writes stay in the journal", error.message);
            self.no_mirror_before = Instant::now() + RETRY_AFTER;
        }
    }

    /// Leaves `board.json` complete, if it can be written.
    fn leave(&mut self) {
        self.end_mirror();
        if !self.writer.vault().is_mirrored() {
            let outcome = self.keep_lock().and_then(|()| self.writer.mirror());
            self.note_mirror(outcome);
        }
    }
}
