//! Counting each attempt once, whether a side still lists it or only has it in its totals.

use crate::board::Loose;
use crate::board::ticket::Ticket;

/// After the two lists have been merged as sets, and one side's `work` has been taken.
pub fn settle(merged: &mut Ticket, base: Option<&Ticket>, sides: [&Ticket; 2]) {
    let Loose::Known(attempts) = &mut merged.attempts else { return };
    attempts.sort_by_key(|attempt| attempt.started_at);
    // Both drop the oldest first, so the totals of the side that dropped more cover the other's.
    let with_work = sides.into_iter().filter_map(|side| Some((side, side.work()?)));
    let furthest = with_work.max_by_key(|(_, work)| work.earlier_attempts);
    let Some((side, totals)) = furthest.filter(|(_, work)| work.earlier_attempts > 0) else {
        return;
    };
    if let (None, Some(first)) = (base, side.attempts().first()) {
        attempts.retain(|attempt| attempt.started_at >= first.started_at);
    }
    let work = merged.work_mut();
    (work.earlier_attempts, work.earlier_cost) = (totals.earlier_attempts, totals.earlier_cost);
}
