//! Clients for a command whose calls overlap.

use parking_lot::{Mutex, MutexGuard};
use serde_json::Value;
use tokio::sync::watch;

use super::Callable;
use super::Client;
use super::target::Target;
use crate::error::{Error, Result};

/// It connects when a call finds no idle client, so it can be made with no board running.
pub struct Pool {
    pub target: Target,
    idle: Mutex<Vec<Client>>,
    is_cut_off: watch::Sender<bool>,
}

impl Pool {
    pub fn new(target: &Target) -> Self {
        Self {
            target: target.clone(),
            idle: Mutex::default(),
            is_cut_off: watch::Sender::new(false),
        }
    }

    pub async fn call<C: Callable>(&self, request: &C) -> Result<C::Reply> {
        let call = async {
            let mut client = self.take().await?;
            client.call(request).await.inspect(|_| self.idle().push(client))
        };
        tokio::select! {
            biased;
            () = self.cut_off() => Err(Error::unavailable("the board cannot be reached")),
            reply = call => reply,
        }
    }

    /// While it is, calls fail at once and do not wait on a dead connection. Returns whether that is news.
    pub fn set_cut_off(&self, is_cut_off: bool) -> bool {
        let is_news = self.is_cut_off.send_replace(is_cut_off) != is_cut_off;
        self.idle().retain(|_| !is_news);
        is_news
    }

    pub async fn cut_off(&self) {
        self.is_cut_off.subscribe().wait_for(|is_cut_off| *is_cut_off).await.ok();
    }

    pub async fn call_json(&self, function: &str, payload: Value) -> Result<Value> {
        let mut client = self.take().await?;
        client.call_json(function, payload).await.inspect(|_| self.idle().push(client))
    }

    async fn take(&self) -> Result<Client> {
        let idle = self.idle().pop();
        match idle {
            Some(client) => Ok(client),
            None => Client::connect(&self.target).await,
        }
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Client>> {
        self.idle.lock()
    }
}
