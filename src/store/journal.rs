//! The commits that `board.json` does not have yet, in numbered append-only files.
//!
//! A line is 16 hex digits of XXH3, a space, and `{format: 2, steps}`. A step creates a ticket,
//! patches its fields and the changed entries of its lists, places it in a column, changes a
//! project or a release, or keeps a copy of a ticket in case an edit removes it. Format 1, which
//! has `decisions` and `receipts` whole, is read too. A torn last line is dropped. A damaged line
//! in the middle is skipped and reported, and its file is kept as `damaged-journal-N`.

use std::collections::{BTreeMap, HashSet};
use std::io::{self, BufRead, BufReader};

use super::disk::{Input, Output};
use super::folder::{DAMAGED_JOURNAL, Folder, Kind};
use super::journal_line::{Line, Record};
use crate::board::rules::Step;
use crate::board::{Board, Id};

pub struct Journal {
    folder: Folder,
    /// The files whose commits have not reached `board.json`. They are held open, so that they
    /// can still be read after `git clean` has removed them.
    pending: BTreeMap<u64, Box<dyn Input>>,
    tail: Option<Tail>,
    /// A file that still ends in a refused commit.
    spoiled: Option<Tail>,
    next: u64,
    /// Files below this number have reached `board.json`.
    mirrored: u64,
}

/// The file being appended to. No file is appended to after a failure or a restart, so a torn
/// record can only be the last of its file.
struct Tail {
    file: Box<dyn Output>,
    len: u64,
    included: HashSet<Id>,
}

#[derive(Default)]
pub struct Replay {
    /// What the journal took from an edit of the file.
    pub overridden: Vec<String>,
    pub problems: Vec<String>,
}

impl Journal {
    /// Finds out how far the last owner got.
    pub fn recover(folder: Folder) -> io::Result<Self> {
        // A process that was killed may have left work that is visible but not yet durable.
        folder.disk.sync(&folder.data)?;
        let files = folder.numbered()?;
        let of_kind = |wanted| {
            files.iter().filter(move |(kind, _)| *kind == wanted).map(|(_, number)| *number)
        };
        let landed =
            of_kind(Kind::Marker).filter(|number| !files.contains(&(Kind::Draft, *number)));
        let mirrored = landed.max().unwrap_or(0);
        let mut pending = BTreeMap::new();
        for number in of_kind(Kind::Journal).filter(|number| *number > mirrored) {
            let path = folder.file(Kind::Journal, number);
            folder.disk.sync(&path)?;
            pending.insert(number, folder.disk.open(&path)?);
        }
        let next = files.last().map_or(1, |(_, number)| number + 1);
        let journal = Self { folder, pending, tail: None, spoiled: None, next, mirrored };
        journal.tidy(None)?;
        Ok(journal)
    }

    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    /// Makes a commit durable, or leaves no trace of it.
    pub fn append(&mut self, steps: &[Step]) -> io::Result<()> {
        self.unspoil()?;
        let mut tail = match self.tail.take() {
            Some(tail) => tail,
            None => self.start_file()?,
        };
        let line = Record::new(steps, &mut tail.included).encode()?;
        if let Err(cause) = tail.file.write_all(&line).and_then(|()| tail.file.sync()) {
            self.spoiled = Some(tail);
            self.unspoil().ok();
            return Err(cause);
        }
        tail.len += line.len() as u64;
        self.tail = Some(tail);
        Ok(())
    }

    /// Ends the current file. Returns a number above all files so far and below all later ones.
    pub fn seal(&mut self) -> u64 {
        self.tail = None;
        self.next += 1;
        self.next - 1
    }

    pub fn is_mirrored(&self, number: u64) -> bool {
        number <= self.mirrored
    }

    pub fn mark_mirrored(&mut self, number: u64) {
        self.mirrored = number;
        self.pending.retain(|pending, _| *pending > number);
    }

    /// Writes again the pending files that someone has removed.
    pub fn restore(&mut self) -> io::Result<()> {
        self.seal();
        self.unspoil()?;
        for (number, file) in &mut self.pending {
            let path = self.folder.file(Kind::Journal, *number);
            if self.folder.disk.stat(&path)?.is_none() {
                self.folder.copy(file, &path)?;
            }
        }
        Ok(())
    }

    /// Lays the pending commits over a board that was read from the file.
    pub fn replay(&mut self, board: &mut Board) -> io::Result<Replay> {
        self.unspoil()?;
        let mut replay = Replay::default();
        for (number, file) in &mut self.pending {
            let path = self.folder.file(Kind::Journal, *number);
            file.rewind()?;
            let (mut file, mut line) = (BufReader::new(file), Vec::new());
            let mut has_hole = false;
            while file.read_until(b'\n', &mut line)? > 0 {
                match Record::decode(&line) {
                    Line::Whole(record) => record.replay(board, &mut replay.overridden),
                    Line::Damaged => has_hole |= !file.fill_buf()?.is_empty(),
                    Line::Foreign => {
                        let message = format!("{} needs a newer kanban", path.display());
                        return Err(io::Error::other(message));
                    }
                }
                line.clear();
            }
            if has_hole {
                let kept = self.folder.work.join(format!("{DAMAGED_JOURNAL}{number}"));
                self.folder.copy(file.into_inner(), &kept)?;
                replay.problems.push(format!(
                    "journal: a damaged record was skipped; the file is kept as {}",
                    kept.display()
                ));
            }
        }
        Ok(replay)
    }

    /// Removes the files that are no longer needed, sparing those of a mirror `under_way`.
    ///
    /// Each kind goes only when the one before is durably gone, because a marker without its
    /// draft declares the journal files below it obsolete.
    pub fn tidy(&self, under_way: Option<u64>) -> io::Result<()> {
        let (disk, files) = (&self.folder.disk, self.folder.numbered()?);
        for kind in [Kind::Journal, Kind::Marker, Kind::Draft] {
            let is_obsolete = |(held, number): &&(Kind, u64)| {
                *held == kind
                    && Some(*number) != under_way
                    && (kind != Kind::Journal || !self.pending.contains_key(number))
            };
            let obsolete: Vec<_> = files.iter().filter(is_obsolete).collect();
            if !obsolete.is_empty() {
                disk.sync(&self.folder.data)?;
                disk.sync(&self.folder.work)?;
            }
            for (kind, number) in obsolete {
                disk.remove(&self.folder.file(*kind, *number))?;
            }
        }
        Ok(())
    }

    fn start_file(&mut self) -> io::Result<Tail> {
        let number = self.seal();
        let path = self.folder.file(Kind::Journal, number);
        let file = self.folder.disk.create(&path)?;
        self.pending.insert(number, self.folder.disk.open(&path)?);
        self.folder.disk.sync(&self.folder.work)?;
        Ok(Tail { file, len: 0, included: HashSet::new() })
    }

    fn unspoil(&mut self) -> io::Result<()> {
        let Some(tail) = &mut self.spoiled else { return Ok(()) };
        tail.file.truncate(tail.len)?;
        tail.file.sync()?;
        // On a full disk every write starts a file, and those must not pile up.
        let is_unused = self.spoiled.take().is_some_and(|tail| tail.len == 0);
        if is_unused && let Some((number, _)) = self.pending.pop_last() {
            self.folder.disk.remove(&self.folder.file(Kind::Journal, number)).ok();
        }
        Ok(())
    }
}
