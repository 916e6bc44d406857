//! One start of a planner, in the foreground. It is no run: the board keeps no report of it.

use std::sync::Arc;

use anyhow::{Context, anyhow, bail};
use tokio::sync::watch;

use super::attempt::{Conclusion, RunningAttempt};
use super::{Crew, Run};
use crate::board::Id;
use crate::board::rules::attempts::StartAttempt;
use crate::board::work::Attempt;

impl Run {
    /// Ctrl+C stops a planner from then on.
    pub fn for_planning(self) -> anyhow::Result<Arc<Self>> {
        self.gate.listen()?;
        Ok(Arc::new(self))
    }

    pub async fn stopped(&self) {
        self.stopping.cancelled().await;
    }

    /// `tell` gets each step that the planner takes.
    pub async fn plan(
        self: &Arc<Self>,
        crew: &Crew,
        epic: &Id,
        tell: impl Fn(&str),
    ) -> anyhow::Result<Attempt> {
        let program =
            crew.members()[0].program.as_ref().map_err(|cause| anyhow!("{cause:#}"))?.clone();
        let pass = self.new_pass()?;
        let request = StartAttempt { plan: Some(epic.clone()), ..self.start_request(&pass)? };
        let assignment = self
            .board
            .call(&request)
            .await?
            .reply
            .assignment
            .context("the board started no planner")?;
        let (_uninterrupted, interruption) = watch::channel(None);
        let log = self.open_transcript(&assignment)?;
        let mut attempt =
            RunningAttempt::new(self.clone(), assignment, pass, log, program, interruption);
        let mut pulse = attempt.pulse.subscribe();
        let telling = async {
            let mut last = String::new();
            while pulse.changed().await.is_ok() {
                let step = pulse.borrow_and_update().last_step.clone();
                if std::mem::replace(&mut last, step) != last {
                    tell(&last);
                }
            }
        };
        let Conclusion { ended, fatal, .. } = tokio::select! {
            conclusion = attempt.carry_out() => conclusion,
            () = telling => bail!("the planner has gone"),
        };
        fatal.map_or(Ok(()), |cause| Err(anyhow!(cause)))?;
        Ok(ended?.attempt)
    }
}
