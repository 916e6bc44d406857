//! The hosts on which nothing starts for now.

use std::collections::{BTreeMap, HashMap};

use crate::board::Stamp;
use crate::board::run_report::HostHold;

/// For a limit whose reset is unknown or past. It doubles while the limit lasts.
const FIRST_WAIT_SECONDS: u64 = 60;
const LONGEST_WAIT_SECONDS: u64 = 1800;

#[derive(Default)]
pub struct Holds {
    by_host: BTreeMap<String, HostHold>,
    /// How often each host was held since its last hand-in.
    streaks: HashMap<String, u32>,
}

impl Holds {
    /// A reset is trusted the first time. If the limit is still there after it, the wait grows.
    pub fn until_reset(&mut self, host: &str, words: String, reset: Option<Stamp>, now: Stamp) {
        let reset = reset.filter(|reset| *reset > now);
        let until = match self.by_host.get(host) {
            Some(HostHold { until: None, .. }) => return,
            // Another slot has met the same limit.
            Some(held) => held.until.max(reset),
            None => {
                let streak = self.streaks.entry(host.into()).or_default();
                let wait = (FIRST_WAIT_SECONDS << (*streak).min(16)).min(LONGEST_WAIT_SECONDS);
                let earliest = (reset.is_none() || *streak > 0).then(|| now.plus_seconds(wait));
                *streak += 1;
                reset.max(earliest)
            }
        };
        self.by_host.insert(host.into(), HostHold { host: host.into(), words, until });
    }

    pub fn until_resumed(&mut self, host: &str, words: String) {
        self.by_host.insert(host.into(), HostHold { host: host.into(), words, until: None });
    }

    pub fn note_work(&mut self, host: &str) {
        self.streaks.remove(host);
    }

    /// Returns whether any was due.
    pub fn lift_due(&mut self, now: Stamp) -> bool {
        let before = self.by_host.len();
        self.by_host.retain(|_, hold| hold.until.is_none_or(|until| until > now));
        self.by_host.len() < before
    }

    pub fn iter(&self) -> impl Iterator<Item = &HostHold> {
        self.by_host.values()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds that each limit is waited for, if each comes as the last one's wait ends.
    fn waits(resets_in: &[Option<i64>]) -> Vec<u64> {
        let (mut holds, mut now) = (Holds::default(), Stamp::default());
        let wait = |reset: &Option<i64>| {
            let reset = reset.map(|seconds| now.plus_millis(seconds * 1000));
            (0..3).for_each(|_slot| holds.until_reset("claude", String::new(), reset, now));
            let until = holds.iter().next().unwrap().until.unwrap();
            assert!(!holds.lift_due(until.plus_millis(-1)) && holds.lift_due(until));
            std::mem::replace(&mut now, until).until(until).as_secs()
        };
        resets_in.iter().map(wait).collect()
    }

    #[test]
    fn a_limit_is_waited_for_and_never_in_a_hot_loop() {
        assert_eq!(waits(&[Some(2), Some(18_000)]), [2, 18_000]);
        assert_eq!(waits(&[Some(1), Some(1), Some(1)]), [1, 120, 240]);
        assert_eq!(waits(&[Some(-5), Some(0)]), [60, 120]);
        assert_eq!(waits(&[None; 7]), [60, 120, 240, 480, 960, 1800, 1800]);
    }
}
