//! `progress`, `search`, `show` and `diff`

use serde::Deserialize;

use super::reply::{Part, Reply};
use super::session::Session;
use super::tools::{Arguments, Tool};
use crate::api::board::Progress;
use crate::api::config::GetInfo;
use crate::api::{arguments, ticket};
use crate::board::reads::sort::Sort;
use crate::error::Result;

pub const PROGRESS_ROWS: usize = 50;
pub const SEARCH_ROWS: usize = 20;

#[derive(Deserialize)]
pub struct Show {
    #[serde(flatten)]
    get: ticket::Get,
    #[serde(default)]
    brief: bool,
    #[serde(default)]
    pub images: bool,
    pub attachment: Option<String>,
    offset: Option<usize>,
}

impl Session {
    pub async fn progress(&self, arguments: Arguments) -> Result<Reply> {
        let mut request =
            Progress { actor: Some(self.actor.clone()), ..arguments::parse(arguments)? };
        request.limit.get_or_insert(PROGRESS_ROWS);
        let mut reply = Reply::of(&self.pool.call(&request).await?).with("you", &self.actor);
        let info = self.pool.call(&GetInfo {}).await?;
        for (name, all) in [("releases", info.releases), ("projects", info.projects)] {
            let open = all.into_iter().filter(|one| !one.closed).take(PROGRESS_ROWS);
            let open: Vec<_> = open.map(|one| one.name).collect();
            if !open.is_empty() {
                reply = reply.with(name, open);
            }
        }
        Ok(reply)
    }

    pub async fn search(&self, arguments: Arguments) -> Result<Reply> {
        let mut request = ticket::List { compact: true, ..arguments::parse(arguments)? };
        request.limit.get_or_insert(SEARCH_ROWS);
        let wanted = &mut request.wanted;
        wanted.team.actor = Some(self.actor.clone());
        if wanted.filters.query.is_some() && wanted.team.ready.is_none() {
            wanted.sort.get_or_insert(Sort::Relevance);
        }
        let found = self.pool.call(&request).await?;
        let (reply, reached) =
            (Reply::of(&found), request.offset.unwrap_or(0).saturating_add(found.count));
        if found.total <= reached {
            return Ok(reply);
        }
        Ok(reply.with("next", format!("There are more: search again with offset={reached}.")))
    }

    pub async fn show(&self, arguments: Arguments) -> Result<Reply> {
        let asked: Show = arguments::parse(arguments)?;
        let request = ticket::Get { include_activity: Some(false), ..asked.get.clone() };
        let mut found = self.pool.call(&request).await?;
        found.omits_activity = true;
        let ticket = &found.full.ticket;
        self.memory().claims.note_reading(&ticket.id);
        let (images, warnings) = self.images(ticket, &asked).await?;
        let mut reply = if asked.brief {
            Reply::of(&self.pool.call(&ticket::Brief { id: ticket.id.to_string() }).await?)
        } else {
            Reply::of(&found)
        };
        if !warnings.is_empty() {
            reply = reply.with("warnings", warnings);
        }
        let part = Part { start: asked.offset.unwrap_or(0), argument: "offset" };
        Ok(Reply { images, part: Some(part), ..reply })
    }

    /// A page of the diff can be several times as long as a reply.
    pub async fn diff(&self, mut arguments: Arguments) -> Result<Reply> {
        let start = arguments.shift_remove("skip").and_then(|skip| skip.as_u64()).unwrap_or(0);
        let page = self.pool.call_json(Tool::Diff.function(), arguments.into()).await?;
        Ok(Reply { part: Some(Part { start: start as usize, argument: "skip" }), ..page.into() })
    }
}
