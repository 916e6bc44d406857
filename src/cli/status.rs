//! `kanban status`, which starts nothing and changes nothing.

use std::io;
use std::path::Path;

use futures_util::TryFutureExt;
use serde::Serialize;

use super::print::aligned_text::Cell;
use super::print::{aligned_text, output, runs};
use crate::api::config::Info;
use crate::api::runner;
use crate::board::merge::loss::Missing;
use crate::board::reads::runs::Runs;
use crate::client::Client;
use crate::client::Target;
use crate::error::{Error, Result};
use crate::notifications::Targets;
use crate::owner::{Address, Owner};
use crate::project::Project;
use crate::settings::{Paths, Settings};
use crate::setup;
use crate::store::Snapshot;
use crate::{app, settings, store};

#[derive(clap::Args)]
#[command(after_help = "\
The JSON has project, board_file, owner (kind, pid, url, version, background; null if the
board is not running), problems, missing, and the runs as runner::list gives them.")]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Status {
    project: String,
    board_file: String,
    owner: Option<Owner>,
    problems: Vec<String>,
    missing: Option<Missing>,
    #[serde(flatten)]
    runs: Runs,
}

pub async fn run(options: Options, target: &Target) -> anyhow::Result<()> {
    if let Some(url) = &target.url {
        let status = ask(Client::connect(target).await?).await?;
        let owner = format!("at {url}");
        return Ok(if options.json { output::json(&status) } else { print(&status, &owner) }?);
    }
    let Project { root, checkout, .. } = target.project()?;
    let owner = Owner::find(&root);
    let status = match &owner {
        Some(owner) => Client::at(owner.address.clone(), Some(owner))
            .and_then(ask)
            .await
            .unwrap_or_else(|silence| {
                let mut status = examine(&root);
                status.problems.insert(0, silence.message);
                status
            }),
        None => examine(&root),
    };
    let mut status = Status { owner, ..status };
    status.problems.extend(setup::leftover_grants(&checkout));
    Ok(if options.json {
        output::json(&status)
    } else {
        print(&status, &owner_in_words(&status, &root))
    }?)
}

async fn ask(mut client: Client) -> Result<Status> {
    let Info { project_root: project, board_file, problems, missing, .. } = client.info().await?;
    // A broken file or an older owner has no answer to this, and the rest is still worth showing.
    let runs = client.call(&runner::List {}).await.map(|listed| listed.runs).unwrap_or_default();
    Ok(Status { project, board_file, owner: None, problems, missing, runs })
}

fn examine(root: &Path) -> Status {
    let (settings, mut problems) = match settings::stored_in(root) {
        Ok(stored) => Settings::repair(&stored),
        Err(cause) => (Settings::default(), vec![cause.to_string()]),
    };
    let settings = with_last_data_path(settings, root);
    let board_file = Paths::new(root, &settings).board.display().to_string();
    let found = store::examine(root, settings, app::system_clock());
    let missing = found.as_ref().ok().and_then(|found| found.state.missing);
    let runs = found.as_ref().map(runner::without_owner).unwrap_or_default();
    problems.extend(found.map_or_else(|error| vec![error.message], |found| found.problems()));
    problems.extend(Targets::of_this_account().problems());
    Status { project: root.display().to_string(), board_file, owner: None, problems, missing, runs }
}

/// The board as its files have it, unless they or the settings are broken.
pub fn without_owner(root: &Path) -> Result<Snapshot> {
    let stored =
        settings::stored_in(root).map_err(|cause| Error::unavailable(cause.to_string()))?;
    let settings = with_last_data_path(Settings::repair(&stored).0, root);
    let found = store::examine(root, settings, app::system_clock())?;
    found.state.fault.clone().map_or(Ok(found), Err)
}

/// The worker's settings are with its engine, but where it kept the board is known.
fn with_last_data_path(mut settings: Settings, root: &Path) -> Settings {
    if was_worker(root)
        && let Some(data) = crate::owner::work_folder(root).as_deref().and_then(Path::parent)
    {
        settings.data_path = data.to_string_lossy().into();
    }
    settings
}

fn was_worker(root: &Path) -> bool {
    Owner::last(root).is_some_and(|last| matches!(last.address, Address::Worker { .. }))
}

fn owner_in_words(status: &Status, root: &Path) -> String {
    match &status.owner {
        Some(owner) if owner.background => {
            format!("{owner}, version {}, in the background", owner.version)
        }
        Some(owner) => format!("{owner}, version {}", owner.version),
        None if was_worker(root) => "none; the kanban worker ran it last".into(),
        None => "none".into(),
    }
}

fn print(status: &Status, owner: &String) -> io::Result<()> {
    let of_runs = runs::facts(&status.runs, app::system_clock()());
    let facts = [("Project", &status.project), ("Board", &status.board_file), ("Owner", owner)];
    let facts = facts.into_iter().chain(status.problems.iter().map(|problem| ("Problem", problem)));
    let facts = facts.chain(of_runs.iter().map(|(name, fact)| (*name, fact)));
    aligned_text::print(facts.map(|(name, fact)| vec![Cell::new(name), Cell::new(fact)]).collect())
}
