//! `kanban::batch`: the table's writes, run one after the other on one draft.

mod names;
mod results;

use std::sync::LazyLock;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use xxhash_rust::xxh3::xxh3_64;

use super::arguments::{Signature, parse};
use super::function::{Kind, MakeRule, Values, schema};
use super::{Audience, Function, find, functions};
use crate::board::people::People;
use crate::board::reads::news::NewsItem;
use crate::board::rules::Caller;
use crate::board::{Draft, Id};
use crate::error::{Code, Error, Result};
use crate::store::Snapshot;
use crate::text::given;
use names::Names;
pub use results::CallResult;
use results::Made;

pub const MOST_CALLS: usize = 1000;
const MOST_WARNINGS: usize = 20;

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Batch {
    /// The writes, in order, each {function, args, as?}. Where an argument refers to a ticket,
    /// "$name" means the ticket of the earlier call with as: "name".
    #[schemars(with = "Vec<BatchCall>")]
    pub calls: Vec<Value>,
    /// Who acts in each call that names nobody: your agent profile id. Default "user".
    pub actor: Option<String>,
    /// true: answer as if the calls were made, and write nothing.
    #[serde(default)]
    pub dry_run: bool,
    /// true: answer with an undo_id, by which a person can take the batch back.
    #[serde(default)]
    pub undoable: bool,
    /// Makes a retry safe: the same key has no second effect, and returns the same tickets.
    pub idempotency_key: Option<String>,
}

impl Batch {
    pub fn of<C: super::Call + Serialize>(calls: impl IntoIterator<Item = C>) -> Self {
        let calls = calls.into_iter().map(|args| json!({ "function": C::FUNCTION, "args": args }));
        Self { calls: calls.collect(), ..Self::default() }
    }
}

#[derive(Deserialize, JsonSchema)]
struct BatchCall {
    /// Such as kanban::ticket::create, or just ticket::create.
    function: String,
    /// That function's arguments.
    args: Option<Map<String, Value>>,
    /// A name by which later calls can refer to this call's ticket.
    #[serde(rename = "as")]
    name: Option<String>,
}

/// A batch takes any write but batch, attachment::add, ticket::redact and board::undo, and through
/// an engine none for people. Each call sees what the earlier ones did, and events fire after the
/// commit. A failure has the failing call's code, and its message starts with `calls[N]`. A retry
/// fails with CLAIM_LOST if a ticket that the batch claimed has another claim by then.
///
/// An undoable batch cannot ask or answer a question, change a comment or remove a file. Its undo
/// also works after a restart. That deletes the tickets that it created, and its comments unless
/// they have a reply, and neither counts in the metrics.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct BatchReply {
    /// Each call's reply, with its ticket's row as it is after the whole batch.
    pub results: Vec<CallResult>,
    /// Those of the warnings that are about one call.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub call_warnings: Vec<CallWarning>,
    /// The keys of the done or canceled tickets that it opens again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub reopened: Vec<String>,
    /// For kanban::board::undo. Absent if nothing was changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undo_id: Option<Id>,
    /// Nothing was written.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    dry_run: bool,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct CallWarning {
    /// Its place in calls, from 0.
    pub call: usize,
    pub warning: String,
}

/// A batch whose calls have been read, so that only their rules can still refuse it.
pub struct Plan {
    request: Batch,
    calls: Vec<PlannedCall>,
    /// Tells a retry from other calls under the same key.
    digest: Id,
}

struct PlannedCall {
    function: &'static Function,
    rule: &'static MakeRule,
    values: Values,
    strangers: Vec<String>,
    name: Option<String>,
}

pub fn plan(caller: &Caller, snapshot: &Snapshot, mut request: Batch) -> Result<Plan> {
    let sent = std::mem::take(&mut request.calls);
    if sent.len() > MOST_CALLS {
        let message =
            format!("calls is too large: {} entries, and at most {MOST_CALLS} fit", sent.len());
        return Err(Error::new(Code::TooLarge, message));
    }
    let calls = sent.into_iter().enumerate().map(|(index, call)| {
        PlannedCall::read(call, caller, snapshot.state.board.people(), given(&request.actor))
            .map_err(|error| failed(index, error))
    });
    let calls: Vec<PlannedCall> = calls.try_collect()?;
    let content = calls.iter().map(|call| (call.function.id, &call.values)).collect_vec();
    let digest = format!("{:016x}", xxh3_64(json!(content).to_string().as_bytes()));
    Ok(Plan { request, calls, digest: digest.as_str().into() })
}

pub fn run(draft: &mut Draft<'_>, plan: &Plan) -> Result<BatchReply> {
    let dry_run = plan.request.dry_run;
    let reply = if dry_run { draft.rehearse(|copy| plan.apply(copy)) } else { plan.apply(draft) }?;
    let warnings =
        reply.call_warnings.iter().map(|noted| format!("calls[{}]: {}", noted.call, noted.warning));
    draft.warnings.extend(warnings);
    Ok(reply)
}

impl Plan {
    fn apply(&self, draft: &mut Draft<'_>) -> Result<BatchReply> {
        let mut call_warnings = Vec::new();
        let Batch { actor, idempotency_key, dry_run, undoable, .. } = &self.request;
        let undo_id = undoable.then(|| draft.undo_id(actor, idempotency_key));
        let made = draft.batch_once(actor, idempotency_key, &self.digest, |draft| {
            let made;
            (made, call_warnings) = match &undo_id {
                Some(id) => draft.undoably(id, |draft| self.make(draft))?,
                None => self.make(draft)?,
            };
            Ok((made.iter().find_map(Made::ticket).cloned(), made))
        })?;
        Ok(BatchReply {
            results: made.iter().map(|made| made.result(draft)).try_collect()?,
            call_warnings,
            reopened: draft.reopened(),
            undo_id: undo_id.filter(|id| !dry_run && draft.can_undo(id)),
            dry_run: *dry_run,
        })
    }

    fn make(&self, draft: &mut Draft<'_>) -> Result<(Vec<Made>, Vec<CallWarning>)> {
        let (mut names, mut made, mut warnings) = (Names::default(), Vec::new(), Vec::new());
        let mut news = Vec::new();
        for (index, call) in self.calls.iter().enumerate() {
            let (outcome, noted) =
                call.make(draft, &mut names, &mut news).map_err(|error| failed(index, error))?;
            warnings.extend(noted.into_iter().map(|warning| (index, warning)));
            made.push(outcome);
        }
        // An ignored argument must not be crowded out by advice.
        let strangers = (0..).zip(&self.calls).flat_map(|(index, call)| {
            call.strangers.iter().map(move |warning| (index, warning.clone()))
        });
        let shown = strangers.chain(warnings).take(MOST_WARNINGS);
        let shown = shown.map(|(call, warning)| CallWarning { call, warning }).collect();
        draft.news = news;
        let claims = made.iter_mut().zip(&self.calls);
        claims
            .filter(|(_, call)| call.function.id == "kanban::ticket::claim")
            .for_each(|(made, _)| made.note_claim(draft));
        Ok((made, shown))
    }
}

impl PlannedCall {
    fn read(sent: Value, caller: &Caller, people: &People, actor: Option<&str>) -> Result<Self> {
        static SIGNATURE: LazyLock<Signature> =
            LazyLock::new(|| Signature::new(&schema::<BatchCall>()));
        let call: BatchCall = parse(SIGNATURE.read(sent)?.refuse_strangers()?.values)?;
        let name = call.function.trim().trim_start_matches("kanban::");
        let function = find(&format!("kanban::{name}"))?;
        // An engine checks an agent's permission for the batch, and cannot see into it.
        let is_admitted = |function: &Function| {
            function.audience == Audience::Agents || !matches!(caller, Caller::Engine)
        };
        let Kind::Write(rule) = &function.kind else {
            let writes = functions().iter().filter(|other| matches!(other.kind, Kind::Write(_)));
            let ids = writes.filter(|write| is_admitted(write)).map(|write| write.id);
            return Err(Error::invalid(format!(
                "invalid function: a batch cannot run {} (use one of: {})",
                function.id,
                ids.format(", ")
            )));
        };
        if !is_admitted(function) {
            let message = format!(
                "{} is for people, and through an engine a batch runs only what agents may call",
                function.id
            );
            return Err(Error::new(Code::Forbidden, message));
        }
        let mut sent = call.args.unwrap_or_default();
        function.sign(&mut sent, actor);
        let arguments = function.admit(caller, people, sent.into())?;
        let (values, strangers) = (arguments.values, arguments.strangers);
        Ok(Self { function, rule, values, strangers, name: given(&call.name).map(str::to_owned) })
    }

    /// What the call made, and its warnings. Its news is for the whole batch, and for no receipt.
    fn make(
        &self,
        draft: &mut Draft<'_>,
        names: &mut Names,
        news: &mut Vec<NewsItem>,
    ) -> Result<(Made, Vec<String>)> {
        let mut values = self.values.clone();
        names.expand(self.function, &mut values)?;
        values.insert("ticket".into(), "summary".into());
        let mut reply = (self.rule)(values)?(draft)?();
        if let Some(told) = reply.as_object_mut().and_then(|fields| fields.shift_remove("news")) {
            news.extend(Vec::deserialize(told).map_err(Error::internal)?);
        }
        let (made, warnings) = Made::read(reply)?;
        if let Some(name) = &self.name {
            names.give(name, made.ticket())?;
        }
        Ok((made, warnings))
    }
}

fn failed(index: usize, error: Error) -> Error {
    let message = format!("calls[{index}] failed, so nothing was written: {}", error.message);
    Error { message, ..error }.with(|details| details.call = Some(index))
}
