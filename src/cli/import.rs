//! `kanban import`

use std::path::PathBuf;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use itertools::Itertools;
use serde_json::json;

use super::print::output;
use crate::api::Written;
use crate::api::exchange::Import;
use crate::board::rules::import::{Mapped, Report};
use crate::client::Client;
use crate::client::Target;
use crate::exchange;
use crate::exchange::{DateOrder, Kind, packed_backlog};
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "\
All tickets arrive or none does, and a bad record is named by its file and line.

  backlog     a Backlog.md project, its backlog/ folder, or one task
  beads       a project, its .beads/issues.jsonl, or the output of bd export
  github      the output of gh issue list --json, or pages of the REST API
  gitlab      pages of the REST API's issues
  taskmaster  a project, or its tasks.json
  trello      a board's export as JSON, which has only recent comments
  csv         an export of Linear, Jira or GitLab, or any sheet with a column of titles
  kanban      another board.json (stop that board first), or an export in JSONL

Statuses go to the column of the same name or meaning, and a missing one is called none.
Priorities go by name, or else by rank from P0 or Highest down. Milestones and fix versions
become releases, the first assignee stays, and other fields end up in the description. The
old id still finds a ticket, as bd-7 or github:12. A time with no offset is UTC.

A sheet is UTF-8 or UTF-16, with commas, semicolons, tabs or bars. English names are known,
and Jira's in Spanish, French, Portuguese and German. --column takes these fields: id,
title, description, status, priority, labels, assignee, author, parent, blocked_by, blocks,
acceptance, comment, result, release_note, release, project, created, updated, started,
completed, due, not_before, paused, archived, deleted, number, category, resolution, ignore.

Importing again takes what has changed only there. A field that has changed on both sides
stays as it is here, and is reported. Tickets that you deleted, or that the file lacks, are
left alone, and so are the status and the assignee of a claimed one.

One import takes 64 MiB of files, which must compress to 11 MiB: up to 50,000 tickets,
250,000 comments, 500,000 links and 5 million values, with changes to 10,000 tickets that
are here. A record has up to 100,000 values, and a sheet 16,384 columns. Split a larger
backlog; a link can lead to a ticket of an earlier part.

Examples:
  kanban import ../old-project --map 'Shaping=todo' --dry-run
  kanban import plan.csv --column 'Tila=status' --map 'Valmis=done'
  glab api --paginate 'projects/:id/issues?per_page=100' > issues.json
  gh issue list --state all --limit 50000 --json \\
    number,title,body,state,stateReason,labels,assignees,author,createdAt,updatedAt,closedAt,comments,milestone,url \\
    > issues.json   # from gh 2.94 on, add parent,blockedBy")]
pub struct Options {
    /// A file, or a project's folder
    path: PathBuf,
    /// What it is [default: told from the content]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    from: Option<Kind>,
    /// Put a status of theirs into a column of ours, as in 'In QA=in_review'
    #[arg(long, value_name = "STATUS=COLUMN")]
    map: Vec<String>,
    /// Say what a sheet's column holds, as in 'Zustand=status'
    #[arg(long, value_name = "NAME=FIELD")]
    column: Vec<exchange::ColumnChoice>,
    /// How to read a date such as 01/02/2026, if no other date tells
    #[arg(long, value_name = "ORDER")]
    dates: Option<DateOrder>,
    /// Give the report, and write nothing
    #[arg(long)]
    dry_run: bool,
    /// Who imports
    #[arg(long, env = "KANBAN_ACTOR")]
    actor: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    // It draws only on a terminal. Reading fills the first half, and the commit ends it.
    let bar = ProgressBar::new(100).with_message("Reading").with_finish(ProgressFinish::AndClear);
    bar.set_style(ProgressStyle::with_template("{spinner} {msg} {bar:40} {elapsed}")?);
    bar.enable_steady_tick(Duration::from_millis(100));
    let progress = &|done, total: usize| bar.set_position((50 * done / total.max(1)) as u64);
    let (kind, dates, columns) = (options.from, options.dates, &options.column);
    let reading = exchange::Options { kind, dates, columns, progress };
    let (kind, backlog, findings) = exchange::read(&options.path, reading)?;
    let data = packed_backlog::pack(&backlog)?;
    bar.set_position(60);
    bar.set_message("Placing");
    let request = Import { data, map: options.map, dry_run: options.dry_run, actor: options.actor };
    let Written { reply: mut report, warnings, .. } =
        Client::connect(target).await?.call(&request).await?;
    bar.finish_and_clear();

    report.warnings.extend(warnings);
    let known = report.skipped;
    report.skipped += findings.skipped;
    report.warnings.splice(..0, findings.warnings);
    if options.json {
        let mut report = json!(report);
        report["kind"] = json!(kind.to_string());
        return Ok(output::json(&report)?);
    }
    let verb = if options.dry_run { "Would import" } else { "Imported" };
    let summary =
        format!("{verb} {} from {kind}{}", tickets(report.created), details(&report, known));
    let lines = mappings("Status  ", &report.statuses)
        .chain(mappings("Priority", &report.priorities))
        .chain(report.projects.iter().map(|name| format!("Project   {name}")))
        .chain(report.releases.iter().map(|name| format!("Release   {name}")))
        .chain(changes(&report))
        .chain(report.warnings.iter().map(|warning| format!("Warning   {warning}")))
        .chain([summary]);
    Ok(lines.into_iter().try_for_each(|line| output::line(printable::line(&line)))?)
}

fn tickets(count: usize) -> String {
    format!("{count} ticket{}", if count == 1 { "" } else { "s" })
}

fn mappings(what: &str, rows: &[Mapped]) -> impl Iterator<Item = String> {
    rows.iter().map(move |row| format!("{what}  {} → {} ({})", row.from, row.to, row.tickets))
}

fn changes(report: &Report) -> impl Iterator<Item = String> {
    let updated = report.updated.iter();
    let updated =
        updated.map(|one| format!("Updated   {}: {}", one.key, one.fields.iter().join(", ")));
    updated.chain(report.conflicts.iter().map(|one| {
        format!(
            "Conflict  {}: {} is {:?} here and {:?} there",
            one.key, one.field, one.here, one.there
        )
    }))
}

fn details(report: &Report, known: usize) -> String {
    let ends = report.tickets.first().into_iter().chain(report.tickets.last());
    let keys = ends.map(|ticket| &ticket.key).dedup().join(" to ");
    let counts = [
        (report.deleted, "Deleted there, and so here"),
        (known, "Already here"),
        (report.extended, "Of those, updated"),
        (
            report.conflicts.iter().map(|one| &one.key).dedup().count(),
            "Changed on both sides, and left as here",
        ),
    ];
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    let counts = counts.map(|(count, what)| format!(" {what}: {count}.")).join("");
    if keys.is_empty() { format!(".{counts}") } else { format!(": {keys}.{counts}") }
}
