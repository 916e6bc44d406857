//! A bounded file of lines: its newest part, and the one before it.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::redaction::Fingerprints;
use crate::files;

pub fn older_part(log: &Path) -> PathBuf {
    log.with_extension(format!("old.{}", log.extension().unwrap_or_default().display()))
}

pub struct Appender {
    path: PathBuf,
    file: File,
    part_bytes: u64,
    redacted: Fingerprints,
}

fn append_to(path: &Path) -> io::Result<File> {
    files::open_private(path, File::options().append(true))
}

impl Appender {
    pub fn open(path: PathBuf, part_bytes: u64) -> io::Result<Self> {
        Ok(Self {
            file: append_to(&path)?,
            redacted: Fingerprints::beside(&path),
            part_bytes,
            path,
        })
    }

    /// `line` is given what takes the ticket's redacted texts out of a text. The file is locked
    /// meanwhile, so a redaction either finds the line or is known to it.
    pub fn append(
        &mut self,
        line: impl FnOnce(&dyn Fn(&str) -> String) -> String,
    ) -> io::Result<()> {
        // Some volumes have no locks.
        self.file.lock().ok();
        self.redacted.refresh();
        let line = line(&|text| self.redacted.take_out_of(text)) + "\n";
        let written = self.file.write_all(line.as_bytes()).and_then(|()| self.rotate());
        self.file.unlock().ok();
        written
    }

    fn rotate(&mut self) -> io::Result<()> {
        if self.file.metadata()?.len() >= self.part_bytes {
            fs::rename(&self.path, older_part(&self.path))?;
            self.file = append_to(&self.path)?;
        }
        Ok(())
    }
}
