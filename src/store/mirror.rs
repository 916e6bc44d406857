//! Writing the next `board.json` beside the current one. It can run on any thread.
//!
//! It is written as `draft-N`, beside a `marker-N`. A marker without its draft means that the draft
//! became `board.json`, so journals below N are never replayed, whatever has been done to the file
//! since.

use std::io::{self, Write};

use super::board_json::{self, Cache, Digest};
use super::disk::{Fingerprint, Output};
use super::folder::{Folder, Kind};
use super::safekeeping::{Copier, stage_copy};
use crate::board::Board;

/// A commit's sync can queue behind this file's, so little is left unsynced at a time.
const SYNC_EVERY: usize = 4 << 20;

pub struct Mirror {
    pub folder: Folder,
    pub board: Board,
    pub number: u64,
    /// The edition of the file that this replaces.
    pub edition: u64,
    /// Whether journal files become obsolete by it.
    pub ends_journal: bool,
    /// Who stages a copy of it for safekeeping, if anyone.
    pub copier: Option<Copier>,
}

/// A draft that is durable, and needs only its rename.
pub struct Written {
    pub number: u64,
    pub edition: u64,
    pub digest: Digest,
    pub fingerprint: Fingerprint,
    pub copier: Option<Copier>,
}

impl Mirror {
    pub fn write(&self, cache: Option<&mut Cache>) -> io::Result<Written> {
        let (disk, draft) = (&self.folder.disk, self.folder.file(Kind::Draft, self.number));
        let mut file = Paced::new(disk.create(&draft)?);
        let digest = board_json::write(&self.board, &mut file, cache)?;
        file.file.stand_in_for(&self.folder.board)?;
        file.file.sync()?;
        drop(file);
        if self.ends_journal {
            // A marker that outlived its draft in a crash would discard the journal.
            disk.sync(&self.folder.work)?;
            disk.create(&self.folder.file(Kind::Marker, self.number))?;
            disk.sync(&self.folder.work)?;
        }
        let fingerprint = disk.stat(&draft)?.ok_or(io::ErrorKind::NotFound)?;
        self.copier.inspect(|by| stage_copy(&self.folder, &draft, *by));
        Ok(Written {
            copier: self.copier,
            number: self.number,
            edition: self.edition,
            digest,
            fingerprint,
        })
    }
}

pub struct Paced {
    file: Box<dyn Output>,
    unsynced: usize,
}

impl Paced {
    pub fn new(file: Box<dyn Output>) -> Self {
        Self { file, unsynced: 0 }
    }
}

impl Write for Paced {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.unsynced >= SYNC_EVERY {
            self.file.sync()?;
            self.unsynced = 0;
        }
        let count = self.file.write(bytes)?;
        self.unsynced += count;
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
