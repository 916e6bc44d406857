//! All that an agent needs to start on a ticket, cut to a size that its context can take.

use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::view::{LinkedTicket, TicketSummary, WorkResult};
use crate::board::attachment::Attachment;
use crate::board::ticket::{BOARD_ACTOR, Comment, Condition, Ticket};
use crate::board::{Board, Id, Reader, Slot, Stamp};
use crate::text;

/// As `kanban call` prints it. Callers are promised less than 40 KB.
const MOST_BYTES: usize = 38_000;
/// A part with the weight 1 gets about this many bytes at the first step, and more at each.
const SMALLEST_SHARE: f64 = 50.0;
const GROWTH: f64 = 1.2;
const STEPS: i32 = 64;

/// If the parts do not fit, the long ones are cut and truncated names them. Agents' comments go
/// before people's, and old ones before new.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Briefing {
    /// The project's standing rules.
    #[serde(skip_serializing_if = "Option::is_none")]
    guidance: Option<String>,
    ticket: BriefedTicket,
    /// The last time that it was sent back.
    #[serde(skip_serializing_if = "Option::is_none")]
    sent_back: Option<Rejection>,
    /// What people said, then what agents said; each oldest first.
    comments: Vec<Remark>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parent: Option<BriefedParent>,
    /// Given on this ticket, its parent and the parent's other children; newest first.
    answers: Vec<Ruling>,
    /// Met or not, with their results.
    blockers: Vec<LinkedTicket>,
    /// The parts that were cut; kanban::ticket::get has them whole.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    truncated: Vec<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct BriefedTicket {
    #[serde(flatten)]
    row: TicketSummary,
    /// Once it has one, also from an earlier hand-in.
    #[serde(skip_serializing_if = "Option::is_none")]
    release_note: Option<String>,
    description: String,
    acceptance: Vec<Condition>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    attachments: Vec<Attachment>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Rejection {
    actor: String,
    at: Stamp,
    reason: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Remark {
    id: Id,
    author: String,
    /// A person other than "user" wrote it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    named_person: bool,
    created_at: Stamp,
    body: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct BriefedParent {
    key: String,
    title: String,
    description: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Ruling {
    ticket_key: String,
    question: String,
    answer: String,
    author: String,
    at: Stamp,
}

impl<'a> Reader<'a> {
    /// With the largest shares that fit, so that short parts leave their room to long ones.
    pub fn briefing(self, slot: Slot) -> Briefing {
        let at = |step: i32| {
            let unit = (SMALLEST_SHARE * GROWTH.powi(step)) as usize;
            self.briefing_within(slot, Shares { unit, cut: Vec::new() })
        };
        let whole = at(STEPS);
        if size(&whole) <= MOST_BYTES {
            return whole;
        }
        let steps = (0..STEPS).collect_vec();
        at(steps[steps.partition_point(|step| size(&at(*step)) <= MOST_BYTES).saturating_sub(1)])
    }

    fn briefing_within(self, slot: Slot, mut shares: Shares) -> Briefing {
        let ticket = &self.board[slot];
        let guidance = Some(&self.settings.guidance).filter(|rules| !rules.is_empty());
        let parent = self.board.parent(ticket);
        let blockers = self.linked_blockers(ticket);
        Briefing {
            guidance: guidance.map(|rules| shares.text("guidance", 6, rules)),
            ticket: self.briefed_ticket(slot, &mut shares),
            sent_back: self.sendings_back(ticket).next().map(|passage| Rejection {
                actor: passage.entry().actor.clone(),
                at: passage.entry().at,
                reason: passage.reason().map(|comment| shares.text("sent_back", 4, &comment.body)),
            }),
            comments: remarks(self.board, ticket, &mut shares),
            parent: parent.map(|slot| &self.board[slot]).map(|parent| BriefedParent {
                key: parent.key.clone(),
                title: shares.text("parent", 1, &parent.title),
                description: shares.text("parent", 4, &parent.description),
            }),
            answers: self.rulings(parent.unwrap_or(slot), &mut shares),
            blockers: shares.list("blockers", 6, usize::MAX, &blockers, |(slot, row), part| {
                let outcome = self.fitted_result(&self.board[*slot], part);
                LinkedTicket { title: part.text(&row.title), outcome, ..row.clone() }
            }),
            truncated: shares.cut.into_iter().unique().map_into().collect(),
        }
    }

    fn briefed_ticket(self, slot: Slot, shares: &mut Shares) -> BriefedTicket {
        let (ticket, mut row) = (&self.board[slot], self.view(slot).summary());
        row.brief.title = shares.text("title", 2, &ticket.title);
        row.labels = shares.list("labels", 1, 1, &ticket.labels, |label, part| part.text(label));
        row.outcome = shares.part("result", 2, 1, |part| self.fitted_result(ticket, part));
        let conditions = &ticket.acceptance;
        let attachments = ticket.attachments();
        BriefedTicket {
            row,
            attachments: shares.list("attachments", 2, 1, attachments, |file, _| file.clone()),
            release_note: self
                .distinct_release_note(ticket)
                .map(|note| shares.text("release_note", 1, note)),
            description: shares.text("description", 10, &ticket.description),
            acceptance: shares.list("acceptance", 10, usize::MAX, conditions, |condition, part| {
                Condition { text: part.text(&condition.text).into(), ..condition.clone() }
            }),
        }
    }

    fn fitted_result(self, ticket: &'a Ticket, part: &mut Part) -> WorkResult {
        let refs = ticket.refs.get().map_or(&[][..], Vec::as_slice);
        // A ref is of use only whole, and gets less room than the result.
        let mut used = 0;
        let fitting = refs.iter().take_while(|one| {
            used += size(one);
            used <= part.longest / 2
        });
        let fitting = fitting.cloned().collect_vec();
        part.is_cut |= fitting.len() < refs.len();
        WorkResult { result: self.result(ticket).map(|result| part.text(result)), refs: fitting }
    }

    fn rulings(self, head: Slot, shares: &mut Shares) -> Vec<Ruling> {
        let family = self.board.with_children(head).map(|slot| &self.board[slot]);
        let answered = family.filter(|ticket| ticket.is_live()).flat_map(|ticket| {
            let decisions = ticket.decisions.iter();
            decisions.filter_map(move |asked| Some((ticket, asked, asked.answer.as_ref()?)))
        });
        let answered = answered.sorted_by_key(|(.., answer)| Reverse(answer.at)).collect_vec();
        shares.list("answers", 6, 12, &answered, |(ticket, asked, answer), part| Ruling {
            ticket_key: ticket.key.clone(),
            question: part.text(&asked.question),
            answer: part.text(&answer.label.iter().chain(&answer.text).join(": ")),
            author: answer.author.clone(),
            at: answer.at,
        })
    }
}

/// People get their room first, and of each kind the newest do.
fn remarks(board: &Board, ticket: &Ticket, shares: &mut Shares) -> Vec<Remark> {
    let said = ticket.comments.iter().rev().map(|comment| &**comment);
    let said = said.filter(|said| said.author != BOARD_ACTOR && said.redacted_at.get().is_none());
    let said: Vec<&Comment> = said.sorted_by_key(|said| !board.is_person(&said.author)).collect();
    let mut remarks = shares.list("comments", 10, 5, &said, |comment, part| Remark {
        id: comment.id.clone(),
        author: comment.author.clone(),
        named_person: board.people().has(&comment.author),
        created_at: comment.created_at,
        body: part.text(&comment.body),
    });
    remarks.sort_by_key(|remark| (!board.is_person(&remark.author), remark.created_at));
    remarks
}

fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec_pretty(value).map_or(0, |json| json.len())
}

/// Gives each named part room by its weight, and remembers which did not fit.
struct Shares {
    unit: usize,
    cut: Vec<&'static str>,
}

/// The bytes that one list may take, and one text in it.
#[derive(Clone, Copy)]
struct Part {
    room: usize,
    longest: usize,
    is_cut: bool,
}

impl Shares {
    fn text(&mut self, name: &'static str, weight: usize, whole: &str) -> String {
        self.part(name, weight, 1, |part| part.text(whole))
    }

    /// The first items that fit. Texts are cut so that about `least` of them do.
    fn list<S, T: Serialize>(
        &mut self,
        name: &'static str,
        weight: usize,
        least: usize,
        sources: &[S],
        make: impl Fn(&S, &mut Part) -> T,
    ) -> Vec<T> {
        self.part(name, weight, least.min(sources.len()), |part| {
            let mut each = *part;
            let items = part.list(sources.iter().map(|source| make(source, &mut each)));
            part.is_cut |= each.is_cut;
            items
        })
    }

    fn part<T>(
        &mut self,
        name: &'static str,
        weight: usize,
        texts: usize,
        fill: impl FnOnce(&mut Part) -> T,
    ) -> T {
        let room = self.unit * weight;
        // Half of an item's room is for what surrounds its text.
        let longest = if texts > 1 { room / texts / 2 } else { room };
        let mut part =
            Part { room: room.min(MOST_BYTES), longest: longest.min(MOST_BYTES), is_cut: false };
        let filled = fill(&mut part);
        self.cut.extend(part.is_cut.then_some(name));
        filled
    }
}

impl Part {
    fn text(&mut self, whole: &str) -> String {
        let mut used = 0;
        let fitting = whole.chars().take_while(|letter| {
            used += match letter {
                '"' | '\\' | '\n' => 2,
                '\0'..' ' => 6,
                _ => letter.len_utf8(),
            };
            used <= self.longest
        });
        let short = text::clip(whole, fitting.count());
        self.is_cut |= short != whole;
        short.into()
    }

    fn list<T: Serialize>(&mut self, items: impl ExactSizeIterator<Item = T>) -> Vec<T> {
        let (count, mut used) = (items.len(), 0);
        let fitting = items.take_while_inclusive(|item| {
            used += size(item);
            used < self.room
        });
        let fitting = fitting.collect_vec();
        self.is_cut |= fitting.len() < count;
        fitting
    }
}
