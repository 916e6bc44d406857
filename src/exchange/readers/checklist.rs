//! Conditions, from a Markdown list.

use std::ops::Range;

use itertools::Itertools;
use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::board::rules::import::Record;

/// The parser needs many times a text's size, and no ticket has room for more conditions.
const LARGEST_LIST: usize = 1 << 20;
/// Each condition under it repeats it.
const LONGEST_SUBHEADING: usize = 200;

enum Piece<'a> {
    Subheading(&'a str),
    /// Where its text starts, and its box if it has one.
    Item(usize, Option<bool>),
    Paragraph,
}

/// The items with a box are conditions. With no box at all, each item is one; with no list,
/// each line. A subheading starts the conditions under it, which may make no sense alone.
/// Any other text is kept under `name`.
pub fn read(markdown: &str, name: &str, record: &mut Record) {
    let mut pieces = if markdown.len() <= LARGEST_LIST { pieces(markdown) } else { Vec::new() };
    if pieces.iter().any(|(piece, _)| matches!(piece, Piece::Item(_, Some(_)))) {
        pieces.retain(|(piece, _)| !matches!(piece, Piece::Item(_, None)));
    }
    if pieces.iter().any(|(piece, _)| matches!(piece, Piece::Item(..))) {
        pieces.retain(|(piece, _)| !matches!(piece, Piece::Paragraph));
    }
    let (mut rest, mut copied, mut group) = (String::new(), 0, String::new());
    for (place, (piece, range)) in pieces.iter().enumerate() {
        // An item's range includes the items under it.
        let next = pieces.get(place + 1);
        let end = next.map_or(range.end, |(_, next)| range.end.min(next.start));
        let conditions = match piece {
            Piece::Subheading(heading) => {
                group = format!("{heading}: ");
                let leads_to_condition = next.is_some_and(|(piece, next)| {
                    !matches!(piece, Piece::Subheading(_))
                        && markdown[end..next.start].trim().is_empty()
                });
                if !leads_to_condition {
                    continue;
                }
                Vec::new()
            }
            Piece::Item(start, done) => {
                vec![(unindented(&markdown[end.min(*start)..end]), *done == Some(true))]
            }
            Piece::Paragraph => markdown[range.start..end].lines().map(bare_line).collect(),
        };
        let conditions = conditions.into_iter().filter(|(text, _)| !text.is_empty());
        record.conditions.extend(conditions.map(|(text, done)| (format!("{group}{text}"), done)));
        rest += Some(&markdown[copied..range.start]).filter(|gap| !is_blank(gap)).unwrap_or("");
        copied = end;
    }
    rest += &markdown[copied..];
    if !is_blank(&rest) {
        record.keep(name, rest.trim());
    }
}

/// In the order of their starts. Subheadings and paragraphs count only outside other blocks.
fn pieces(markdown: &str) -> Vec<(Piece<'_>, Range<usize>)> {
    let (mut pieces, mut depth) = (Vec::new(), 0);
    for (event, range) in Parser::new_ext(markdown, Options::ENABLE_TASKLISTS).into_offset_iter() {
        let source = &markdown[range.clone()];
        match &event {
            Event::Start(Tag::Item) => {
                let text = source.trim_start().trim_start_matches(|c: char| !c.is_whitespace());
                pieces.push((Piece::Item(range.end - text.len(), None), range));
            }
            Event::TaskListMarker(done) => {
                if let Some((item, _)) = pieces.last_mut() {
                    *item = Piece::Item(range.end, Some(*done));
                }
            }
            Event::Start(Tag::Heading { .. })
                if depth == 0 && source.starts_with("##") && source.len() <= LONGEST_SUBHEADING =>
            {
                let heading = source.trim_start_matches('#').trim().trim_end_matches(':');
                pieces.push((Piece::Subheading(heading), range));
            }
            // In Jira's markup, a single # numbers an item.
            Event::Start(Tag::Paragraph | Tag::Heading { .. }) if depth == 0 => {
                pieces.push((Piece::Paragraph, range));
            }
            _ => {}
        }
        depth += i32::from(matches!(event, Event::Start(_)));
        depth -= i32::from(matches!(event, Event::End(_)));
    }
    pieces
}

/// A line that is no item, though it may have a box or a word processor's bullet.
fn bare_line(line: &str) -> (String, bool) {
    let line = line.trim().trim_start_matches("• ").trim_start_matches("# ");
    let item = format!("- {line}");
    match pieces(&item).first() {
        Some((Piece::Item(start, Some(done)), _)) => (item[*start..].trim().into(), *done),
        _ => (line.into(), false),
    }
}

fn unindented(text: &str) -> String {
    text.trim().lines().map(|line| line.strip_prefix("  ").unwrap_or(line)).join("\n")
}

fn is_blank(text: &str) -> bool {
    text.trim().is_empty()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::board::rules::import::checkbox;

    fn conditions_and_rest(markdown: &str) -> Value {
        let mut record = Record::default();
        read(markdown, "Rest", &mut record);
        json!([record.conditions, record.extras.pop().map(|(_, rest)| rest)])
    }

    #[test]
    fn boxes_count_before_items_and_items_before_lines() {
        for (markdown, read) in [
            ("- [X] A\n  - [ ] B\n  - c\n- d", json!([[["A", true], ["B", false]], "- c\n- d"])),
            ("Intro\n\n1. A\n2) *B*\n", json!([[["A", false], ["*B*", false]], "Intro"])),
            (
                "A\n[x] B\n\n• C\n# D",
                json!([[["A", false], ["B", true], ["C", false], ["D", false]], null]),
            ),
            ("- [ ] A\n\n```\n- [ ] B\n```", json!([[["A", false]], "```\n- [ ] B\n```"])),
            ("<!--\n- [ ] A\n-->\n- [ ] B", json!([[["B", false]], "<!--\n- [ ] A\n-->"])),
        ] {
            assert_eq!(conditions_and_rest(markdown), read, "{markdown}");
        }
    }

    #[test]
    fn a_written_checklist_reads_back() {
        for text in
            ["\\*a", "1. a", "- a", "# a", "> a", "```", "a\n\nb", "a\n- b", "a\n===", "[x] a"]
        {
            let list = [checkbox(text, true), checkbox("z", false)].join("\n");
            assert_eq!(conditions_and_rest(&list), json!([[[text, true], ["z", false]], null]));
        }
    }
}
