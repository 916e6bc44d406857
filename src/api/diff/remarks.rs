//! The code of a remark: as it was reviewed, and what has become of it.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use super::source::Source;
use super::{Fate, LinesNow, TracedRemark};
use crate::board::Reader;
use crate::board::remark::{LineRemark, QuotedRemark, Side};
use crate::board::rules::remarks::refusal;
use crate::board::ticket::{Comment, Ticket};
use crate::error::Result;
use crate::repo::work::{Comparison, Patch, Replacement};
use crate::text;

const MOST_LINES: usize = 30;
const LONGEST_LINE: usize = 300;

pub fn quote(
    root: &Path,
    reader: Reader<'_>,
    ticket: &Ticket,
    remarks: &[LineRemark],
) -> Result<Vec<QuotedRemark>> {
    let source = Source::open(root, reader, ticket)?;
    let whole = source.compare(&source.whole)?;
    // A file that the last round has put back is only there.
    let is_of_round =
        |it: &LineRemark| it.side() == Side::Reviewed || whole.file(&it.path).is_none();
    let round = if remarks.iter().any(is_of_round) { source.since_review()? } else { None };
    let round = round.map(|patch| source.compare(&patch)).transpose()?;
    let quoted = |remark: &LineRemark| {
        let change = round.as_ref().filter(|_| is_of_round(remark) && remark.side() != Side::Old);
        if change.is_none() && remark.side() == Side::Reviewed {
            return Err(refusal(remark, "no earlier round was reviewed"));
        }
        let change = change.unwrap_or(&whole);
        let file = change.file(&remark.path).ok_or_else(|| {
            if whole.file(&remark.path).is_some() {
                let problem =
                    "that file is as it was at the last verdict; remark on the whole change";
                return refusal(remark, problem);
            }
            let paths = whole.files.iter().map(|file| file.path.as_str());
            let same_name = paths.clone().find(|it| it.ends_with(&format!("/{}", remark.path)));
            let near = same_name.or_else(|| text::near_match(&remark.path, paths));
            let hint = near.map(|near| format!("; did you mean {near}?")).unwrap_or_default();
            refusal(remark, &format!("the change of {} has no such file{hint}", ticket.key))
        })?;
        let version = match (remark.side(), &file.before, &file.after) {
            _ if file.lines.is_none() => Err("that file is binary, and has no lines"),
            (Side::New, _, after) => {
                after.as_ref().ok_or("that file is deleted; name a removed line")
            }
            (_, before, _) => before.as_ref().ok_or("that file is new, and has no removed lines"),
        };
        let version = version.map_err(|problem| refusal(remark, problem))?;
        let lines = change.lines(version, remark.span(), MOST_LINES);
        let lines = lines.map_err(|cause| source.failed(cause))?.map_err(|count| {
            refusal(
                remark,
                &format!("it is not in the change, where that file ends at line {count}"),
            )
        })?;
        let (path, body) = (file.path.clone(), remark.body.trim().into());
        Ok(QuotedRemark {
            remark: LineRemark { path, body, ..remark.clone() },
            head: source.head.clone(),
            code: excerpt(&lines, remark.span()),
        })
    };
    remarks.iter().map(quoted).collect()
}

fn excerpt(lines: &[String], (first, last): (usize, usize)) -> String {
    let more = (last + 1 - first).saturating_sub(lines.len());
    let more = (more > 0).then(|| format!("… and {more} more").into());
    lines.iter().map(|line| text::clip(line, LONGEST_LINE)).chain(more).join("\n")
}

pub fn trace(source: &Source<'_>, comment: &Comment) -> Vec<TracedRemark> {
    let mut changes = HashMap::new();
    let mut now = |QuotedRemark { remark, head, .. }: &QuotedRemark| {
        let is_new = remark.side() == Side::New;
        let compare = || {
            let then = source.change_at(head)?;
            let from = if is_new { head } else { then.origin() };
            source.compare(&Patch::between(from, &source.head)).ok()
        };
        let change = changes.entry((head.clone(), is_new)).or_insert_with(compare).as_ref()?;
        lines_now(change, remark).filter(|_| remark.side() != Side::Reviewed)
    };
    let remarks = comment.remarks.get().into_iter().flatten();
    let traced = |quoted: &QuotedRemark| TracedRemark {
        quoted: quoted.clone(),
        author: comment.author.clone(),
        now: now(quoted),
    };
    remarks.map(traced).collect()
}

fn lines_now(change: &Comparison, remark: &LineRemark) -> Option<LinesNow> {
    let (first, last) = Some(remark.span()).filter(|(first, last)| (1..=*last).contains(first))?;
    let renamed = || change.file(&remark.path).filter(|_| remark.side() == Side::Old);
    let Some(file) = change.file_once_at(&remark.path).or_else(renamed) else {
        let path = remark.path.clone();
        return Some(LinesNow { fate: Fate::Unchanged, path, line: last, code: None });
    };
    file.lines?;
    let (fate, span) = follow((first, last), &change.replacements(file).ok()?);
    let code = match file.after.as_ref().filter(|_| fate == Fate::Changed) {
        Some(version) => Some(excerpt(&change.lines(version, span, MOST_LINES).ok()?.ok()?, span)),
        None => None,
    };
    Some(LinesNow { fate, path: file.path.clone(), line: span.1, code })
}

/// Where those lines are after the replacements, with all that has taken the place of any of them.
fn follow((first, last): (usize, usize), replacements: &[Replacement]) -> (Fate, (usize, usize)) {
    let (mut span, mut is_touched) = ((first, last), false);
    for Replacement { old, new } in replacements {
        // As ranges that leave out their end.
        let [(old_start, old_end), (new_start, new_end)] = [old, new].map(|(start, count)| {
            let start = start + usize::from(*count == 0);
            (start, start + count)
        });
        if old_start > last {
            break;
        }
        is_touched |= old_end > first;
        let shifted = |line: usize| line.checked_sub(old_end).map(|by| by.saturating_add(new_end));
        if old_start <= first {
            span.0 = shifted(first).unwrap_or(new_start);
        }
        span.1 = shifted(last).unwrap_or(new_end - 1);
    }
    let fate = match is_touched {
        false => Fate::Unchanged,
        true if span.1 < span.0 => Fate::Removed,
        true => Fate::Changed,
    };
    (fate, span)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_followed_through_what_is_put_in_and_taken_out() {
        let replacements =
            [((0, 0), (1, 2)), ((5, 1), (7, 3)), ((8, 2), (11, 0)), ((12, 0), (15, 1))]
                .map(|(old, new)| Replacement { old, new });
        for (span, fate, now) in [
            ((1, 4), Fate::Unchanged, (3, 6)),
            ((5, 5), Fate::Changed, (7, 9)),
            ((4, 6), Fate::Changed, (6, 10)),
            ((8, 9), Fate::Removed, (12, 11)),
            ((12, 12), Fate::Unchanged, (14, 14)),
            ((12, 13), Fate::Changed, (14, 16)),
            ((13, 13), Fate::Unchanged, (16, 16)),
        ] {
            assert_eq!(follow(span, &replacements), (fate, now), "{span:?}");
        }
    }
}
