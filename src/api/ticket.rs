//! `kanban::ticket::*`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::json;

use crate::board::reads::briefing::Briefing;
use crate::board::reads::groupings::Within;
use crate::board::reads::news::NewsItem;
use crate::board::reads::select::{Filters, Selection};
use crate::board::reads::sort::Sort;
use crate::board::reads::team_filters::TeamFilters;
use crate::board::reads::view::{FullTicket, LinkedTicket, TicketDetail, TicketPayload, TicketRow};
use crate::board::rules::claims::{NewClaim, Unclaim};
use crate::board::rules::create::NewTicket;
use crate::board::rules::landing::{Land, Revert};
use crate::board::rules::moves::{Move, SignedTicket};
use crate::board::rules::update::Update;
use crate::board::rules::verdicts::{Accept, Reject};
use crate::board::{Draft, Reader, Slot};
use crate::error::Result;
use crate::store::Snapshot;
use crate::text::given;

pub fn written(draft: &Draft<'_>, slot: Slot, detail: TicketDetail) -> TicketPayload {
    draft.reader().view(slot).payload(detail)
}

pub fn create(
    draft: &mut Draft<'_>,
    new: &NewTicket,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.create(new).map(|slot| written(draft, slot, detail))
}

pub fn update(
    draft: &mut Draft<'_>,
    update: &Update,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.update(update).map(|slot| written(draft, slot, detail))
}

pub fn move_to(
    draft: &mut Draft<'_>,
    request: &Move,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.move_ticket(request).map(|slot| written(draft, slot, detail))
}

pub fn accept(
    draft: &mut Draft<'_>,
    verdict: &Accept,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.accept(verdict).map(|slot| written(draft, slot, detail))
}

pub fn land(draft: &mut Draft<'_>, request: &Land, detail: TicketDetail) -> Result<TicketPayload> {
    draft.land(request).map(|slot| written(draft, slot, detail))
}

pub fn revert(
    draft: &mut Draft<'_>,
    request: &Revert,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.revert(request).map(|slot| written(draft, slot, detail))
}

pub fn reject(
    draft: &mut Draft<'_>,
    verdict: &Reject,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.reject(verdict).map(|slot| written(draft, slot, detail))
}

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Delete(SignedTicket);

#[derive(Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct Restore(SignedTicket);

pub fn delete(
    draft: &mut Draft<'_>,
    Delete(target): &Delete,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.delete(target).map(|slot| written(draft, slot, detail))
}

pub fn restore(
    draft: &mut Draft<'_>,
    Restore(target): &Restore,
    detail: TicketDetail,
) -> Result<TicketPayload> {
    draft.restore(target).map(|slot| written(draft, slot, detail))
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ClaimReply {
    /// Null when nothing is ready.
    pub ticket: Option<TicketPayload>,
}

pub fn claim(
    draft: &mut Draft<'_>,
    request: &NewClaim,
    detail: TicketDetail,
) -> Result<ClaimReply> {
    let slot = draft.claim(request)?;
    Ok(ClaimReply { ticket: slot.map(|slot| written(draft, slot, detail)) })
}

pub fn unclaim(
    draft: &mut Draft<'_>,
    request: &Unclaim,
    detail: TicketDetail,
) -> Result<ClaimReply> {
    let slot = draft.unclaim(request)?;
    Ok(ClaimReply { ticket: Some(written(draft, slot, detail)) })
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Get {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
    /// false: leave the timeline out.
    pub include_activity: Option<bool>,
    /// Keep only this many of the newest comments; comment_count then says how many there are.
    pub last_comments: Option<usize>,
}

impl Get {
    /// For a ticket without its comments and timeline.
    pub fn without_thread(id: impl ToString) -> Self {
        Self { id: id.to_string(), include_activity: Some(false), last_comments: Some(0) }
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct GetReply {
    #[serde(flatten)]
    pub full: FullTicket,
    comment_count: Option<usize>,
    /// The live tickets that this one blocks.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub blocks: Vec<LinkedTicket>,
    /// What others did since the holder of its claim last wrote.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub news: Vec<NewsItem>,
    #[serde(skip)]
    pub omits_activity: bool,
}

impl Serialize for GetReply {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if !self.omits_activity
            && self.comment_count.is_none()
            && self.blocks.is_empty()
            && self.news.is_empty()
        {
            return self.full.serialize(serializer);
        }
        let mut reply = json!(self.full);
        if let Some(fields) = reply.as_object_mut() {
            fields.retain(|name, _| !self.omits_activity || name != "activity");
            fields.extend(self.comment_count.map(|count| ("comment_count".into(), count.into())));
            fields.extend((!self.blocks.is_empty()).then(|| ("blocks".into(), json!(self.blocks))));
            fields.extend((!self.news.is_empty()).then(|| ("news".into(), json!(self.news))));
        }
        reply.serialize(serializer)
    }
}

pub fn get(snapshot: &Snapshot, request: Get) -> Result<GetReply> {
    let reader = snapshot.reader();
    let slot = reader.board.find(&request.id)?;
    let (mut full, news) = (reader.view(slot).full(), reader.news(&reader.board[slot]));
    let omits_activity = request.include_activity == Some(false);
    if omits_activity {
        full.ticket.activity.clear();
    }
    let comment_count = request.last_comments.map(|kept| {
        let count = full.ticket.comments.len();
        full.ticket.comments = full.ticket.comments.skip(count.saturating_sub(kept));
        count
    });
    Ok(GetReply { blocks: reader.blocks(&full.ticket), full, comment_count, news, omits_activity })
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Brief {
    /// The ticket: its key (KAN-7) or uuid.
    pub id: String,
}

pub fn brief(snapshot: &Snapshot, request: Brief) -> Result<Briefing> {
    let reader = snapshot.reader();
    Ok(reader.briefing(reader.board.find(&request.id)?))
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Wanted {
    /// Only this column.
    pub status: Option<String>,
    #[serde(flatten)]
    pub filters: Filters,
    #[serde(flatten)]
    pub team: TeamFilters,
    /// Oldest or lowest first; a leading - reverses. relevance is for a query: its key, then
    /// titles, open before finished. Default: by their order in their column.
    pub sort: Option<Sort>,
}

impl Wanted {
    pub(super) fn select<'a>(&self, reader: Reader<'a>) -> Result<Selection<'a>> {
        let selection = Selection::new(reader, &self.filters, &self.team)?;
        Ok(match given(&self.status) {
            Some(name) => selection.in_status(reader.status_filter(name)),
            None => selection,
        })
    }
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct List {
    #[serde(flatten)]
    pub wanted: Wanted,
    /// Rows of key, title, status, priority, assignee and comment_count.
    #[serde(default)]
    pub compact: bool,
    /// Skip this many matches.
    pub offset: Option<usize>,
    /// Return at most this many. Default: all.
    pub limit: Option<usize>,
}

impl From<TeamFilters> for List {
    fn from(team: TeamFilters) -> Self {
        Self { wanted: Wanted { team, ..Wanted::default() }, ..Self::default() }
    }
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct ListReply {
    pub tickets: Vec<TicketRow>,
    pub count: usize,
    /// The matches before offset and limit.
    pub total: usize,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

pub fn list(snapshot: &Snapshot, request: List) -> Result<ListReply> {
    let reader = snapshot.reader();
    let selection = request.wanted.select(reader)?;
    let page = selection.page(
        request.wanted.sort,
        request.offset.unwrap_or(0),
        super::most(request.limit),
    );
    let (tickets, total) = (selection.rows(page, request.compact), selection.total());
    let warnings =
        mistyped(reader, &request.wanted.filters, &request.wanted.team.route.within, total);
    Ok(ListReply { count: tickets.len(), total, tickets, warnings })
}

/// Why nothing matched, if a filter may have been mistyped.
pub(super) fn mistyped(
    reader: Reader<'_>,
    filters: &Filters,
    within: &Within,
    matches: usize,
) -> Vec<String> {
    if let Err(unknown) = within.expect_known(reader.board) {
        return vec![unknown.message];
    }
    if matches > 0 || given(&filters.assignee).is_none() {
        return Vec::new();
    }
    super::near_miss(
        "assignee",
        &filters.assignee,
        reader.board.assignees().iter().map(String::as_str),
    )
}
