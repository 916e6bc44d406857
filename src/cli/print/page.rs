//! Running text, wrapped to the terminal.

use std::io;

use anstyle::Style;
use itertools::Itertools;
use unicode_width::UnicodeWidthStr;

use super::aligned_text::{NARROWEST, STRONG};
use super::output;
use crate::text::printable;

pub const PLAIN: Style = Style::new();

pub struct Page {
    lines: Vec<String>,
    width: usize,
}

impl Page {
    pub fn new() -> Self {
        Self { lines: Vec::new(), width: output::width().unwrap_or(usize::MAX) }
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    pub fn gap(&mut self) {
        if self.lines.last().is_some_and(|line| !line.is_empty()) {
            self.lines.push(String::new());
        }
    }

    pub fn heading(&mut self, text: &str) {
        self.gap();
        self.entry("", PLAIN, text, STRONG);
    }

    /// A user's lines, indented so that none can pass for a heading.
    pub fn prose(&mut self, indent: usize, text: &str) {
        for line in text.trim_end().lines().map(|line| line.replace('\t', "    ")) {
            let words = line.trim_start_matches(' ');
            let lead = " ".repeat(indent + line.len() - words.len());
            self.entry(&lead, PLAIN, words, PLAIN);
        }
    }

    /// One paragraph, which hangs from the end of `lead`.
    pub fn entry(&mut self, lead: &str, lead_style: Style, text: &str, style: Style) {
        let (lead, text) = (printable::line(lead), printable::line(text));
        let room = self.width.saturating_sub(lead.width()).max(NARROWEST);
        let mut lead = (format!("{lead_style}{lead}{lead_style:#}"), " ".repeat(lead.width()));
        for part in textwrap::wrap(&text, wrapping(room)) {
            self.lines.push(format!("{}{style}{part}{style:#}", lead.0).trim_end().into());
            lead.0.clone_from(&lead.1);
        }
    }

    pub fn followed_by(mut self, rest: Self) -> Self {
        if !rest.is_empty() {
            self.gap();
        }
        self.lines.extend(rest.lines);
        self
    }

    pub fn print(self) -> io::Result<()> {
        output::styled(self.lines.iter().format("\n"))
    }
}

/// Breaks at spaces, so that a key or an id stays whole.
pub fn wrapping(width: usize) -> textwrap::Options<'static> {
    textwrap::Options::new(width).word_splitter(textwrap::WordSplitter::NoHyphenation)
}
