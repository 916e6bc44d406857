//! One agent's standing with the board: its name, its connections, and the news it has seen.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use serde::Deserialize;

use super::check::RunningCheck;
use super::claims::Claims;
use super::reply::Reply;
use super::tools::{Arguments, Tool};
use super::writes::LastWrite;
use crate::agent::{hook, local_notes};
use crate::api::ticket::{self, GetReply};
use crate::board::reads::news::NewsItem;
use crate::client::{Pool, Target};
use crate::error::Result;
use crate::text;

pub struct Session {
    pub actor: String,
    pub pool: Pool,
    pub longest_wait: Duration,
    /// Held during a write, since each one reads what the last has left.
    pub last_write: tokio::sync::Mutex<Option<LastWrite>>,
    /// The check that a call has left running.
    pub check: tokio::sync::Mutex<Option<RunningCheck>>,
    memory: Mutex<Memory>,
}

#[derive(Default)]
pub struct Memory {
    pub claims: Claims,
    /// How far `wait` has listened.
    pub cursor: Option<String>,
    shown_news: HashSet<String>,
}

impl Session {
    pub fn new(actor: String, target: &Target, longest_wait: Duration) -> Self {
        Self {
            actor,
            pool: Pool::new(target),
            longest_wait,
            last_write: Default::default(),
            check: Default::default(),
            memory: Mutex::default(),
        }
    }

    pub async fn run(&self, tool: Tool, arguments: Arguments) -> Result<Reply> {
        let reply = match tool {
            Tool::Progress => self.progress(arguments).await,
            Tool::Search => self.search(arguments).await,
            Tool::Show => self.show(arguments).await,
            Tool::Ask => self.ask(arguments).await,
            Tool::Wait => self.wait(arguments).await,
            Tool::Check => self.check(arguments).await,
            Tool::Diff => self.diff(arguments).await,
            Tool::Claim => self.claim(arguments).await,
            _ => self.write(tool, arguments).await,
        }?;
        if let Some(news) = reply.data.get("news") {
            let news = Vec::<NewsItem>::deserialize(news).unwrap_or_default();
            self.memory().shown_news.extend(news.iter().map(text::digest));
        }
        Ok(reply)
    }

    /// A ticket without its thread.
    pub async fn look(&self, id: impl ToString) -> Result<GetReply> {
        self.pool.call(&ticket::Get::without_thread(id)).await
    }

    /// The news of a ticket of this agent's that neither a tool nor the hook has shown it.
    pub fn unseen_news(&self, ticket: &GetReply) -> Vec<NewsItem> {
        let is_own =
            ticket.full.ticket.claim.as_ref().is_some_and(|claim| claim.actor == self.actor);
        let mut news = ticket.news.clone();
        news.retain(|item| is_own && !self.memory().shown_news.contains(&text::digest(item)));
        if !news.is_empty()
            && let Some(root) = self.root()
        {
            let told = local_notes::all(&root, hook::TOLD);
            news.retain(|item| !told.contains(&text::digest(item)));
        }
        news
    }

    pub fn root(&self) -> Option<PathBuf> {
        self.pool.target.project().ok().map(|project| project.root)
    }

    pub fn memory(&self) -> MutexGuard<'_, Memory> {
        self.memory.lock()
    }
}
