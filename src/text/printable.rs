//! Makes users' text harmless to print: it cannot move the cursor, start a line or hide words.

use icu_properties::props::{
    BinaryProperty, CanonicalCombiningClass, DefaultIgnorableCodePoint, Emoji, EnumeratedProperty,
    ExtendedPictographic, GeneralCategory, JoiningType, PrependedConcatenationMark,
};
use serde_json::Value;

/// The only emoji that are spelled with tag characters. Any other run of them is hidden text.
const TAGGED_FLAGS: [&str; 3] = [
    "🏴\u{e0067}\u{e0062}\u{e0065}\u{e006e}\u{e0067}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0073}\u{e0063}\u{e0074}\u{e007f}",
    "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}",
];

/// The text on one line. Breaks become spaces, other control characters `�`.
pub fn line(text: &str) -> String {
    let visible = letters(text).filter(|(_, is_hidden)| !is_hidden).map(|(letter, _)| letter);
    let shown = visible.map(|letter| match letter {
        _ if is_active(letter) && letter.is_whitespace() => ' ',
        _ if is_active(letter) => char::REPLACEMENT_CHARACTER,
        _ => letter,
    });
    shown.collect()
}

/// A line of code with its tabs. What `line` would remove is spelled out, for a reviewer to see.
pub fn code(text: &str) -> String {
    spelled_out(text, '\t', |letter| format!("<U+{:04X}>", u32::from(letter)))
}

/// Indented JSON that loses nothing: what `line` would remove is escaped.
pub fn json(value: &Value) -> String {
    escaped(&format!("{value:#}"))
}

/// The same on one line.
pub fn compact_json(value: &Value) -> String {
    escaped(&value.to_string())
}

fn escaped(json: &str) -> String {
    // A line feed here is the layout's: those in texts are escaped already.
    spelled_out(json, '\n', |letter| {
        letter.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")).collect()
    })
}

/// With each character that `line` would remove or replace written by `spell`, except for `kept`.
fn spelled_out(text: &str, kept: char, spell: impl Fn(char) -> String) -> String {
    let mut shown = String::new();
    for (letter, is_hidden) in letters(text) {
        if letter != kept && (is_active(letter) || is_hidden) {
            shown += &spell(letter);
        } else {
            shown.push(letter);
        }
    }
    shown
}

fn is_active(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}')
}

/// Each character, and whether it is one that a model reads and a person does not see.
fn letters(text: &str) -> impl Iterator<Item = (char, bool)> {
    let mut flag_end = 0;
    text.char_indices().map(move |(start, letter)| {
        if letter.is_ascii() {
            return (letter, false);
        }
        if let Some(flag) = TAGGED_FLAGS.iter().find(|flag| text[start..].starts_with(*flag)) {
            flag_end = start + flag.len();
        }
        let (before, after) = (&text[..start], &text[start + letter.len_utf8()..]);
        (letter, is_invisible(letter) && start >= flag_end && !shapes(before, letter, after))
    })
}

fn is_invisible(letter: char) -> bool {
    DefaultIgnorableCodePoint::for_char(letter)
        || GeneralCategory::for_char(letter) == GeneralCategory::Format
            && !PrependedConcatenationMark::for_char(letter)
}

/// Whether a selector or a joiner changes how its neighbours look, in an emoji or a script.
fn shapes(before: &str, letter: char, after: &str) -> bool {
    let (Some(previous), next) = (before.chars().next_back(), after.chars().next()) else {
        return false;
    };
    let is_joinable = || {
        !is_invisible(previous)
            && (CanonicalCombiningClass::for_char(previous) == CanonicalCombiningClass::Virama
                || JoiningType::for_char(previous) != JoiningType::NonJoining)
    };
    match letter {
        '\u{fe0e}' | '\u{fe0f}' if previous.is_ascii() => {
            Emoji::for_char(previous) && next == Some('\u{20e3}')
        }
        '\u{fe0e}' | '\u{fe0f}' => Emoji::for_char(previous),
        '\u{200d}' if next.is_some_and(ExtendedPictographic::for_char) => {
            let base = before.strip_suffix('\u{fe0f}').unwrap_or(before);
            base.ends_with(|base: char| !base.is_ascii() && Emoji::for_char(base))
        }
        '\u{200c}' | '\u{200d}' => is_joinable(),
        _ => false,
    }
}

/// Tells the user, on stderr, something that is not a command's result.
pub fn remark(text: impl std::fmt::Display) {
    use std::io::Write;
    writeln!(std::io::stderr(), "{}", line(&text.to_string())).ok();
}

#[cfg(test)]
mod tests {
    use super::*;

    const HOSTILE: &str = "a\r\nb\u{2028}c\u{85}\u{1b}[2J\u{9b}1m\u{7f}\u{202e}d\u{e0041}";

    #[test]
    fn a_line_keeps_only_what_can_be_seen() {
        assert_eq!(line(HOSTILE), "a  b c �[2J�1m�d");
        assert_eq!(line("👩‍💻 می‌خواهم"), "👩‍💻 می‌خواهم");
    }

    #[test]
    fn invisible_characters_go_and_emoji_stay_whole() {
        for hidden in
            ['\u{e0100}', '\u{34f}', '\u{3164}', '\u{ad}', '\u{fe0f}', '\u{200d}', '\u{fff9}']
        {
            assert_eq!(line(&format!("a{hidden}{hidden}b 1{hidden}")), "ab 1", "{hidden:?}");
        }
        for whole in ["❤️", "❤️‍🔥", "👩🏽‍💻", "1️⃣", "🏳️‍🌈", "क्‍ष", TAGGED_FLAGS[1]]
        {
            assert_eq!(line(whole), whole);
        }
        assert_eq!(line("🏴\u{e0068}\u{e0069}\u{e007f}❤\u{fe0f}\u{fe0f}"), "🏴❤\u{fe0f}");
    }

    #[test]
    fn json_escapes_the_same_and_loses_nothing() {
        let printed = json(&HOSTILE.into());
        assert!(printed.bytes().all(|byte| byte.is_ascii_graphic()), "{printed:?}");
        assert_eq!(serde_json::from_str::<String>(&printed).unwrap(), HOSTILE);
    }
}
