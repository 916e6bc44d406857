//! `kanban redact`

use super::attach::describe;
use super::input::fields;
use super::input::writing::{self, Writing};
use super::print::output;
use crate::api::redaction::TextRedaction;
use crate::api::{Write, ticket};
use crate::board::rules::corrections::Redaction;
use crate::client::{Client, Target};
use crate::error::{Code, Error};
use crate::text::{self, printable};

#[derive(clap::Args)]
#[command(after_help = "\
It matches the exact spelling, inside words too, and cannot be undone. The text also leaves
the journal, the kept copies and the ticket's transcripts, and stays out after a merge or a
recovery. Ids, keys, times, columns, priorities and attached files are not searched.

Git's history, and whatever agents and subscribers were sent, are beyond its reach, so
replace the secret as well.

Examples:
  kanban redact 7 -
  kanban redact 7 --comment ID --attachments")]
pub struct Options {
    /// A key or a number
    ticket: String,
    /// What to take out; - reads stdin, which keeps it out of your shell's history
    #[arg(allow_hyphen_values = true, required_unless_present = "comment")]
    text: Option<String>,
    /// Only count the places that hold the text
    #[arg(long, conflicts_with = "comment")]
    dry_run: bool,
    /// Take out a whole comment instead; `kanban show --json` has the ids
    #[arg(long, value_name = "ID", conflicts_with = "text")]
    comment: Option<String>,
    /// Also remove the files that the comment shows, or that were attached with it
    #[arg(long, conflicts_with = "text")]
    attachments: bool,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    match (&options.text, &options.comment) {
        (_, Some(comment)) => redact_comment(comment, &options, target).await,
        (text, None) => redact_text(text.as_deref().unwrap_or_default(), &options, target).await,
    }
}

async fn redact_text(typed: &str, options: &Options, target: &Target) -> anyhow::Result<()> {
    let request = TextRedaction {
        id: options.ticket.clone(),
        text: fields::text(typed)?,
        dry_run: options.dry_run,
        signer: options.writing.signer(),
    };
    let written = Client::connect(target).await?.call(&Write::of(request)).await?;
    writing::print_asides(&written);
    if options.writing.json {
        return Ok(output::json(&written)?);
    }
    let verb = if options.dry_run { "Found" } else { "Redacted" };
    Ok(output::line(match written.reply.places {
        0 => "The ticket does not hold that text. Attached files are not searched.".into(),
        1 => format!("{verb} it in 1 place."),
        places => format!("{verb} it in {places} places."),
    })?)
}

async fn redact_comment(id: &str, options: &Options, target: &Target) -> anyhow::Result<()> {
    let mut client = Client::connect(target).await?;
    let whole = ticket::Get { id: options.ticket.clone(), ..ticket::Get::default() };
    let ticket = client.call(&whole).await?.full.ticket;
    let comment = ticket.comment(&id.trim().into()).ok_or_else(|| {
        let (id, key) = (text::excerpt(id), &ticket.key);
        let problem = format!("{key} has no comment {id}; `kanban show {key} --json` has the ids");
        Error::new(Code::CommentNotFound, problem)
    })?;
    let author = options.writing.signer().into();
    let request = Redaction { id: id.into(), attachments: options.attachments, author };
    let written = client.call(&request).await?;
    writing::print_asides(&written);
    for file in ticket.attachments_of(comment).filter(|_| !options.attachments) {
        let (name, id) = (&file.name, &file.id);
        let offer =
            format!("its file {name} stays; `kanban call attachment::remove id={id}` deletes it");
        output::warnings(&[offer]);
    }
    if options.writing.json {
        return Ok(output::json(&written)?);
    }
    output::line("Redacted the comment.")?;
    for file in &written.reply.attachments {
        output::line(printable::line(&format!("Removed {}", describe(file))))?;
    }
    Ok(())
}
