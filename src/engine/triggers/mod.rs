//! An engine that has triggers, through SDK 0.25.
#![allow(deprecated, reason = "SDK 0.25 deprecates triggers, the only events that engine 0.23 has")]

mod events;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures_util::TryFutureExt;
use iii_sdk::protocol::{RegisterTriggerInput, TriggerRequest};
use iii_sdk::runtime::{IIIConnectionState, WorkerMetadata};
use iii_sdk::trigger::Trigger;
use iii_sdk::{Error, IIIClient, InitOptions, RegisterFunction};
use parking_lot::Mutex;
use serde_json::{Value, json};

use super::outbox::Outbox;
use super::sdk::{Failure, Handler, Sdk, WORKER_NAME};
use crate::api::{Function, Service};

const ANSWER_WITHIN: Duration = Duration::from_secs(5);

pub struct Triggers {
    client: IIIClient,
    /// The worker's own bindings, by what they are for.
    bindings: Mutex<HashMap<&'static str, Trigger>>,
}

impl Triggers {
    pub fn connect(url: &str) -> Self {
        let metadata = WorkerMetadata {
            name: WORKER_NAME.into(),
            version: env!("CARGO_PKG_VERSION").into(),
            description: Some(env!("CARGO_PKG_DESCRIPTION").into()),
            ..WorkerMetadata::default()
        };
        let options = InitOptions { metadata: Some(metadata), ..InitOptions::default() };
        Self { client: iii_sdk::register_worker(url, options), bindings: Mutex::default() }
    }

    fn bind(&self, subject: &'static str, binding: RegisterTriggerInput) {
        match self.client.register_trigger(binding) {
            Ok(bound) => {
                let mut bindings = self.bindings.lock();
                bindings.insert(subject, bound).inspect(Trigger::unregister);
            }
            Err(cause) => tracing::warn!("cannot bind a trigger for {subject}: {cause}"),
        }
    }
}

#[async_trait]
impl Sdk for Triggers {
    fn is_connected(&self) -> bool {
        self.client.get_connection_state() == IIIConnectionState::Connected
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
        let call = TriggerRequest { timeout_ms, ..TriggerRequest::new(function, payload) };
        self.client.trigger(call).await.map_err(|cause| Failure {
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
        let config = json!({ "configuration_id": id, "event_types": ["configuration:updated"] });
        let binding =
            RegisterTriggerInput::new("configuration", "kanban::on-config-change", config);
        self.bind("the settings", binding);
    }

    fn offer_asset(&self, path: &'static str) {
        let trigger = if path.ends_with(".css") { "console:style" } else { "console:script" };
        let config = json!({ "path": path });
        self.bind(path, RegisterTriggerInput::new(trigger, "kanban::ui-content", config));
    }

    /// An engine without triggers drops their frames in silence, but also cannot be asked about them.
    async fn attend(&self, service: &Service) {
        let request = json!({ "id": "kanban:change" });
        let answer = self.call("engine::triggers::info", request, ANSWER_WITHIN).await;
        let lack = "engine: it has no triggers and announces no observers (observe.v2), so no \
                    event is sent, no console gets the pages, and new settings need a restart";
        let is_lacking = answer.is_err_and(|failure| failure.is("function_not_found"));
        service.hub.report_lacks(is_lacking.then(|| lack.into()).into_iter().collect());
    }

    /// Subscribers that leave meanwhile are never reported; the others are offered again.
    fn note_loss(&self, service: &Service) {
        service.hub.clear();
    }
}
