//! Passing a board from one owner to the next.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio::time::{sleep, timeout};

use super::client::HttpClient;
use crate::error::{CallFailure, Code, Error, Reason, Result};
use crate::owner::{self, Address, Owner, WORK_FOLDER};

/// The call that stops a `serve`.
pub const STOP: &str = "serve::stop";
pub const POLL_EVERY: Duration = Duration::from_millis(2);
/// A large board takes a while to open, and to complete its file.
pub const PATIENCE: Duration = Duration::from_secs(60);

const STOP_HEARD_WITHIN: Duration = Duration::from_secs(5);

/// The turn to start or replace a project's owner. Clients that find none queue for it too, and
/// so wait for a handover to end.
pub struct Turn {
    _lock: Option<File>,
}

impl Turn {
    /// Where the lock cannot be had, the board's own still keeps a second owner out.
    pub async fn take(root: &Path) -> Self {
        let work = root.join(WORK_FOLDER);
        let open = || owner::create_ignored(&work).and_then(|()| File::create(work.join("turn")));
        let (lock, start) = (root.exists().then(open).and_then(Result::ok), Instant::now());
        let is_taken = |lock: &File| matches!(lock.try_lock(), Err(TryLockError::WouldBlock));
        while lock.as_ref().is_some_and(is_taken) && start.elapsed() < PATIENCE {
            sleep(POLL_EVERY).await;
        }
        Self { _lock: lock }
    }

    /// Also stops a background owner. Keep the turn until the new owner answers calls.
    pub async fn take_over(root: &Path) -> Result<Self> {
        let turn = Self::take(root).await;
        if let Some(owner) = Owner::find(root).filter(|owner| owner.background) {
            tracing::info!("taking over from the background process {}", owner.pid);
            stop(root, &owner).await?;
        }
        Ok(turn)
    }
}

/// Returns once the owner has completed `board.json` and let go of it.
pub async fn stop(root: &Path, owner: &Owner) -> Result<()> {
    let by_hand =
        |why: &str| Error::unavailable(format!("{owner} {why}; stop it where it was started"));
    let Address::Serve { url } = &owner.address else {
        return Err(by_hand("is not stopped this way"));
    };
    let client = HttpClient::new(url, Some(owner), None)?;
    let is_running = || Owner::find(root).as_ref() == Some(owner);
    let silent = |_| {
        Error::unavailable(format!(
            "{owner} does not answer; if it is suspended, it stops once it is resumed"
        ))
    };
    match timeout(STOP_HEARD_WITHIN, client.call(STOP, &json!({}))).await.map_err(silent)? {
        Err(CallFailure::Refused(cause)) if cause.code != Code::BoardUnavailable => {
            return Err(cause);
        }
        Err(CallFailure::NotRun(cause)) if !cause.is(Reason::Stopping) && is_running() => {
            return Err(cause);
        }
        _ => {}
    }
    let stopped = async {
        while is_running() {
            sleep(POLL_EVERY).await;
        }
    };
    timeout(PATIENCE, stopped).await.map_err(|_| by_hand("does not stop"))
}
