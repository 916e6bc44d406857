//! `kanban export`

use std::io::{self, IsTerminal, Write};

use itertools::Itertools;

use super::input::filters::Filters;
use crate::api::exchange::Export;
use crate::api::exchange::Exported;
use crate::client::Client;
use crate::client::Target;
use crate::exchange::writers::Format;
use crate::text::printable;

#[derive(clap::Args)]
#[command(mut_arg("all", |all| all.hide(true)))]
#[command(after_help = "\
With no filter it prints every ticket, and in JSONL the deleted ones too. JSONL has a ticket
on each line, after one line for the projects and releases, if there are any. Imported into
an empty board, it gives the same tickets, keys and timelines, without the claims. Attached
files do not travel, so copy the attachments folder too.

CSV has the main fields. A cell that could run as a formula starts with ', which the import
takes off. Through an engine, an export can be about 60 MiB.

Examples:
  kanban export > board.jsonl
  kanban export --format csv --label bug > bugs.csv")]
pub struct Options {
    /// Only jsonl has all that a ticket stores
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

pub async fn run(Options { format, filters }: Options, target: &Target) -> anyhow::Result<()> {
    let mut wanted = filters.wanted();
    wanted.team.open = None;
    wanted.filters.include_deleted = format == Format::Jsonl && !filters.is_narrowing();
    let mut client = Client::connect(target).await?;
    let Exported { mut text, count } = client.call(&Export { format, wanted }).await?;
    if count == 0 {
        filters.expect_known(&mut client).await?;
    }
    if io::stdout().is_terminal() {
        text = text.split('\n').map(printable::line).join("\n");
    }
    Ok(io::stdout().lock().write_all(text.as_bytes())?)
}
