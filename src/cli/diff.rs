//! `kanban diff`

use super::print::aligned_text::{self, Cell};
use super::print::output;
use super::print::pager::Pager;
use super::shown;
use crate::api::diff::{Diff, DiffFile, Fate, GetDiff, TracedRemark};
use crate::board::reads::view::FullTicket;
use crate::client::{Client, Target};

#[derive(clap::Args)]
#[command(after_help = "\
It shows the ticket's own change, without the base's commits or the work that it was built
on, also after it has landed. Git's pager and colours apply.

Examples:
  kanban diff 7
  kanban diff 7 --since-review
  kanban diff 7 --path Cargo.lock")]
pub struct Options {
    /// A key or a number
    #[arg(env = "KANBAN_TICKET")]
    ticket: String,
    /// Only what has changed since the last verdict
    #[arg(long)]
    since_review: bool,
    /// Only the files, with their numbers of lines
    #[arg(long)]
    stat: bool,
    /// Only this file, also if it is generated
    #[arg(long, value_name = "FILE")]
    path: Option<String>,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let Options { ticket, since_review, stat, path, json } = options;
    let mut client = Client::connect(target).await?;
    let full = client.ticket(&ticket).await?;
    let head = head_of(&full);
    let path = path.map(|path| path.trim_start_matches("./").into());
    let request = GetDiff { id: ticket, since_review, stat, path, head, ..GetDiff::default() };
    let diff = client.whole_diff(&request, usize::MAX).await?;
    shown::note(&client, &full.ticket.id, &full.standing);
    if json {
        return Ok(output::json(&diff)?);
    }
    if since_review && !diff.since_review {
        output::remark("There is no earlier round to compare with, so this is the whole change.");
    }
    if diff.files.is_empty() {
        output::remark(summary(&diff));
    }
    Ok(if stat { statistics(&diff) } else { show(Pager::new(), &diff) }?)
}

pub fn head_of(full: &FullTicket) -> Option<String> {
    full.standing.work.as_ref()?.facts.head.clone()
}

pub fn show(mut pager: Pager, diff: &Diff) -> std::io::Result<()> {
    for TracedRemark { quoted, author, now } in diff.remarks.iter().filter(|_| diff.since_review) {
        let fate = now.as_ref().map_or(String::new(), |now| match now.fate {
            Fate::Unchanged => " (those lines are as they were)".into(),
            Fate::Changed => format!(" (changed: see {}:{})", now.path, now.line),
            Fate::Removed => " (those lines are gone)".into(),
        });
        pager.note(&format!("{author} at {}{fate}: {}", quoted.remark.place(), quoted.remark.body));
    }
    pager.patch(&diff.patch_text());
    pager.show()
}

pub fn summary(&Diff { total_files, added, removed, since_review, .. }: &Diff) -> String {
    let size = match total_files {
        0 => "No change".into(),
        1 => format!("+{added} −{removed} in 1 file"),
        _ => format!("+{added} −{removed} in {total_files} files"),
    };
    if since_review { size + " since the last verdict" } else { size }
}

fn statistics(diff: &Diff) -> std::io::Result<()> {
    let cells = |DiffFile { path, old_path, added, removed, binary, .. }: &DiffFile| {
        let name = old_path.as_ref().map_or(path.clone(), |old| format!("{old} → {path}"));
        let size = if *binary { "binary".into() } else { format!("+{added} −{removed}") };
        vec![Cell::new(size), Cell::new(name)]
    };
    let lines = aligned_text::render(diff.files.iter().map(cells).collect(), usize::MAX);
    let total = (!lines.is_empty()).then(|| summary(diff));
    lines.into_iter().chain(total).try_for_each(output::styled)
}
