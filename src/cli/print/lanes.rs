//! The board's columns, side by side.

use itertools::Itertools;

use super::aligned_text::{Cell, FAINT, GAP, HELD_UP, KEY, STRONG};
use super::{aligned_text, page, rows};
use crate::api::board::BoardColumnView;
use crate::board::reads::view::TicketBrief;
use crate::text::printable;

const NARROWEST_LANE: usize = 14;
const WIDEST_LANE: usize = 40;
const TITLE_LINES: usize = 2;

/// Lanes that do not fit beside the others continue below them.
pub fn lines(columns: &[BoardColumnView], width: usize, height: usize) -> Vec<String> {
    let most_abreast = ((width + GAP) / (NARROWEST_LANE + GAP)).max(1);
    let bands = columns.len().div_ceil(most_abreast).max(1);
    let abreast = columns.len().div_ceil(bands).max(1);
    let lane_width = ((width + GAP) / abreast - GAP).min(WIDEST_LANE);
    let lane_height = (height.saturating_add(1) / bands).saturating_sub(1);

    let mut lines = Vec::new();
    for band in columns.chunks(abreast) {
        let lanes = band.iter().map(|column| lane(column, lane_width, lane_height).into_iter());
        let mut lanes = lanes.collect_vec();
        while lanes.iter().any(|lane| lane.len() > 0) {
            let cells = lanes.iter_mut().map(|lane| lane.next().unwrap_or_else(|| Cell::new("")));
            lines.push(cells.map(|cell| cell.within(lane_width)).collect());
        }
        lines.push(Vec::new());
    }
    lines.pop();
    lines.truncate(height);
    aligned_text::render(lines, width)
}

fn lane(column: &BoardColumnView, width: usize, height: usize) -> Vec<Cell> {
    let BoardColumnView { label, tickets, total, ticket_count, wip_limit, older, .. } = column;
    let count = wip_limit.map_or(total.to_string(), |limit| format!("{ticket_count}/{limit}"));
    let mut cells = vec![
        Cell::new(format!("{label} {count}")).style(STRONG),
        Cell::new("─".repeat(width)).style(FAINT),
    ];
    let older = older.filter(|older| *older > 0).map(|older| format!("{older} older"));
    let footer_height = 1 + usize::from(older.is_some());
    let mut shown = 0;
    for card in tickets.iter().map(|row| card(row.brief(), width)) {
        if cells.len() + card.len() + footer_height > height {
            break;
        }
        cells.extend(card);
        shown += 1;
    }
    let more = (*total > shown).then(|| format!("{} more", total - shown));
    cells.extend(more.into_iter().chain(older).map(|text| Cell::new(text).style(FAINT)));
    cells
}

fn card(ticket: &TicketBrief, width: usize) -> Vec<Cell> {
    let owner = ticket.assignee.as_deref().unwrap_or_default();
    let mut cells = vec![Cell::new(format!("{} {owner}", ticket.key).trim_end()).style(KEY)];
    let title = printable::line(&ticket.title);
    let mut parts =
        textwrap::wrap(&title, page::wrapping(width.saturating_sub(1).max(1))).into_iter();
    for number in 1..=TITLE_LINES {
        let Some(part) = parts.next() else { break };
        let cut = if number == TITLE_LINES && parts.len() > 0 { "…" } else { "" };
        cells.push(Cell::new(format!(" {part}{cut}")));
    }
    let notes = rows::notes(&ticket.standing);
    if !notes.is_empty() {
        cells.push(Cell::new(format!(" {}", notes.join("; "))).style(HELD_UP));
    }
    cells
}
