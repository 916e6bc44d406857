//! The connection through the SDK that fits the engine, and its changes of state as things to
//! wait for.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use futures_util::FutureExt;
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::Generation;
use super::client::{EngineClient, SILENCES};
use super::observers::Observers;
use super::sdk::{Failure, Sdk};
use super::socket::Sockets;
use super::triggers::Triggers;
use crate::error::Code;

/// The SDK has no callback. It stays disconnected for two seconds at least, so none is missed.
const WHILE_CONNECTED: Duration = Duration::from_millis(200);
const WHILE_CONNECTING: Duration = Duration::from_millis(5);
const KNOCK_EVERY: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_secs(1);
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
const INFO: &str = "kanban::config::info";
const ONE_PER_NAMESPACE: &str =
    "Stop the other kanban worker, or give this one its own III_NAMESPACE";

pub struct Link {
    pub url: String,
    pub sockets: Sockets,
    current: Mutex<(Generation, Arc<dyn Sdk>)>,
}

impl Link {
    /// Waits for an engine, and starts the SDK of its generation.
    pub async fn open(url: &str) -> anyhow::Result<Self> {
        url::Url::parse(url)
            .ok()
            .filter(|parsed| ["ws", "wss"].contains(&parsed.scheme()))
            .with_context(|| {
                format!(
                    "invalid engine address {url:?}: expected one such as {}",
                    iii_sdk::DEFAULT_ENGINE_URL
                )
            })?;
        let generation = generation_at(url).await;
        let current = Mutex::new((generation, start(generation, url)));
        Ok(Self { url: url.into(), sockets: Sockets::default(), current })
    }

    pub fn sdk(&self) -> Arc<dyn Sdk> {
        self.current().1.clone()
    }

    pub async fn call(
        &self,
        function: &str,
        payload: Value,
        patience: Duration,
    ) -> Result<Value, Failure> {
        self.sdk().call(function, payload, patience).await
    }

    /// A read from another worker, which is asked twice if the engine may have dropped its reply.
    pub async fn read(&self, function: &str, patience: Duration) -> Result<Value, Failure> {
        let ask = || self.call(function, json!({}), patience);
        tokio::select! {
            answer = ask() => answer,
            answer = sleep(SILENCES[0]).then(|()| ask()) => answer,
        }
    }

    /// Changes the SDK if the engine that is back is of the other generation, and says so.
    /// Nothing is registered with the new one.
    pub async fn refit(&self) -> bool {
        let generation = generation_at(&self.url).await;
        if generation == self.current().0 {
            return false;
        }
        tracing::info!("the engine at {} is of another generation now", self.url);
        self.close().await;
        timeout(ANSWER_WITHIN, self.departure()).await.ok();
        *self.current() = (generation, start(generation, &self.url));
        true
    }

    pub async fn connection(&self) {
        while !self.is_connected() {
            sleep(WHILE_CONNECTING).await;
        }
        self.sockets.tune();
    }

    pub async fn loss(&self) {
        while self.is_connected() {
            sleep(WHILE_CONNECTED).await;
        }
    }

    /// Runs `task`, and says whether the connection was lost meanwhile.
    pub async fn watch_during<T>(&self, task: impl Future<Output = T>) -> (T, bool) {
        let mut task = std::pin::pin!(task);
        tokio::select! {
            outcome = &mut task => (outcome, false),
            () = self.loss() => (task.await, true),
        }
    }

    /// The engine admits a second worker under another name. That one would get no function, yet
    /// take the trigger types from the first.
    pub async fn expect_no_rival(&self) -> anyhow::Result<()> {
        match self.read(INFO, ANSWER_WITHIN).await {
            Ok(info) => Err(anyhow!(
                "a worker on {} already serves the board {}. {ONE_PER_NAMESPACE}",
                self.url,
                info["board_file"]
            )),
            Err(_) => Ok(()),
        }
    }

    /// Resolves if the engine turns this worker away, which the SDK only notes.
    pub async fn refusal(&self) -> anyhow::Error {
        loop {
            if let Some(cause) = self.sdk().refusal() {
                return anyhow!("the engine refused this worker: {cause}. {ONE_PER_NAMESPACE}");
            }
            sleep(WHILE_CONNECTED).await;
        }
    }

    /// The SDK drops what it has queued when it shuts down; one answered call proves it sent.
    pub async fn close(&self) {
        if self.is_connected() {
            // The first lets the SDK's thread queue the replies of calls that have just ended.
            for _ in 0..2 {
                self.call("engine::health::check", json!({}), ANSWER_WITHIN).await.ok();
            }
        }
        let sdk = self.sdk();
        timeout(ANSWER_WITHIN, tokio::task::spawn_blocking(move || sdk.shut_down())).await.ok();
    }

    /// Returns when the engine has dropped the worker's functions, and with them its name.
    async fn departure(&self) {
        let Ok(mut client) = EngineClient::connect(&self.url, self.sdk().namespace()).await else {
            return;
        };
        while client.call(INFO, &json!({})).await.is_ok() {
            sleep(WHILE_CONNECTED).await;
        }
        client.leave().await;
    }

    fn is_connected(&self) -> bool {
        self.sdk().is_connected()
    }

    fn current(&self) -> MutexGuard<'_, (Generation, Arc<dyn Sdk>)> {
        self.current.lock()
    }
}

/// Neither SDK tells all that the engine announces, so a connection of our own listens to it.
async fn generation_at(url: &str) -> Generation {
    let (start, mut has_warned) = (Instant::now(), false);
    loop {
        let refusal = match timeout(ANSWER_WITHIN, EngineClient::connect(url, None)).await {
            Ok(Ok(client)) => {
                let generation = client.generation;
                client.leave().await;
                return generation;
            }
            Ok(Err(error)) if error.code == Code::Forbidden => Some(error.message),
            _ => None,
        };
        if !has_warned && start.elapsed() >= PATIENCE {
            has_warned = true;
            match refusal {
                Some(refusal) => tracing::warn!("{refusal}; still trying. Check III_TOKEN"),
                None => tracing::warn!(
                    "no iii engine answers at {url}; still trying. Start one with `iii`, or run \
                     the board without one: `kanban serve`"
                ),
            }
        }
        sleep(KNOCK_EVERY).await;
    }
}

fn start(generation: Generation, url: &str) -> Arc<dyn Sdk> {
    match generation {
        Generation::Triggers => Arc::new(Triggers::connect(url)),
        Generation::Observers => Arc::new(Observers::connect(url)),
    }
}
