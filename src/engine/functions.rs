//! Registers the table's functions with the engine.

use std::sync::Arc;

use futures_util::FutureExt;
use serde_json::Value;
use tokio::runtime::Handle;

use super::client::TOKEN_FIELD;
use super::link::Link;
use crate::api::{self, Service};
use crate::board::rules::Caller;
use crate::error::Result;

pub fn register(link: &Arc<Link>, service: &Arc<Service>) {
    for function in api::functions() {
        let (connection, service, runtime) = (link.clone(), service.clone(), Handle::current());
        let handler = move |mut payload| {
            // The SDK's one thread also drives the socket, so the call runs on our runtime.
            let reply = caller_of(&mut payload, &service).map(|caller| {
                let _inside = runtime.enter();
                service.call(caller, function, payload)
            });
            connection.sockets.acknowledge();
            async { reply?.await }.boxed()
        };
        link.sdk().register(function, Box::new(handler));
    }
}

fn caller_of(payload: &mut Value, service: &Service) -> Result<Caller> {
    match payload.as_object_mut().and_then(|fields| fields.shift_remove(TOKEN_FIELD)) {
        Some(Value::String(token)) => service.attempt_with(&token),
        _ => Ok(Caller::Engine),
    }
}
