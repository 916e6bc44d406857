//! The owner has accepted work landed, by starting `kanban land`.
//!
//! That runs the project's check. So it follows only from a call, and never from what a board file
//! says: a note in the git folder carries the call over a restart.

use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use crate::api::{Service, landing};
use crate::project::Project;

const MOST_STARTS: usize = 3;
const PAUSE: Duration = Duration::from_secs(1);

pub async fn keep_landing(service: Arc<Service>) -> Option<()> {
    let root = service.store.peek().state.paths.root.clone();
    let note = || {
        Project::at(&root).ok().and_then(|project| Some((project.private_file("queued")?, project)))
    };
    let mut is_due = note().is_some_and(|(note, _)| note.exists());
    loop {
        if !std::mem::take(&mut is_due) {
            service.queued.notified().await;
        }
        let Some((note, project)) = note() else { continue };
        let _attendance = project.attend_by_board();
        note.parent().map(fs::create_dir_all);
        fs::write(&note, "").ok();
        for _ in 0..MOST_STARTS {
            match land(&project).await {
                Ok(()) => {
                    fs::remove_file(&note).ok();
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
