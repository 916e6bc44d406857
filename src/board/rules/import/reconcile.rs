//! Comparing a ticket that is here with its source, three ways: what changed only there is taken,
//! and what changed on both sides stays as it is here and is reported.

use itertools::Itertools;

use super::baseline::{Baseline, COMPARED, values};
use super::mapping::Fit;
use super::{Conflict, Intake, Origin, timeline};
use crate::board::grouping::{GroupingKind, Groupings};
use crate::board::source::Source;
use crate::board::ticket::Ticket;
use crate::board::{Field, Id, Loose, Reader};
use crate::settings::Role;
use crate::text;

/// What tells an agent what to do.
const INSTRUCTIONS: [Field; 3] = [Field::Title, Field::Description, Field::Acceptance];

struct Comparison<'a> {
    reader: Reader<'a>,
    groupings: Groupings,
    ours: &'a Ticket,
    theirs: &'a Ticket,
    origin: &'a Origin<'a>,
    /// The fingerprints of the baseline, of ours and of theirs.
    was: Baseline,
    here: Baseline,
    there: Baseline,
}

#[derive(PartialEq)]
enum Verdict {
    /// The file tells nothing new, and the baseline stays.
    Pass,
    /// Ours stays, and the baseline moves on.
    Keep,
    Take,
    Clash,
}

impl<'a> Intake<'a> {
    /// The ticket as it is to be, with their comments and its new baseline.
    pub(super) fn reconcile(
        &mut self,
        ours: &Ticket,
        theirs: &Ticket,
        origin: &Origin<'a>,
    ) -> Ticket {
        let reader = self.reader;
        let from = Source::new(self.system, &origin.name);
        let source = ours.source.get().filter(|own| origin.word.is_some() && own.is(&from));
        let stored = source.and_then(|source| source.baseline.as_deref()).map(Baseline::read);
        let was = stored.unwrap_or_else(|| Baseline::rewound(reader.board, ours, theirs));
        let (here, there) = (Baseline::of(ours), Baseline::of(theirs));
        let groupings = self.groupings.clone();
        let comparison = Comparison { reader, groupings, ours, theirs, origin, was, here, there };
        let mut wanted = ours.without_lists();
        if comparison.is_outdated() {
            self.outdated += 1;
            self.hush(&origin.name);
            return wanted;
        }
        if !ours.is_live() && comparison.was.get(Field::DeletedAt).is_empty() {
            let is_news = |field| comparison.verdict(field, true) == Verdict::Take;
            if reader.is_open(theirs) && INSTRUCTIONS.into_iter().any(is_news) {
                self.conflicts.push(comparison.conflict(Field::DeletedAt));
            }
            self.hush(&origin.name);
            return wanted;
        }

        let (mut baseline, mut is_placed_anew) = (comparison.was.clone(), false);
        for field in COMPARED {
            let verdict = comparison.verdict(field, is_placed_anew);
            match verdict {
                Verdict::Pass | Verdict::Keep => {}
                Verdict::Take => comparison.take(field, &mut wanted),
                Verdict::Clash => self.conflicts.push(comparison.conflict(field)),
            }
            if matches!(verdict, Verdict::Keep | Verdict::Take) {
                baseline.set(field, &values(theirs, field));
                if field == Field::Description {
                    baseline.set_bare(origin.is_untold(field));
                } else if field == Field::Status {
                    is_placed_anew = true;
                    origin.word.iter().for_each(|word| baseline.set_word(word));
                }
            }
        }
        if wanted.status != ours.status {
            self.mapping.count_status(&origin.status);
        }
        if wanted.priority != ours.priority {
            self.mapping.count_priority(&origin.priority);
        }
        if baseline == comparison.was {
            self.hush(&origin.name);
        } else {
            baseline.set_time(origin.changed_at.max(baseline.time()));
        }
        wanted.comments.clone_from(&theirs.comments);
        self.withdraw_trust(ours, &mut wanted, origin);
        if let (Some(_), Loose::Known(source)) = (source, &mut wanted.source) {
            source.baseline = Some(baseline.to_string());
        }
        wanted
    }

    /// Whoever made the ticket ready has not read what a stranger wrote into it since.
    fn withdraw_trust(&mut self, ours: &Ticket, wanted: &mut Ticket, origin: &Origin<'_>) {
        let (added, reworded) = super::revise::comment_changes(ours, wanted);
        let is_reworded = !added.is_empty()
            || !reworded.is_empty()
            || INSTRUCTIONS.iter().any(|one| values(ours, *one) != values(wanted, *one));
        if origin.is_untrusted && is_reworded && self.reader.is_in(Role::Ready, wanted) {
            wanted.status = self.mapping.backlog().into();
            if self.reader.is_in(Role::Ready, wanted) {
                wanted.paused = Some(true).into();
            }
            let what = "its text has changed there, so it is not ready until you have read it";
            self.warn(&origin.name, what);
        }
    }
}

impl Comparison<'_> {
    /// Whether the file is older than what the board has of the ticket.
    fn is_outdated(&self) -> bool {
        let (ours, theirs) = (self.ours, self.theirs);
        match theirs.activity.last() {
            Some(last) => {
                theirs.updated_at < ours.updated_at
                    && ours.activity.iter().any(|entry| entry.id == last.id)
            }
            None => self.origin.changed_at.is_some_and(|at| Some(at) < self.was.time()),
        }
    }

    fn verdict(&self, field: Field, is_placed_anew: bool) -> Verdict {
        let [was, here, there] = [&self.was, &self.here, &self.there].map(|side| side.get(field));
        let is_untold =
            self.origin.is_untold(field) && !(field == Field::Description && self.was.is_bare());
        let is_list =
            matches!(field, Field::Labels | Field::BlockedBy | Field::Acceptance | Field::Checked);
        let is_claimed = self.reader.claim(self.ours).is_some();
        let is_guarded = match field {
            Field::Status => return self.status_verdict(is_untold),
            // Another tool has no pause: it stands in for a column of drafts, and follows the status.
            Field::Paused if self.origin.word.is_some() && !is_placed_anew => return Verdict::Pass,
            Field::Assignee => is_claimed,
            Field::DeletedAt => {
                let is_moved = self.here.get(Field::Status) != self.was.get(Field::Status);
                is_claimed || is_moved && !self.is_unbegun(&self.ours.status)
            }
            _ => {
                self.origin.is_untrusted
                    && INSTRUCTIONS.contains(&field)
                    && self.reader.settings.is_in_progress(&self.ours.status)
            }
        };
        match () {
            () if is_untold => Verdict::Pass,
            () if there == was || there == here => Verdict::Keep,
            () if (here == was || is_list) && !is_guarded => Verdict::Take,
            () => Verdict::Clash,
        }
    }

    /// Their word and our column can each change alone, since `--map` stands between them.
    fn status_verdict(&self, is_untold: bool) -> Verdict {
        let (placed, settings) = (&self.origin.status, self.reader.settings);
        let was_in = |status: &str| self.was.has(Field::Status, status);
        let has_word = self.origin.word.as_ref().and_then(|word| self.was.has_word(word));
        let is_silent = match has_word {
            Some(true) => !placed.is_chosen,
            Some(false) => is_untold,
            None => is_untold || placed.fit == Fit::Unknown,
        };
        let is_moved_there = !has_word.unwrap_or_else(|| was_in(placed.meant));
        let (here, there) = (&self.ours.status, &self.theirs.status);
        // To make a draft ready is no reason to do what was finished there.
        let is_overtaken = timeline::is_closed(settings, there)
            && self.is_unbegun(here)
            && settings.columns.iter().any(|one| was_in(&one.id) && self.is_unbegun(&one.id));
        match () {
            () if is_silent => Verdict::Pass,
            () if was_in(there) || here == there => Verdict::Keep,
            () if (was_in(here) || is_overtaken) && self.reader.claim(self.ours).is_none() => {
                Verdict::Take
            }
            () if is_moved_there => Verdict::Clash,
            () => Verdict::Keep,
        }
    }

    fn is_unbegun(&self, status: &str) -> bool {
        let settings = self.reader.settings;
        settings.holds_drafts(status) || settings.role(Role::Ready) == Some(status)
    }

    fn take(&self, field: Field, wanted: &mut Ticket) {
        let theirs = self.theirs;
        match field {
            Field::Status => wanted.status.clone_from(&theirs.status),
            Field::Paused => wanted.paused.clone_from(&theirs.paused),
            Field::DeletedAt => wanted.deleted_at = theirs.deleted_at,
            Field::Title => wanted.title.clone_from(&theirs.title),
            Field::Description => wanted.description.clone_from(&theirs.description),
            Field::Priority => wanted.priority.clone_from(&theirs.priority),
            Field::Assignee => wanted.assignee.clone_from(&theirs.assignee),
            Field::ParentId => wanted.parent_id.clone_from(&theirs.parent_id),
            Field::Due => wanted.due.clone_from(&theirs.due),
            Field::NotBefore => wanted.not_before.clone_from(&theirs.not_before),
            Field::Result => wanted.result.clone_from(&theirs.result),
            Field::ReleaseNote => wanted.release_note.clone_from(&theirs.release_note),
            Field::Project => wanted.project_id.clone_from(&theirs.project_id),
            Field::Release => wanted.release_id.clone_from(&theirs.release_id),
            Field::Labels => wanted.labels = self.members(field),
            Field::BlockedBy => {
                wanted.blocked_by = self.members(field).iter().map(|id| Id::from(&**id)).collect();
            }
            Field::Acceptance => wanted.replace_conditions(&self.members(field)),
            Field::Checked => {
                let checked = self.members(field);
                for condition in &mut wanted.acceptance {
                    condition.done = checked.iter().any(|text| text == condition.text.trim());
                }
            }
            _ => {}
        }
    }

    /// Of a list, ours without what they removed, and then what they added.
    fn members(&self, field: Field) -> Vec<String> {
        let mut members = values(self.ours, field);
        members.retain(|one| self.there.has(field, one) || !self.was.has(field, one));
        let added = values(self.theirs, field).into_iter().filter(|one| !self.was.has(field, one));
        members.into_iter().chain(added).unique().collect()
    }

    fn conflict(&self, field: Field) -> Conflict {
        let board = self.reader.board;
        let [here, there] = [self.ours, self.theirs].map(|ticket| {
            let parent = board.parent(ticket).filter(|_| field == Field::ParentId);
            let value = parent.map(|slot| board[slot].key.clone());
            let grouping = GroupingKind::of_field(field)
                .and_then(|kind| self.groupings.get(kind, ticket.grouping_id(kind)?));
            let value = value.or(grouping.map(|grouping| grouping.name.clone()));
            value.unwrap_or_else(|| values(ticket, field).join("; "))
        });
        // Two long texts are shown from just before they part.
        let common = here.chars().zip(there.chars()).take_while(|(one, other)| one == other);
        let skipped = common.count().checked_sub(80).map_or(0, |beyond| beyond + 60);
        let [here, there] = [here, there].map(|value| {
            let rest = value.chars().skip(skipped).collect::<String>();
            format!("{}{}", if skipped > 0 { "…" } else { "" }, text::excerpt(&rest))
        });
        Conflict { key: self.ours.key.clone(), field: field.into(), here, there }
    }
}
