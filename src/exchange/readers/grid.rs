//! The rows of a sheet, whatever separates its cells and whatever stands above its header.

use std::cmp::Reverse;
use std::io::Read;

use itertools::Itertools;

use crate::error::Result;
use crate::exchange::formulas;
use crate::exchange::input::Input;

const SEPARATORS: [u8; 4] = *b",;\t|";
const MOST_ROWS_ABOVE: usize = 50;
/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 16_384;
const LONGEST_HEADING: usize = 1000;
/// A row after the last. If it does not come out as one, a quote was left open.
const END: &str = "\u{4}";

pub struct Row {
    pub offset: usize,
    pub width: usize,
    /// Those that are not blank, each with its place.
    pub cells: Vec<(usize, String)>,
}

/// It keeps no row below the header, since a file can hold many more than an import may.
pub struct Grid<'a> {
    input: &'a Input,
    separator: u8,
    pub above: Vec<Row>,
    pub header: Row,
}

impl Row {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.cells.iter().map(|(_, text)| text.as_str())
    }

    pub fn cell(&self, place: usize) -> Option<&str> {
        let found = self.cells.binary_search_by_key(&place, |(own, _)| *own).ok()?;
        Some(&self.cells[found].1)
    }
}

impl<'a> Grid<'a> {
    /// The header is the row that `rate` puts highest. `None` if it rates none.
    pub fn find(input: &'a Input, rate: impl Fn(&Row) -> Option<usize>) -> Result<Option<Self>> {
        let candidates = SEPARATORS.into_iter().flat_map(|separator| {
            let first = rows(input, separator).take(MOST_ROWS_ABOVE).enumerate();
            first.map(move |(place, (row, _))| (separator, place, row))
        });
        let rated = candidates.filter_map(|(separator, place, row)| {
            Some((Reverse(rate(&row)?), place, Reverse(row.width), separator))
        });
        let Some((_, place, _, separator)) = rated.min() else { return Ok(None) };
        let mut above: Vec<_> = checked_rows(input, separator).take(place + 1).try_collect()?;
        let Some(header) = above.pop() else { return Ok(None) };
        let longest = header.texts().map(|name| name.chars().count()).max().unwrap_or(0);
        input.expect_at_most(
            header.offset,
            longest,
            LONGEST_HEADING,
            "characters in a column's name",
        )?;
        Ok(Some(Self { input, separator, above, header }))
    }

    /// Those below the header.
    pub fn rows(&self) -> impl Iterator<Item = Result<Row>> {
        let header = &self.header;
        let is_spaced = header.width == header.cells.len()
            && header.texts().skip(1).all(|name| name.starts_with(' '));
        let below = checked_rows(self.input, self.separator).skip(self.above.len() + 1);
        // The fence is of a table that was copied from a chat.
        let below = below.filter_ok(|row| row.cells != header.cells && !row.texts().eq(["```"]));
        below.map(move |row| if is_spaced { close_up(self.input, row?) } else { row })
    }
}

/// For a sheet that was typed with a space after each separator.
fn close_up(input: &Input, mut row: Row) -> Result<Row> {
    for (_, cell) in
        row.cells.iter_mut().filter(|(place, cell)| *place > 0 && cell.starts_with(' '))
    {
        cell.remove(0);
        if cell.starts_with('"') {
            return Err(input.fault(row.offset, "a quoted cell has a space before it; remove that"));
        }
    }
    Ok(row)
}

fn checked_rows(input: &Input, separator: u8) -> impl Iterator<Item = Result<Row>> {
    rows(input, separator).filter_map(move |(row, is_last)| match is_last {
        true if row.texts().eq([END]) => None,
        true => Some(Err(input.fault(row.offset, "a quote in this row is never closed"))),
        false => {
            Some(input.expect_at_most(row.offset, row.width, MOST_COLUMNS, "columns").map(|()| row))
        }
    })
}

/// Those that are not blank, each with whether it reaches the end.
fn rows(input: &Input, separator: u8) -> impl Iterator<Item = (Row, bool)> {
    let text = input.text.as_bytes();
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    let mut reader = builder.from_reader(text.chain(&b"\n"[..]).chain(END.as_bytes()));
    let mut record = csv::StringRecord::new();
    // In a file with Windows' line ends, those inside a cell are no part of its text.
    let is_windows = input.text.split('\n').next().is_some_and(|line| line.ends_with('\r'));
    let rows = std::iter::from_fn(move || {
        // Valid text from memory, with rows of any length, cannot fail.
        reader.read_record(&mut record).ok().filter(|is_read| *is_read)?;
        let start = record.position().map_or(0, |position| position.byte() as usize);
        let blank = text.iter().skip(start).take_while(|byte| b"\r\n".contains(byte)).count();
        let cell = |(place, cell)| match formulas::unguard(cell) {
            cell if is_windows => (place, cell.replace("\r\n", "\n")),
            cell => (place, cell.into()),
        };
        let filled = record.iter().enumerate().filter(|(_, cell)| !cell.trim().is_empty());
        let cells = filled.take(MOST_COLUMNS).map(cell).collect();
        let is_last = reader.position().byte() > text.len() as u64 + 1;
        Some((Row { offset: start + blank, width: record.len(), cells }, is_last))
    });
    rows.filter(|(row, _)| !row.cells.is_empty())
}
