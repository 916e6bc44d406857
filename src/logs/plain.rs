//! The output of a command on disk, as plain text.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::Appender;
use crate::text::{self, printable};

const PART_BYTES: u64 = 1 << 20;
const LONGEST_LINE: usize = 4000;

#[derive(Clone)]
pub struct Log(Arc<Mutex<Appender>>);

impl Log {
    pub fn open(path: PathBuf) -> io::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(Appender::open(path, PART_BYTES)?))))
    }

    pub fn add(&self, output: &str) {
        let mut file = self.0.lock();
        for line in anstream::adapter::strip_str(output).to_string().lines() {
            // A full disk must not block the command.
            file.append(|redacted| printable::line(&text::clip(&redacted(line), LONGEST_LINE)))
                .ok();
        }
    }
}
