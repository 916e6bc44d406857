//! `kanban logs`

use std::fs::File;
use std::io;
use std::time::Duration;

use anyhow::Context;
use same_file::Handle;

use crate::api::ticket::Get;
use crate::board::Id;
use crate::board::reads::work::WorkState;
use crate::client::{Client, Target};
use crate::runner::{Places, older_part};

const LOOK_EVERY: Duration = Duration::from_millis(200);

#[derive(clap::Args)]
pub struct Options {
    /// Its key, number or uuid
    ticket: String,
    /// Keep printing until the run has finished with the ticket
    #[arg(long, short)]
    follow: bool,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    let places = Places::of(&target.project()?.root);
    let mut client = Client::connect(target).await?;
    let ticket = client.ticket(&options.ticket).await?.ticket;
    let (path, out) = (places.log(&ticket.id, &ticket.key), &mut io::stdout());
    let mut part = Handle::from_path(&path).ok().with_context(|| {
        format!("{} has no log: `kanban run` has started no agent on it here", ticket.key)
    })?;
    if let Ok(mut older) = File::open(older_part(&path)) {
        io::copy(&mut older, out)?;
    }
    loop {
        let is_last = !options.follow || !is_running(&mut client, &ticket.id).await?;
        let newer = Handle::from_path(&path).ok().filter(|newest| *newest != part);
        io::copy(part.as_file_mut(), out)?;
        match newer {
            Some(newer) => part = newer,
            None if is_last => return Ok(()),
            None => tokio::time::sleep(LOOK_EVERY).await,
        }
    }
}

async fn is_running(client: &mut Client, ticket: &Id) -> anyhow::Result<bool> {
    let work = client.call(&Get::without_thread(ticket.to_string())).await?.full.standing.work;
    Ok(work.is_some_and(|work| work.state == Some(WorkState::Running)))
}
