//! What others have done on a claimed ticket since its holder's last write.

use std::cmp::Reverse;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::feed::Position;
use super::marks::Mark;
use crate::board::people::People;
use crate::board::ticket::{Activity, BOARD_ACTOR, Change, Ticket};
use crate::board::undone::UndoMark;
use crate::board::{EventKind, Field, Id, Name, Reader, Stamp};
use crate::settings::Role;
use crate::text;

const MOST_ITEMS: usize = 20;
const LONGEST_BODY: usize = 2000;
/// What follows from an attempt's end is written under its name, with the next few stamps.
const SAME_COMMIT_MS: i64 = 10;

/// Something that another did on a claimed ticket since its holder's last write there. A reply has
/// at most 20 items, of which agents' comments give way first, and a body has at most 2,000
/// characters. A write that records nothing, such as a renewal, does not use news up.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct NewsItem {
    pub ticket_key: String,
    #[serde(rename = "type")]
    pub kind: NewsKind,
    pub actor: String,
    /// A person other than "user" wrote it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub named_person: bool,
    pub at: Stamp,
    /// The comment, or the field's new value.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comment_id: Option<Id>,
    /// The body was cut, or items before this one were left out; the ticket has all of it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum NewsKind {
    Comment,
    CommentEdited,
    Answer,
    SentBack,
    Canceled,
    Stale,
    Title,
    Description,
    Acceptance,
    Checked,
    Paused,
    Resumed,
}

/// Something that is news, before its text is fetched.
struct Mention<'a> {
    entry: &'a Activity,
    kind: NewsKind,
    value: Option<&'a Value>,
}

impl<'a> Reader<'a> {
    /// For the holder of the ticket's claim, if it has one. Oldest first.
    pub fn news(self, ticket: &Ticket) -> Vec<NewsItem> {
        let news = |holder| self.news_for(holder, ticket, ticket.activity.len());
        self.claim(ticket).map(|claim| news(&claim.actor)).unwrap_or_default()
    }

    /// Of every ticket that `actor` holds.
    pub fn all_news(self, actor: &str) -> Vec<NewsItem> {
        let own = &self.marks()[Mark::Claimed] & self.board.assigned_to(Some(actor));
        own.into_iter().flat_map(|slot| self.news(&self.board[slot])).collect()
    }

    /// For the last holder of a ticket that is no longer claimed.
    pub(in crate::board) fn news_after_claim(self, ticket: &Ticket, actor: &str) -> Vec<NewsItem> {
        if !was_held_by(ticket, actor) {
            return Vec::new();
        }
        self.news_for(actor, ticket, ticket.activity.len())
    }

    /// For a retry, whose first reply was lost: also the news that the last write carried.
    pub(in crate::board) fn news_again(self, ticket: &Ticket, actor: &str) -> Vec<NewsItem> {
        if !was_held_by(ticket, actor) {
            return Vec::new();
        }
        let last_write = ticket.activity.iter().rfind(|entry| entry.actor == actor);
        let is_claim =
            |entry: &Activity| entry.change(Field::Claim).is_some_and(|c| !c.to.is_null());
        let since = last_write.filter(|entry| !is_claim(entry)).map(|entry| entry.at);
        let repeated =
            ticket.activity.iter().rev().take_while(|e| since.is_some_and(|at| e.at >= at));
        self.news_for(actor, ticket, ticket.activity.len() - repeated.count())
    }

    /// Whether the entry is another's comment on a ticket of `assignee`, or sends one back.
    pub(super) fn calls_back(self, position: Position, assignee: &str) -> bool {
        let (ticket, entry) = (&self.board[position.slot], self.board.activity_at(position));
        let imported_at = self.board.card(position.slot).milestones.imported_at;
        ticket.is_live()
            && entry.counts()
            && position.entry as usize >= imported_at
            && Some(entry.at) >= self.board.restored_at
            && ticket.assignee.as_deref() == Some(assignee)
            && ![assignee, BOARD_ACTOR].contains(&entry.actor.as_str())
            && (entry.kind == EventKind::Commented || self.is_sending_back(entry))
    }

    /// Since the holder's last write among the first `known` entries.
    fn news_for(self, holder: &str, ticket: &Ticket, known: usize) -> Vec<NewsItem> {
        let earlier = || (0..known).rev().map(|place| (place, &ticket.activity[place]));
        let last_write = earlier().find(|(_, entry)| entry.actor == holder);
        // One who was handed the ticket has not written yet; what came before is for the brief.
        let start = last_write.map(|(place, _)| place + 1).or_else(|| {
            earlier()
                .find(|(_, entry)| entry.change(Field::Claim).is_some())
                .map(|(place, _)| place)
        });
        let heard = ticket
            .open_attempt()
            .filter(|open| open.actor == holder)
            .and_then(|open| open.heard_until);
        let entries =
            (start.unwrap_or(known)..ticket.activity.len()).map(|place| &*ticket.activity[place]);
        self.news_among(entries.filter(|entry| Some(entry.at) > heard), ticket, |entry| {
            entry.actor == holder
        })
    }

    /// For the agent of a run, which may have had another name in an earlier attempt.
    pub fn news_since(self, ticket: &Ticket, since: Stamp) -> Vec<NewsItem> {
        let role = ticket.attempts().last().map(|latest| latest.role);
        let is_own = |entry: &Activity| {
            ticket.attempts().iter().any(|attempt| {
                Some(attempt.role) == role
                    && attempt.actor == entry.actor
                    && attempt.started_at <= entry.at
                    && attempt
                        .ended_at
                        .is_none_or(|end| entry.at <= end.plus_millis(SAME_COMMIT_MS))
            })
        };
        let count = ticket.activity.iter().rev().take_while(|entry| entry.at > since).count();
        let places = ticket.activity.len() - count..ticket.activity.len();
        self.news_among(places.map(|place| &*ticket.activity[place]), ticket, is_own)
    }

    fn news_among<'t>(
        self,
        entries: impl Iterator<Item = &'t Activity> + Clone,
        ticket: &Ticket,
        is_own: impl Fn(&Activity) -> bool,
    ) -> Vec<NewsItem> {
        // An undo is news only to one who has heard of what it takes back.
        let is_unheard = entries.clone().any(|entry| entry.is_marked(UndoMark::Undone));
        let entries = entries
            .filter(|entry| entry.counts() || entry.is_marked(UndoMark::Undoing) && !is_unheard);
        let mentions =
            entries.filter(|entry| !is_own(entry)).flat_map(|entry| self.mentions(entry));
        let mentions = mentions.enumerate().collect_vec();

        // Of each field only its last value counts, and chatter must not crowd a person out.
        let distinct =
            mentions.iter().rev().unique_by(|(_, told)| (told.kind, &told.entry.comment_id));
        let ranked = distinct.sorted_by_key(|(_, told)| {
            Reverse(self.board.is_person(&told.entry.actor) || told.kind != NewsKind::Comment)
        });
        let is_cut = ranked.len() > MOST_ITEMS;
        let chosen = ranked.take(MOST_ITEMS).sorted_by_key(|(place, _)| *place);
        let mut news = chosen.map(|(_, told)| told.item(ticket, self.board.people())).collect_vec();
        if let Some(first) = news.first_mut() {
            first.truncated |= is_cut;
        }
        news
    }

    fn mentions(self, entry: &Activity) -> impl Iterator<Item = Mention<'_>> {
        let is_comment = entry.kind == EventKind::Commented && entry.actor != BOARD_ACTOR;
        let is_sent_back = self.is_sending_back(entry);
        let changes = entry.changes().iter().filter_map(move |Change { field, to, .. }| {
            let Name::Known(field) = field else { return None };
            Some(match field {
                Field::Title => (NewsKind::Title, Some(to)),
                Field::Description => (NewsKind::Description, Some(to)),
                Field::Acceptance => (NewsKind::Acceptance, Some(to)),
                Field::Checked => (NewsKind::Checked, Some(to)),
                Field::Status if is_sent_back => (NewsKind::SentBack, None),
                Field::Status if to.as_str() == self.settings.role(Role::Canceled) => {
                    (NewsKind::Canceled, None)
                }
                Field::Stale if to == true => (NewsKind::Stale, None),
                Field::Comment if to == "edited" => (NewsKind::CommentEdited, None),
                Field::Paused | Field::OnHold if to == true => (NewsKind::Paused, None),
                Field::Paused | Field::OnHold => (NewsKind::Resumed, None),
                _ => return None,
            })
        });
        let kinds = is_comment.then_some((NewsKind::Comment, None)).into_iter().chain(changes);
        kinds.map(move |(kind, value)| Mention { entry, kind, value })
    }
}

fn was_held_by(ticket: &Ticket, actor: &str) -> bool {
    ticket.assignee.as_deref() == Some(actor) && ticket.was_ever_claimed()
}

impl Mention<'_> {
    fn item(&self, ticket: &Ticket, people: &People) -> NewsItem {
        let comment = self.entry.comment_id.as_ref().and_then(|id| ticket.comment(id));
        let is_answer = comment
            .is_some_and(|comment| ticket.decisions.iter().any(|one| one.is_answered_by(comment)));
        let value = self.value.map(|value| match value {
            Value::Array(items) => items.iter().filter_map(text::of_scalar).join("\n"),
            other => text::of_scalar(other).unwrap_or_default(),
        });
        let whole = value.as_deref().or(comment.map(|comment| &*comment.body));
        let body = whole.map(|whole| text::clip(whole, LONGEST_BODY).into_owned());
        NewsItem {
            ticket_key: ticket.key.clone(),
            kind: if is_answer && self.kind == NewsKind::Comment {
                NewsKind::Answer
            } else {
                self.kind
            },
            actor: self.entry.actor.clone(),
            named_person: people.has(&self.entry.actor),
            at: self.entry.at,
            truncated: body.as_deref() != whole,
            body,
            comment_id: self.entry.comment_id.clone(),
        }
    }
}
