//! Lines of cells, aligned by the width that a terminal gives them.

use std::io;

use anstyle::{AnsiColor, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::output;
use crate::text::printable;

pub const GAP: usize = 2;
/// Less than this of a title says nothing.
pub const NARROWEST: usize = 20;

pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const KEY: Style = AnsiColor::Cyan.on_default();
pub const HELD_UP: Style = AnsiColor::Yellow.on_default();

pub struct Cell {
    text: String,
    style: Style,
}

impl Cell {
    pub fn new(text: impl AsRef<str>) -> Self {
        Self { text: printable::line(text.as_ref()), style: Style::new() }
    }

    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// At most `width` columns, of which the last is `…` where more followed.
    pub fn within(mut self, width: usize) -> Self {
        self.cut(width);
        self
    }

    fn cut(&mut self, width: usize) {
        if self.text.width() > width {
            let ends = self.text.grapheme_indices(true).map(|(end, _)| end);
            let end = ends.take_while(|end| self.text[..*end].width() < width).last();
            self.text = format!("{}…", self.text[..end.unwrap_or(0)].trim_end());
        }
    }
}

/// A line's last cell does not widen its column, so a line of one cell can be a heading.
pub fn print(lines: Vec<Vec<Cell>>) -> io::Result<()> {
    render(lines, usize::MAX).into_iter().try_for_each(output::styled)
}

/// Like `print`, but no line is wider than the terminal. The column `flexible` gives way first.
pub fn print_fitted(mut lines: Vec<Vec<Cell>>, flexible: usize) -> io::Result<()> {
    let Some(room) = output::width() else { return print(lines) };
    let widths = column_widths(&mut lines);
    let others = widths.iter().enumerate().filter(|(column, _)| *column != flexible);
    let taken: usize = others.map(|(_, width)| width + GAP).sum();
    // A line's last cell has no width of its own, and is cut at the edge.
    let left = room.saturating_sub(taken + room / 5).max(NARROWEST);
    for cells in lines.iter_mut().filter(|cells| cells.len() > flexible + 1) {
        cells[flexible].cut(left);
    }
    render(lines, room).into_iter().try_for_each(output::styled)
}

/// The styled lines, each cut to `room` columns.
pub fn render(mut lines: Vec<Vec<Cell>>, room: usize) -> Vec<String> {
    let widths = column_widths(&mut lines);
    let render_line = |cells: Vec<Cell>| {
        let (mut line, mut padding, mut left) = (String::new(), 0, room);
        for (cell, width) in cells.into_iter().zip(&widths) {
            if left <= padding {
                break;
            }
            let Cell { text, style } = cell.within(left - padding);
            line += &format!("{:padding$}{style}{text}{style:#}", "");
            left = left.saturating_sub(padding + text.width());
            padding = width.saturating_sub(text.width()) + GAP;
        }
        line
    };
    lines.into_iter().map(render_line).collect()
}

/// Also drops the empty cells that end a line.
fn column_widths(lines: &mut [Vec<Cell>]) -> Vec<usize> {
    let mut widths: Vec<usize> = Vec::new();
    for cells in lines {
        while cells.pop_if(|cell| cell.text.is_empty()).is_some() {}
        widths.resize(widths.len().max(cells.len()), 0);
        for (width, cell) in widths.iter_mut().zip(cells.iter().rev().skip(1).rev()) {
            *width = cell.text.width().max(*width);
        }
    }
    widths
}
