//! Merging the lists that only grow: comments, activity, decisions and receipts.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use super::values;
use crate::board::Stamp;
use crate::board::list::List;
use crate::board::ticket::{Comment, Decision, DecisionStatus, Ticket};

pub fn merge(into: &mut Ticket, base: &Ticket, sides: [&Ticket; 2], settled: &mut Vec<String>) {
    into.comments = union(
        [base, sides[0], sides[1]].map(|ticket| &ticket.comments),
        |comment| (comment.id.clone(), comment.created_at),
        pick_comment,
    );
    into.receipts = union(
        [base, sides[0], sides[1]].map(|ticket| &ticket.receipts),
        |receipt| (json!(receipt).to_string(), Stamp::EARLIEST),
        |_, [_, later]| later.clone(),
    );
    into.activity = union(
        [base, sides[0], sides[1]].map(|ticket| &ticket.activity),
        |entry| (entry.id.clone(), entry.at),
        merge_fields,
    );
    for (entry, seq) in into.activity.iter_mut().zip(1..).filter(|(entry, seq)| entry.seq != *seq) {
        Arc::make_mut(entry).seq = seq;
    }
    let posted = into.comments.clone();
    into.drop_undone_comments();
    into.decisions = union(
        [base, sides[0], sides[1]].map(|ticket| &ticket.decisions),
        |decision| (decision.id.clone(), decision.created_at),
        |was, both| {
            let decision = pick_decision(was, both, &into.key, settled);
            let tells =
                |thread: &List<Comment>| thread.iter().any(|it| decision.is_withdrawn_by(it));
            let is_reopened = tells(&posted) && !tells(&into.comments);
            Decision {
                status: if is_reopened { DecisionStatus::Open } else { decision.status },
                ..decision
            }
        },
    );
}

/// Every entry of either side, oldest first. `pick` settles one that the sides have differently.
fn union<T: Clone + PartialEq, K: Hash + Eq>(
    [base, earlier, later]: [&List<T>; 3],
    identify: fn(&T) -> (K, Stamp),
    mut pick: impl FnMut(Option<&T>, [&T; 2]) -> T,
) -> List<T> {
    let by_id = |list: &List<T>| -> HashMap<K, Arc<T>> {
        list.iter().map(|entry| (identify(entry).0, entry.clone())).collect()
    };
    let (base, mut unmatched) = (by_id(base), by_id(later));
    let mut entries = Vec::new();
    for entry in earlier {
        let id = identify(entry).0;
        entries.push(match unmatched.remove(&id).filter(|other| other != entry) {
            Some(other) => pick(base.get(&id).map(Arc::as_ref), [entry, &other]).into(),
            None => entry.clone(),
        });
    }
    entries
        .extend(later.iter().filter(|entry| unmatched.contains_key(&identify(entry).0)).cloned());
    entries.into_iter().sorted_by_cached_key(|entry| identify(entry).1).collect()
}

/// The later edit wins. No earlier text of a comment is kept anywhere.
fn pick_comment(was: Option<&Comment>, mut both: [&Comment; 2]) -> Comment {
    both.sort_by_key(|comment| comment.edited_at.get().copied());
    let merged = merge_fields(was, both);
    match both.map(|comment| comment.edited_at.get()) {
        [first, last] if first == last => merged,
        _ => Comment {
            body: both[1].body.clone(),
            edited_at: both[1].edited_at.clone(),
            remarks: both[1].remarks.clone(),
            ..merged
        },
    }
}

/// An answer beats a withdrawal, and the first answer stands. A second stays as a comment.
fn pick_decision(
    was: Option<&Decision>,
    both: [&Decision; 2],
    key: &str,
    settled: &mut Vec<String>,
) -> Decision {
    let merged = merge_fields(was, both);
    let answered = both.into_iter().filter_map(|side| Some((side.answer.as_ref()?.at, side)));
    let answered = answered.sorted_by_key(|(at, _)| *at).dedup_by(|one, other| one.0 == other.0);
    match answered.collect_vec()[..] {
        [] if both.iter().all(|side| side.status == DecisionStatus::Open) => merged,
        [] => Decision { status: DecisionStatus::Withdrawn, ..merged },
        [_] => Decision { status: DecisionStatus::Answered, ..merged },
        [(_, first), ..] => {
            settled.push(format!("{key}: a question was answered twice; the first answer stands"));
            Decision { answer: first.answer.clone(), ..merged }
        }
    }
}

fn merge_fields<T: Clone + Serialize + DeserializeOwned>(was: Option<&T>, both: [&T; 2]) -> T {
    let merged = values::merge(&json!(was), both.map(|side| json!(side)).each_ref());
    serde_json::from_value(merged).unwrap_or_else(|_| both[1].clone())
}
