//! The settings' entry in the engine's configuration worker.

use std::env;
use std::sync::Arc;
use std::time::Duration;

use futures_util::TryFutureExt;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use super::link::Link;
use super::sdk::Failure;
use crate::settings::Settings;
use crate::text::given;

const PATIENCE: Duration = Duration::from_secs(5);
const RETRY_AFTER: Duration = Duration::from_millis(500);

pub struct Configuration {
    link: Arc<Link>,
    id: String,
    /// What an empty entry is filled with: first `--config`, later the value last read, so that
    /// an engine that lost its files does not turn the worker to another board.
    seed: Mutex<Value>,
}

impl Configuration {
    pub fn new(link: Arc<Link>, seed: Value) -> Self {
        let id = given(&env::var("III_CONFIG_NAME").ok()).unwrap_or("kanban").into();
        Self { link, id, seed: Mutex::new(seed) }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    /// Registers the entry and returns its value. Defaults could name the wrong board, so this
    /// keeps trying for as long as it takes.
    pub async fn register_until_done(&self) -> Value {
        let mut reported = String::new();
        loop {
            match self
                .register()
                .and_then(|()| self.read())
                .await
                .map_err(|cause| cause.to_string())
            {
                Ok(stored) => return stored,
                Err(cause) if cause == reported => {}
                Err(cause) => {
                    tracing::warn!("cannot load the settings {:?}; still trying: {cause}", self.id);
                    reported = cause;
                }
            }
            tokio::time::sleep(RETRY_AFTER).await;
        }
    }

    /// The stored value, with its `${VAR}` templates filled in.
    pub async fn read(&self) -> Result<Value, Failure> {
        let stored = self.get(false).await?;
        if !stored.is_null() {
            *self.seed() = stored.clone();
        }
        Ok(stored)
    }

    async fn register(&self) -> Result<(), Failure> {
        let mut entry = json!({
            "id": self.id,
            "name": "Kanban",
            "description": "The kanban board's columns, priorities, key prefix and folders.",
            "schema": Settings::schema(),
            "metadata": { "ui_form": "kanban" },
            "initial_value": *self.seed(),
        });
        match self.link.call("configuration::ensure", entry.clone(), PATIENCE).await {
            Err(cause) if cause.is("function_not_found") => {}
            ensured => return ensured.map(drop),
        }
        // Before engine 0.24.1 there is only `register`, whose seed overwrites a stored value.
        let is_stored = match self.get(true).await {
            Err(cause) if cause.is("NOT_FOUND") => false,
            stored => !stored?.is_null(),
        };
        if let Some(fields) = entry.as_object_mut().filter(|_| is_stored) {
            fields.remove("initial_value");
        }
        self.link.call("configuration::register", entry, PATIENCE).await.map(drop)
    }

    async fn get(&self, raw: bool) -> Result<Value, Failure> {
        let entry = self
            .link
            .call("configuration::get", json!({ "id": self.id, "raw": raw }), PATIENCE)
            .await?;
        Ok(entry["value"].clone())
    }

    fn seed(&self) -> MutexGuard<'_, Value> {
        self.seed.lock()
    }
}
