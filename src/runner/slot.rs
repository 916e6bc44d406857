//! An attempt as its run sees it from outside.

use std::future;

use tokio::sync::watch;

use super::attempt::{Conclusion, RunningAttempt};
use super::pulse::Pulse;
use crate::api::attempt::Assignment;
use crate::app;
use crate::board::run_report::SlotReport;

/// Carries the attempt out, and has its pulse heard at once, whatever the dispatcher is busy with.
pub async fn attend(mut attempt: RunningAttempt) -> (RunningAttempt, Conclusion) {
    let (run, id) = (attempt.run.clone(), attempt.assignment.attempt.id.clone());
    let mut pulse = attempt.pulse.subscribe();
    let take = |pulse: &mut watch::Receiver<Pulse>| {
        let pulse = pulse.borrow_and_update().clone();
        run.shift.send_modify(|shift| shift.take_pulse(&id, &pulse, app::system_clock()()));
    };
    let listen = async {
        while pulse.changed().await.is_ok() {
            take(&mut pulse);
        }
        future::pending().await
    };
    let conclusion = tokio::select! {
        // Its trouble must hold the host before the board hears that its ticket is ready again.
        biased;
        never = listen => never,
        conclusion = attempt.carry_out() => conclusion,
    };
    take(&mut pulse);
    // The ticket can start again at once, in another slot.
    (attempt.branch, attempt.reading_tree) = (None, None);
    (attempt, conclusion)
}

pub fn report_of(Assignment { order, attempt, .. }: &Assignment) -> SlotReport {
    SlotReport {
        attempt: attempt.id.clone(),
        actor: attempt.actor.clone(),
        agent: attempt.agent.clone(),
        ticket_id: order.id.clone(),
        key: order.key.clone(),
        title: order.title.clone(),
        started_at: attempt.started_at,
        ..SlotReport::default()
    }
}
