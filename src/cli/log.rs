//! `kanban log`

use itertools::Itertools;

use super::print::aligned_text::{FAINT, KEY, STRONG};
use super::print::page::{PLAIN, Page};
use super::print::{activity_words, output, times};
use crate::api::activity::Feed;
use crate::api::activity::FeedReply;
use crate::board::EventKind;
use crate::board::reads::feed::FeedEntry;
use crate::client::Client;
use crate::client::Target;
use crate::text;

const LONGEST_COMMENT: usize = 200;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban log
  kanban log --since 3d --limit 0")]
pub struct Options {
    /// An age such as 30m or 3d, a UTC date, or a time
    #[arg(long, value_name = "WHEN", default_value = "12h")]
    since: String,
    /// Only the latest N entries; 0 for all
    #[arg(short = 'n', long, value_name = "N", default_value_t = 200)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let request = Feed {
        since: Some(options.since.clone()),
        limit: Some(options.limit),
        latest: true,
        ..Feed::default()
    };
    let reply = Client::connect(target).await?.call(&request).await?;
    if options.json {
        return Ok(output::json(&reply)?);
    }
    let FeedReply { activity, more, .. } = reply;
    let told = activity.iter().filter_map(|entry| Some((entry, words(entry)?)));
    let by_ticket = told.into_group_map_by(|(entry, _)| &entry.activity.ticket_id);
    // The ticket that changed last ends up next to the prompt.
    let tickets = activity.iter().rev().unique_by(|entry| &entry.activity.ticket_id).collect_vec();

    let mut page = Page::new();
    for FeedEntry { ticket_key, ticket_title, activity, .. } in tickets.into_iter().rev() {
        let Some(entries) = by_ticket.get(&activity.ticket_id) else { continue };
        page.gap();
        page.entry(&format!("{ticket_key}  "), KEY, ticket_title, STRONG);
        for (entry, words) in entries {
            page.entry(&format!("  {}  ", times::local(entry.activity.at)), FAINT, words, PLAIN);
        }
    }
    if more {
        page.gap();
        page.prose(0, "Earlier entries are left out; --limit 0 shows all");
    } else if page.is_empty() {
        page.prose(0, &format!("Nothing happened (--since {}).", options.since));
    }
    Ok(page.print()?)
}

fn words(FeedEntry { activity, body, .. }: &FeedEntry) -> Option<String> {
    let deed = match body.as_ref().filter(|_| activity.kind == EventKind::Commented) {
        Some(body) => {
            format!("commented: {}", text::clip(&text::one_line(body), LONGEST_COMMENT))
        }
        None => activity_words::of(activity)?,
    };
    Some(format!("{} {deed}", activity.actor))
}
