//! `kanban open`

use std::io::{self, IsTerminal};

use super::print::output;
use crate::client::{Client, Target, host};
use crate::error::{Error, Result};
use crate::owner::Address;
use crate::serve::login::NewLogin;
use crate::tokens;

#[derive(clap::Args)]
#[command(after_help = "\
The link works once, within an hour. The login then outlasts restarts, and belongs to one
address: localhost and 127.0.0.1 each need their own, and so does a new port.")]
pub struct Options {
    /// A ticket to show: its key, number or uuid
    ticket: Option<String>,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    anyhow::ensure!(
        !host::is_agents() || tokens::person_of_environment().is_none(),
        "an agent gets no person's login; run this in a terminal of your own"
    );
    let mut client = Client::connect(target).await?;
    let key = match &options.ticket {
        Some(id) => Some(client.ticket(id).await?.ticket.key),
        None => None,
    };
    output::line(link(&mut client, key.as_deref()).await?)?;
    // A link works once, so the browser gets another.
    if io::stdout().is_terminal()
        && let Err(cause) = open::that_detached(link(&mut client, key.as_deref()).await?)
    {
        output::remark(format_args!("Open it yourself; no browser would start: {cause}"));
    }
    Ok(())
}

async fn link(client: &mut Client, ticket: Option<&str>) -> Result<String> {
    served_at(client)?;
    let code = client.call(&NewLogin {}).await?;
    Ok(code.link(served_at(client)?, ticket))
}

fn served_at(client: &Client) -> Result<&str> {
    match &client.address {
        Address::Serve { url } => Ok(url),
        Address::Worker { .. } => Err(Error::unavailable(
            "the kanban worker runs this board, so it is on the Kanban page of the iii console",
        )),
    }
}
