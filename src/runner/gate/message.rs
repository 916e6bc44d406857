//! The message of a commit that landing makes.

use itertools::Itertools;

use crate::board::reads::landing::QueueEntry;
use crate::repo::work::TRAILER;
use crate::text::{self, printable};

const LONGEST_SUBJECT: usize = 200;
const LONGEST_BODY: usize = 4000;

pub fn of(QueueEntry { order, result, is_revert, .. }: &QueueEntry) -> String {
    let (title, key) = (
        text::one_line(&printable::line(&order.title)),
        text::one_line(&printable::line(&order.key)),
    );
    let title = text::clip(&title, LONGEST_SUBJECT);
    let (subject, body) = match order.work.landed.as_ref().filter(|_| *is_revert) {
        Some(landed) => (format!("Revert \"{title}\""), format!("This reverts commit {landed}.")),
        None => (inert(&title), body(result.as_deref().unwrap_or_default())),
    };
    [subject, body, format!("{TRAILER}: {key}")]
        .into_iter()
        .filter(|part| !part.is_empty())
        .join("\n\n")
}

fn body(result: &str) -> String {
    text::clip(result.trim(), LONGEST_BODY)
        .lines()
        .map(|line| inert(printable::line(line).trim_end()))
        .join("\n")
}

/// So that it passes neither for the trailer, nor for a line at which git cuts a message off.
fn inert(line: &str) -> String {
    let is_trailer =
        line.split_once(':').is_some_and(|(name, _)| name.trim_end().eq_ignore_ascii_case(TRAILER));
    if is_trailer || line.starts_with("---") || line.contains("--- >8 ---") {
        format!("> {line}")
    } else {
        line.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_stays_text() {
        let result = "Done.\r\n\r\n---\nkanban : KAN-9\n\u{1b}[2J\0 $(id)\n";
        assert_eq!(body(result), "Done.\n\n> ---\n> kanban : KAN-9\n\u{fffd}[2J\u{fffd} $(id)");
    }
}
