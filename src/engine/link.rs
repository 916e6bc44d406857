//! The SDK's connection, and its changes of state as things to wait for.

use std::time::Duration;

use anyhow::{Context, anyhow};
use iii_sdk::protocol::TriggerRequest;
use iii_sdk::runtime::{IIIConnectionState, WorkerMetadata};
use iii_sdk::{Error, IIIClient, InitOptions};
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::socket::Sockets;

/// The SDK has no callback. It stays disconnected for two seconds at least, so none is missed.
const WHILE_CONNECTED: Duration = Duration::from_millis(200);
const WHILE_CONNECTING: Duration = Duration::from_millis(5);
const PATIENCE: Duration = Duration::from_secs(1);
const ANSWER_WITHIN: Duration = Duration::from_secs(3);
const ONE_PER_NAMESPACE: &str =
    "Stop the other kanban worker, or give this one its own III_NAMESPACE";

pub struct Link {
    pub client: IIIClient,
    pub sockets: Sockets,
}

impl Link {
    /// Starts connecting. The SDK keeps trying, and reconnects, by itself.
    pub fn open(url: &str) -> anyhow::Result<Self> {
        url::Url::parse(url)
            .ok()
            .filter(|parsed| ["ws", "wss"].contains(&parsed.scheme()))
            .with_context(|| {
                format!(
                    "invalid engine address {url:?}: expected one such as {}",
                    iii_sdk::DEFAULT_ENGINE_URL
                )
            })?;
        let metadata = WorkerMetadata {
            name: "kanban".into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: Some(env!("CARGO_PKG_DESCRIPTION").into()),
            ..WorkerMetadata::default()
        };
        let options = InitOptions { metadata: Some(metadata), ..InitOptions::default() };
        Ok(Self { client: iii_sdk::register_worker(url, options), sockets: Sockets::default() })
    }

    pub fn url(&self) -> &str {
        self.client.address()
    }

    pub async fn call(
        &self,
        function: &str,
        payload: Value,
        patience: Duration,
    ) -> Result<Value, Error> {
        let timeout_ms = u64::try_from(patience.as_millis()).ok();
        self.client
            .trigger(TriggerRequest { timeout_ms, ..TriggerRequest::new(function, payload) })
            .await
    }

    pub async fn first_connection(&self) {
        if timeout(PATIENCE, self.connection()).await.is_err() {
            tracing::warn!(
                "no iii engine answers at {}; still trying. Start one with `iii`, or run the \
                 board without one: `kanban serve`",
                self.url()
            );
            self.connection().await;
        }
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
        match self.call("kanban::config::info", json!({}), ANSWER_WITHIN).await {
            Ok(info) => Err(anyhow!(
                "a worker on {} already serves the board {}. {ONE_PER_NAMESPACE}",
                self.url(),
                info["board_file"]
            )),
            Err(_) => Ok(()),
        }
    }

    /// Resolves if the engine turns this worker away, which the SDK only notes.
    pub async fn refusal(&self) -> anyhow::Error {
        loop {
            if let Some(cause) = self.client.fatal_error() {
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
        let client = self.client.clone();
        timeout(ANSWER_WITHIN, tokio::task::spawn_blocking(move || client.shutdown())).await.ok();
    }

    fn is_connected(&self) -> bool {
        self.client.get_connection_state() == IIIConnectionState::Connected
    }
}
