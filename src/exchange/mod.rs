//! Other tools' files and our own exports: reading them into a backlog, and writing them.

mod dates;
mod detect;
mod fields;
mod formulas;
mod input;
pub mod packed_backlog;
mod readers;
pub mod writers;

use std::path::Path;

pub use dates::DateOrder;
pub use detect::Kind;
use input::Input;

use crate::board::rules::import::{Backlog, Record};
use crate::error::Result;

pub struct Options<'a> {
    pub kind: Option<Kind>,
    pub dates: Option<DateOrder>,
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
}

/// An error names the file and the line.
pub fn read(path: &Path, options: Options<'_>) -> Result<(Kind, Backlog, Findings)> {
    let (named, path) = detect::locate(path, options.kind)?;
    let mut reading = Reading { options, records: Vec::new(), findings: Findings::default() };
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
            Kind::Taskmaster => readers::taskmaster::read(&input, &mut reading)?,
            Kind::Csv => readers::sheet::read(&input, &mut reading)?,
            Kind::Kanban => tickets = Some(readers::kanban::read(&input, &reading)?),
        }
        (kind, tickets)
    };
    let Reading { records, findings, .. } = reading;
    let backlog =
        tickets.map_or(Backlog::Records { system: kind.to_string(), records }, Backlog::Tickets);
    backlog.check_size()?;
    Ok((kind, backlog, findings))
}
