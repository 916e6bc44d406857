//! Removing the worktrees of tickets that are done or canceled.

use std::collections::HashSet;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::Run;
use super::places::names_in;
use crate::settings::Role;

const AT_MOST_EVERY: Duration = Duration::from_secs(2);

/// Sweeps after changes of the board, and a last time when the run stops.
pub async fn keep_sweeping(run: &Run) {
    let (mut changes, mut left_alone) = (run.changes.subscribe(), HashSet::new());
    loop {
        let is_last = run.stopping.is_cancelled();
        changes.mark_unchanged();
        // Whatever fails here is tried again by the next sweep.
        sweep(run, &mut left_alone).await.ok();
        if is_last {
            return;
        }
        let next = async {
            sleep(AT_MOST_EVERY).await;
            changes.changed().await
        };
        run.stopping.run_until_cancelled(next).await;
    }
}

async fn sweep(run: &Run, left_alone: &mut HashSet<String>) -> anyhow::Result<()> {
    let Some(repository) = &run.repository else { return Ok(()) };
    let settings = run.board.settings().await?;
    for stem in names_in(&run.places.worktrees()) {
        let Ok(ticket) = run.board.look(&stem).await else { continue };
        let is_finished = ticket.ticket.lane().is_some_and(|status| settings.is_finished(status));
        if !is_finished && !ticket.is_in(Role::Canceled, &settings) {
            left_alone.remove(&stem);
        } else if !left_alone.contains(&stem)
            && let Some(_lock) = run.places.try_ticket(&stem)?
        {
            let (repository, name) = (repository.clone(), stem.clone());
            if spawn_blocking(move || repository.remove(&name)).await?.is_err() {
                left_alone.insert(stem);
            }
        }
    }
    Ok(())
}
