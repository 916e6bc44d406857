//! Walking JSON an item at a time, so that a file past a limit is refused before it is built.

use itertools::{Either, Itertools};
use serde::Deserialize;
use serde_json::Deserializer;
use serde_json::value::RawValue;

/// The values of a valid list, or the names and values of a valid object by turns, as texts.
fn parts(json: &str) -> impl Iterator<Item = &str> {
    let mut rest = json;
    std::iter::from_fn(move || {
        let after_mark = rest.trim_start().strip_prefix(['[', '{', ',', ':'])?.trim_start();
        let part = <&RawValue>::deserialize(&mut Deserializer::from_str(after_mark)).ok()?.get();
        rest = &after_mark[part.len()..];
        Some(part)
    })
}

/// Those of a list. Anything else is its own only item.
pub fn items(json: &str) -> impl Iterator<Item = &str> {
    if json.starts_with('[') {
        Either::Left(parts(json))
    } else {
        Either::Right([json].into_iter())
    }
}

/// The names and values of an object that are not null, in the file's order. Nothing else has any.
pub fn members(json: &str) -> impl Iterator<Item = (String, &str)> {
    let pairs = parts(if json.starts_with('{') { json } else { "" }).tuples();
    let pairs = pairs.filter(|(_, value)| *value != "null");
    pairs.filter_map(|(name, value)| Some((serde_json::from_str(name).ok()?, value)))
}

pub fn member<'a>(json: &'a str, wanted: &str) -> Option<&'a str> {
    members(json).find(|(name, _)| name == wanted).map(|(_, value)| value)
}

/// The items of an object's list.
pub fn listed<'a>(json: &'a str, name: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    member(json, name).into_iter().flat_map(items)
}

/// About how many values there are. Each costs far more as a value than as text.
pub fn count_values(json: &[u8]) -> usize {
    let (mut count, mut is_in_text, mut is_escaped) = (1, false, false);
    for byte in json {
        match byte {
            _ if is_escaped => is_escaped = false,
            b'\\' => is_escaped = true,
            b'"' => is_in_text = !is_in_text,
            b',' | b'[' | b'{' if !is_in_text => count += 1,
            _ => {}
        }
    }
    count
}
