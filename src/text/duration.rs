//! A length of time: as people type it in any argument or flag, and as they read it.

use std::time::Duration;

/// Such as `90s`, `5m`, `1h 30m` or `2w`.
pub fn with_unit(text: &str) -> Option<Duration> {
    // To the library, `0` needs no unit, and `M` is months where people mean minutes.
    let has_unit = text.contains(char::is_alphabetic);
    humantime::parse_duration(&text.trim().to_lowercase()).ok().filter(|_| has_unit)
}

/// For a flag, where a bare number is seconds.
pub fn flag(text: &str) -> Result<Duration, &'static str> {
    with_unit(text)
        .or_else(|| with_unit(&format!("{}s", text.trim())))
        .ok_or("expected seconds, such as 90 or 0.5, or a time such as 5m or 2h")
}

/// Its two largest units, such as `1 h 30 min`.
pub fn clock(time: Duration) -> String {
    match time.as_secs() {
        seconds @ 0..60 => format!("{seconds} s"),
        seconds @ 60..3600 => format!("{} min {} s", seconds / 60, seconds % 60),
        seconds => format!("{} h {} min", seconds / 3600, seconds % 3600 / 60),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flag_takes_seconds_or_a_unit() {
        for text in ["300", " 300.0 ", "5m", "5M", "5 min", "4m 60s"] {
            assert_eq!(flag(text), Ok(Duration::from_secs(300)), "{text}");
        }
        assert_eq!([flag("0"), flag("0.5")], [Ok(Duration::ZERO), Ok(Duration::from_millis(500))]);
        for text in ["", "-1", "soon", "inf", "m", "5x"] {
            assert!(flag(text).is_err(), "{text}");
        }
    }
}
