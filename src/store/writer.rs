//! The one write path: read outside edits, run the rules, make them durable, then show them.

use std::io;
use std::sync::Arc;

use super::job::Job;
use super::mirror::{Mirror, Written};
use super::shown::{Clock, Shown, State};
use super::vault::{Refusal, Vault};
use crate::board::event::Event;
use crate::board::{Board, Draft, Id, Lens, differences};
use crate::error::{Error, Result};
use crate::settings::{Paths, Settings};

/// Is told of every change once it is durable, in commit order. It must not block.
pub type Listener = Box<dyn Fn(Vec<Event>, &Settings) + Send>;

const MOST_TRIES: usize = 5;

pub struct Writer {
    vault: Vault,
    shown: Arc<Shown>,
    listener: Listener,
    /// Whether the board shown came from these files. Until then, a load is no change.
    has_board: bool,
}

impl Writer {
    pub fn new(
        vault: Vault,
        settings: Settings,
        paths: Paths,
        clock: Clock,
        listener: Listener,
    ) -> Self {
        let shown = Arc::new(Shown::new(unread(&vault, settings, paths), clock));
        let mut writer = Self { vault, shown, listener, has_board: false };
        writer.refresh().ok();
        writer
    }

    pub fn shown(&self) -> &Arc<Shown> {
        &self.shown
    }

    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    /// Applies new settings, and turns to other files if those come with them.
    pub fn configure(&mut self, settings: Settings, paths: Paths, vault: Option<Vault>) {
        let Some(vault) = vault else {
            let state = State { settings: settings.into(), paths: paths.into(), ..self.state() };
            return self.publish(state);
        };
        (self.vault, self.has_board) = (vault, false);
        self.publish(unread(&self.vault, settings, paths));
        self.refresh().ok();
    }

    /// Takes in an edit from outside, if there was one.
    pub fn refresh(&mut self) -> Result<()> {
        let old = self.shown.state();
        match self.vault.reload() {
            Ok(Some(board)) => self.adopt(&old, board),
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
            if writer.vault.is_mirrored() {
                return Ok(());
            }
            let outcome = writer.vault.mirror(&writer.shown.state().board);
            writer.publish(writer.state());
            outcome
        })
    }

    /// Makes the writes of a journal that someone has removed durable again.
    pub fn replace_lost_journal(&mut self) -> Result<()> {
        self.vault.restore_journal().or_else(|_| self.mirror())
    }

    pub fn begin_mirror(&mut self) -> Result<Mirror> {
        self.refresh()?;
        Ok(self.vault.begin_mirror(&self.shown.state().board))
    }

    /// A mirror that an edit has overtaken is dropped; the journal still has its writes.
    pub fn end_mirror(&mut self, written: io::Result<Written>) -> Result<()> {
        let outcome = self.vault.end_mirror(written);
        self.publish(self.state());
        match outcome {
            Ok(()) | Err(Refusal::Edited) => Ok(()),
            Err(Refusal::Failed(cause)) => Err(self.unwritable(&cause)),
        }
    }

    fn try_commit(&mut self, jobs: &mut [Box<dyn Job>]) -> Result<()> {
        self.despite_edits(|writer| {
            let outcome = writer.run(jobs);
            writer.shown.abandon_commit();
            outcome
        })?;
        if self.vault.is_small() && !self.vault.is_mirrored() {
            // The write is safe in the journal, whatever becomes of this.
            self.mirror().ok();
        }
        Ok(())
    }

    fn run(&mut self, jobs: &mut [Box<dyn Job>]) -> Result<(), Refusal> {
        let before = self.state();
        let now = (self.shown.clock)();
        let mut at = self.shown.begin_commit(now);
        let (mut board, mut steps, mut events) = (before.board.clone(), Vec::new(), Vec::new());
        for job in jobs {
            let lens = Lens { board: &board, settings: &before.settings, now };
            let mut draft = Draft::new(lens, at, Id::random);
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
        if let Err(refusal) = self.vault.commit(&before.board, &board, &steps) {
            self.publish(before);
            return Err(refusal);
        }
        let settings = before.settings.clone();
        self.publish(State { board, ..before });
        (self.listener)(events, &settings);
        Ok(())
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

    fn adopt(&mut self, old: &State, board: Board) {
        let now = (self.shown.clock)();
        let lens = Lens { board: &board, settings: &old.settings, now };
        let events = self.has_board.then(|| differences::between(&old.board, lens));
        let problems: Arc<[String]> =
            board.findings(now).into_iter().chain(self.vault.problems.clone()).collect();
        problems.iter().for_each(|problem| tracing::warn!("{problem}"));
        if self.has_board {
            tracing::info!(
                "the file was edited: {} live tickets, from {}",
                board.live_count(),
                old.board.live_count()
            );
        }
        self.has_board = true;
        self.publish(State { board, problems, fault: None, ..old.clone() });
        (self.listener)(events.unwrap_or_default(), &old.settings);
    }

    fn state(&self) -> State {
        State::clone(&self.shown.state())
    }

    fn publish(&self, state: State) {
        self.shown.publish(State {
            file: self.vault.seen(),
            edition: self.vault.edition(),
            ..state
        });
    }

    fn unwritable(&self, cause: &io::Error) -> Error {
        let file = self.vault.folder.board.display();
        Error::unavailable(format!("cannot write the board {file}: {cause}"))
    }
}

/// The state before the first load. Its fault sends any reader to the writer, who is loading.
fn unread(vault: &Vault, settings: Settings, paths: Paths) -> State {
    State {
        board: Board::default(),
        settings: settings.into(),
        paths: paths.into(),
        edition: 0,
        fault: Some(Error::unavailable("the board is being opened; try again")),
        problems: Arc::default(),
        folder: vault.folder.clone().into(),
        file: None,
        landing: vault.landing.clone(),
    }
}
