//! Other tools' files and our own exports: reading them into a backlog, and writing them.

mod dates;
mod detect;
mod fields;
mod formulas;
mod input;
mod json;
pub mod packed_backlog;
mod readers;
pub mod writers;

use std::path::Path;

pub use dates::DateOrder;
pub use detect::Kind;
use input::Input;
use packed_backlog::Weight;
pub use readers::columns::ColumnChoice;

use crate::board::rules::import::size::Size;
use crate::board::rules::import::{Backlog, Record};
use crate::error::{Error, Result};

pub struct Options<'a> {
    pub kind: Option<Kind>,
    pub dates: Option<DateOrder>,
    pub columns: &'a [ColumnChoice],
    /// Is told how much has been read, and of how much.
    pub progress: &'a dyn Fn(usize, usize),
}

/// What was read, apart from the backlog itself.
#[derive(Default)]
pub struct Findings {
    /// Items that are no tickets, such as pull requests.
    pub skipped: usize,
    pub warnings: Vec<String>,
}

/// What each reader works with.
struct Reading<'a> {
    options: Options<'a>,
    records: Vec<Record>,
    findings: Findings,
    size: Size,
    weight: Weight,
}

/// An error names the file and the line.
pub fn read(path: &Path, options: Options<'_>) -> Result<(Kind, Backlog, Findings)> {
    let (named, path) = detect::locate(path, options.kind)?;
    let (records, findings, size, weight) = Default::default();
    let mut reading = Reading { options, records, findings, size, weight };
    let (kind, tickets) = if path.is_dir() {
        readers::backlog::read_folder(&path, &mut reading)?;
        (Kind::Backlog, None)
    } else {
        let input = Input::open(&path)?;
        let kind = named.map_or_else(|| detect::kind_of(&input), Ok)?;
        let mut tickets = None;
        match kind {
            Kind::Backlog => readers::backlog::read(&input, &mut reading)?,
            Kind::Beads => readers::beads::read(&input, &mut reading)?,
            Kind::Github => readers::github::read(&input, &mut reading)?,
            Kind::Gitlab => readers::gitlab::read(&input, &mut reading)?,
            Kind::Trello => readers::trello::read(&input, &mut reading)?,
            Kind::Taskmaster => readers::taskmaster::read(&input, &mut reading)?,
            Kind::Csv => readers::sheet::read(&input, &mut reading)?,
            Kind::Kanban => tickets = Some(readers::kanban::read(&input, &mut reading)?),
        }
        (kind, tickets)
    };
    if kind != Kind::Csv && !reading.options.columns.is_empty() {
        return Err(Error::invalid(format!("--column is for sheets, and this is from {kind}")));
    }
    let Reading { records, findings, .. } = reading;
    let backlog =
        tickets.map_or(Backlog::Records { system: kind.to_string(), records }, Backlog::Tickets);
    Ok((kind, backlog, findings))
}
