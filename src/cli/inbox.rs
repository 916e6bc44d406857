//! `kanban inbox`

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::Serialize;
use serde_json::json;

use super::print::aligned_text::{FAINT, HELD_UP, KEY, STRONG};
use super::print::page::{PLAIN, Page};
use super::print::{output, rows, runs, times};
use super::{shown, status};
use crate::api::decision;
use crate::api::inbox::{self, GetInbox, Inbox};
use crate::board::reads::inbox::InboxList;
use crate::board::reads::reviews::AdviceView;
use crate::board::reads::view::TicketSummary;
use crate::board::ticket::Decision;
use crate::client::Client;
use crate::client::Target;
use crate::error::Result;
use crate::project::{Project, opened};
use crate::text::one_line;
use crate::tokens::{self, Tokens};

const VERDICT: &str = "kanban accept TICKET, or kanban reject TICKET REASON";

#[derive(clap::Args)]
#[command(after_help = "\
A ticket is in one list only. When no ticket is ready, the inbox says what holds them back.
--all reads the boards' files, so it does not look for conflicts with the base.

Examples:
  kanban inbox
  kanban inbox --all
  kanban inbox --json | jq .questions.total")]
pub struct Options {
    /// At most N of each kind; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 20)]
    limit: usize,
    /// Of every project that this account has opened; starts nothing
    #[arg(long)]
    all: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct ProjectInbox {
    project: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    inbox: Option<Inbox>,
    #[serde(skip_serializing_if = "Option::is_none")]
    problem: Option<String>,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    if options.all {
        return run_for_all(&options, target);
    }
    let mut client = Client::connect(target).await?;
    let landed_since = shown::last_landing(client.root.as_deref());
    let inbox = client.call(&GetInbox { limit: Some(options.limit), landed_since }).await?;
    note_shown(client.root.as_deref(), &inbox, &options);
    Ok(if options.json { output::json(&inbox) } else { page_of(inbox).print() }?)
}

fn run_for_all(options: &Options, target: &Target) -> anyhow::Result<()> {
    tokens::expect_no_attempt("inbox --all")?;
    let mut roots = opened::all(&Tokens::of_this_account().folder);
    roots.extend(target.project().ok().map(|here| here.root));
    let is_project = |root: &PathBuf| Project::at(root).map_or(root.exists(), |it| it.is_in_use());
    let projects = roots.into_iter().unique().filter(is_project).map(|project| {
        let (inbox, problem) = match from_files(&project, options) {
            Ok(inbox) => (Some(inbox), None),
            Err(error) => (None, Some(error.message)),
        };
        ProjectInbox { project, inbox, problem }
    });
    if options.json {
        return Ok(output::json(&json!({ "projects": projects.collect_vec() }))?);
    }
    let mut all = Page::new();
    for ProjectInbox { project, inbox, problem } in projects {
        all.gap();
        all.entry("== ", KEY, &project.to_string_lossy(), KEY);
        problem.inspect(|problem| all.entry("  ", PLAIN, problem, HELD_UP));
        all = all.followed_by(inbox.map_or_else(Page::new, page_of));
    }
    if all.is_empty() {
        all.prose(0, "This account has opened no project yet.");
    }
    Ok(all.print()?)
}

/// A running owner is not asked either: it may be suspended, and its answer would run git.
fn from_files(root: &Path, options: &Options) -> Result<Inbox> {
    let request =
        GetInbox { limit: Some(options.limit), landed_since: shown::last_landing(Some(root)) };
    let inbox = inbox::from_files(&status::without_owner(root)?, request)?;
    note_shown(Some(root), &inbox, options);
    Ok(inbox)
}

fn note_shown(root: Option<&Path>, Inbox { tickets, .. }: &Inbox, options: &Options) {
    for row in tickets.review.tickets.iter().chain(&tickets.unlanded.tickets) {
        shown::note_in(root, &row.id, &row.brief.standing);
    }
    let latest = tickets.landed.tickets.first().filter(|_| !options.json);
    if let Some(at) = latest.and_then(|row| row.brief.standing.work.as_ref()?.landed_at) {
        shown::note_landing(root, at);
    }
}

fn page_of(inbox: Inbox) -> Page {
    let (Inbox { missing, questions, tickets, unconfigured, readiness, runs }, mut page) =
        (inbox, Page::new());
    let mut opening = Page::new();
    let is_run_in_need = runs::opening(&mut opening, &runs);
    if let Some(missing) = missing {
        page.heading("Missing writes");
        page.entry("  ", PLAIN, &missing.notice(), HELD_UP);
    }
    asked(&mut page, &questions);
    let (count, advice) = (unconfigured.len(), "kanban call column::move from=OLD to=NEW");
    section(&mut page, "Columns that the settings lack", Some(advice), (count, count), |page| {
        unconfigured.iter().for_each(|status| page.entry("  ", PLAIN, status, PLAIN));
    });
    for (list, heading, advice) in [
        (&tickets.review, "In review", VERDICT),
        (&tickets.unlanded, "Done, and not in the base", "kanban land TICKET"),
        (&tickets.stalled, "Stalled", "kanban edit TICKET --assignee '' releases it"),
        (&tickets.proposed, "Proposed", VERDICT),
        (&tickets.overdue, "Overdue", "kanban edit TICKET --due WHEN"),
    ] {
        listed(&mut page, heading, Some(advice), list);
    }
    section(&mut page, "Stuck", None, (tickets.stuck.len(), tickets.stuck_total), |page| {
        tickets.stuck.iter().for_each(|root| page.entry("  ", PLAIN, &root.to_string(), PLAIN));
    });
    if page.is_empty() && tickets.total == 0 && !is_run_in_need {
        page.prose(0, "Nothing needs you.");
    }
    let advice = tickets.unattended.then_some(
        "nothing is at work on these: kanban land, or for what needs an agent kanban run",
    );
    listed(&mut page, "Being checked or reviewed", advice, &tickets.checking);
    listed(&mut page, "Landing", advice, &tickets.landing);
    let advice = Some("kanban diff TICKET, or kanban revert TICKET REASON");
    listed(&mut page, "Landed with no person, since you last looked", advice, &tickets.landed);
    let advice = Some("kanban run carries each over, once what it stands on is handed in again");
    listed(&mut page, "Stale", advice, &tickets.stale);
    if readiness.ready == 0 && !readiness.held_back.is_empty() {
        page.heading(&format!("No ticket is ready. In {}:", readiness.status.unwrap_or_default()));
        readiness
            .held_back
            .iter()
            .for_each(|group| page.entry("  ", PLAIN, &group.to_string(), PLAIN));
    }
    opening.followed_by(page)
}

fn section(
    page: &mut Page,
    heading: &str,
    advice: Option<&str>,
    (shown, total): (usize, usize),
    rows: impl FnOnce(&mut Page),
) {
    if total == 0 {
        return;
    }
    page.heading(&format!("{heading} ({total})"));
    rows(page);
    if total > shown {
        page.prose(2, &rows::more(total - shown));
    }
    advice.inspect(|advice| page.entry("  > ", FAINT, advice, FAINT));
}

fn listed(page: &mut Page, heading: &str, advice: Option<&str>, list: &InboxList) {
    section(page, heading, advice, (list.count, list.total), |page| {
        list.tickets.iter().for_each(|row| summary(page, row));
    });
}

fn asked(page: &mut Page, decision::ListReply { decisions, count, total }: &decision::ListReply) {
    section(
        page,
        "Questions",
        Some("kanban answer TICKET CHOICE|TEXT"),
        (*count, *total),
        |page| {
            for view in decisions {
                let title = view.ticket_title.as_deref().unwrap_or_default();
                page.entry(&format!("  {}  ", view.ticket_key), KEY, title, PLAIN);
                question(page, 4, &view.decision);
            }
        },
    );
}

pub fn question(page: &mut Page, indent: usize, decision: &Decision) {
    page.prose(indent, &format!("{} asks: {}", decision.author, decision.question));
    for choice in &decision.choices {
        let is_recommended = decision.recommended.as_ref() == Some(&choice.id);
        let label =
            format!("{}{}", choice.label, if is_recommended { " (recommended)" } else { "" });
        page.entry(&format!("{:indent$}  {}. ", "", choice.id), FAINT, &label, PLAIN);
    }
}

fn summary(page: &mut Page, TicketSummary { brief, keys, outcome, .. }: &TicketSummary) {
    let (lead, work) = (format!("  {}  ", brief.key), brief.standing.work.as_ref());
    let fitness = work.into_iter().flat_map(|work| work.fitness()).collect_vec();
    if fitness.is_empty() {
        page.entry(&lead, KEY, &brief.title, PLAIN);
    } else {
        page.entry(&lead, KEY, &fitness.join("  "), PLAIN);
        page.entry("    ", PLAIN, &brief.title, STRONG);
    }
    if let Some(words) = work.and_then(|work| work.waits_for.as_ref()) {
        page.entry("    ", PLAIN, words, HELD_UP);
    }
    let facts = (brief.assignee.clone().into_iter())
        .chain(rows::notes(&brief.standing).into_iter().filter(|note| !fitness.contains(note)))
        .chain(brief.timing.due.map(|due| format!("due {}", times::deadline(due))))
        .chain(keys.discovered_from_key.iter().map(|origin| format!("found in {origin}")))
        .chain(work.and_then(|work| work.open_pull()).map(|pull| pull.url.clone()))
        .chain(outcome.refs.iter().cloned())
        .join("; ");
    if !facts.is_empty() {
        page.entry("    ", PLAIN, &facts, FAINT);
    }
    if let Some(result) = &outcome.result {
        page.prose(4, &one_line(result));
    }
    if let Some(AdviceView { by, words: Some(words), .. }) =
        work.and_then(|work| work.review.as_ref())
    {
        page.entry(&format!("    {by}: "), FAINT, &one_line(words), PLAIN);
    }
}
