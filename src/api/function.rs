//! One row of the table, and the three ways in which a handler can reach the board.

use std::sync::{Arc, LazyLock, OnceLock};

use futures_util::future::{BoxFuture, FutureExt};
use schemars::{JsonSchema, schema_for};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Service;
use super::arguments::{self, Signature};
use crate::board::Draft;
use crate::board::view::TicketDetail;
use crate::error::{Error, Result};
use crate::store::Snapshot;

type Handler = Box<
    dyn Fn(Arc<Service>, Map<String, Value>) -> BoxFuture<'static, Result<Value>> + Send + Sync,
>;

pub trait Request: DeserializeOwned + JsonSchema + Send + Sync + 'static {}
impl<T: DeserializeOwned + JsonSchema + Send + Sync + 'static> Request for T {}

pub trait Reply: Serialize + JsonSchema + Send + 'static {}
impl<T: Serialize + JsonSchema + Send + 'static> Reply for T {}

pub struct Function {
    pub id: &'static str,
    pub description: &'static str,
    pub metadata: Option<Value>,
    /// Made on first use: a command such as the hook needs few of them, if any.
    request: LazyLock<Value>,
    response: LazyLock<Value>,
    signature: OnceLock<Signature>,
    forbidden_alias: Option<&'static str>,
    handler: Handler,
}

/// A write's own arguments, and the one that all writes share.
#[derive(Deserialize, JsonSchema)]
struct Write<T> {
    #[serde(flatten)]
    change: T,
    /// summary: answer with the ticket's row instead of its whole history. Default full.
    ticket: Option<TicketDetail>,
}

#[derive(Deserialize, JsonSchema)]
pub struct NoArguments {}

impl Function {
    /// A handler that may wait, and asks the service for what it needs.
    pub fn new<Q: Request, A: Reply, F>(
        id: &'static str,
        handler: impl Fn(Arc<Service>, Q) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<A>> + Send + 'static,
    {
        Self::untyped::<Q, A, _>(id, move |service, request| async move {
            Ok(json!(handler(service, request).await?))
        })
    }

    /// A read of one ticket.
    pub fn read<Q: Request, A: Reply>(
        id: &'static str,
        handler: fn(&Snapshot, Q) -> Result<A>,
    ) -> Self {
        Self::new(id, move |service: Arc<Service>, request| async move {
            handler(&service.store.read().await?, request)
        })
    }

    /// A read that may pass over the whole board, and so gets a thread of its own.
    pub fn scan<Q: Request, A: Reply>(
        id: &'static str,
        handler: fn(&Snapshot, Q) -> Result<A>,
    ) -> Self {
        Self::untyped::<Q, A, _>(id, move |service, request| async move {
            let snapshot = service.store.read().await?;
            let reply =
                tokio::task::spawn_blocking(move || Ok(json!(handler(&snapshot, request)?)));
            reply.await.map_err(Error::internal)?
        })
    }

    /// A write. The handler runs on the writer thread; its reply becomes JSON elsewhere.
    pub fn write<Q: Request, A: Reply>(
        id: &'static str,
        handler: fn(&mut Draft<'_>, &Q, TicketDetail) -> Result<A>,
    ) -> Self {
        Self::untyped::<Write<Q>, A, _>(id, move |service, request| async move {
            let written = service.store.write(move |draft| {
                let reply = handler(draft, &request.change, request.ticket.unwrap_or_default())?;
                Ok((reply, std::mem::take(&mut draft.warnings)))
            });
            let (reply, warnings) = written.await?;
            Ok(with_warnings(json!(reply), warnings))
        })
    }

    fn untyped<Q: Request, A: JsonSchema, F>(
        id: &'static str,
        handler: impl Fn(Arc<Service>, Q) -> F + Copy + Send + Sync + 'static,
    ) -> Self
    where
        F: Future<Output = Result<Value>> + Send + 'static,
    {
        Self {
            id,
            description: "",
            metadata: None,
            request: LazyLock::new(schema::<Q>),
            response: LazyLock::new(response_schema::<A>),
            signature: OnceLock::new(),
            forbidden_alias: None,
            handler: Box::new(move |service, values| {
                async move { handler(service, arguments::parse(values)?).await }.boxed()
            }),
        }
    }

    pub fn described(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    /// Hides the function from agents; `more` joins its metadata.
    pub fn internal(self, mut more: Value) -> Self {
        more["internal"] = true.into();
        Self { metadata: Some(more), ..self }
    }

    pub fn without_alias(self, alias: &'static str) -> Self {
        Self { forbidden_alias: Some(alias), ..self }
    }

    pub fn request_schema(&self) -> &Value {
        &self.request
    }

    pub fn response_schema(&self) -> &Value {
        &self.response
    }

    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let mut signature = Signature::new(&self.request);
            self.forbidden_alias.inspect(|alias| signature.forbid_alias(alias));
            signature
        })
    }

    pub(super) async fn call(&self, service: Arc<Service>, payload: Value) -> Result<Value> {
        let arguments = self.signature().read(payload)?;
        let reply = (self.handler)(service, arguments.values).await?;
        Ok(with_warnings(reply, arguments.strangers))
    }
}

fn with_warnings(mut reply: Value, warnings: Vec<String>) -> Value {
    if let Some(fields) = reply.as_object_mut().filter(|_| !warnings.is_empty()) {
        match fields.entry("warnings").or_insert_with(|| json!([])) {
            Value::Array(earlier) => earlier.extend(warnings.into_iter().map(Value::from)),
            other => *other = warnings.into(),
        }
    }
    reply
}

/// Without the notes that the types carry for this program's maintainers.
pub fn schema<T: JsonSchema>() -> Value {
    let mut schema = schema_for!(T);
    schema.schema.metadata = None;
    json!(schema)
}

fn response_schema<T: JsonSchema>() -> Value {
    let mut schema = schema::<T>();
    if let Some(properties) = schema.get_mut("properties") {
        properties["warnings"] = json!({
            "description": "What was ignored or left undone, although the call succeeded.",
            "type": "array",
            "items": { "type": "string" },
        });
    }
    schema
}
