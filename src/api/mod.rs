//! The functions that both front ends serve.

pub mod activity;
mod agent;
mod alerts;
pub mod arguments;
pub mod attachment;
pub mod attempt;
mod attempt_tokens;
pub mod base_history;
pub mod batch;
pub mod board;
mod column;
pub mod comment;
pub mod config;
pub mod decision;
pub mod diff;
pub mod exchange;
mod function;
pub mod grouping;
pub mod inbox;
pub mod landing;
mod mention;
#[cfg(unix)]
mod merges;
mod own_command;
pub mod person;
mod problems;
pub mod recovery;
pub mod redaction;
pub mod runner;
mod shipping;
pub mod size;
pub mod steering;
mod table;
pub mod ticket;
pub mod transcript;
pub mod triggers;
mod ui;
pub mod undo;
pub mod work;

#[cfg(test)]
mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use function::{Audience, BY_AGENT, Call, Function, Write, Written};
use problems::Problems;
pub use table::{find, functions, schemas};

use crate::board::rules::landing::FindWay;
use crate::board::rules::remarks::QuoteCode;
use crate::board::rules::{Caller, ToldNews};
use crate::error::{Error, Result};
use crate::events::Hub;
use crate::store::{Snapshot, Store};
use crate::text;
use crate::tokens::Tokens;

/// What differs between running on an engine and running alone.
#[async_trait]
pub trait FrontEnd: Send + Sync {
    /// The name under which the settings are stored.
    fn configuration_id(&self) -> &str;
    /// The settings as they are stored now, unrepaired.
    async fn stored_settings(&self) -> Result<Value, String>;
    /// The answer of `directory::agents::list`; `None` where there can be no directory.
    async fn directory(&self) -> Option<Result<Value, String>>;
}

/// A running board.
pub struct Service {
    pub store: Store,
    pub hub: Arc<Hub>,
    /// Cancelled when the board begins to shut down.
    pub stopping: CancellationToken,
    /// A call has put work into the landing queue.
    pub queued: Notify,
    landing_way: FindWay,
    quote_code: QuoteCode,
    front_end: Arc<dyn FrontEnd>,
    roster: Arc<runner::Roster>,
    /// Held while a run is being started.
    starting: tokio::sync::Mutex<()>,
    calls: TaskTracker,
    /// Held during a reload, so that an older value cannot overtake a newer one.
    reloading: tokio::sync::Mutex<()>,
    settings_problems: Problems,
    undelivered: Problems,
    told: Mutex<ToldNews>,
}

impl Service {
    pub fn new(store: Store, hub: Arc<Hub>, front_end: Arc<dyn FrontEnd>, tokens: Tokens) -> Self {
        let root = store.peek().state.paths.root.clone();
        Self {
            roster: runner::Roster::open(tokens, &root, store.peek().now).into(),
            starting: tokio::sync::Mutex::default(),
            quote_code: {
                let root = root.clone();
                Arc::new(move |reader, ticket, remarks| diff::quote(&root, reader, ticket, remarks))
            },
            landing_way: Arc::new(move |work| landing::way(&root, work)),
            store,
            hub,
            front_end,
            stopping: CancellationToken::new(),
            queued: Notify::new(),
            calls: TaskTracker::new(),
            reloading: tokio::sync::Mutex::default(),
            settings_problems: Problems::default(),
            undelivered: Problems::default(),
            told: Mutex::default(),
        }
    }

    /// Runs a function as a task of its own, which finishes even if the caller leaves.
    pub fn call(
        self: &Arc<Self>,
        caller: Caller,
        function: &'static Function,
        payload: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        let service = self.clone();
        let task = self.calls.spawn(async move {
            if service.stopping.is_cancelled() {
                return Err(Error::stopping());
            }
            function.call(service, caller, payload).await
        });
        async { task.await.map_err(Error::internal)? }
    }

    async fn write(&self, caller: Caller, rule: function::Rule) -> Result<Value> {
        let told = || self.told.lock();
        let told_so_far = told().clone();
        let (way, quote_code) = (self.landing_way.clone(), self.quote_code.clone());
        let roster = self.roster.clone();
        let posts = Arc::new(move |now| roster.posts(now));
        let written = self.store.write(move |draft| {
            draft.posts = posts.clone();
            (draft.landing_way, draft.quote_code) = (way.clone(), quote_code.clone());
            (draft.caller, draft.told) = (caller.clone(), told_so_far.clone());
            // An older board.json may have taken the place of the one that had their name.
            if let Some(name) = caller.person().filter(|name| !draft.reader().board.is_person(name))
            {
                draft.add_people(&BTreeSet::from([name.to_owned()]).into());
            }
            Ok((rule(draft)?, draft.has_queued, std::mem::take(&mut draft.redacted)))
        });
        let (reply, has_queued, redacted) =
            written.await.inspect_err(|refusal| told().note(refusal))?;
        if has_queued {
            self.queued.notify_one();
        }
        if !redacted.is_empty() {
            self.scan(move |snapshot| redaction::reach_logs(snapshot, &redacted)).await?;
        }
        Ok(reply())
    }

    /// Runs a read that may pass over the whole board, on a thread that holds no other call up.
    async fn scan<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Snapshot) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let snapshot = self.store.read().await?;
        tokio::task::spawn_blocking(move || read(&snapshot)).await.map_err(Error::internal)?
    }

    /// Refuses new calls, finishes those that are running, and closes the store.
    pub async fn stop(&self) {
        self.stopping.cancel();
        self.calls.close();
        self.calls.wait().await;
        self.store.close().await;
    }
}

/// For an empty reply: a filter that is exact, such as `assignee`, may only have been mistyped.
fn near_miss<'a>(
    filter: &str,
    typed: &Option<String>,
    known: impl Iterator<Item = &'a str>,
) -> Vec<String> {
    let near = text::given(typed).and_then(|typed| text::near_match(typed, known));
    let warning =
        |near| format!("{filter} is matched exactly: did you mean {:?}?", text::excerpt(near));
    near.map(warning).into_iter().collect()
}

/// A `limit` argument: 0 or absent means all.
fn most(limit: Option<usize>) -> usize {
    limit.filter(|limit| *limit > 0).unwrap_or(usize::MAX)
}

/// A `wait_ms` argument, kept below the 30 s after which the SDK and `iii trigger` give up.
fn wait(millis: u64) -> Duration {
    Duration::from_millis(millis.min(25_000))
}
