//! `kanban comment`

use super::input::fields;
use super::input::writing::Writing;
use crate::board::rules::comments::NewComment;
use crate::client::Client;
use crate::client::Target;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  kanban comment 7 'Use the v2 API.'
  kanban comment 7 - < notes.md")]
pub struct Options {
    /// A key or a number
    ticket: String,
    /// Markdown; - reads stdin
    #[arg(allow_hyphen_values = true)]
    text: String,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let new = NewComment {
        ticket_id: options.ticket,
        body: fields::text(&options.text)?,
        author: options.writing.signer().into(),
        ..NewComment::default()
    };
    let written = Client::connect(target).await?.call(&new).await?;
    options.writing.print(&written, &written.reply.ticket)
}
