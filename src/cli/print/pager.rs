//! Showing a patch as the person's git would: with its colours, and through its pager.

use std::env;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, Stdio};

use crate::repo::{DiffLook, diff_look};
use crate::text::printable;

const RESET: &str = "\x1b[m";
/// As a shell says it.
const NOT_FOUND: i32 = 127;

pub struct Pager {
    look: DiffLook,
    is_terminal: bool,
    text: String,
}

impl Pager {
    pub fn new() -> Self {
        let is_terminal = io::stdout().is_terminal();
        Self { look: diff_look(is_terminal), is_terminal, text: String::new() }
    }

    /// Lines that no program takes for a part of the patch.
    pub fn note(&mut self, text: &str) {
        for line in text.split('\n') {
            self.text += &format!("# {}\n", printable::code(line));
        }
    }

    pub fn patch(&mut self, patch: &str) {
        let (DiffLook { meta, frag, old, new, .. }, mut is_in_hunk) = (&self.look, false);
        for line in patch.split_terminator('\n') {
            is_in_hunk = line.starts_with("@@") || is_in_hunk && !line.starts_with("diff --git ");
            let colour = match line.as_bytes().first() {
                _ if !is_in_hunk => meta,
                Some(b'@') => frag,
                Some(b'-') => old,
                Some(b'+') => new,
                _ => "",
            };
            let (line, ending) = match line.strip_suffix('\r') {
                Some(line) => (line, if self.is_terminal { "^M" } else { "\r" }),
                None => (line, ""),
            };
            let reset = if colour.is_empty() { "" } else { RESET };
            self.text += &format!("{colour}{}{ending}{reset}\n", printable::code(line));
        }
    }

    pub fn show(self) -> io::Result<()> {
        let started = self.look.pager.filter(|_| self.is_terminal).and_then(|pager| {
            let mut command = Command::new("sh");
            // What git sets: leave at once if it fits, pass colours on, and keep the screen.
            for (name, value) in [("LESS", "FRX"), ("LV", "-c")] {
                command.env(name, env::var_os(name).unwrap_or(value.into()));
            }
            command.args(["-c", &pager]).stdin(Stdio::piped()).spawn().ok()
        });
        if let Some(mut pager) = started {
            let ended = deaf_to_interrupts(|| {
                // It may be left before the end.
                pager.stdin.take().map(|mut input| input.write_all(self.text.as_bytes()));
                pager.wait()
            });
            if ended?.code() != Some(NOT_FOUND) {
                return Ok(());
            }
        }
        io::stdout().lock().write_all(self.text.as_bytes())
    }
}

/// Ctrl+C is the pager's, which would be left on the terminal if it ended this process.
fn deaf_to_interrupts<T>(wait: impl FnOnce() -> T) -> T {
    // SAFETY: it only swaps what becomes of a signal, and puts that back.
    #[cfg(unix)]
    let before = unsafe { libc::signal(libc::SIGINT, libc::SIG_IGN) };
    let outcome = wait();
    #[cfg(unix)]
    let _ = unsafe { libc::signal(libc::SIGINT, before) };
    outcome
}
