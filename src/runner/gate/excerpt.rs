//! The part of a check's output that matters: its first failures, and its end.

use std::collections::VecDeque;

use itertools::Itertools;

use crate::text;

const SIGNS: [&str; 12] = [
    "error",
    "errors",
    "fail",
    "failed",
    "failure",
    "failing",
    "panic",
    "panicked",
    "traceback",
    "exception",
    "denied",
    "sandbox",
];
const BEFORE: usize = 2;
const AFTER: usize = 10;
const MOST_OF_FAILURES: usize = 80;
const MOST_OF_END: usize = 40;
const LONGEST_LINE: usize = 300;

/// It takes output of any length.
#[derive(Default)]
pub struct Excerpt {
    failures: Vec<(usize, String)>,
    end: VecDeque<(usize, String)>,
    count: usize,
    /// The number of the last line that belongs to a failure.
    until: usize,
}

impl Excerpt {
    pub fn add(&mut self, line: &str) {
        if line.trim().is_empty() {
            return;
        }
        let line = text::clip(line, LONGEST_LINE).into_owned();
        self.count += 1;
        let has_room = self.failures.len() < MOST_OF_FAILURES;
        if has_room && tells_of_failure(&line) {
            let before = self.end.iter().tail(BEFORE).filter(|(number, _)| *number > self.until);
            self.failures.extend(before.cloned());
            self.until = self.count + AFTER;
        }
        if has_room && self.count <= self.until {
            self.failures.push((self.count, line.clone()));
        }
        self.end.push_back((self.count, line));
        if self.end.len() > MOST_OF_END {
            self.end.pop_front();
        }
    }

    pub fn text(&self) -> String {
        let mut last = 0;
        let lines = self.failures.iter().merge(&self.end).dedup().map(|(number, line)| {
            let gap = number - std::mem::replace(&mut last, *number) - 1;
            if gap == 0 { line.clone() } else { format!("[{gap} lines left out]\n{line}") }
        });
        lines.format("\n").to_string()
    }
}

/// Not the name of a test that has passed, and no count of none.
fn tells_of_failure(line: &str) -> bool {
    let (folded, line) = (line.to_lowercase(), line.trim());
    let words = folded
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty());
    let has_sign = [""].into_iter().chain(words).tuple_windows().any(|(before, word)| {
        before != "0" && (SIGNS.contains(&word) || word.ends_with("error") && !word.contains('_'))
    });
    let has_passed = line.ends_with(" ok")
        || line.contains(" PASSED")
        || ["ok ", "✓", "✔", "PASS", "--- PASS", "=== RUN"]
            .iter()
            .any(|sign| line.starts_with(sign));
    !has_passed
        && (has_sign
            || ["not ok", "✗", "✖", "✕", "×", "●", "E   "]
                .iter()
                .any(|sign| line.starts_with(sign)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(lines: impl IntoIterator<Item = String>) -> String {
        let mut excerpt = Excerpt::default();
        lines.into_iter().for_each(|line| excerpt.add(&line));
        excerpt.text()
    }

    #[test]
    fn a_failure_is_found_in_the_middle_of_long_output() {
        let noise = || (0..20_000).map(|n| format!("test error::case_{n} ... ok"));
        let failure = ["test parse ... FAILED", "  left: 3", " right: 4"].map(String::from);
        let text = of(noise().chain(failure).chain(noise()).chain(["1 failed".into()]));
        assert!(
            text.contains("FAILED\n  left: 3\n right: 4") && text.ends_with("1 failed"),
            "{text}"
        );
        assert!(text.starts_with("[19998 lines left out]") && text.lines().count() < 60, "{text}");
    }

    #[test]
    fn short_output_stays_whole_and_endless_failures_are_bounded() {
        assert_eq!(of(["a", "TypeError: b", "c"].map(String::from)), "a\nTypeError: b\nc");
        assert!(of((0..9000).map(|_| "error: ".repeat(900))).len() < 40_000);
    }
}
