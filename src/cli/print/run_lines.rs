//! What a run prints: a line for each start and end, and on a terminal a live line for each slot.

use std::fmt::Write;
use std::io;
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};
use terminal_size::terminal_size_of;

use super::aligned_text::{Cell, GAP};
use super::{aligned_text, output};
use crate::api::attempt::Assignment;
use crate::runner::Log;
use crate::runner::Screen;
use crate::runner::clock;
use crate::text;
use crate::text::printable;

const REDRAW_EVERY: Duration = Duration::from_millis(500);

pub struct RunLines {
    screen: MultiProgress,
    slots: Vec<ProgressBar>,
}

impl RunLines {
    pub fn new(slots: usize) -> Self {
        let screen = MultiProgress::new();
        let line = |_| screen.add(ProgressBar::no_length().with_finish(ProgressFinish::AndClear));
        let display = Self { slots: (0..slots).map(line).collect(), screen };
        (0..slots).for_each(|slot| display.clear(slot));
        display
    }
}

impl Screen for RunLines {
    fn say(&self, words: &str) {
        let line =
            format!("{} {}", chrono::Local::now().format("%H:%M:%S"), printable::line(words));
        self.screen.suspend(|| output::line(line).ok());
    }

    fn show(&self, slot: usize, Assignment { order, attempt, .. }: &Assignment, log: Log) {
        let (key, title) = (order.key.clone(), text::clip(&order.title, 30).into_owned());
        let line = &self.slots[slot];
        line.reset_elapsed();
        line.set_prefix(attempt.actor.clone());
        describe(line, move |time| format!("{key}  {}  {title}  {}", clock(time), log.last_line()));
        line.enable_steady_tick(REDRAW_EVERY);
    }

    fn clear(&self, slot: usize) {
        let line = &self.slots[slot];
        line.disable_steady_tick();
        line.set_prefix("idle ");
        describe(line, |_| "waiting for a ready ticket".into());
        line.force_draw();
    }
}

/// The line is cut anew at each draw, since the window can be resized.
fn describe(
    line: &ProgressBar,
    words: impl Fn(Duration) -> String + Clone + Send + Sync + 'static,
) {
    let name = line.prefix();
    let write = move |state: &ProgressState, out: &mut dyn Write| {
        let columns = terminal_size_of(io::stderr()).map_or(80, |(width, _)| width.0.into());
        out.write_str(&fitted(&name, &words(state.elapsed()), columns)).ok();
    };
    let style = ProgressStyle::with_template("{prefix:.bold}  {words}");
    line.set_style(style.expect("the template is a constant").with_key("words", write));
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
