//! `kanban attach`

use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde_json::json;

use super::input::fields::optional_text;
use super::input::file_arguments;
use super::input::writing;
use super::input::writing::Writing;
use super::print::output;
use crate::api::Write;
use crate::board::attachment::Attachment;
use crate::board::rules::attachments::NewAttachment;
use crate::client::Client;
use crate::client::Target;
use crate::error::Error;
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "\
A file can have 10 MiB. Its content decides its type: PNG, JPEG, GIF and WebP are images,
which Markdown shows as ![what](attachment:ID). Anything else, SVG and HTML included, is
only ever a download.

Examples:
  kanban attach 7 before.png after.png --comment 'The header no longer jumps.'
  make 2>&1 | kanban attach 7 - --name build.log")]
pub struct Options {
    /// A key or a number
    ticket: String,
    /// - reads stdin
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// What to call a single file [default: its own name]
    #[arg(long)]
    name: Option<String>,
    /// A comment to post with the last file
    #[arg(short = 'm', long, value_name = "TEXT", allow_hyphen_values = true)]
    comment: Option<String>,
    #[command(flatten)]
    writing: Writing,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    if options.name.is_some() && options.files.len() > 1 {
        return Err(Error::invalid("--name is for a single file").into());
    }
    // Each file is a commit of its own, so a wrong path must be found before the first.
    let contents: Vec<_> = options
        .files
        .iter()
        .map(|file| file_arguments::attachment(file, options.writing.actor.as_deref()))
        .try_collect()?;
    let comment = optional_text(&options.comment)?;
    let mut client = Client::connect(target).await?;
    let mut replies = Vec::new();
    for (number, (file, data)) in (1..).zip(options.files.iter().zip(contents)) {
        let new = NewAttachment {
            ticket_id: options.ticket.clone(),
            name: options.name.clone().unwrap_or_else(|| own_name(file)),
            data,
            comment: comment.clone().filter(|_| number == options.files.len()),
            signer: options.writing.signer(),
            ..NewAttachment::default()
        };
        let written = client.call(&Write::of(new)).await?;
        writing::print_asides(&written);
        if !options.writing.json {
            output::line(printable::line(&describe(&written.reply.attachment)))?;
        }
        replies.push(written);
    }
    if options.writing.json {
        output::json(&json!({ "results": replies }))?;
    }
    Ok(())
}

fn own_name(file: &Path) -> String {
    let name = file.file_name().filter(|_| file != Path::new(file_arguments::STDIN));
    name.map_or("stdin".into(), |name| name.to_string_lossy().into())
}

/// With the address by which Markdown shows it.
pub fn describe(Attachment { id, name, bytes, .. }: &Attachment) -> String {
    let size = match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{} kB", bytes / 1000),
        _ => format!("{:.1} MB", *bytes as f64 / 1e6),
    };
    format!("{name} ({size}) attachment:{id}")
}
