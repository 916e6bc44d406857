//! The transcript of a running attempt, and its last step.

use std::io::{self, BufRead, BufReader, PipeWriter, Read};
use std::sync::Arc;
use std::thread;

use itertools::Itertools;
use parking_lot::{Mutex, MutexGuard};
use tokio::sync::{oneshot, watch};

use super::pulse::Pulse;
use crate::board::work::Attempt;
use crate::logs::TicketLogs;
use crate::logs::transcript::{LONGEST_TEXT, Step, StepKind, Writer, read_after};
use crate::{app, text};

const LONGEST_LINE: u64 = 1 << 20;
const TAIL_LINES: usize = 20;
const LONGEST_TAIL_LINE: usize = 300;

/// The end of an earlier attempt's output.
pub fn tail(logs: &TicketLogs, attempt: &Attempt) -> String {
    let events = read_after(&logs.transcript(attempt.started_at), 0).into_iter().flatten();
    let output = events.tail(TAIL_LINES).map(|event| event.step.words(&event.step.text)).join("\n");
    let lines = output.lines().filter(|line| !line.trim().is_empty());
    lines.tail(TAIL_LINES).map(|line| text::clip(line, LONGEST_TAIL_LINE)).join("\n")
}

#[derive(Clone)]
pub struct Transcript {
    open: Arc<Mutex<Open>>,
    pulse: watch::Sender<Pulse>,
    growth: watch::Sender<()>,
}

struct Open {
    writer: Writer,
    failure: Option<String>,
}

impl Transcript {
    pub fn open(
        logs: &TicketLogs,
        attempt: &Attempt,
        pulse: watch::Sender<Pulse>,
    ) -> io::Result<Self> {
        logs.create_folder()?;
        logs.make_room();
        let open =
            Open { writer: Writer::open(logs.transcript(attempt.started_at))?, failure: None };
        Ok(Self { open: Arc::new(Mutex::new(open)), pulse, growth: watch::Sender::new(()) })
    }

    /// A pipe into it, and what tells that its last writer has gone.
    pub fn pipe(&self) -> io::Result<(PipeWriter, oneshot::Receiver<()>)> {
        let ((reader, writer), (has_ended, end)) = (io::pipe()?, oneshot::channel());
        let transcript = self.clone();
        thread::spawn(move || {
            let (mut reader, mut lines) = (BufReader::new(reader), Vec::new());
            while (&mut reader)
                .take(LONGEST_LINE)
                .read_until(b'\n', &mut lines)
                .is_ok_and(|n| n > 0)
            {
                // Lines that come at once are one event.
                let next = reader.buffer().iter().position(|byte| *byte == b'\n');
                if next.is_none_or(|length| lines.len() + length > LONGEST_TEXT / 2) {
                    transcript.add(&String::from_utf8_lossy(&lines));
                    lines.clear();
                }
            }
            has_ended.send(())
        });
        Ok((writer, end))
    }

    /// What a command printed.
    pub fn add(&self, output: &str) {
        self.record(Step::new(StepKind::Output, output));
    }

    pub fn note(&self, words: impl Into<String>) {
        self.record(Step::new(StepKind::Notice, words));
    }

    pub fn record(&self, step: Step) {
        let mut open = self.lock();
        match open.writer.write(step, app::system_clock()()) {
            Ok(kept) => {
                self.growth.send_replace(());
                if let Some(line) = headline(&kept) {
                    self.pulse.send_modify(|pulse| pulse.last_step = line);
                }
            }
            // A full disk must not block the agent.
            Err(cause) => open.failure = Some(cause.to_string()),
        }
    }

    pub fn growth(&self) -> watch::Receiver<()> {
        self.growth.subscribe()
    }

    pub fn last_line(&self) -> String {
        self.pulse.borrow().last_step.clone()
    }

    /// Why output was dropped, if any was.
    pub fn failure(&self) -> Option<String> {
        self.lock().failure.clone()
    }

    fn lock(&self) -> MutexGuard<'_, Open> {
        self.open.lock()
    }
}

fn headline(step: &Step) -> Option<String> {
    let line = match step.kind {
        StepKind::Result => return None,
        StepKind::Output => step.text.lines().rfind(|line| !line.trim().is_empty())?.into(),
        StepKind::Notice => step.text.clone(),
        _ => step.words(&step.text).trim_start_matches(['>', '<', '!']).into(),
    };
    Some(text::clip(&text::one_line(&line), LONGEST_TAIL_LINE).into())
}
