//! An engine that has observers, through SDK 0.26.

mod args;
mod events;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::TryFutureExt;
use iii_sdk_observers::runtime::{IIIConnectionState, WorkerMetadata};
use iii_sdk_observers::{
    CallRequest, Deliver, Error, IIIClient, InitOptions, ObserverHandle, ObserverState,
    RegisterFunction, Source,
};
use parking_lot::{Mutex, MutexGuard};
use serde_json::{Value, json};

use super::outbox::Outbox;
use super::sdk::{Failure, Handler, Sdk, WORKER_NAME};
use crate::api::{Function, Service};

const SETTINGS: &str = "configuration::on-updated";
const ASSETS: &str = "console::ui::asset";
const LOOK_EVERY: Duration = Duration::from_secs(1);

pub struct Observers {
    client: IIIClient,
    /// The worker's own observers: that of the settings, and one for each asset's path.
    own: Mutex<BTreeMap<&'static str, ObserverHandle>>,
}

impl Observers {
    pub fn connect(url: &str) -> Self {
        let metadata = WorkerMetadata {
            name: WORKER_NAME.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: Some(env!("CARGO_PKG_DESCRIPTION").into()),
            ..WorkerMetadata::default()
        };
        let options = InitOptions { metadata: Some(metadata), ..InitOptions::default() };
        Self { client: iii_sdk_observers::register_worker(url, options), own: Mutex::default() }
    }

    fn observe(&self, subject: &'static str, source: Source, target: &str) {
        if let Some(former) = self.own().insert(subject, self.client.observe(source, target)) {
            tokio::spawn(async move { former.dispose().await });
        }
    }

    fn own(&self) -> MutexGuard<'_, BTreeMap<&'static str, ObserverHandle>> {
        self.own.lock()
    }
}

#[async_trait]
impl Sdk for Observers {
    fn is_connected(&self) -> bool {
        is_connected(&self.client)
    }

    fn refusal(&self) -> Option<String> {
        self.client.fatal_error().map(|cause| cause.to_string())
    }

    fn namespace(&self) -> Option<String> {
        self.client.namespace()
    }

    async fn call(
        &self,
        function: &str,
        payload: Value,
        patience: Duration,
    ) -> Result<Value, Failure> {
        let timeout_ms = u64::try_from(patience.as_millis()).ok();
        let call = CallRequest { timeout_ms, ..CallRequest::new(function, payload) };
        self.client.call(call).await.map_err(|cause| Failure {
            message: cause.to_string(),
            code: if let Error::Remote { code, .. } = cause { Some(code) } else { None },
        })
    }

    fn shut_down(&self) {
        self.client.shutdown();
    }

    fn register(&self, function: &Function, handler: Handler) {
        // Only this variant keeps its code. An engine carries no details, but it does a stack trace.
        let answer = move |payload: Value| {
            handler(payload).map_err(|error| Error::Remote {
                code: error.code.to_string(),
                message: error.message,
                stacktrace: Some(json!(error.details).to_string()),
            })
        };
        let mut registration = RegisterFunction::new_async(answer)
            .description(function.description)
            .request_format(function.request_schema())
            .response_format(function.response_schema());
        if let Some(metadata) = function.metadata() {
            registration = registration.metadata(metadata);
        }
        self.client.register_function(function.id, registration);
    }

    fn provide_events(&self, service: &Arc<Service>, outbox: &Outbox) {
        events::provide(&self.client, &service.hub, outbox);
    }

    fn follow_settings(&self, id: &str) {
        let filters = json!({
            "input.id": { "$eq": id },
            "input.event_type": { "$eq": "configuration:updated" },
        });
        let source = Source::function(SETTINGS).filters(filters).deliver(Deliver::Output);
        self.observe(SETTINGS, source, "kanban::on-config-change");
    }

    fn offer_asset(&self, path: &'static str) {
        let kind = if path.ends_with(".css") { "style" } else { "script" };
        let source = Source::function(ASSETS).args(json!({ "kind": kind, "path": path }));
        self.observe(path, source, "kanban::ui-content");
    }

    async fn attend(&self, service: &Service) {
        loop {
            let lacks = self.own().iter().filter_map(|(subject, own)| lack(subject, own)).collect();
            service.hub.report_lacks(lacks);
            tokio::time::sleep(LOOK_EVERY).await;
        }
    }

    /// The SDK compares the observers after a reconnect, and reports those that have left.
    fn note_loss(&self, _: &Service) {}
}

fn is_connected(client: &IIIClient) -> bool {
    client.get_connection_state() == IIIConnectionState::Connected
}

/// An asset that only waits is none: many engines run without a console.
fn lack(subject: &str, observer: &ObserverHandle) -> Option<String> {
    let reason = || observer.reason().map(|reason| format!("{}: {}", reason.code, reason.message));
    match (subject, observer.state()) {
        (_, ObserverState::Active) => None,
        (SETTINGS, _) => Some(format!(
            "engine: cannot observe {SETTINGS} ({}), so new settings need a restart",
            reason().unwrap_or_else(|| "nothing provides it".into())
        )),
        (path, ObserverState::Error | ObserverState::Disposed) => Some(format!(
            "engine: {ASSETS} refused {path} ({}), so the console lacks the pages",
            reason().unwrap_or_default()
        )),
        _ => None,
    }
}
