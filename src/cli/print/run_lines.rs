//! What a run prints: a line for each start and end, and on a terminal a live line for each slot.

use std::fmt::Write;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use itertools::Itertools;
use terminal_size::terminal_size_of;

use super::aligned_text::{Cell, GAP};
use super::{aligned_text, output, runs};
use crate::app;
use crate::board::run_report::{HostHold, RunMode, RunReport};
use crate::cli::detached_run;
use crate::client::autostart;
use crate::runner::Screen;
use crate::text::printable;

const REDRAW_EVERY: Duration = Duration::from_millis(500);

pub struct RunLines {
    screen: MultiProgress,
    slots: Vec<ProgressBar>,
    /// Where a detached run writes, once it has begun.
    log: Option<PathBuf>,
}

impl RunLines {
    pub fn new(slots: usize, log: Option<PathBuf>) -> Self {
        let (screen, slots) = (MultiProgress::new(), if log.is_some() { 0 } else { slots });
        let line = |_| screen.add(ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        let slots = (0..slots).map(line).collect_vec();
        slots.iter().for_each(|line| describe(line, "", String::new));
        Self { slots, screen, log }
    }
}

impl Screen for RunLines {
    fn begin(&self) -> io::Result<()> {
        self.log.as_deref().map_or(Ok(()), detached_run::leave_terminal)
    }

    fn say(&self, words: &str) {
        let time = if self.log.is_some() { "%Y-%m-%d %H:%M:%S" } else { "%H:%M:%S" };
        let line = format!("{} {}", chrono::Local::now().format(time), printable::line(words));
        if self.log.is_some() {
            autostart::bounded_log();
        }
        self.screen.suspend(|| output::line(line).ok());
    }

    fn say_held(&self, hold: &HostHold) {
        let advice = ". Put that right, then: kanban call runner::resume";
        let advice = if hold.needs_person() { advice } else { "." };
        self.say(&format!("Holding: {}{advice}", runs::hold(hold).trim_end_matches('.')));
    }

    fn show(&self, report: &RunReport) {
        let why_idle = match report.steering.mode {
            RunMode::Work if report.holds.is_empty() => "waiting for a ready ticket".into(),
            RunMode::Work => report.holds.iter().map(runs::hold).join("; "),
            RunMode::Pause => "paused".into(),
            RunMode::Drain | RunMode::Stop => "the run is ending".into(),
        };
        for (place, line) in self.slots.iter().enumerate() {
            if let Some(slot) = report.slots.get(place).cloned() {
                describe(line, &slot.actor.clone(), move || {
                    runs::slot(&slot, app::system_clock()())
                });
                line.enable_steady_tick(REDRAW_EVERY);
            } else {
                let why = why_idle.clone();
                line.disable_steady_tick();
                describe(line, "idle ", move || why.clone());
            }
        }
        self.slots.first().inspect(|line| line.force_draw());
    }
}

/// The line is cut anew at each draw, since the window can be resized.
fn describe(
    line: &ProgressBar,
    name: &str,
    words: impl Fn() -> String + Clone + Send + Sync + 'static,
) {
    let prefix = name.to_owned();
    let write = move |_: &ProgressState, out: &mut dyn Write| {
        let columns = terminal_size_of(io::stderr()).map_or(80, |(width, _)| width.0.into());
        out.write_str(&fitted(&prefix, &words(), columns)).ok();
    };
    let style = ProgressStyle::with_template("{prefix:.bold}  {words}");
    line.set_style(style.expect("the template is a constant").with_key("words", write));
    line.set_prefix(name.to_owned());
}

/// As much of `words` as fits after `name`.
fn fitted(name: &str, words: &str, columns: usize) -> String {
    let room = columns.saturating_sub(name.len() + GAP + 1);
    aligned_text::render(vec![vec![Cell::new(words)]], room).concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_cut_by_the_columns_that_it_takes() {
        assert_eq!(fitted("run-1", "KAN-1 日本語のとても長い", 21), "KAN-1 日本語…");
        assert_eq!(fitted("run-1", "KAN-1", 5), "");
    }
}
