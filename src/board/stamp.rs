//! Instants, to the millisecond.

use std::fmt;
use std::time::Duration;

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime, SecondsFormat, Utc};
use schemars::{JsonSchema, SchemaGenerator, schema::Schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::from_text;
use crate::error::{Error, Result};
use crate::text;

/// Milliseconds since 1970, within the years that four digits can spell.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stamp(i64);

impl Stamp {
    pub const EARLIEST: Self = Self(-62_167_219_200_000);
    const LATEST: Self = Self(253_402_300_799_999);

    pub fn from_millis(millis: i64) -> Self {
        Self(millis.clamp(Self::EARLIEST.0, Self::LATEST.0))
    }

    pub fn millis(self) -> i64 {
        self.0
    }

    pub fn plus_millis(self, millis: i64) -> Self {
        Self::from_millis(self.0.saturating_add(millis))
    }

    pub fn plus_seconds(self, seconds: u64) -> Self {
        self.plus_millis(i64::try_from(seconds).unwrap_or(i64::MAX).saturating_mul(1000))
    }

    pub fn minus_seconds(self, seconds: u64) -> Self {
        self.plus_millis(i64::try_from(seconds).unwrap_or(i64::MAX).saturating_mul(-1000))
    }

    /// In UTC.
    pub fn day(self) -> NaiveDate {
        DateTime::from_timestamp_millis(self.0).unwrap_or_default().date_naive()
    }

    /// How long from `self` until `later`; zero once that has passed.
    pub fn until(self, later: Self) -> Duration {
        Duration::from_millis(u64::try_from(later.0 - self.0).unwrap_or(0))
    }

    /// Reads the argument `name`: a time with an offset, a UTC date, or an age. Blank is absent.
    pub fn argument(name: &str, value: &Option<String>, now: Self) -> Result<Option<Self>> {
        Self::read(name, value, "an age", |millis| now.plus_millis(-millis))
    }

    /// Like `argument`, for a time to come: `12h` lies ahead.
    pub fn deadline(name: &str, value: &Option<String>, now: Self) -> Result<Option<Self>> {
        Self::read(name, value, "a delay", |millis| now.plus_millis(millis))
    }

    /// The end of the day for a bare date, which is read as its midnight.
    pub fn end_of_deadline(self) -> Self {
        const DAY: i64 = 24 * 3600 * 1000;
        if self.0 % DAY == 0 { self.plus_millis(DAY) } else { self }
    }

    fn read(
        name: &str,
        value: &Option<String>,
        span: &str,
        from_now: impl Fn(i64) -> Self,
    ) -> Result<Option<Self>> {
        let Some(value) = text::given(value) else {
            return Ok(None);
        };
        let instant = Self::parse(value).or_else(|| age_millis(value).map(from_now));
        instant.map(Some).ok_or_else(|| {
            Error::invalid(format!(
                "invalid {name}: {} (use a time such as 2026-09-10T08:00:00Z, a date such as \
                 2026-09-10, or {span} such as 30m, 12h or 7d)",
                text::excerpt(value)
            ))
            .of_argument(name)
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let time = DateTime::parse_from_rfc3339(text)
            .or_else(|_| text.parse::<DateTime<FixedOffset>>())
            .or_else(|_| DateTime::parse_from_str(text, "%Y-%m-%dT%H:%M%#z"));
        let millis = match time {
            Ok(time) => time.timestamp_millis(),
            // `10-09-26` would otherwise be a day in the year 10.
            Err(_) if text.find('-') != Some(4) => return None,
            Err(_) => {
                let midnight = text.parse::<NaiveDate>().ok()?.and_time(NaiveTime::MIN);
                midnight.and_utc().timestamp_millis()
            }
        };
        Some(Self::from_millis(millis))
    }
}

fn age_millis(text: &str) -> Option<i64> {
    text::duration::with_unit(text)?.as_millis().try_into().ok()
}

impl fmt::Display for Stamp {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let time = DateTime::<Utc>::from_timestamp_millis(self.0).ok_or(fmt::Error)?;
        formatter.write_str(&time.to_rfc3339_opts(SecondsFormat::Millis, true))
    }
}

impl Serialize for Stamp {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Stamp {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let expected = "a timestamp such as 2026-09-10T08:00:00.000Z";
        from_text::deserialize(deserializer, expected, |text| Self::parse(text.trim()))
    }
}

impl JsonSchema for Stamp {
    fn is_referenceable() -> bool {
        false
    }

    fn schema_name() -> String {
        "Stamp".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        String::json_schema(generator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<String> {
        let now = Stamp::parse("2026-03-02T12:00:00Z").unwrap();
        Ok(Stamp::argument("since", &Some(text.into()), now)?.unwrap().to_string())
    }

    #[test]
    fn times_dates_and_ages_are_instants() {
        for text in [
            "2026-03-02T00:00:00Z",
            "2026-03-02T02:00:00.0004+02:00",
            "2026-03-01 19:00:00-0500",
            "2026-03-02T00:00Z",
            "2026-03-02",
            "12h",
            "720 m",
        ] {
            assert_eq!(read(text).unwrap(), "2026-03-02T00:00:00.000Z", "{text}");
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "yesterday",
            "1",
            "2026-03-02T00:00:00",
            "02-03-26",
            "2026-02-30",
            "h",
            "99999999999999999w",
        ] {
            assert!(read(text).unwrap_err().message.starts_with("invalid since"), "{text}");
        }
    }
}
