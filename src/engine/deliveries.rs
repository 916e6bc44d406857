//! Provides the two trigger types, and carries their events to the engine.

use std::sync::Arc;

use async_trait::async_trait;
use iii_sdk::protocol::TriggerRequest;
use iii_sdk::trigger::{TriggerConfig, TriggerHandler};
use iii_sdk::{Dispatch, Error, IIIClient, RegisterTriggerType, TriggerAction};
use serde_json::Value;
use tokio::sync::{mpsc, oneshot};

use super::link::Link;
use crate::api::{Service, triggers};
use crate::events::Hub;
use crate::events::filter::{ChangeConfig, CommentConfig, Trigger};
use crate::events::payload::{ChangeEvent, CommentEvent, Notice};

struct Subscriber {
    function: String,
    namespace: String,
    metadata: Option<Value>,
}

enum Post {
    Delivery(Arc<Subscriber>, Notice),
    Flush(oneshot::Sender<()>),
}

/// One queue for all bindings, so that events leave in commit order. Nothing waits for a
/// subscriber's answer, so a stuck one holds nobody up.
#[derive(Clone)]
pub struct Outbox(mpsc::UnboundedSender<Post>);

impl Outbox {
    /// Returns when everything so far has been handed to the SDK.
    pub async fn flush(&self) {
        let (done, flushed) = oneshot::channel();
        self.0.send(Post::Flush(done)).ok();
        flushed.await.ok();
    }
}

pub fn provide(link: &Link, service: &Service) -> Outbox {
    let (sender, queue) = mpsc::unbounded_channel();
    tokio::spawn(carry(link.client.clone(), queue));
    let outbox = Outbox(sender);
    let registration = |trigger: Trigger| {
        let provider = Provider { trigger, hub: service.hub.clone(), outbox: outbox.clone() };
        RegisterTriggerType::new(trigger.id(), trigger.description(), provider)
    };
    link.client.register_trigger_type_without_warning(
        registration(Trigger::Change)
            .trigger_request_format::<ChangeConfig>()
            .call_request_format::<ChangeEvent>(),
    );
    link.client.register_trigger_type_without_warning(
        registration(Trigger::Comment)
            .trigger_request_format::<CommentConfig>()
            .call_request_format::<CommentEvent>(),
    );
    outbox
}

async fn carry(client: IIIClient, mut queue: mpsc::UnboundedReceiver<Post>) {
    while let Some(post) = queue.recv().await {
        let (subscriber, notice) = match post {
            Post::Delivery(subscriber, notice) => (subscriber, notice),
            Post::Flush(done) => {
                done.send(()).ok();
                continue;
            }
        };
        let call = TriggerRequest::new(&subscriber.function, notice.payload());
        let call = TriggerRequest { action: Some(TriggerAction::Void), ..call };
        let mut call = call.namespace(&subscriber.namespace).dispatch(Dispatch::Remote);
        if let Some(metadata) = &subscriber.metadata {
            call = call.metadata(metadata.clone());
        }
        if let Err(cause) = client.trigger(call).await {
            tracing::warn!("cannot deliver an event to {}: {cause}", subscriber.function);
        }
    }
}

struct Provider {
    trigger: Trigger,
    hub: Arc<Hub>,
    outbox: Outbox,
}

#[async_trait]
impl TriggerHandler for Provider {
    async fn register_trigger(&self, binding: TriggerConfig) -> Result<(), Error> {
        let filter = triggers::read(self.trigger, binding.config).map_err(|error| {
            let (trigger, function) = (self.trigger.id(), &binding.function_id);
            let reason = format!(
                "binding: refused {trigger} for {function} ({}): {}",
                binding.id, error.message
            );
            self.hub.refuse(&binding.id, reason);
            Error::Handler(error.message)
        })?;
        let subscriber = Arc::new(Subscriber {
            function: binding.function_id,
            // Left unsaid, it would mean this worker's namespace.
            namespace: binding.namespace.unwrap_or_else(|| "default".into()),
            metadata: filter.metadata(binding.metadata),
        });
        let outbox = self.outbox.clone();
        let deliver = move |notice| drop(outbox.0.send(Post::Delivery(subscriber.clone(), notice)));
        self.hub.bind(&binding.id, filter, Box::new(deliver));
        Ok(())
    }

    async fn unregister_trigger(&self, binding: TriggerConfig) -> Result<(), Error> {
        self.hub.unbind(&binding.id);
        Ok(())
    }
}
