//! What the store keeps aside, in case `board.json` is replaced by a version that lacks writes.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::board_json::{self, Cache, Digest};
use super::folder::Folder;
use super::mirror::Paced;
use crate::board::merge::loss::{self, Missing};
use crate::board::secret::Leak;
use crate::board::{Board, merge};

/// A copy of `board.json`, by which to notice what was lost while nothing ran.
const LAST: &str = "last.json";
/// The board as it was before a loss. Further losses are merged into it, so there is only one.
const KEPT: &str = "kept.json";
/// The lowest number that no key has had, if `board.json` may say less.
const NEXT_NUMBER: &str = "next-number";

/// Each thread stages its copies under a name of its own.
#[derive(Clone, Copy)]
pub enum Copier {
    Writer,
    Mirror,
}

pub struct Safekeeping {
    folder: Folder,
    kept: Option<(Board, Missing)>,
    next_number: u64,
    /// Why the files lag behind this value.
    failure: Option<io::Error>,
}

impl Safekeeping {
    pub fn open(folder: Folder) -> io::Result<Self> {
        let Folder { disk, work, safe, .. } = &folder;
        // The board was in use before its repository was made.
        for name in [LAST, KEPT, NEXT_NUMBER].into_iter().filter(|_| safe != work) {
            if disk.stat(&work.join(name))?.is_some() && disk.stat(&safe.join(name))?.is_none() {
                disk.rename(&work.join(name), &safe.join(name)).ok();
            }
        }
        let kept = disk.stat(&safe.join(KEPT))?.map(|_| folder.read_copy(&safe.join(KEPT)));
        let noted = disk.open(&safe.join(NEXT_NUMBER)).and_then(io::read_to_string);
        let next_number = noted.ok().and_then(|digits| digits.trim().parse().ok()).unwrap_or(1);
        let kept = kept.transpose()?.map(|board| (board, Missing::default()));
        Ok(Self { folder, kept, next_number, failure: None })
    }

    pub fn kept(&self) -> Option<&Board> {
        self.kept.as_ref().map(|(board, _)| board)
    }

    pub fn missing(&self) -> Option<Missing> {
        self.kept.as_ref().map(|(_, missing)| *missing)
    }

    pub fn problem(&self) -> Option<String> {
        let cause = self.failure.as_ref()?;
        Some(format!("board: cannot keep a copy in {}: {cause}", self.folder.safe.display()))
    }

    /// The work of finding the digest of the file that the last owner left, for any thread to do.
    pub fn last_digest(&self) -> impl FnOnce() -> Option<Digest> + Send + use<> {
        let file = self.folder.disk.open(&self.path(LAST));
        || file.and_then(board_json::digest).ok()
    }

    /// The file as the last owner left it. A crash can have torn the copy.
    pub fn last(&self) -> Option<Board> {
        let file = self.folder.disk.open(&self.path(LAST)).ok()?;
        board_json::read(file).ok().map(|(board, _)| board)
    }

    /// Takes in a board that was read from the file, in place of `former`.
    pub fn compare(&mut self, former: Option<&Board>, board: &mut Board) {
        let had_kept = self.kept.is_some();
        let earlier = self.kept.take().map(|(kept, _)| kept);
        let used = earlier.iter().chain(former).map(Board::next_number).max();
        let is_lacking = |kept: &Board| Missing::between(kept, board).is_some();
        let newly = former.filter(|former| is_lacking(former));
        let kept = match (earlier.filter(is_lacking), newly) {
            (Some(earlier), Some(former)) => Some(loss::recover(&earlier, former).board),
            (earlier, former) => earlier.or(former.cloned()),
        };
        self.kept =
            kept.and_then(|kept| Missing::between(&kept, board).map(|missing| (kept, missing)));

        let used = used.into_iter().chain(self.kept().map(Board::next_number)).max();
        // The highest of all numbers is a slip in the file, which its repair must be able to undo.
        let used = used.filter(|used| *used < u64::MAX);
        let is_raised = used.is_some_and(|used| used > self.next_number.max(board.next_number()));
        self.next_number = self.next_number.max(used.filter(|_| is_raised).unwrap_or(0));
        board.reserve_numbers_below(self.next_number);
        if is_raised || newly.is_some() || had_kept != self.kept.is_some() {
            self.save();
        }
    }

    pub fn forget(&mut self) -> io::Result<()> {
        self.folder.disk.remove(&self.path(KEPT))?;
        self.folder.disk.sync(&self.folder.safe)?;
        (self.kept, self.failure) = (None, None);
        Ok(())
    }

    /// Leaves no copy with a text that `board`, which the file now holds, has redacted.
    pub fn purge(&mut self, board: &Board, leaks: &[Leak]) -> io::Result<()> {
        if let Some((kept, _)) = &mut self.kept {
            *kept = merge::redacted(kept, board, leaks).unwrap_or_else(|| kept.clone());
            self.save();
        }
        if let Some(cause) = &self.failure {
            return Err(io::Error::other(cause.to_string()));
        }
        self.folder.disk.remove(&self.path(LAST))?;
        self.note_file(true);
        self.settle();
        Ok(())
    }

    /// Writes the kept board and the next number durably. A failure is listed, and stops nothing.
    pub fn save(&mut self) {
        let number =
            self.folder.put(&self.path(NEXT_NUMBER), |file| writeln!(file, "{}", self.next_number));
        let kept = match self.kept() {
            Some(kept) => self
                .folder
                .put(&self.path(KEPT), |file| board_json::write(kept, file, None).map(drop)),
            None => self.folder.disk.remove(&self.path(KEPT)),
        };
        self.failure = kept.and(number).err();
    }

    /// Renews the copy of a small board, in place: a rename would cost each write a second flush.
    pub fn note_small(&self, board: &Board, cache: &mut Cache) {
        let mut text = Vec::new();
        if self.failure.is_none() && board_json::write(board, &mut text, Some(cache)).is_ok() {
            self.folder.disk.jot(&self.path(LAST), &text).ok();
        }
    }

    /// Renews the copy from the file. The old one stays while it is all that holds lost writes.
    pub fn note_file(&self, exists: bool) {
        if self.failure.is_some() {
            return;
        }
        if exists {
            stage_copy(&self.folder, &self.folder.board, Copier::Writer);
            self.land_copy(Copier::Writer);
        } else {
            self.folder.disk.remove(&self.path(LAST)).ok();
        }
    }

    /// Puts the copy that `stage_copy` made in place.
    pub fn land_copy(&self, by: Copier) {
        if self.failure.is_none() {
            self.folder.disk.rename(&staged(&self.folder, by), &self.path(LAST)).ok();
        }
    }

    /// Makes the copy durable, and removes those that never landed.
    pub fn settle(&self) {
        let Folder { disk, safe, .. } = &self.folder;
        disk.sync(&self.path(LAST)).and_then(|()| disk.sync(safe)).ok();
        for name in disk.list(safe).into_iter().flatten().filter(|name| name.ends_with(".partial"))
        {
            disk.remove(&safe.join(name)).ok();
        }
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.safe.join(name)
    }
}

/// Copies a version of `board.json`, on any thread. Without the copy, less is noticed later.
pub fn stage_copy(folder: &Folder, file: &Path, by: Copier) {
    let copy = || {
        let mut copy = io::BufWriter::with_capacity(
            128 << 10,
            Paced::new(folder.disk.create(&staged(folder, by))?),
        );
        io::copy(&mut folder.disk.open(file)?, &mut copy)?;
        copy.flush()
    };
    if copy().is_err() {
        folder.disk.remove(&staged(folder, by)).ok();
    }
}

fn staged(folder: &Folder, by: Copier) -> PathBuf {
    folder.safe.join(format!("last-{}.partial", by as u8))
}
