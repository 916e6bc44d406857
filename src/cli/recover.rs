//! `kanban recover`

use super::print::output;
use crate::api::recovery::Recovered;
use crate::api::recovery::Request;
use crate::client::Client;
use crate::client::Target;
use crate::text::printable;

#[derive(clap::Args)]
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
    let Recovered { missing, settled } = reply;
    output::line(match missing {
        Some(missing) if options.discard => format!("Discarded {missing}."),
        Some(missing) => format!("Recovered {missing}."),
        None => "Nothing is missing.".into(),
    })?;
    Ok(settled.iter().try_for_each(|line| output::line(printable::line(line)))?)
}
