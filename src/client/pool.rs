//! Clients for a command whose calls overlap.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;

use super::Callable;
use super::Client;
use super::target::Target;
use crate::error::Result;

/// It connects when a call finds no idle client, so it can be made with no board running.
pub struct Pool {
    pub target: Target,
    idle: Mutex<Vec<Client>>,
}

impl Pool {
    pub fn new(target: &Target) -> Self {
        Self { target: target.clone(), idle: Mutex::default() }
    }

    pub async fn call<C: Callable>(&self, request: &C) -> Result<C::Reply> {
        let mut client = self.take().await?;
        client.call(request).await.inspect(|_| self.idle().push(client))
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
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
