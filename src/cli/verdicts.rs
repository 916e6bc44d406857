//! `kanban accept` and `kanban reject`, of work in review and of proposals.

use itertools::Itertools;

use super::following::Following;
use super::input::fields::optional_text;
use super::input::filters::listed;
use super::input::writing::Writing;
use super::input::{asking, remarks};
use super::shown::Heads;
use crate::board::rules::verdicts::{Accept, Reject};
use crate::client::{Client, Target};

#[derive(clap::Args)]
#[command(after_help = "\
It waits until the work has landed, and exits with 1 if some did not. It fails with CONFLICT
if the change is no longer the one that the terminal last showed you.

Examples:
  kanban accept 7 8
  kanban accept 7 --comment 'Tried it on a phone.'")]
pub struct AcceptOptions {
    /// Keys or numbers
    #[arg(required = true, value_name = "TICKET")]
    tickets: Vec<String>,
    /// A comment to post on each
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
    /// Do not ask about an unchecked condition or an open question
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    following: Following,
    #[command(flatten)]
    writing: Writing,
}

#[derive(clap::Args)]
#[command(after_help = "\
Work goes back to its assignee, or with none to the ready column. A proposal is canceled, or
deleted on a board with no canceled column.

Examples:
  kanban reject 7 'Tax is missing on books.' --uncheck AC-2
  kanban reject 7 --at parse.py:7 'No eval here'
  kanban reject 7 - < review.md")]
pub struct RejectOptions {
    /// A key or a number
    ticket: String,
    /// What has to change, or why it is not wanted; - reads stdin
    #[arg(allow_hyphen_values = true, required_unless_present = "at")]
    reason: Option<String>,
    /// A remark on FILE:7, on FILE:7-9, or on the removed line FILE:-7; can be repeated
    #[arg(long, num_args = 2, value_names = ["FILE:LINE", "TEXT"], allow_hyphen_values = true)]
    at: Vec<String>,
    /// Conditions that do not hold, such as AC-2
    #[arg(long, value_name = "ID", value_delimiter = ',')]
    uncheck: Vec<String>,
    /// Start over: from the base, in a new conversation. The earlier work is kept under a ref
    #[arg(long)]
    fresh: bool,
    #[command(flatten)]
    writing: Writing,
}

pub async fn accept(options: AcceptOptions, target: &Target) -> anyhow::Result<()> {
    let (comment, mut client) = (optional_text(&options.comment)?, Client::connect(target).await?);
    let heads = Heads::of(&options.tickets, &mut client).await;
    if !options.yes {
        asking::confirm_accepting(&options.tickets, &mut client).await?;
    }
    let _attendance = options.following.attend(target);
    let accept = |id| Accept { verdict: heads.verdict(id), comment: comment.clone() };
    let written = options.writing.send_each(&options.tickets, accept, &mut client).await?;
    heads.forget(&client);
    options.following.conclude(written, &options.writing, client, target).await
}

pub async fn reject(options: RejectOptions, target: &Target) -> anyhow::Result<()> {
    let remarks = options.at.iter().tuples().map(|(place, body)| remarks::read(place, body));
    let remarks: Vec<_> = remarks.try_collect()?;
    let (reason, mut client) = (optional_text(&options.reason)?, Client::connect(target).await?);
    let tickets = [options.ticket];
    let heads = Heads::of(&tickets, &mut client).await;
    let reject = |id| Reject {
        verdict: heads.verdict(id),
        comment: reason.clone().unwrap_or_default(),
        remarks: remarks.clone(),
        uncheck: listed(&options.uncheck),
        fresh: options.fresh,
    };
    let written = options.writing.send_each(&tickets, reject, &mut client).await?;
    heads.forget(&client);
    options.writing.print_batch(&written)
}
