//! Reading, trimming, shortening and comparing the text that people write.

pub mod duration;
pub mod printable;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use caseless::Caseless;
use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use itertools::Itertools;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::canonical_combining_class;
use unicode_segmentation::UnicodeSegmentation;

/// The bytes as UTF-8, whichever byte order mark an editor gave them.
pub fn decode(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

pub fn read(path: &Path) -> io::Result<String> {
    io::read_to_string(decode(File::open(path)?))
}

/// With each byte that is not UTF-8 written as `\xE9`, so that different bytes still look different.
pub fn of_bytes(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02X}")));
    }
    text
}

/// The trimmed text, unless it is absent or blank.
pub fn given<S: AsRef<str>>(text: &Option<S>) -> Option<&str> {
    let trimmed = text.as_ref()?.as_ref().trim();
    (!trimmed.is_empty()).then_some(trimmed)
}

/// JSON and YAML read `2027` and `true` as something else where their writer meant text.
pub fn of_scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// The trimmed entries, in order, without blank ones and repeats.
pub fn distinct(texts: &[String]) -> Vec<String> {
    let entries = texts.iter().map(|text| text.trim());
    let entries = entries.filter(|text| !text.is_empty()).unique();
    entries.map(str::to_owned).collect()
}

/// The words, with one space between them.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// serde's message without its line and column, for an error in a part of a file.
pub fn without_position(cause: &serde_json::Error) -> String {
    let message = cause.to_string();
    message.rsplit_once(" at line ").map_or(&*message, |(bare, _)| bare).into()
}

/// At most `most` characters, and `…` where more followed.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((most, _)) => {
            // An emoji or an accented letter is several characters, and goes whole or not at all.
            let starts = text.grapheme_indices(true).map(|(start, _)| start);
            let end = starts.take_while(|start| *start <= most).last().unwrap_or(0);
            format!("{}…", text[..end].trim_end()).into()
        }
        None => text.into(),
    }
}

/// A caller's value, short enough to quote in a message.
pub fn excerpt(text: &str) -> Cow<'_, str> {
    clip(text, 120)
}

/// The form in which texts that differ only in case or composition are equal.
pub fn fold(text: &str) -> String {
    lowered(text, |word, folded| folded.extend(word.nfkd().default_case_fold().nfc()))
}

/// Folded, and also without accents and curled quotes: the form in which texts are searched.
pub fn plain(text: &str) -> String {
    lowered(text, |word, plain| {
        let bare = word.nfkd().default_case_fold().filter(|mark| !is_accent(*mark));
        for letter in bare.nfc() {
            match letter {
                'ø' => plain.push('o'),
                'ł' => plain.push('l'),
                'đ' => plain.push('d'),
                'ı' => plain.push('i'),
                'æ' => plain.push_str("ae"),
                'œ' => plain.push_str("oe"),
                '‘' | '’' => plain.push('\''),
                '“' | '”' | '„' => plain.push('"'),
                _ => plain.push(letter),
            }
        }
    })
}

/// Also the points of Hebrew and Arabic, which writers leave out; but not the marks that make
/// another letter, as in Japanese, Thai and the scripts of India.
fn is_accent(mark: char) -> bool {
    matches!(canonical_combining_class(mark), 1 | 10..=35 | 200..)
}

/// Only the stretches beyond ASCII take the slow path, each with the letter that a mark may follow.
fn lowered(text: &str, beyond_ascii: impl Fn(&str, &mut String)) -> String {
    let (mut lowered, mut rest) = (String::with_capacity(text.len()), text);
    while !rest.is_ascii() {
        let start = Encoding::ascii_valid_up_to(rest.as_bytes()).saturating_sub(1);
        let length = rest[start..].bytes().skip(1).take_while(|byte| !byte.is_ascii()).count() + 1;
        lowered.push_str(&rest[..start]);
        beyond_ascii(&rest[start..start + length], &mut lowered);
        rest = &rest[start + length..];
    }
    lowered.push_str(rest);
    lowered.make_ascii_lowercase();
    lowered
}

/// The runs of letters and digits.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Only the letters and digits, folded: `Won't do` and `WONT_DO` are one word.
pub fn squash(text: &str) -> String {
    let mut word = fold(text);
    word.retain(char::is_alphanumeric);
    word
}

/// Whether two texts differ at most in case or composition.
pub fn same(one: &str, other: &str) -> bool {
    if one.is_ascii() && other.is_ascii() {
        one.eq_ignore_ascii_case(other)
    } else {
        fold(one) == fold(other)
    }
}

/// The name that `typed` is likely a slip for, unless it is one of the `known` itself.
pub fn near_match<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (known, folded) = (known.unique().collect_vec(), fold(typed));
    let rated = known.iter().map(|name| (strsim::jaro_winkler(&folded, &fold(name)), *name));
    let (likeness, closest) = rated.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (likeness > 0.8 && !known.contains(&typed)).then_some(closest)
}

/// A short name for any value, fit for a file name. `kanban setup` stores these.
pub fn digest(value: &impl serde::Serialize) -> String {
    let json = serde_json::to_vec(value).unwrap_or_default();
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&json))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_ignores_case_and_composition() {
        assert_eq!(fold("A\u{308}NDERUNG"), "änderung");
        assert_eq!(fold("Straße"), fold("STRASSE"));
        assert_eq!(fold("ΟΔΟΣ"), fold("οδος"));
    }

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("测试 测试", 3), "测试…");
        assert_eq!(clip("测试", 2), "测试");
        assert_eq!(clip("Go 👩‍💻 go", 5), "Go…");
    }
}
