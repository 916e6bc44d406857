//! Calls the worker through its engine, for the commands.
//!
//! It speaks the engine's protocol itself: the SDK would start telemetry, write to the home
//! folder, and answer a lost connection by reconnecting in silence.

use std::env;
use std::fmt::Display;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::handshake::client::Request;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{MaybeTlsStream, WebSocketStream, connect_async_with_config};

use super::Generation;
use crate::api;
use crate::error::{CallFailure, Code, Error, Reason, Result};
use crate::text::given;
use crate::tokens;

/// Engine 0.23 notes a call only after passing it on, and drops a reply that comes in between.
/// After each of these silences a harmless call is sent again; the first answer counts.
pub(super) const SILENCES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(3)];

/// The argument in which an attempt shows its token. An engine has no header to pass on.
pub(super) const TOKEN_FIELD: &str = "_token";

type Socket = WebSocketStream<MaybeTlsStream<TcpStream>>;

pub struct EngineClient {
    pub generation: Generation,
    socket: Socket,
    url: String,
    namespace: Option<String>,
}

impl EngineClient {
    pub async fn connect(url: &str, namespace: Option<String>) -> Result<Self> {
        let config = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
        let unreachable = |cause: &dyn Display| {
            Error::unavailable(format!("cannot reach the board's engine at {url}: {cause}"))
                .advising("; start it with `iii`")
                .because(Reason::Unreachable)
        };
        let request = handshake(url).map_err(|cause| unreachable(&cause))?;
        let connected = connect_async_with_config(request, Some(config), true).await;
        let (mut socket, _) = connected.map_err(|cause| unreachable(&cause))?;
        // A call sent after the engine's greeting acknowledges it. Engine 0.23 holds the reply
        // back until then, which would otherwise take 40 ms.
        let greeting = next_frame(&mut socket).await.ok_or_else(|| unreachable(&"it hung up"))?;
        if greeting["type"] == "error" {
            let message =
                format!("the engine at {url} refuses the connection: {}", greeting["error"]);
            return Err(Error::new(Code::Forbidden, message));
        }
        let generation = Generation::greeting_with(&greeting);
        Ok(Self { generation, socket, url: url.into(), namespace })
    }

    pub async fn call(&mut self, function: &str, payload: &Value) -> Result<Value, CallFailure> {
        let mut call =
            json!({ "type": "invokefunction", "function_id": function, "data": payload });
        if let Some(token) = tokens::from_environment().filter(|token| tokens::is_of_attempt(token))
        {
            call["data"][TOKEN_FIELD] = json!(token);
        }
        if let Some(namespace) = &self.namespace {
            call["namespace"] = json!(namespace);
        }
        let is_harmless = api::find(function).is_ok_and(|known| known.is_repeatable(payload));
        let silences = SILENCES.into_iter().filter(|_| is_harmless).chain([Duration::MAX]);
        let mut tries = Vec::new();
        for silence in silences {
            call["invocation_id"] = json!(uuid::Uuid::new_v4().to_string());
            tries.push(call["invocation_id"].clone());
            if self.socket.send(Message::text(call.to_string())).await.is_err() {
                break;
            }
            let Ok(reply) = timeout(silence, self.reply_to(&tries)).await else { continue };
            let Some(mut reply) = reply else { break };
            return match reply["error"].take() {
                Value::Null => Ok(reply["result"].take()),
                error => Err(self.failure(&error)),
            };
        }
        Err(CallFailure::Lost(Error::unavailable(format!(
            "lost the connection to the board's engine at {}",
            self.url
        ))))
    }

    /// Without a farewell, the engine would log a broken connection.
    pub async fn leave(mut self) {
        self.socket.close(None).await.ok();
    }

    async fn reply_to(&mut self, tries: &[Value]) -> Option<Value> {
        loop {
            let frame = next_frame(&mut self.socket).await?;
            if frame["type"] == "invocationresult" && tries.contains(&frame["invocation_id"]) {
                return Some(frame);
            }
        }
    }

    /// The worker's own error, or else the engine's word that the worker is not there.
    fn failure(&self, error: &Value) -> CallFailure {
        if let Ok(mut answer) = serde_json::from_value::<Error>(error.clone()) {
            let details = error["stacktrace"].as_str().unwrap_or_default();
            answer.details = serde_json::from_str(details).unwrap_or_default();
            return answer.into();
        }
        let said = error["message"].as_str().unwrap_or_default();
        let cause = Error::unavailable(format!(
            "the kanban worker does not answer on {}: {said}",
            self.url
        ));
        if error["code"] == "function_not_found" {
            CallFailure::NotRun(cause)
        } else {
            CallFailure::Lost(cause)
        }
    }
}

/// With the token that the SDKs send too.
fn handshake(url: &str) -> anyhow::Result<Request> {
    let mut request = url.into_client_request()?;
    if let Some(token) = given(&env::var("III_TOKEN").ok()) {
        request.headers_mut().insert("authorization", format!("Bearer {token}").parse()?);
    }
    Ok(request)
}

async fn next_frame(socket: &mut Socket) -> Option<Value> {
    let frame = socket.next().await?.ok()?;
    Some(serde_json::from_slice(&frame.into_data()).unwrap_or_default())
}
