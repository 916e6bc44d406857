//! The owner has accepted work landed, by starting `kanban land`.
//!
//! That runs the project's check. So it follows only from a call, and never from what a board file
//! says: a note in the git folder carries the call over a restart.

use std::io;
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::api::{Service, landing};
use crate::project::{Note, Project};

const MOST_STARTS: usize = 3;
const PAUSE: Duration = Duration::from_secs(1);

pub async fn keep_landing(service: Arc<Service>) -> Option<()> {
    let root = service.store.peek().state.paths.root.clone();
    let project = || Project::at(&root).ok().filter(Project::is_in_repository);
    let mut is_due = project().is_some_and(|project| project.has_noted(Note::Queued));
    loop {
        if !std::mem::take(&mut is_due) {
            service.queued.notified().await;
        }
        let Some(project) = project() else { continue };
        let _attendance = project.attend_by_board();
        project.note(Note::Queued);
        for _ in 0..MOST_STARTS {
            match land(&project).await {
                Ok(()) => {
                    project.forget(Note::Queued);
                    break;
                }
                Err(cause) => tracing::warn!("`kanban land` has failed: {cause}"),
            }
            sleep(PAUSE).await;
        }
    }
}

/// It ends when the queue is empty, or when its stdin closes with this task.
async fn land(project: &Project) -> io::Result<()> {
    let mut child =
        landing::command(&project.root, "--background")?.stdin(Stdio::piped()).spawn()?;
    let _lifeline = child.stdin.take();
    let status = spawn_blocking(move || child.wait()).await??;
    if status.success() { Ok(()) } else { Err(io::Error::other(status.to_string())) }
}
