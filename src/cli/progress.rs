//! `kanban progress`

use itertools::Itertools;

use super::print::aligned_text::{Cell, FAINT, HELD_UP, KEY, STRONG};
use super::print::rows::{self, NAME_WIDTH};
use super::print::{aligned_text, output};
use crate::api::board::Progress;
use crate::api::board::ProgressTable;
use crate::board::reads::progress::{Parent, ProgressRow};
use crate::client::Client;
use crate::client::Target;
use crate::text::{clip, one_line};

const HEADINGS: [&str; 7] = ["KEY", "TITLE", "OWNER", "STATUS", "PRIORITY", "CHECKED", "NOTE"];
const TITLE_WIDTH: usize = 60;

#[derive(clap::Args)]
#[command(after_help = "\
It lists the active and ready columns by parent, and then what is stuck and the actor's
news. The cursor at the end is for `kanban wait --after`.")]
pub struct Options {
    /// Whose tickets come first
    #[arg(long, env = "KANBAN_ACTOR")]
    actor: Option<String>,
    /// Also list the tickets that wait for an answer
    #[arg(long)]
    include_pending: bool,
    /// Also list the N tickets done last
    #[arg(long, value_name = "N")]
    include_done: Option<usize>,
    /// At most N workable tickets, and N that wait; 0 for all
    #[arg(long, value_name = "N", default_value_t = 100)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let request = Progress {
        actor: options.actor,
        include_pending: options.include_pending,
        include_done: options.include_done,
        include_stuck: None,
        limit: Some(options.limit),
    };
    let table = Client::connect(target).await?.call(&request).await?;
    if options.json {
        return Ok(output::json(&table)?);
    }
    table.missing.inspect(|missing| output::remark(missing.notice()));
    Ok(aligned_text::print(lines(&table))?)
}

fn lines(table: &ProgressTable) -> Vec<Vec<Cell>> {
    let mut sections: Vec<(String, &[ProgressRow])> =
        table.groups.iter().map(|group| (heading(&group.parent), &*group.tickets)).collect();
    let shown: usize = sections.iter().map(|(_, rows)| rows.len()).sum();
    sections.extend(table.pending.as_deref().map(|rows| ("Waiting for an answer".into(), rows)));
    sections.extend(table.done.as_deref().map(|rows| ("Done last".into(), rows)));
    let is_flat = sections.len() == 1 && table.groups.iter().any(|group| group.parent.is_none());

    let mut lines = Vec::new();
    if table.total == 0 {
        let advice = "Nothing to work on. A ticket shows here once it is in the ready column.";
        lines.extend([vec![Cell::new(advice)], vec![]]);
    }
    if sections.iter().any(|(_, rows)| !rows.is_empty()) {
        lines.push(HEADINGS.map(|name| Cell::new(name).style(FAINT)).into());
    }
    for (heading, rows) in sections {
        if !is_flat {
            let heading = if rows.is_empty() { format!("{heading}: none") } else { heading };
            lines.push(vec![Cell::new(heading).within(2 * TITLE_WIDTH).style(STRONG)]);
        }
        lines.extend(rows.iter().map(|row| cells(row, if is_flat { "" } else { "  " })));
        lines.push(vec![]);
    }
    if table.total > shown {
        lines.push(vec![Cell::new(rows::more(table.total - shown))]);
    }
    let listed = table.pending.as_ref().map_or(0, Vec::len);
    let unlisted = table.pending_total.unwrap_or(0).saturating_sub(listed);
    if unlisted > 0 {
        lines.push(vec![Cell::new(format!(
            "{unlisted} more wait for an answer; --limit 0 shows all"
        ))]);
    }
    let stuck = table.stuck.iter().flatten().map(ToString::to_string).collect_vec();
    for (heading, notes) in
        [("Stuck", stuck), ("News", table.news.iter().map(ToString::to_string).collect())]
    {
        if !notes.is_empty() {
            lines.push(vec![Cell::new(heading).style(STRONG)]);
            lines.extend(notes.iter().map(|note| vec![Cell::new(format!("  {note}"))]));
            lines.push(vec![]);
        }
    }
    lines.push(vec![Cell::new(format!("Cursor: {}", table.cursor)).style(FAINT)]);
    lines
}

fn heading(parent: &Option<Parent>) -> String {
    let Some(Parent { key, title, progress }) = parent else {
        return "No parent".into();
    };
    let progress = progress.map(|children| format!(" ({children} done)")).unwrap_or_default();
    format!("{key}{progress}: {title}")
}

fn cells(row: &ProgressRow, indent: &str) -> Vec<Cell> {
    let mut obstacles = row.standing.obstacles(str::to_owned);
    obstacles.extend(row.question.iter().map(|question| format!("asks: {question}")));
    let outcome = row.outcome.result.iter().chain(&row.outcome.refs);
    obstacles.extend(outcome.map(|text| clip(&one_line(text), 2 * TITLE_WIDTH).into()));
    vec![
        Cell::new(format!("{indent}{}", row.key)).style(KEY),
        Cell::new(&row.title).within(TITLE_WIDTH),
        Cell::new(row.assignee.as_deref().unwrap_or("-")).within(NAME_WIDTH),
        Cell::new(&row.status).within(NAME_WIDTH),
        Cell::new(&row.priority).within(NAME_WIDTH),
        Cell::new(row.standing.checked.map_or("-".into(), |checked| checked.to_string())),
        Cell::new(obstacles.join("; ")).style(HELD_UP),
    ]
}
