//! One row of the table. Where its handler runs, and who may call it, follow from the row.

use std::marker::PhantomData;
use std::sync::{Arc, OnceLock};

use futures_util::future::{BoxFuture, FutureExt};
use schemars::{JsonSchema, schema_for};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Service;
use super::arguments::{Arguments, Signature, parse};
use crate::board::Draft;
use crate::board::people::People;
use crate::board::reads::news::NewsItem;
use crate::board::reads::view::TicketDetail;
use crate::board::rules::callers::Caller;
use crate::board::rules::create::Similar;
use crate::board::rules::limits;
use crate::board::ticket::USER;
use crate::error::{Error, Result};
use crate::store::Snapshot;
use crate::text;

/// The argument by which a command says that an agent makes this write, with a person's token.
pub const BY_AGENT: &str = "_by_agent";

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Audience {
    /// Agents may call it without asking, and so may people.
    Agents,
    People,
    /// The console, the configuration worker and `kanban run`.
    Internal,
}

/// How a handler reaches the board, and so the thread that it runs on.
pub(super) enum Kind {
    /// Reads one ticket, on an async worker.
    Read(Query),
    /// May pass over the whole board, on the blocking pool.
    Scan(Query),
    /// Makes a rule for the writer thread.
    Write(MakeRule),
    /// A write that does its slow work first, on the blocking pool.
    Staged(Stage),
    /// May wait, and asks the service for what it needs.
    Async(Task),
}

/// Arguments that a signature has read.
pub(super) type Values = Map<String, Value>;
pub(super) type MakeRule = Box<dyn Fn(Values) -> Result<Rule> + Send + Sync>;
type Stage = Box<dyn Fn(&Caller, &Snapshot, Values) -> Result<Rule> + Send + Sync>;
type Query = Box<dyn Fn(&Snapshot, Values) -> Result<Value> + Send + Sync>;
type Task =
    Box<dyn Fn(Arc<Service>, Caller, Values) -> BoxFuture<'static, Result<Value>> + Send + Sync>;
pub(super) type Rule = Box<dyn Fn(&mut Draft<'_>) -> Result<LazyReply> + Send>;
/// Becomes JSON once it has left the writer thread.
pub(super) type LazyReply = Box<dyn FnOnce() -> Value + Send>;

pub trait Request: DeserializeOwned + JsonSchema + Send + Sync + 'static {}
impl<T: DeserializeOwned + JsonSchema + Send + Sync + 'static> Request for T {}

pub trait Reply: Serialize + JsonSchema + Send + 'static {}
impl<T: Serialize + JsonSchema + Send + 'static> Reply for T {}

/// A request, with what its row of the table says of it. Clients call by this.
pub trait Call {
    const FUNCTION: &'static str;
    type Reply;
}

/// The start of a row, which holds its handler to these types.
pub struct Row<Q, A> {
    id: &'static str,
    audience: Audience,
    types: PhantomData<fn(Q) -> A>,
}

pub struct Function {
    pub id: &'static str,
    pub description: &'static str,
    pub audience: Audience,
    pub(super) kind: Kind,
    extra_metadata: Option<Value>,
    /// Not kept: the schemas of all functions take 10 MB, and an SDK holds them already.
    request: fn() -> Value,
    response: fn() -> Value,
    /// Made on first use: a command such as the hook needs few of them, if any.
    signature: OnceLock<Signature>,
    forbidden_alias: Option<&'static str>,
    is_idempotent: bool,
    is_for_owner: bool,
}

/// A write's own arguments, and those that all writes share.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Write<T> {
    #[serde(flatten)]
    pub change: T,
    /// summary: answer with the ticket's row instead of its whole history. Default full.
    ticket: Option<TicketDetail>,
    /// true: the same as ticket: "summary".
    compact: Option<bool>,
}

impl<T> Write<T> {
    pub fn of(change: T) -> Self {
        Self { change, ticket: None, compact: None }
    }

    pub fn detail(&self) -> TicketDetail {
        let compact = (self.compact == Some(true)).then_some(TicketDetail::Summary);
        self.ticket.or(compact).unwrap_or_default()
    }
}

/// A write's own reply, and what all writes add to it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Written<T> {
    #[serde(flatten)]
    pub reply: T,
    /// For the holder of the claim: what others did on the ticket since your last write.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub news: Vec<NewsItem>,
    /// Added once the reply is JSON, since its own part may have some too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub warnings: Vec<String>,
    /// Only of a new ticket.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(skip)]
    pub similar: Vec<Similar>,
}

impl<Q: Request, A: Reply> Row<Q, A> {
    pub fn new(id: &'static str, audience: Audience) -> Self {
        Self { id, audience, types: PhantomData }
    }

    pub fn read(self, handler: fn(&Snapshot, Q) -> Result<A>) -> Function {
        Function::new::<Q, A>(self.id, self.audience, Kind::Read(query(handler)))
    }

    pub fn scan(self, handler: fn(&Snapshot, Q) -> Result<A>) -> Function {
        Function::new::<Q, A>(self.id, self.audience, Kind::Scan(query(handler)))
    }

    pub fn write(self, handler: fn(&mut Draft<'_>, &Q, TicketDetail) -> Result<A>) -> Function {
        let make = move |values| -> Result<Rule> {
            let request: Write<Q> = parse(values)?;
            Ok(rule(move |draft| handler(draft, &request.change, request.detail())))
        };
        Function::new::<Write<Q>, Written<A>>(self.id, self.audience, Kind::Write(Box::new(make)))
    }

    pub fn staged<P: Send + 'static>(
        self,
        prepare: fn(&Caller, &Snapshot, Q) -> Result<P>,
        handler: fn(&mut Draft<'_>, &P) -> Result<A>,
    ) -> Function {
        let stage: Stage = Box::new(move |caller, snapshot, values| {
            let prepared = prepare(caller, snapshot, parse(values)?)?;
            Ok(rule(move |draft| handler(draft, &prepared)))
        });
        Function::new::<Q, Written<A>>(self.id, self.audience, Kind::Staged(stage))
    }

    /// A write that is about no one ticket's row, and so is not for a batch.
    pub fn alone(self, handler: fn(&mut Draft<'_>, &Q) -> Result<A>) -> Function {
        self.staged(|_, _, request| Ok(request), handler)
    }

    pub fn asynchronous<F>(self, handler: fn(Arc<Service>, Q) -> F) -> Function
    where
        F: Future<Output = Result<A>> + Send + 'static,
    {
        self.with_caller(move |service, _, request| handler(service, request))
    }

    /// The same, for a handler that has to know who calls.
    pub fn with_caller<F>(
        self,
        handler: impl Fn(Arc<Service>, Caller, Q) -> F + Copy + Send + Sync + 'static,
    ) -> Function
    where
        F: Future<Output = Result<A>> + Send + 'static,
    {
        let run = move |service, caller, values| {
            async move { Ok(json!(handler(service, caller, parse(values)?).await?)) }.boxed()
        };
        Function::new::<Q, A>(self.id, self.audience, Kind::Async(Box::new(run)))
    }
}

impl Function {
    fn new<Q: JsonSchema, A: JsonSchema>(id: &'static str, audience: Audience, kind: Kind) -> Self {
        Self {
            id,
            description: "",
            audience,
            kind,
            extra_metadata: None,
            request: schema::<Q>,
            response: response_schema::<A>,
            signature: OnceLock::new(),
            forbidden_alias: None,
            is_idempotent: false,
            is_for_owner: false,
        }
    }

    pub fn described(self, description: &'static str) -> Self {
        Self { description, ..self }
    }

    pub fn with_metadata(self, metadata: Value) -> Self {
        Self { extra_metadata: Some(metadata), ..self }
    }

    /// What an engine is told besides the schemas.
    pub fn metadata(&self) -> Option<Value> {
        let mut metadata = self.extra_metadata.clone();
        if self.audience == Audience::Internal {
            metadata.get_or_insert_default()["internal"] = true.into();
        }
        metadata
    }

    /// A write that needs no key to be sent again.
    pub fn idempotent(self) -> Self {
        Self { is_idempotent: true, ..self }
    }

    /// It starts a program under the owner's account, or says who is a person.
    pub fn for_owner(self) -> Self {
        Self { is_for_owner: true, ..self }
    }

    pub fn without_alias(self, alias: &'static str) -> Self {
        Self { forbidden_alias: Some(alias), ..self }
    }

    /// Whether a second call with these arguments changes nothing more than the first did.
    pub fn is_repeatable(&self, payload: &Value) -> bool {
        match self.kind {
            Kind::Read(_) | Kind::Scan(_) => true,
            // Those that change something are for people.
            Kind::Async(_) => self.audience != Audience::People,
            Kind::Write(_) | Kind::Staged(_) => {
                self.is_idempotent || self.takes_key() && payload["idempotency_key"].is_string()
            }
        }
    }

    pub fn takes_key(&self) -> bool {
        self.signature().parameter("idempotency_key").is_some()
    }

    /// Whether it writes, and records who did.
    pub fn is_signed(&self) -> bool {
        matches!(self.kind, Kind::Write(_) | Kind::Staged(_))
            && self.signature().parameter("actor").is_some()
    }

    /// Names `actor` in a write that names nobody. On a read the same name would be a filter.
    pub fn sign(&self, sent: &mut Map<String, Value>, actor: Option<&str>) {
        const NAMES: [&str; 2] = ["actor", "author"];
        let is_given = |name: &&str| {
            sent.get(*name).is_some_and(|value| text::given(&text::of_scalar(value)).is_some())
        };
        if let Some(actor) = actor.filter(|_| self.is_signed() && !NAMES.iter().any(is_given)) {
            sent.retain(|name, _| !NAMES.contains(&name.as_str()));
            sent.insert("actor".into(), actor.into());
        }
    }

    pub fn request_schema(&self) -> Value {
        (self.request)()
    }

    pub fn response_schema(&self) -> Value {
        (self.response)()
    }

    pub fn signature(&self) -> &Signature {
        self.signature.get_or_init(|| {
            let mut signature = Signature::new(&self.request_schema());
            self.forbidden_alias.inspect(|alias| signature.forbid_alias(alias));
            signature
        })
    }

    /// Reads the arguments, unless the caller may not send them.
    pub(super) fn admit(
        &self,
        caller: &Caller,
        people: &People,
        mut payload: Value,
    ) -> Result<Arguments> {
        if self.is_for_owner && !matches!(caller, Caller::Owner) {
            let problem =
                format!("only the board's owner may call {}, through `kanban serve`", self.id);
            return Err(Error::forbidden(problem));
        }
        if self.audience != Audience::Agents {
            caller.expect_no_attempt(&format!("call {}, which is for people", self.id))?;
        }
        let is_of_run = self.audience == Audience::Internal;
        if let Some(sent) = payload.as_object_mut().filter(|_| !is_of_run) {
            self.sign(sent, caller.own_name());
        }
        let arguments = self.signature().read(payload)?;
        if let Some(signer) = self.signature().parameter("actor").filter(|_| self.is_signed()) {
            let named = arguments.values.get(&signer.name).and_then(Value::as_str);
            let named = text::given(&named);
            named.map(|actor| limits::name("actor", actor)).transpose()?;
            match named {
                None if is_of_run => {}
                Some(actor) if is_of_run => caller.expect_name_for_run(actor, people)?,
                _ => caller.expect_own_name(named.unwrap_or(USER), people)?,
            }
        }
        Ok(arguments)
    }

    pub(super) async fn call(
        &'static self,
        service: Arc<Service>,
        caller: Caller,
        payload: Value,
    ) -> Result<Value> {
        let caller = if payload[BY_AGENT] == true { caller.into_session() } else { caller };
        let state = service.store.peek().state;
        let Arguments { values, strangers } = self.admit(&caller, state.board.people(), payload)?;
        drop(state);
        let reply = match &self.kind {
            Kind::Read(query) => query(&service.store.read().await?, values)?,
            Kind::Scan(query) => service.scan(move |snapshot| query(snapshot, values)).await?,
            Kind::Write(rule) => service.write(caller, rule(values)?).await?,
            Kind::Staged(stage) => {
                let stager = caller.clone();
                let rule = service.scan(move |snapshot| stage(&stager, snapshot, values)).await?;
                service.write(caller, rule).await?
            }
            Kind::Async(run) => run(service, caller, values).await?,
        };
        Ok(with_warnings(reply, strangers))
    }
}

fn query<Q: Request, A: Reply>(handler: fn(&Snapshot, Q) -> Result<A>) -> Query {
    Box::new(move |snapshot, values| Ok(json!(handler(snapshot, parse(values)?)?)))
}

fn rule<A: Reply>(handler: impl Fn(&mut Draft<'_>) -> Result<A> + Send + 'static) -> Rule {
    Box::new(move |draft| {
        let (reply, news) = (handler(draft)?, std::mem::take(&mut draft.news));
        let reply = Written {
            reply,
            news,
            warnings: Vec::new(),
            similar: std::mem::take(&mut draft.similar),
        };
        let warnings = std::mem::take(&mut draft.warnings);
        Ok(Box::new(move || with_warnings(json!(reply), warnings)))
    })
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
