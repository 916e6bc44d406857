//! The writer thread: it holds the folder's lock, gathers writes, and times the mirror.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use super::commit::{Recovery, Writer};
use super::folder_hold::{FolderHold, create_folder};
use super::mirror::Written;
use super::mirror_schedule::{MirrorSchedule, SHORTEST_PAUSE};
use super::queued_write::Job;
use crate::board::secret::Leak;
use crate::error::{Error, Result};
use crate::settings::{Paths, Settings};

const LARGEST_BATCH: usize = 256;
const RETRY_AFTER: Duration = Duration::from_secs(5);
/// Some file systems send no notifications.
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub enum Message {
    Write(Box<dyn Job>),
    /// Look at the file, and then drop the sender.
    Refresh(Option<oneshot::Sender<()>>),
    Configure(Box<Settings>, oneshot::Sender<Result<()>>),
    /// Merge the kept board back, or with `true` discard it.
    Recover(bool, oneshot::Sender<Result<Recovery>>),
    Purge(Vec<Leak>, oneshot::Sender<Result<()>>),
    MirrorWritten,
    /// The sender is dropped once the lock has been released.
    Stop(oneshot::Sender<()>),
}

pub struct WriterThread {
    writer: Writer,
    hold: FolderHold,
    post: Sender<Message>,
    mirroring: Option<JoinHandle<io::Result<Written>>>,
    schedule: MirrorSchedule,
}

impl WriterThread {
    pub fn new(writer: Writer, hold: FolderHold, post: Sender<Message>) -> Self {
        let schedule = MirrorSchedule::new(Instant::now());
        Self { writer, hold, post, mirroring: None, schedule }
    }

    pub fn run(mut self, inbox: &Receiver<Message>) {
        let mut looked = Instant::now();
        loop {
            let until_mirror =
                self.mirror_due().map(|due| due.saturating_duration_since(Instant::now()));
            let first = inbox.recv_timeout(until_mirror.unwrap_or(LOOK_EVERY).min(LOOK_EVERY));
            if looked.elapsed() >= LOOK_EVERY {
                self.restore_work_folder();
                looked = Instant::now();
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
                    Message::Recover(discard, done) => {
                        let ready = self.come_to_rest(std::mem::take(&mut jobs));
                        done.send(ready.and_then(|()| self.writer.recover(discard))).ok();
                    }
                    Message::Purge(leaks, done) => {
                        let ready = self.come_to_rest(std::mem::take(&mut jobs));
                        done.send(ready.and_then(|()| self.writer.purge(&leaks))).ok();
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
        if !self.writer.files().wants_mirror() {
            self.schedule.caught_up = Instant::now();
        }
        if let Err(error) = self.follow_move().and_then(|()| self.follow_link()) {
            return jobs.into_iter().for_each(|job| job.answer(Err(error.clone())));
        }
        if jobs.is_empty() {
            return drop(self.writer.refresh());
        }
        if let Err(error) = self.keep_lock() {
            return jobs.into_iter().for_each(|job| job.answer(Err(error.clone())));
        }
        let before = self.writer.published().state();
        self.writer.commit(jobs);
        // Refused and empty writes, such as a claim that finds nothing, do not end a pause.
        if !Arc::ptr_eq(&before, &self.writer.published().state()) {
            self.schedule.last_write = Instant::now();
        }
    }

    /// Readies the files to be rewritten whole.
    fn come_to_rest(&mut self, jobs: Vec<Box<dyn Job>>) -> Result<()> {
        self.commit(jobs);
        self.end_mirror();
        self.keep_lock()
    }

    /// Goes where the project's folder has gone. The old path is never made again.
    fn follow_move(&mut self) -> Result<()> {
        let state = self.writer.published().state();
        let Some(root) = self.hold.new_place(&state.paths.root) else {
            return Ok(());
        };
        // Its files are under the old path; the journal still has its writes.
        drop(self.mirroring.take().map(JoinHandle::join));
        let paths = Paths::new(&root, &state.settings);
        let mut files = self.hold.follow(&paths)?;
        files.identity = state.identity;
        self.writer.configure(Settings::clone(&state.settings), paths, Some(files));
        tracing::info!("the project has moved to {}", root.display());
        Ok(())
    }

    fn follow_link(&mut self) -> Result<()> {
        if !self.writer.files().folder.is_relinked() {
            return Ok(());
        }
        self.configure(Settings::clone(&self.writer.published().state().settings))
    }

    /// Only a write brings back a board's folder that someone has deleted whole.
    fn restore_work_folder(&mut self) {
        if self.writer.files().folder.data.exists() && self.keep_lock().is_ok() {
            self.hold.ownership.stay_findable();
        }
    }

    fn keep_lock(&mut self) -> Result<()> {
        self.follow_move()?;
        let root = &self.writer.published().state().paths.root;
        if !root.exists() {
            return Err(Error::unavailable(format!("the project {} is gone", root.display())));
        }
        if self.hold.ownership.retake()? {
            tracing::warn!(
                "{} was removed; restoring it",
                self.writer.files().folder.work.display()
            );
            let outcome = self.writer.replace_lost_journal();
            self.note_mirror(outcome);
        }
        Ok(())
    }

    fn configure(&mut self, settings: Settings) -> Result<()> {
        let paths = Paths::new(&self.writer.published().state().paths.root, &settings);
        if create_folder(&paths.board)?.board == self.writer.files().folder.board {
            self.writer.configure(settings, paths, None);
            return Ok(());
        }
        let (hold, files) = FolderHold::begin(&paths, &self.hold.owner, &self.post)?;
        self.leave();
        self.writer.configure(settings, paths, Some(files));
        self.hold = hold;
        Ok(())
    }

    fn mirror_due(&self) -> Option<Instant> {
        let files = self.writer.files();
        if !files.wants_mirror() || self.mirroring.is_some() {
            return None;
        }
        Some(self.schedule.due(files.file_len()))
    }

    fn begin_mirror(&mut self) {
        let post = self.post.clone();
        let started =
            self.keep_lock().and_then(|()| self.writer.begin_mirror()).and_then(|mirror| {
                let spawned =
                    thread::Builder::new().name("kanban-mirror".into()).spawn(move || {
                        let written = catch_unwind(AssertUnwindSafe(|| mirror.write(None)));
                        drop(mirror);
                        post.send(Message::MirrorWritten).ok();
                        written.unwrap_or_else(|panic| resume_unwind(panic))
                    });
                spawned.map_err(Error::internal)
            });
        match started {
            Ok(thread) => {
                (self.mirroring, self.schedule.caught_up) = (Some(thread), Instant::now())
            }
            // The fault has been logged, and its repair is seen before any call needs the board.
            Err(_) => self.schedule.not_before = Instant::now() + SHORTEST_PAUSE,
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
            self.schedule.not_before = Instant::now() + RETRY_AFTER;
        }
    }

    /// Leaves `board.json` complete, if it can be written.
    fn leave(&mut self) {
        self.end_mirror();
        if self.writer.files().wants_mirror() {
            let outcome = self.keep_lock().and_then(|()| self.writer.mirror());
            self.note_mirror(outcome);
        }
        self.writer.files().safekeeping.settle();
    }
}
