//! `kanban recover`

use super::print::output;
use crate::api::recovery::Recovered;
use crate::api::recovery::Request;
use crate::client::Client;
use crate::client::Target;
use crate::text::printable;

#[derive(clap::Args)]
#[command(after_help = "\
It merges as `kanban merge` does, so later writes stay, and it puts back missing attached
files. Use --discard after removing a ticket from the file by hand. No key is given out
twice, even then.")]
pub struct Options {
    /// Forget the missing writes instead; this cannot be undone
    #[arg(long)]
    discard: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let reply = Client::connect(target).await?.call(&Request { discard: options.discard }).await?;
    if options.json {
        return Ok(output::json(&reply)?);
    }
    let Recovered { missing, settled, files, lost_files } = reply;
    let verb = if options.discard { "Discarded" } else { "Recovered" };
    let mut lines = Vec::from_iter(missing.map(|missing| format!("{verb} {missing}.")));
    lines.extend(settled);
    if files > 0 {
        lines.push(format!("Put back {files} attached file{}.", if files == 1 { "" } else { "s" }));
    }
    lines.extend(lost_files.iter().map(|file| format!("No copy is left of the file {file}.")));
    if lines.is_empty() {
        lines.push("Nothing is missing.".into());
    }
    Ok(lines.iter().try_for_each(|line| output::line(printable::line(line)))?)
}
