//! Telling the board how the run stands, and hearing from it what a person wants.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::{OUTAGE_LOOK_EVERY, Run, Screen};
use crate::api::runner::{Report, Watch};
use crate::board::run_report::RunMode;

const BEAT_EVERY: Duration = Duration::from_secs(10);
/// However fast the agents' steps come.
const LEAST_GAP: Duration = Duration::from_millis(250);
const WATCH_MS: u64 = 20_000;

impl Run {
    pub(super) async fn beat(self: Arc<Self>, screen: Arc<dyn Screen>) -> Infallible {
        tokio::select! {
            never = self.keep_reporting() => never,
            never = self.keep_showing(&*screen) => never,
            never = self.keep_obeying(&*screen) => never,
        }
    }

    async fn keep_reporting(&self) -> Infallible {
        let mut changes = self.shift.subscribe();
        loop {
            let report = changes.borrow_and_update().report();
            let is_heard = self.board.call(&Report { run: report }).await.is_ok();
            sleep(if is_heard { LEAST_GAP } else { OUTAGE_LOOK_EVERY }).await;
            if is_heard {
                timeout(BEAT_EVERY, changes.changed()).await.ok();
            }
        }
    }

    /// Apart from the reports, since a board that hangs must not freeze the screen.
    async fn keep_showing(&self, screen: &dyn Screen) -> Infallible {
        let mut changes = self.shift.subscribe();
        loop {
            let report = changes.borrow_and_update().report();
            screen.show(&report);
            sleep(LEAST_GAP).await;
            changes.changed().await.ok();
        }
    }

    async fn keep_obeying(&self, screen: &dyn Screen) -> Infallible {
        loop {
            let known = self.shift.borrow().steering;
            let request = Watch { runner: self.id.clone(), known, wait_ms: WATCH_MS };
            match self.board.call(&request).await {
                Ok(wanted) if wanted == known => {}
                Ok(wanted) => {
                    if wanted.mode == RunMode::Stop {
                        self.stopping.cancel();
                    }
                    // Its next report confirms this, so no start may be under way by then.
                    let _no_start = self.starting.lock().await;
                    self.shift.send_modify(|shift| shift.steer(wanted));
                    screen.say(match wanted.mode {
                        RunMode::Work => "Resumed.",
                        RunMode::Pause => "Paused: no further agent starts.",
                        RunMode::Drain => "Ending, once the agents at work have finished.",
                        RunMode::Stop => "Stopping.",
                    });
                    self.changes.send_replace(());
                }
                Err(_) => sleep(OUTAGE_LOOK_EVERY).await,
            }
        }
    }
}
