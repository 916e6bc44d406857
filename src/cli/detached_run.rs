//! `kanban run --detach` and `kanban run --stop`

use std::env;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{self, Command};
use std::time::{Duration, Instant};

use anyhow::ensure;
use itertools::Itertools;
use tokio::time::sleep;

use super::print::output;
use crate::api::runner::{Chosen, List, Stop};
use crate::board::run_report::RunReport;
use crate::board::work::place_of;
use crate::client::{Client, Target, autostart};
use crate::files;
use crate::text::printable;
use crate::tokens::Tokens;

/// Agents get three seconds to end, and git then needs a few.
const STOPPED_WITHIN: Duration = Duration::from_secs(60);
const LOOK_EVERY: Duration = Duration::from_millis(100);

/// Starts this same command in a session of its own. That has the terminal until it has begun, so
/// whatever goes wrong before then is seen.
pub fn launch(log: &Path) -> anyhow::Result<()> {
    let mut arguments = env::args_os().skip(1).collect_vec();
    if let Some(flag) = arguments.iter_mut().find(|word| *word == "--detach") {
        *flag = "--detached".into();
    }
    let (mut signal, other_end) = UnixStream::pair()?;
    let mut command = Command::new(crate::executable::path()?);
    autostart::detach(command.args(arguments).stdin(OwnedFd::from(other_end)));
    let mut run = command.spawn()?;
    drop(command);
    if signal.read_exact(&mut [0]).is_err() {
        // It has said why.
        process::exit(run.wait()?.code().filter(|code| *code != 0).unwrap_or(1));
    }
    Ok(output::line(format_args!(
        "The run goes on in the background (pid {}), and writes to {}.\n\
         `kanban status` shows it, and `kanban run --stop` ends it.",
        run.id(),
        printable::line(&log.to_string_lossy())
    ))?)
}

/// For the process that `launch` has started.
pub fn leave_terminal(log: &Path) -> io::Result<()> {
    let log = files::open_private(log, File::options().append(true))?;
    let mut signal = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    for (file, descriptor) in [(&File::open("/dev/null")?, 0), (&log, 1), (&log, 2)] {
        // SAFETY: both descriptors are open, and the standard one stays so.
        if unsafe { libc::dup2(file.as_raw_fd(), descriptor) } < 0 {
            return Err(io::Error::last_os_error());
        }
    }
    // Whoever started it need not have waited.
    signal.write_all(b"!").or(Ok(()))
}

/// A repeated command would otherwise spend the budget twice, unseen.
pub async fn expect_no_other(target: &Target) -> anyhow::Result<()> {
    let runs = runs_here(&mut Client::connect(target).await?, target).await?;
    ensure!(
        runs.is_empty(),
        "a run is at work already; `kanban status` shows it, and `kanban run --stop` ends it"
    );
    Ok(())
}

async fn runs_here(client: &mut Client, target: &Target) -> anyhow::Result<Vec<RunReport>> {
    let root = target.workplace()?.root;
    let (runners, place, tokens) =
        (client.call(&List {}).await?.runs.runners, target.place(&root)?, Tokens::at(&root));
    Ok(runners
        .into_iter()
        .map(|runner| runner.report)
        .filter(|run| place_of(&run.id) == place && tokens.is_running(&run.id))
        .collect())
}

/// Ends this clone's runs.
pub async fn stop(drain: bool, target: &Target) -> anyhow::Result<()> {
    let (mut client, tokens) =
        (Client::connect(target).await?, Tokens::at(&target.workplace()?.root));
    let runs = runs_here(&mut client, target).await?;
    if runs.is_empty() {
        return Ok(output::line(match client.call(&List {}).await?.runs.runners.is_empty() {
            true => "No run is at work.",
            false => {
                "No run is at work in this clone. `kanban call runner::stop` ends those in others."
            }
        })?);
    }
    for run in &runs {
        let request = Stop { chosen: Chosen { runner: Some(run.id.clone()) }, drain };
        output::warnings(&client.call(&request).await?.warnings);
    }
    let start = Instant::now();
    for run in runs {
        let pid = run.pid;
        if drain {
            let keys = run.slots.iter().map(|slot| printable::line(&slot.key)).join(", ");
            let last = if keys.is_empty() { "what it has begun" } else { &keys };
            output::line(format_args!(
                "The run (pid {pid}) starts nothing more, and ends after {last}."
            ))?;
            continue;
        }
        while tokens.is_running(&run.id) {
            ensure!(
                start.elapsed() < STOPPED_WITHIN,
                "the run has not ended; `kill -9 {pid}` ends it"
            );
            sleep(LOOK_EVERY).await;
        }
        output::line(format_args!("Stopped the run (pid {pid})."))?;
    }
    Ok(())
}
