//! One board's files: reading them, and keeping every answered write in them.

use std::io::{self, BufRead, BufReader};
use std::sync::Arc;
use std::time::Duration;

use itertools::Itertools;
use parking_lot::Mutex;

use super::board_json::{self, Cache, Digest};
use super::disk::{Fingerprint, Replaced};
use super::edit_detector::EditDetector;
use super::folder::{Folder, Kind, OVERRIDDEN_EDIT};
use super::identity;
use super::journal::Journal;
use super::mirror::{Mirror, Written};
use super::safekeeping::{Copier, Safekeeping};
use super::side_by_side;
use crate::board::Board;
use crate::board::rules::Step;
use crate::error::{Error, Reason, Result};
use crate::text;

/// Editors and git remove a file for a moment while they replace it.
const GRACE: Duration = Duration::from_secs(1);
const GRACE_STEP: Duration = Duration::from_millis(20);
const MOST_READS: usize = 5;

pub enum Refusal {
    /// Someone changed the file since it was read.
    Edited,
    Failed(io::Error),
}

impl From<io::Error> for Refusal {
    fn from(cause: io::Error) -> Self {
        Self::Failed(cause)
    }
}

/// The file that the store is putting in place, which readers must not take for an edit.
#[derive(Clone, Default)]
pub struct Landing(Arc<Mutex<Option<Fingerprint>>>);

impl Landing {
    pub fn set(&self, file: Option<Fingerprint>) {
        *self.0.lock() = file;
    }

    pub fn is(&self, file: Option<Fingerprint>) -> bool {
        let own = *self.0.lock();
        file.zip(own).is_some_and(|(file, own)| file.is_renamed(&own))
    }
}

pub struct Loaded {
    pub board: Board,
    /// The board that the last owner left, if the file was edited while nothing ran.
    pub last: Option<Board>,
}

pub struct BoardFiles {
    pub folder: Folder,
    pub landing: Landing,
    pub safekeeping: Safekeeping,
    pub identity: u64,
    /// What went wrong without stopping the board.
    pub problems: Vec<String>,
    /// Up to this size, every commit rewrites `board.json`.
    small_board: u64,
    cache: Cache,
    journal: Journal,
    edition: EditDetector,
    /// The file as last read or written; `None` while there is none.
    seen: Option<Fingerprint>,
    is_loaded: bool,
    broken: Option<(Option<Fingerprint>, Error)>,
    /// The number of the mirror that another thread is writing.
    under_way: Option<u64>,
    /// The file went missing with writes in the journal. They wait for it, until the next write.
    awaits_file: bool,
}

impl BoardFiles {
    pub fn open(folder: Folder, small_board: u64) -> io::Result<Self> {
        Ok(Self {
            journal: Journal::recover(folder.clone())?,
            edition: EditDetector::load(&folder),
            safekeeping: Safekeeping::open(folder.clone())?,
            identity: identity::load(&folder),
            folder,
            small_board,
            cache: Cache::default(),
            landing: Landing::default(),
            problems: Vec::new(),
            seen: None,
            is_loaded: false,
            broken: None,
            under_way: None,
            awaits_file: false,
        })
    }

    pub fn seen(&self) -> Option<Fingerprint> {
        self.seen
    }

    pub fn edition(&self) -> u64 {
        self.edition.number
    }

    pub fn file_len(&self) -> u64 {
        self.seen.map_or(0, |file| file.len)
    }

    pub fn is_small(&self) -> bool {
        self.file_len() <= self.small_board
    }

    pub fn is_mirrored(&self) -> bool {
        self.journal.is_empty()
    }

    pub fn wants_mirror(&self) -> bool {
        !self.is_mirrored() && !self.awaits_file
    }

    /// The board anew, with the journal laid over it, unless the file is as it was last seen.
    pub fn reload(&mut self, former: Option<&Board>) -> Result<Option<Loaded>> {
        for _ in 0..MOST_READS {
            let found = self.await_file().map_err(|cause| self.unreadable(cause))?;
            if self.is_loaded && found == self.seen {
                return Ok(None);
            }
            if let Some((_, error)) = self.broken.as_ref().filter(|(file, _)| *file == found) {
                return Err(error.clone());
            }
            match self.load(found, former) {
                Ok(loaded) => return Ok(Some(loaded)),
                Err(Refusal::Edited) => {}
                Err(Refusal::Failed(cause)) => {
                    let is_lasting = cause.kind() == io::ErrorKind::InvalidData;
                    let error = self.unreadable(cause);
                    self.broken = is_lasting.then(|| (found, error.clone()));
                    return Err(error);
                }
            }
        }
        Err(self.unreadable(io::Error::other("another program keeps changing it")))
    }

    /// Makes `after` durable. On failure the files still hold `before`.
    pub fn commit(&mut self, before: &Board, after: &Board, steps: &[Step]) -> Result<(), Refusal> {
        if !self.is_small() || !self.is_mirrored() {
            self.journal.append(steps)?;
            self.awaits_file = false;
            return Ok(());
        }
        let _replaced = self.replace(after, None)?;
        self.folder.disk.sync(&self.folder.data).inspect_err(|_| {
            // The refused write is in the file by now, and has to come out again.
            if self.replace(before, None).is_err() {
                self.is_loaded = false;
            }
            self.folder.disk.sync(&self.folder.data).ok();
        })?;
        self.safekeeping.note_small(after, &mut self.cache);
        Ok(())
    }

    /// Brings `board.json` up to date on this thread.
    pub fn mirror(&mut self, board: &Board) -> Result<(), Refusal> {
        let _replaced = self.replace(board, Some(Copier::Writer))?;
        self.tidy();
        Ok(())
    }

    /// Makes a board durable that no steps lead to. Feed readers are told to look again.
    pub fn rewrite(&mut self, board: &Board) -> Result<(), Refusal> {
        self.mirror(board)?;
        self.edition.count_edit(&self.folder);
        Ok(self.folder.disk.sync(&self.folder.data)?)
    }

    /// A mirror for another thread to write. Commits go on meanwhile, into a new journal file.
    pub fn begin_mirror(&mut self, board: &Board) -> Mirror {
        let mirror = self.prepare(board, Some(Copier::Mirror));
        self.under_way = Some(mirror.number);
        mirror
    }

    pub fn end_mirror(&mut self, written: io::Result<Written>) -> Result<(), Refusal> {
        self.under_way = None;
        let landed = written.map_err(Refusal::from).and_then(|written| self.land(&written));
        self.tidy();
        landed.map(drop)
    }

    /// Writes again what a removed work folder held.
    pub fn restore(&mut self) -> io::Result<()> {
        self.folder.make_private();
        self.safekeeping.save();
        self.safekeeping.note_file(self.seen.is_some());
        identity::save(&self.folder, self.identity);
        self.journal.restore()
    }

    fn prepare(&mut self, board: &Board, copier: Option<Copier>) -> Mirror {
        Mirror {
            folder: self.folder.clone(),
            board: board.clone(),
            copier,
            ends_journal: !self.is_mirrored(),
            number: self.journal.seal(),
            edition: self.edition.number,
        }
    }

    fn replace(&mut self, board: &Board, copier: Option<Copier>) -> Result<Replaced, Refusal> {
        let written = self.prepare(board, copier).write(self.is_small().then_some(&mut self.cache));
        let landed = written.map_err(Refusal::from).and_then(|written| self.land(&written));
        landed.inspect_err(|_| self.tidy())
    }

    fn land(&mut self, written: &Written) -> Result<Replaced, Refusal> {
        let Folder { disk, board, .. } = &self.folder;
        if written.edition != self.edition.number || self.journal.is_mirrored(written.number) {
            return Err(Refusal::Edited);
        }
        self.edition.expect(&self.folder, written.digest);
        self.landing.set(Some(written.fingerprint));
        if disk.stat(board)? != self.seen {
            return Err(Refusal::Edited);
        }
        let replaced = disk.rename(&self.folder.file(Kind::Draft, written.number), board)?;
        self.journal.mark_mirrored(written.number);
        let landed =
            disk.stat(board).ok().flatten().filter(|file| file.is_renamed(&written.fingerprint));
        self.note_seen(landed.or(Some(written.fingerprint)));
        written.copier.inspect(|by| self.safekeeping.land_copy(*by));
        self.edition.settle(&self.folder, written.digest);
        Ok(replaced)
    }

    fn note_seen(&mut self, file: Option<Fingerprint>) {
        if self.seen.is_none() && file.is_some() {
            identity::save(&self.folder, self.identity);
        }
        self.seen = file;
        self.awaits_file = file.is_none() && !self.is_mirrored();
    }

    /// What a failure leaves behind goes the next time.
    fn tidy(&self) {
        if let Err(cause) = self.journal.tidy(self.under_way) {
            tracing::warn!("cannot tidy {}: {cause}", self.folder.work.display());
        }
    }

    fn await_file(&self) -> io::Result<Option<Fingerprint>> {
        let is_expected = if self.is_loaded { self.seen.is_some() } else { !self.is_mirrored() };
        let mut waited = Duration::ZERO;
        loop {
            let found = self.folder.disk.stat(&self.folder.board)?;
            if found.is_some() || !is_expected || waited >= GRACE {
                return Ok(found);
            }
            self.folder.disk.pause(GRACE_STEP);
            waited += GRACE_STEP;
        }
    }

    fn load(
        &mut self,
        found: Option<Fingerprint>,
        former: Option<&Board>,
    ) -> Result<Loaded, Refusal> {
        self.folder.make_private();
        let last_digest = former.is_none().then(|| self.safekeeping.last_digest());
        let (parsed, last_digest) = side_by_side(
            || found.map_or(Ok((Board::default(), 0)), |found| self.parse(&found)),
            || last_digest.and_then(|digest| digest()),
        );
        self.expect_file(found)?;
        let (mut board, digest) = parsed?;
        let replay = self.journal.replay(&mut board)?;
        let mut problems = replay.problems;
        if found.is_some() && !replay.overridden.is_empty() {
            let kept = self.folder.data.join(format!("{OVERRIDDEN_EDIT}{:08x}.json", digest >> 32));
            self.folder.copy(&mut self.folder.disk.open(&self.folder.board)?, &kept)?;
            self.expect_file(found)?;
            problems.push(format!(
                "board: writes that had been answered overrode an edit of {}; the edited file is kept as {}",
                text::excerpt(&replay.overridden.iter().unique().join(", ")),
                kept.display()
            ));
        }

        let is_as_left = last_digest == Some(digest);
        let mut last = (former.is_none() && !is_as_left).then(|| self.safekeeping.last()).flatten();
        if let Some(last) = &mut last {
            self.journal.replay(last)?;
        }
        self.safekeeping.compare(former.or(last.as_ref()), &mut board);
        if !is_as_left {
            self.safekeeping.note_file(found.is_some());
        }

        self.problems = problems;
        self.edition.found(&self.folder, digest);
        self.note_seen(found);
        (self.is_loaded, self.broken) = (true, None);
        Ok(Loaded { board, last })
    }

    fn parse(&self, found: &Fingerprint) -> io::Result<(Board, Digest)> {
        let Folder { disk, board, .. } = &self.folder;
        disk.settle(found);
        board_json::read(disk.open(board)?).map_err(|cause| {
            if cause.is_io() {
                return cause.into();
            }
            let lines = disk.open(board).map(|file| BufReader::new(text::decode(file)).lines());
            let line =
                lines.ok().and_then(|mut lines| lines.nth(cause.line().saturating_sub(1))?.ok());
            let cause = match line {
                Some(line) if line.starts_with("<<<<<<<") => {
                    format!(
                        "a git conflict marker at line {} (`kanban merge` resolves it)",
                        cause.line()
                    )
                }
                _ => cause.to_string(),
            };
            io::Error::new(
                io::ErrorKind::InvalidData,
                format!("{cause}. It is left as it is until you repair it"),
            )
        })
    }

    fn expect_file(&self, found: Option<Fingerprint>) -> Result<(), Refusal> {
        let is_unchanged = self.folder.disk.stat(&self.folder.board)? == found;
        is_unchanged.then_some(()).ok_or(Refusal::Edited)
    }

    fn unreadable(&self, cause: io::Error) -> Error {
        Error::unavailable(format!(
            "cannot read the board {}: {cause}",
            self.folder.board.display()
        ))
        .because(Reason::BoardUnreadable)
    }
}
