//! Tickets as the lines of a table.

use super::aligned_text::{Cell, FAINT, HELD_UP, KEY};
use crate::board::Matched;
use crate::board::reads::view::{Standing, TicketBrief, TicketRow};

const HEADINGS: [&str; 6] = ["KEY", "TITLE", "OWNER", "STATUS", "PRIORITY", "NOTE"];
/// The column that gives way on a narrow terminal.
pub const TITLE: usize = 1;
const TITLE_WIDTH: usize = 80;
pub const NAME_WIDTH: usize = 24;

pub fn table(rows: &[TicketRow]) -> Vec<Vec<Cell>> {
    let headings = HEADINGS.map(|name| Cell::new(name).style(FAINT)).into();
    let lines = rows.iter().map(TicketRow::brief).flat_map(|row| [Some(cells(row)), found_in(row)]);
    [headings].into_iter().chain(lines.flatten()).collect()
}

/// Under the title: the text that a search matched, unless the row shows it.
fn found_in(ticket: &TicketBrief) -> Option<Vec<Cell>> {
    let Matched { field, text } = ticket.matched.as_ref()?;
    Some(vec![Cell::new(""), Cell::new(format!("{field}: {}", text.as_ref()?)).style(FAINT)])
}

pub fn more(left_out: usize) -> String {
    format!("{left_out} more; --limit 0 shows all")
}

pub fn cells(ticket: &TicketBrief) -> Vec<Cell> {
    vec![
        Cell::new(&ticket.key).style(KEY),
        Cell::new(&ticket.title).within(TITLE_WIDTH),
        Cell::new(ticket.assignee.as_deref().unwrap_or("-")).within(NAME_WIDTH),
        Cell::new(&ticket.status).within(NAME_WIDTH),
        Cell::new(&ticket.priority).within(NAME_WIDTH),
        Cell::new(notes(&ticket.standing).join("; ")).style(HELD_UP),
    ]
}

/// What there is to know about a ticket besides its fields.
pub fn notes(standing: &Standing) -> Vec<String> {
    let states = [(standing.waiting, "needs an answer"), (standing.proposed, "proposed")];
    let states = states.into_iter().filter(|(is, _)| *is).map(|(_, name)| name.to_owned());
    states
        .chain(standing.obstacles(str::to_owned))
        .chain(standing.work.iter().flat_map(|work| work.notes()))
        .chain(standing.progress.map(|children| format!("{children} done")))
        .chain(standing.checked.map(|conditions| format!("{conditions} checked")))
        .collect()
}
