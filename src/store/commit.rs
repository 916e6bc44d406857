//! The one write path: read outside edits, run the rules, make them durable, then show them.

use std::io;
use std::sync::Arc;

use super::attachment_upkeep::{self, Restored};
use super::board_files::{BoardFiles, Loaded, Refusal};
use super::mirror::{Mirror, Written};
use super::purge;
use super::queued_write::Job;
use super::side_by_side;
use super::snapshot::{Clock, Published, State};
use crate::board::event::Event;
use crate::board::merge::Merged;
use crate::board::merge::loss::{self, Missing};
use crate::board::rules::Step;
use crate::board::secret::Leak;
use crate::board::{Board, Draft, Id, Reader, differences, file_edits};
use crate::error::{Error, Result};
use crate::settings::{Paths, Settings};

/// Is told of every change once it is durable, in commit order. It must not block.
pub type Listener = Box<dyn Fn(Vec<Event>, &Settings) + Send>;

const MOST_TRIES: usize = 5;

#[derive(Default)]
pub struct Recovery {
    pub missing: Option<Missing>,
    pub settled: Vec<String>,
    pub attached: Restored,
}

pub struct Writer {
    files: BoardFiles,
    published: Arc<Published>,
    listener: Listener,
    /// Whether the board shown came from these files. Until then, a load is no change.
    has_board: bool,
}

impl Writer {
    pub fn new(
        files: BoardFiles,
        settings: Settings,
        paths: Paths,
        clock: Clock,
        listener: Listener,
    ) -> Self {
        let published = Arc::new(Published::new(unread(&files, settings, paths), clock));
        let mut writer = Self { files, published, listener, has_board: false };
        writer.refresh().ok();
        writer
    }

    pub fn published(&self) -> &Arc<Published> {
        &self.published
    }

    pub fn files(&self) -> &BoardFiles {
        &self.files
    }

    /// Applies new settings, and turns to other files if those come with them.
    pub fn configure(&mut self, settings: Settings, paths: Paths, files: Option<BoardFiles>) {
        let Some(files) = files else {
            let state = State { settings: settings.into(), paths: paths.into(), ..self.state() };
            return self.publish(state);
        };
        (self.files, self.has_board) = (files, false);
        self.publish(unread(&self.files, settings, paths));
        self.refresh().ok();
    }

    /// Takes in an edit from outside, if there was one.
    pub fn refresh(&mut self) -> Result<()> {
        let old = self.published.state();
        match self.files.reload(self.has_board.then_some(&old.board)) {
            Ok(Some(loaded)) => self.adopt(&old, loaded),
            Ok(None) if old.fault.is_some() => self.publish(State { fault: None, ..self.state() }),
            Ok(None) => {}
            Err(fault) => {
                if old.fault.as_ref() != Some(&fault) {
                    tracing::error!("{}", fault.message);
                    self.publish(State { fault: Some(fault.clone()), ..self.state() });
                }
                return Err(fault);
            }
        }
        Ok(())
    }

    /// Commits writes that arrived together with one sync, and answers each.
    pub fn commit(&mut self, mut jobs: Vec<Box<dyn Job>>) {
        let outcome = self.try_commit(&mut jobs);
        if outcome.is_err() && jobs.len() > 1 {
            // One write that the disk has no room for must not fail the others.
            return jobs.into_iter().for_each(|job| self.commit(vec![job]));
        }
        jobs.into_iter().for_each(|job| job.answer(outcome.clone()));
    }

    /// Brings `board.json` up to date before it returns.
    pub fn mirror(&mut self) -> Result<()> {
        self.despite_edits(|writer| {
            if !writer.files.wants_mirror() {
                return Ok(());
            }
            let outcome = writer.files.mirror(&writer.published.state().board);
            writer.publish(writer.state());
            outcome
        })
    }

    /// Makes the writes of a journal that someone has removed durable again.
    pub fn replace_lost_journal(&mut self) -> Result<()> {
        self.files.restore().or_else(|_| self.mirror())
    }

    /// Takes redacted texts out of every file.
    pub fn purge(&mut self, leaks: &[Leak]) -> Result<()> {
        self.mirror()?;
        let board = &self.published.state().board;
        let purged = self
            .files
            .safekeeping
            .purge(board, leaks)
            .and_then(|()| purge::copies(&self.files.folder, board, leaks))
            .and_then(|()| self.tidy_attachments());
        purged.map_err(|cause| {
            Error::unavailable(format!(
                "the text is redacted, but a copy may still hold it; redact it again: {cause}"
            ))
        })
    }

    /// Merges the kept board back, or forgets it. Returns what was missing and what was settled.
    pub fn recover(&mut self, discard: bool) -> Result<Recovery> {
        let mut recovery = Recovery::default();
        self.despite_edits(|writer| {
            let old = writer.published.state();
            recovery.missing = old.missing;
            let merged = writer
                .files
                .safekeeping
                .kept()
                .filter(|_| !discard)
                .map(|kept| loss::recover(kept, &old.board));
            if let Some(Merged { board, settled }) = merged {
                writer.files.rewrite(&board)?;
                recovery.settled = settled;
                writer.adopt(&old, Loaded { board, last: None });
            }
            writer.files.safekeeping.forget()?;
            writer.publish(writer.state());
            if !discard {
                let board = &writer.published.state().board;
                recovery.attached = attachment_upkeep::restore(&writer.files.folder, board)?;
            }
            Ok(())
        })?;
        self.try_tidy_attachments();
        Ok(recovery)
    }

    pub fn begin_mirror(&mut self) -> Result<Mirror> {
        self.refresh()?;
        if self.files.seen().is_none() && !self.files.wants_mirror() {
            return Err(self.unwritable(&io::ErrorKind::NotFound.into()));
        }
        Ok(self.files.begin_mirror(&self.published.state().board))
    }

    /// A mirror that an edit has overtaken is dropped; the journal still has its writes.
    pub fn end_mirror(&mut self, written: io::Result<Written>) -> Result<()> {
        let outcome = self.files.end_mirror(written);
        self.publish(self.state());
        match outcome {
            Ok(()) | Err(Refusal::Edited) => Ok(()),
            Err(Refusal::Failed(cause)) => Err(self.unwritable(&cause)),
        }
    }

    fn try_commit(&mut self, jobs: &mut [Box<dyn Job>]) -> Result<()> {
        self.despite_edits(|writer| {
            let outcome = writer.run(jobs);
            writer.published.abandon_commit();
            outcome
        })?;
        if self.files.is_small() && !self.files.is_mirrored() {
            // The write is safe in the journal, whatever becomes of this.
            self.mirror().ok();
        }
        Ok(())
    }

    fn run(&mut self, jobs: &mut [Box<dyn Job>]) -> Result<(), Refusal> {
        let before = self.state();
        let now = (self.published.clock)();
        let mut at = self.published.begin_commit(now);
        let (mut board, mut steps, mut events) = (before.board.clone(), Vec::new(), Vec::new());
        for job in jobs {
            let reader = Reader { board: &board, settings: &before.settings, now };
            let mut draft = Draft::new(reader, at, Id::random);
            draft.lacks_writes = before.missing.is_some();
            if job.run(&mut draft) {
                let outcome = draft.finish();
                steps.extend(outcome.steps);
                events.extend(outcome.events);
                (board, at) = (outcome.board, outcome.at);
            }
        }
        if steps.is_empty() {
            return Ok(());
        }
        if let Err(refusal) = self.files.commit(&before.board, &board, &steps) {
            self.publish(before);
            return Err(refusal);
        }
        let settings = before.settings.clone();
        let irregularities = before.irregularities.as_ref().map(|_| Arc::default());
        self.publish(State { board, irregularities, ..before });
        (self.listener)(events, &settings);
        if steps.iter().any(Step::removes_attachment) {
            self.try_tidy_attachments();
        }
        Ok(())
    }

    fn tidy_attachments(&self) -> io::Result<()> {
        let BoardFiles { folder, safekeeping, .. } = &self.files;
        attachment_upkeep::tidy(folder, &self.published.state().board, safekeeping.kept())
    }

    /// What a failure leaves behind goes the next time.
    fn try_tidy_attachments(&self) {
        if let Err(cause) = self.tidy_attachments() {
            tracing::warn!("cannot delete the files of removed attachments: {cause}");
        }
    }

    /// Runs `attempt` on the current file, and again whenever an edit came between.
    fn despite_edits(
        &mut self,
        mut attempt: impl FnMut(&mut Self) -> Result<(), Refusal>,
    ) -> Result<()> {
        for _ in 0..MOST_TRIES {
            self.refresh()?;
            match attempt(self) {
                Ok(()) => return Ok(()),
                Err(Refusal::Edited) => {}
                Err(Refusal::Failed(cause)) => return Err(self.unwritable(&cause)),
            }
        }
        Err(self.unwritable(&io::Error::other("another program keeps changing it")))
    }

    fn adopt(&mut self, old: &State, Loaded { mut board, last }: Loaded) {
        let now = (self.published.clock)();
        board.take_over_text_index(&old.board);
        if let Some(former) = self.has_board.then_some(&old.board).or(last.as_ref()) {
            let at = self.published.begin_commit(now).max(former.latest().plus_millis(1));
            file_edits::mark(former, &mut board, at);
        }
        let unsettled = board.clone();
        let reader = Reader { board: &unsettled, settings: &old.settings, now };
        let events = self.has_board.then(|| differences::between(&old.board, reader));
        let (irregularities, ()) =
            side_by_side(|| reader.irregularities(), || board.settle(&old.settings));
        let safekeeping = &self.files.safekeeping;
        let mishaps: Arc<[_]> =
            self.files.problems.iter().cloned().chain(safekeeping.problem()).collect();
        safekeeping.missing().inspect(|missing| tracing::warn!("{}", missing.notice()));
        irregularities
            .problems
            .iter()
            .chain(&*mishaps)
            .for_each(|problem| tracing::warn!("{problem}"));
        let irregularities =
            (!irregularities.problems.is_empty()).then(|| Arc::new(irregularities.into()));
        if self.has_board {
            tracing::info!(
                "the file was edited: {} live tickets, from {}",
                board.live_count(),
                old.board.live_count()
            );
        }
        self.has_board = true;
        self.publish(State { board, irregularities, mishaps, fault: None, ..old.clone() });
        (self.listener)(events.unwrap_or_default(), &old.settings);
        self.try_tidy_attachments();
    }

    fn state(&self) -> State {
        State::clone(&self.published.state())
    }

    fn publish(&self, mut state: State) {
        state.board.settle(&state.settings);
        self.published.publish(State {
            file: self.files.seen(),
            edition: self.files.edition(),
            missing: self.files.safekeeping.missing(),
            ..state
        });
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        let file = self.files.folder.board.display();
        Error::unavailable(format!("cannot write the board {file}: {cause}"))
    }
}

/// The state before the first load. Its fault sends any reader to the writer, who is loading.
fn unread(files: &BoardFiles, settings: Settings, paths: Paths) -> State {
    State {
        board: Board::default(),
        settings: settings.into(),
        paths: paths.into(),
        identity: files.identity,
        missing: None,
        edition: 0,
        fault: Some(Error::unavailable("the board is being opened; try again")),
        mishaps: Arc::default(),
        irregularities: None,
        folder: files.folder.clone().into(),
        file: None,
        landing: files.landing.clone(),
    }
}
