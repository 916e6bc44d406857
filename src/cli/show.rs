//! `kanban show`

use itertools::Itertools;

use super::print::aligned_text::{FAINT, HELD_UP, KEY, STRONG};
use super::print::page::{PLAIN, Page};
use super::print::{activity_words, output, rows, times};
use super::{attach, inbox};
use crate::api::attempt;
use crate::api::ticket::GetReply;
use crate::api::ticket::{Get, List};
use crate::board::reads::sort::Sort;
use crate::board::reads::view::{FullTicket, LinkedTicket, Standing};
use crate::board::ticket::Ticket;
use crate::client::Client;
use crate::client::Target;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban show 7
  kanban show KAN-7 --json | jq -r .description")]
pub struct Options {
    /// A key or a number
    #[arg(env = "KANBAN_TICKET")]
    ticket: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let mut client = Client::connect(target).await?;
    let reply = client.call(&Get { id: options.ticket, ..Get::default() }).await?;
    super::shown::note(&client, &reply.full.ticket.id, &reply.full.standing);
    if options.json {
        return Ok(output::json(&reply)?);
    }
    let GetReply { full, blocks, .. } = reply;
    let ticket = &full.ticket;
    let mut request = List { compact: true, ..List::default() };
    request.wanted.team.route.parent_id = Some(ticket.id.to_string());
    request.wanted.sort = Some(Sort::Key);
    let children = client.call(&request).await?;
    let attempts = client.call(&attempt::List { ticket_id: ticket.id.to_string() }).await?.attempts;

    let mut page = Page::new();
    page.entry(&format!("{}  ", ticket.key), KEY, &ticket.title, STRONG);
    properties(&mut page, &full);
    for (name, text) in [
        ("Description", Some(&ticket.description)),
        ("Result", ticket.result.get()),
        ("Release note", ticket.release_note.get()),
    ] {
        if let Some(text) = text.filter(|text| !text.trim().is_empty()) {
            page.heading(name);
            page.prose(2, text);
        }
    }
    section(&mut page, "Acceptance", &ticket.acceptance, |page, condition| {
        let lead = format!("  [{}] {}  ", if condition.done { 'x' } else { ' ' }, condition.id);
        page.entry(&lead, PLAIN, &condition.text, PLAIN);
    });
    section(&mut page, "Questions", &ticket.open_decisions().collect_vec(), |page, decision| {
        inbox::question(page, 2, decision);
    });
    section(&mut page, "Blocked by", &full.blocked_by_tickets, linked);
    section(&mut page, "Blocks", &blocks, linked);
    section(&mut page, "Children", &children.tickets, |page, row| {
        let child = row.brief();
        related(page, &child.key, &child.title, &child.status);
    });
    section(&mut page, "Attempts", &attempts, |page, attempt| {
        let cost = attempt.cost().known().map(|cost| cost.to_string());
        let usage = attempt.usage.model.iter().chain(&cost).join(", ");
        let usage = if usage.is_empty() { usage } else { format!(" ({usage})") };
        let words = format!(
            "{}{} as {}{usage}: {}",
            attempt.agent,
            attempt.person.as_ref().map(|name| format!(" of {name}")).unwrap_or_default(),
            attempt.actor,
            attempt.summary.as_deref().unwrap_or("Running.")
        );
        page.entry(&format!("  {}  ", times::local(attempt.started_at)), FAINT, &words, PLAIN);
    });
    section(&mut page, "Attachments", ticket.attachments(), |page, attachment| {
        page.entry("  ", PLAIN, &attach::describe(attachment), PLAIN);
    });
    timeline(&mut page, ticket);
    Ok(page.print()?)
}

fn properties(page: &mut Page, FullTicket { ticket, keys, standing, .. }: &FullTicket) {
    let claim = ticket.claim.as_ref();
    let view = standing.work.as_ref();
    let work = view.map(|view| view.facts.clone()).unwrap_or_default();
    let check = view.and_then(|view| view.check_words());
    let review = view.and_then(|view| view.review_words());
    let pull = view.and_then(|view| view.pull.as_ref());
    let short = |commit: &String| format!("{commit:.10}");
    let footings = work
        .stands_on
        .iter()
        .map(|footing| format!("{} at {}", footing.key, short(&footing.commit)));
    let properties = [
        ("Deleted", ticket.deleted_at.map(times::local)),
        ("Status", Some(ticket.status.clone())),
        ("Priority", Some(ticket.priority.clone())),
        ("Assignee", ticket.assignee.clone()),
        ("Claimed", claim.map(|claim| format!("until {}", times::local(claim.expires_at)))),
        ("Labels", Some(ticket.labels.join(", "))),
        ("Project", keys.project_name.clone()),
        ("Release", keys.release_name.clone()),
        ("Parent", keys.parent_key.clone()),
        ("Found in", keys.discovered_from_key.clone()),
        ("Duplicates", keys.duplicate_of_key.clone()),
        ("Paused", ticket.is_paused().then(|| "yes".into())),
        ("Not before", ticket.not_before.get().copied().map(times::local)),
        ("Due", ticket.due.get().copied().map(times::deadline)),
        ("Refs", ticket.refs.get().map(|refs| refs.join(", "))),
        ("Branch", work.branch.clone()),
        ("Base", work.base.clone()),
        ("Stands on", Some(footings.format(", ").to_string())),
        ("Head", work.head.as_ref().map(short)),
        ("Check", check.map(|words| words.trim_start_matches("check ").into())),
        ("Reviewer", review.map(|words| words.trim_start_matches("reviewer ").into())),
        ("Look at", Some(work.flags.iter().join("  "))),
        ("Accepted by", view.and_then(|view| view.accepted_by.clone())),
        ("Held up", view.and_then(|view| view.waits_for.clone())),
        ("Pull", pull.map(|pull| format!("{} ({})", pull.url, pull.state))),
        ("Landed", work.landed.as_ref().map(short)),
        ("Cost", cost(standing)),
        ("Note", Some(rows::notes(standing).join("; "))),
    ];
    page.gap();
    for (name, value) in properties {
        if let Some(value) = value.filter(|value| !value.is_empty()) {
            let style = if ["Deleted", "Note"].contains(&name) { HELD_UP } else { PLAIN };
            page.entry(&format!("{name:<12}"), FAINT, &value, style);
        }
    }
}

fn cost(Standing { work, children_cost, .. }: &Standing) -> Option<String> {
    let own = work.as_ref().and_then(|work| work.cost.known()).map(|cost| cost.to_string());
    let children = children_cost.as_ref().map(|cost| format!("{cost} for its children"));
    own.into_iter().chain(children).reduce(|own, children| format!("{own}; and {children}"))
}

fn section<T>(page: &mut Page, name: &str, items: &[T], show: impl Fn(&mut Page, &T)) {
    if !items.is_empty() {
        page.heading(name);
        items.iter().for_each(|item| show(page, item));
    }
}

fn linked(page: &mut Page, other: &LinkedTicket) {
    let status = if other.deleted { "deleted" } else { &other.status };
    let origin = if other.inherited { ", through the parent" } else { "" };
    related(page, &other.key, &other.title, &format!("{status}{origin}"));
}

fn related(page: &mut Page, key: &str, title: &str, state: &str) {
    page.entry(&format!("  {key}  "), KEY, &format!("{title} ({state})"), PLAIN);
}

/// Comments are taken from the ticket, since an edit of the file can add one with no entry.
fn timeline(page: &mut Page, ticket: &Ticket) {
    let changes = ticket.activity.iter().filter_map(|entry| {
        Some((entry.at, format!("{} {}", entry.actor, activity_words::of(entry)?), None))
    });
    let comments = ticket.comments.iter().map(|comment| {
        let verb = if comment.parent_id.is_some() { "replied" } else { "commented" };
        let edited = if comment.edited_at.get().is_some() { " (edited)" } else { "" };
        (comment.created_at, format!("{} {verb}{edited}", comment.author), Some(&comment.body))
    });
    let entries = changes.chain(comments).sorted_by_key(|(at, ..)| *at).collect_vec();
    section(page, "Timeline", &entries, |page, (at, words, body)| {
        page.entry(&format!("  {}  ", times::local(*at)), FAINT, words, PLAIN);
        body.inspect(|body| page.prose(4, body));
    });
}
