//! The real disk with every change left out, to open a board that this process does not own.

use std::io::{self, Sink};
use std::path::Path;
use std::time::Duration;

use super::disk::{Disk, Fingerprint, Input, Output, RealDisk, Replaced};
use crate::files::unless_missing;

pub struct ReadOnlyDisk;

impl Disk for ReadOnlyDisk {
    fn stat(&self, file: &Path) -> io::Result<Option<Fingerprint>> {
        RealDisk.stat(file)
    }

    fn open(&self, file: &Path) -> io::Result<Box<dyn Input>> {
        RealDisk.open(file)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        unless_missing(RealDisk.list(folder)).map(Option::unwrap_or_default)
    }

    fn create(&self, _: &Path) -> io::Result<Box<dyn Output>> {
        Ok(Box::new(io::sink()))
    }

    fn jot(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Ok(())
    }

    fn create_folder(&self, folder: &Path) -> io::Result<()> {
        folder.metadata().map(drop)
    }

    fn rename(&self, _: &Path, _: &Path) -> io::Result<Replaced> {
        Ok(Replaced::default())
    }

    fn remove(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn sync(&self, _: &Path) -> io::Result<()> {
        Ok(())
    }

    fn pause(&self, _: Duration) {}

    fn settle(&self, _: &Fingerprint) {}
}

impl Output for Sink {
    fn sync(&mut self) -> io::Result<()> {
        Ok(())
    }

    fn truncate(&mut self, _: u64) -> io::Result<()> {
        Ok(())
    }

    fn stand_in_for(&mut self, _: &Path) -> io::Result<()> {
        Ok(())
    }
}
