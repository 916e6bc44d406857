//! Instants and spans, as people read them.

use chrono::{DateTime, Local, Utc};

use crate::board::Stamp;

fn utc(at: Stamp) -> DateTime<Utc> {
    DateTime::from_timestamp_millis(at.millis()).unwrap_or_default()
}

pub fn local(at: Stamp) -> String {
    utc(at).with_timezone(&Local).format("%Y-%m-%d %H:%M").to_string()
}

/// The time alone, if it is today's or within half a day of now.
pub fn near(at: Stamp) -> String {
    let (time, now) = (utc(at).with_timezone(&Local), Local::now());
    let is_near = time.date_naive() == now.date_naive() || (time - now).num_hours().abs() < 12;
    if is_near { time.format("%H:%M").to_string() } else { local(at) }
}

/// A bare date stays the date that was typed, in any time zone.
pub fn deadline(at: Stamp) -> String {
    if at.end_of_deadline() == at { local(at) } else { utc(at).date_naive().to_string() }
}

/// In its two largest units.
pub fn span(seconds: u64) -> String {
    let (minutes, hours, days) = (seconds / 60, seconds / 3600, seconds / 86_400);
    match (days, hours, minutes) {
        (1.., ..) => format!("{days}d {}h", hours % 24),
        (_, 1.., _) => format!("{hours}h {}m", minutes % 60),
        (.., 1..) => format!("{minutes}m"),
        _ => "under 1m".into(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_span_has_two_units_at_most() {
        let spans = [59, 60, 3599, 3660, 86_399, 90_000].map(super::span);
        assert_eq!(spans, ["under 1m", "1m", "59m", "1h 1m", "23h 59m", "1d 1h"]);
    }
}
