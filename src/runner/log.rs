//! An agent's output on disk: the newest part, and the one before it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, PipeWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use tokio::task::{JoinHandle, spawn_blocking};

use crate::files;
use crate::text;
use crate::text::printable;

const PART_BYTES: u64 = 1 << 20;
const LONGEST_LINE: usize = 4000;
const TAIL_LINES: usize = 20;
const LONGEST_TAIL_LINE: usize = 300;

pub fn older_part(log: &Path) -> PathBuf {
    log.with_extension("old.log")
}

/// The end of the last attempt's output.
pub fn tail(log: &Path) -> String {
    let output = text::read(log).unwrap_or_default();
    let lines = output
        .rsplit("\n--- ")
        .next()
        .unwrap_or_default()
        .lines()
        .skip(1)
        .filter(|line| !line.trim().is_empty());
    lines.tail(TAIL_LINES).map(|line| text::clip(line, LONGEST_TAIL_LINE)).join("\n")
}

#[derive(Clone)]
pub struct Log(Arc<Mutex<Open>>);

struct Open {
    path: PathBuf,
    file: File,
    last_line: String,
    failure: Option<String>,
}

fn append_to(path: &Path) -> io::Result<File> {
    files::open_private(path, File::options().append(true))
}

impl Log {
    pub fn open(path: PathBuf, heading: &str) -> io::Result<Self> {
        let mut file = append_to(&path)?;
        writeln!(file, "--- {heading}")?;
        Ok(Self(Arc::new(Mutex::new(Open { path, file, last_line: String::new(), failure: None }))))
    }

    /// A pipe into the log, and the task that ends when its last writer has gone.
    pub fn pipe(&self, readable: fn(&str) -> String) -> io::Result<(PipeWriter, JoinHandle<()>)> {
        let ((reader, writer), log) = (io::pipe()?, self.clone());
        let copy = move || {
            let (mut reader, mut line) = (BufReader::new(reader), Vec::new());
            while (&mut reader).take(PART_BYTES).read_until(b'\n', &mut line).is_ok_and(|n| n > 0) {
                log.add(&readable(&String::from_utf8_lossy(&line)));
                line.clear();
            }
        };
        Ok((writer, spawn_blocking(copy)))
    }

    pub fn add(&self, output: &str) {
        let mut open = self.lock();
        for line in anstream::adapter::strip_str(output).to_string().lines() {
            // A full disk must not block the agent.
            if let Err(cause) = open.add(&printable::line(&text::clip(line, LONGEST_LINE))) {
                open.failure = Some(cause.to_string());
            }
        }
    }

    pub fn last_line(&self) -> String {
        self.lock().last_line.clone()
    }

    /// Why output was dropped, if any was.
    pub fn failure(&self) -> Option<String> {
        self.lock().failure.clone()
    }

    fn lock(&self) -> MutexGuard<'_, Open> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Open {
    fn add(&mut self, line: &str) -> io::Result<()> {
        if !line.trim().is_empty() {
            self.last_line = text::clip(line, LONGEST_TAIL_LINE).into();
        }
        if self.file.metadata()?.len() >= PART_BYTES {
            fs::rename(&self.path, older_part(&self.path))?;
            self.file = append_to(&self.path)?;
        }
        self.file.write_all(format!("{line}\n").as_bytes())
    }
}
