//! Times as tools and spreadsheets spell them. One without an offset is UTC.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveTime};
use itertools::Itertools;

use crate::board::Stamp;
use crate::text;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum DateOrder {
    /// 01/02/2026 is in February
    Dmy,
    /// 01/02/2026 is in January
    Mdy,
}

const CLOCKS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%p", "%I:%M%p"];
const WEEKDAYS: [&str; 7] = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/// How their names start in English, Spanish, French, Portuguese and German.
const MONTHS: [&str; 12] = [
    "jan ene",
    "feb fev",
    "mar mrz",
    "apr abr avr",
    "may mai",
    "jun juin",
    "jul juil",
    "aug ago aou",
    "sep set",
    "oct out okt",
    "nov",
    "dec dic dez",
];
const LONGEST: usize = 200;
/// The day that spreadsheets count as 1970-01-01.
const SHEET_EPOCH: f64 = 25_569.0;

pub fn read(text: &str, order: Option<DateOrder>) -> Result<Stamp, String> {
    let excerpt = text::excerpt(text);
    match (order, readings(text)) {
        (Some(DateOrder::Dmy), [Some(at), _]) | (Some(DateOrder::Mdy), [_, Some(at)]) => Ok(at),
        (None, [Some(one), Some(other)]) if one != other => Err(format!(
            "{excerpt:?} could have its day or its month first; say which with --dates dmy or mdy"
        )),
        (None, [Some(at), _] | [_, Some(at)]) => Ok(at),
        (_, [None, None]) => Err(format!("{excerpt:?} is no date; write one such as 2026-09-10")),
        _ => {
            Err(format!("{excerpt:?} has its day and month in another order than the other dates"))
        }
    }
}

/// The order that this date proves, such as 13/02/2026.
pub fn order_of(text: &str) -> Option<DateOrder> {
    match readings(text) {
        [Some(_), None] => Some(DateOrder::Dmy),
        [None, Some(_)] => Some(DateOrder::Mdy),
        _ => None,
    }
}

/// With the day first, and with the month first.
fn readings(text: &str) -> [Option<Stamp>; 2] {
    let text = text.trim();
    if text.len() > LONGEST {
        return [None; 2];
    }
    if let Ok(time) = DateTime::parse_from_rfc3339(text) {
        return [Some(Stamp::from_millis(time.timestamp_millis())); 2];
    }
    let text = text::plain(text);
    if let Some(millis) = text.replace(',', ".").parse().ok().and_then(counted) {
        return [Some(Stamp::from_millis(millis)); 2];
    }
    let Some((date, millis)) = split_clock(&text) else { return [None; 2] };
    days(date).map(|day| {
        let midnight = day?.and_time(NaiveTime::MIN).and_utc().timestamp_millis();
        Some(Stamp::from_millis(midnight + millis))
    })
}

/// A spreadsheet's number of days, or Unix seconds or milliseconds.
fn counted(number: f64) -> Option<i64> {
    match number {
        SHEET_EPOCH..80_000.0 => Some(((number - SHEET_EPOCH) * 86_400.0).round() as i64 * 1000),
        1e8..4e9 => Some((number * 1000.0) as i64),
        1e11..4e12 => Some(number as i64),
        _ => None,
    }
}

/// The date, and the milliseconds since its midnight in UTC.
fn split_clock(text: &str) -> Option<(&str, i64)> {
    let Some(colon) = text.find(':') else { return Some((text, 0)) };
    let date = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit());
    // JavaScript ends with the zone's name in brackets.
    let rest = text[date.len()..].split('(').next()?.replace(' ', "");
    let rest = rest.replace("a.m.", "am").replace("p.m.", "pm");
    let (clock, zone) = rest.split_at(rest.find(['+', '-', 'z', 'g', 'u']).unwrap_or(rest.len()));
    let clock = CLOCKS.iter().find_map(|form| NaiveTime::parse_from_str(clock, form).ok())?;
    let east = match zone.trim_start_matches("gmt").trim_start_matches("utc") {
        "" | "z" => 0,
        zone => format!("{zone:0<5}").parse::<FixedOffset>().ok()?.local_minus_utc(),
    };
    let millis = (clock - NaiveTime::MIN).num_milliseconds() - i64::from(east) * 1000;
    Some((date.strip_suffix('t').unwrap_or(date), millis))
}

fn days(date: &str) -> [Option<NaiveDate>; 2] {
    let is_filler = |word: &&str| {
        ["", "at", "of", "de"].contains(word) || WEEKDAYS.iter().any(|day| word.starts_with(day))
    };
    let words = date.split(|letter: char| !letter.is_ascii_alphanumeric());
    let words = words.filter(|word| !is_filler(word)).collect_vec();
    let is_named = |word: &str| word.starts_with(char::is_alphabetic);
    let both = |year, month, day| [day_of(year, month, day); 2];
    match words[..] {
        [all] if all.len() == 8 => both(&all[..4], &all[4..6], &all[6..]),
        [month, day, year] if is_named(month) => both(year, month, day),
        [year, month, day] if year.len() == 4 && year.parse::<u32>().is_ok() => {
            both(year, month, day)
        }
        [day, month, year] if is_named(month) || date.contains('.') => both(year, month, day),
        [one, other, year] => [day_of(year, other, one), day_of(year, one, other)],
        _ => [None; 2],
    }
}

fn day_of(year: &str, month: &str, day: &str) -> Option<NaiveDate> {
    let year = match (year.len(), year.parse().ok()?) {
        (2, year @ ..70) => 2000 + year,
        (2, year) => 1900 + year,
        (4, year) => year,
        _ => return None,
    };
    let is_named = |starts: &&str| starts.split(' ').any(|start| month.starts_with(start));
    let named = || Some(MONTHS.iter().position(is_named)? as u32 + 1);
    let day = day.trim_end_matches(char::is_alphabetic).parse().ok()?;
    NaiveDate::from_ymd_opt(year, month.parse().ok().or_else(named)?, day)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_gives_the_same_instant() {
        let times = "2026-03-14T15:30:00Z|2026-03-14 15:30|2026-03-14T17:30+0200|14/Mar/26 3:30 PM|\
                     Sat Mar 14 2026 16:30:00 GMT+0100 (CET)|3/14/2026 3:30:00\u{202f}pm|\
                     14.03.2026 15:30|2026-03-14 10:30:00.000-05|46095,6458333|1773502200";
        let days = "2026-03-14|2026/3/14|20260314|14/03/26|March 14th, 2026|14-Mar-2026|46095";
        for (spellings, instant) in [(times, "15:30"), (days, "00:00")] {
            for text in spellings.split('|') {
                let at = read(text, None).unwrap().to_string();
                assert_eq!(at, format!("2026-03-14T{instant}:00.000Z"), "{text}");
            }
        }
    }

    #[test]
    fn months_have_names_in_several_languages() {
        for (text, instant) in [
            ("07/févr./26 5:58 PM", "2026-02-07T17:58"),
            ("07/juil./26 17:58", "2026-07-07T17:58"),
            ("07/août/26", "2026-08-07T00:00"),
            ("03/dic/25 2:46 p. m.", "2025-12-03T14:46"),
            ("3 de enero de 2026", "2026-01-03T00:00"),
            ("27/out/26 11:30 PM", "2026-10-27T23:30"),
            ("14/Mär/26 09:30", "2026-03-14T09:30"),
        ] {
            assert_eq!(read(text, None).unwrap().to_string(), format!("{instant}:00.000Z"));
        }
    }

    #[test]
    fn nothing_is_guessed() {
        assert!(read("01/02/2026", None).unwrap_err().contains("--dates"));
        assert!(
            read("01/02/2026", Some(DateOrder::Dmy)).unwrap().to_string().starts_with("2026-02")
        );
        assert!(read("01/13/2026", Some(DateOrder::Dmy)).unwrap_err().contains("another order"));
        for text in ["soon", "2026-02-30", "2026", "14 March", "2026-03-14 15:30 CET", "é:é"] {
            assert!(read(text, None).unwrap_err().contains("is no date"), "{text}");
        }
    }
}
