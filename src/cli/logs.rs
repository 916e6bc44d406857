//! `kanban logs`

use std::fs::File;
use std::io;
use std::time::Duration;

use anyhow::Context;
use same_file::Handle;

use crate::client::{Client, Target};
use crate::runner::{self, Places, older_part};

const LOOK_EVERY: Duration = Duration::from_millis(100);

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
    let ticket = Client::connect(target).await?.ticket(&options.ticket).await?.ticket;
    let (stem, out) = (runner::stem(&ticket.key, &ticket.id), &mut io::stdout());
    let path = places.log(&stem);
    let mut part = Handle::from_path(&path).ok().with_context(|| {
        format!("{} has no log: `kanban run` has started no agent on it here", ticket.key)
    })?;
    if let Ok(mut older) = File::open(older_part(&path)) {
        io::copy(&mut older, out)?;
    }
    loop {
        let is_last = !options.follow || places.try_ticket(&stem)?.is_some();
        let newer = Handle::from_path(&path).ok().filter(|newest| *newest != part);
        io::copy(part.as_file_mut(), out)?;
        match newer {
            Some(newer) => part = newer,
            None if is_last => return Ok(()),
            None => tokio::time::sleep(LOOK_EVERY).await,
        }
    }
}
