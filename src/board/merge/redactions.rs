//! Carrying a redaction over to a version that still has the text.
//!
//! The text is stored nowhere, not even as a hash. It is read off the version that has it: where
//! one version has a mark, the other has the text, and the timeline tells how long that is.

use std::collections::{BTreeMap, HashSet};

use itertools::Itertools;
use serde_json::{Value, json};

use super::loss::unshared;
use crate::board::secret::{REDACTED, Secret, visit_texts};
use crate::board::ticket::Ticket;
use crate::board::{Field, Name};

/// The lists whose entries are compared one by one.
const THREADS: [&str; 3] = ["comments", "activity", "decisions"];

/// A member of the ticket, and in a thread the entry's id.
type Place = (String, Option<String>);
type Texts = BTreeMap<Place, Vec<String>>;

/// The base and the sides, each without what either side has redacted.
pub fn share(base: Option<&Ticket>, sides: [&Ticket; 2]) -> (Option<Ticket>, [Ticket; 2]) {
    let mut base = base.cloned();
    let mut sides = [0, 1].map(|own| {
        sides[own].with_redactions_of(sides[1 - own]).unwrap_or_else(|| sides[own].clone())
    });
    let lengths = [0, 1].map(|own| unshared_lengths(&sides[own], &sides[1 - own]));
    if lengths.iter().all(Vec::is_empty) {
        return (base, sides);
    }
    let mut secrets = find_secrets([&sides[0], &sides[1]]);
    for side in &sides {
        secrets.extend(base.iter().flat_map(|base| find_secrets([side, base])));
    }
    // One text may be a part of another.
    secrets.sort_by_key(|secret| std::cmp::Reverse(secret.byte_count()));
    for version in sides.iter_mut().chain(&mut base) {
        for secret in &secrets {
            if let Some((clean, _)) = secret.take_out_of(version) {
                *version = clean;
            }
        }
    }
    for own in [0, 1] {
        let is_found = |length: &usize| secrets.iter().any(|found| found.byte_count() == *length);
        if !lengths[own].iter().all(is_found) {
            sides[1 - own] = overruled(&sides[1 - own], &sides[own]);
        }
    }
    (base, sides)
}

/// Of the texts that were redacted in `ticket`, and not in `other`.
fn unshared_lengths(ticket: &Ticket, other: &Ticket) -> Vec<usize> {
    let entries = unshared(ticket, other).into_iter();
    let lengths = entries.filter_map(|entry| entry.change(Field::Redacted)?.to.as_u64());
    lengths.filter_map(|length| length.try_into().ok()).collect()
}

fn find_secrets(versions: [&Ticket; 2]) -> Vec<Secret> {
    let lengths = [0, 1].map(|own| unshared_lengths(versions[own], versions[1 - own]));
    let [one, other] = [0, 1].map(|own| shared_texts(versions[own], versions[1 - own]));
    let mut found = Vec::new();
    for (ours, theirs) in one.iter().filter_map(|(place, ours)| Some((ours, other.get(place)?))) {
        let unmatched = beyond(theirs, ours);
        for text in beyond(ours, theirs) {
            let fit = unmatched.iter().find_map(|candidate| align([text, candidate], &lengths));
            found.extend(fit.into_iter().flatten());
        }
    }
    found.into_iter().unique().filter_map(|text| Secret::new(text).ok()).collect()
}

fn beyond<'a>(texts: &'a [String], others: &[String]) -> Vec<&'a str> {
    let others: HashSet<_> = others.iter().collect();
    texts.iter().filter(|text| !others.contains(text)).map(String::as_str).collect()
}

/// The ticket's texts, with each field as it was before `other` went its own way.
fn shared_texts(ticket: &Ticket, other: &Ticket) -> Texts {
    let mut stored = json!(ticket);
    for change in unshared(ticket, other).into_iter().rev().flat_map(|entry| entry.changes()) {
        if matches!(change.field, Name::Known(_)) {
            stored[change.field.to_string()] = change.from.clone();
        }
    }
    let mut texts = Texts::new();
    for (name, member) in stored.as_object_mut().into_iter().flatten() {
        let mut gather = |id: Option<&str>, part: &mut Value| {
            let held = texts.entry((name.clone(), id.map(str::to_owned))).or_default();
            visit_texts(part, name, &mut |text| held.push(text.clone()));
        };
        match member {
            Value::Array(entries) if THREADS.contains(&name.as_str()) => {
                entries.iter_mut().for_each(|entry| gather(entry["id"].clone().as_str(), entry));
            }
            _ => gather(None, member),
        }
    }
    texts
}

/// What the marks of either text stand for in the other, if nothing else differs.
fn align<'a>(texts: [&'a str; 2], lengths: &[Vec<usize>; 2]) -> Option<Vec<&'a str>> {
    let (mut rests, mut found) = (skip_common(texts)?, Vec::new());
    while let Some(marked) = rests.iter().position(|rest| rest.starts_with(REDACTED)) {
        let (secret, further) = lengths[marked].iter().find_map(|length| {
            let mut further = [&rests[marked][REDACTED.len()..]; 2];
            let secret;
            (secret, further[1 - marked]) = rests[1 - marked].split_at_checked(*length)?;
            Some((secret, skip_common(further)?))
        })?;
        found.push(secret);
        rests = further;
    }
    Some(found)
}

/// Goes on to the end of both, or to a mark that only one has. `None` if they differ before.
fn skip_common(mut rests: [&str; 2]) -> Option<[&str; 2]> {
    loop {
        let [one, other] = rests;
        if one.starts_with(REDACTED) != other.starts_with(REDACTED) || rests == [""; 2] {
            return Some(rests);
        }
        let next = one.chars().next()?;
        rests = [&one[next.len_utf8()..], other.strip_prefix(next)?];
    }
}

/// An edit of a comment, or one by hand, leaves no earlier text to compare. It may still hold the
/// secret, so it gives way to the redacted text.
fn overruled(ticket: &Ticket, redacted: &Ticket) -> Ticket {
    let marks = |texts: &[String]| texts.iter().flat_map(|text| text.matches(REDACTED)).count();
    let (own, winner) = (shared_texts(ticket, redacted), json!(redacted));
    let mut stored = json!(ticket);
    for (place, texts) in shared_texts(redacted, ticket) {
        if own.get(&place).is_none_or(|own| marks(own) >= marks(&texts)) {
            continue;
        }
        match place {
            (name, None) => stored[&name] = winner[&name].clone(),
            (name, Some(id)) => {
                let place = |of: &Value| of[&name].as_array()?.iter().position(|e| e["id"] == id);
                if let Some((own, won)) = place(&stored).zip(place(&winner)) {
                    stored[&name][own] = winner[&name][won].clone();
                }
            }
        }
    }
    let entry = ticket.entry.clone();
    serde_json::from_value(stored).map_or_else(|_| ticket.clone(), |read| Ticket { entry, ..read })
}
