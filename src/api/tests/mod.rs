//! The rules, through the functions that callers use, on a real folder and a clock that stands.

mod acceptance;
mod alerts;
mod arguments;
mod attachments;
mod batch;
mod briefs;
mod canceled;
mod claims;
mod columns;
mod corrections;
mod decisions;
mod details;
mod edits;
mod feed;
mod found_work;
mod gate;
mod groupings;
mod import;
mod import_again;
mod inbox;
mod indexes;
mod links;
mod lists;
mod metrics;
mod news;
mod people;
mod redactions;
mod reference;
mod replanning;
mod results;
mod routing;
mod runs;
mod search;
mod stuck;
mod undo;
mod verdicts;
mod wip_limits;

use std::sync::atomic::{AtomicI64, Ordering};
use std::sync::{Arc, Mutex};

use async_trait::async_trait;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{FrontEnd, Service, find, triggers};
use crate::app::{self, Site};
use crate::board::Stamp;
use crate::board::rules::Caller;
use crate::error::{Code, Result};
use crate::events::filter::Trigger;
use crate::owner::{Address, Owner};
use crate::tokens::Tokens;

struct Stored(Mutex<Value>);

#[async_trait]
impl FrontEnd for Stored {
    fn configuration_id(&self) -> &str {
        "kanban"
    }

    async fn stored_settings(&self) -> Result<Value, String> {
        Ok(self.0.lock().unwrap().clone())
    }

    async fn directory(&self) -> Option<Result<Value, String>> {
        None
    }
}

struct TestBoard {
    service: Arc<Service>,
    settings: Arc<Stored>,
    clock: Arc<AtomicI64>,
    folder: Arc<TempDir>,
}

/// What a binding has been sent.
struct Heard(Arc<Mutex<Vec<Value>>>);

impl Heard {
    fn take(&self) -> Vec<Value> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// Each as `event key changed-fields`.
    fn lines(&self) -> Vec<String> {
        let line = |event: Value| {
            let fields = column(&event["activity"]["changes"], "field").join(",");
            format!("{} {} {fields}", text(&event["event"]), text(&event["ticket_key"]))
                .trim()
                .to_owned()
        };
        self.take().into_iter().map(line).collect()
    }
}

impl TestBoard {
    async fn new() -> Self {
        Self::with(json!({ "default_status": "todo" })).await
    }

    async fn with_canceled() -> Self {
        let columns = ["backlog", "todo", "in_progress", "in_review", "done", "canceled"];
        Self::with(json!({ "default_status": "todo", "columns": columns })).await
    }

    async fn with(settings: Value) -> Self {
        let clock = Arc::new(AtomicI64::new(1_800_000_000_000));
        Self::open(tempfile::tempdir().unwrap().into(), Stored(settings.into()).into(), clock).await
    }

    async fn open(folder: Arc<TempDir>, settings: Arc<Stored>, clock: Arc<AtomicI64>) -> Self {
        let time = clock.clone();
        let site = Site {
            root: folder.path().into(),
            tokens: Tokens { folder: folder.path().join("state") },
            targets: alerts::targets_in(folder.path()),
            owner: Owner::this_process(Address::Serve { url: "http://127.0.0.1:0".into() }, false),
            front_end: settings.clone(),
            clock: Arc::new(move || Stamp::from_millis(time.load(Ordering::SeqCst))),
        };
        let service = app::open(site, &settings.stored_settings().await.unwrap()).await.unwrap();
        Self { service, settings, clock, folder }
    }

    async fn restart(self) -> Self {
        self.service.stop().await;
        Self::open(self.folder.clone(), self.settings.clone(), self.clock.clone()).await
    }

    async fn configure(&self, settings: Value) {
        *self.settings.0.lock().unwrap() = settings;
        self.service.reload_settings().await;
    }

    fn try_call(
        &self,
        function: &str,
        payload: Value,
    ) -> impl Future<Output = Result<Value>> + use<> {
        self.service.call(Caller::Owner, find(&format!("kanban::{function}")).unwrap(), payload)
    }

    async fn call(&self, function: &str, payload: Value) -> Value {
        let answer = self.try_call(function, payload.clone()).await;
        answer.unwrap_or_else(|error| panic!("{function} {payload}: {error}"))
    }

    /// Returns the message of a call that must fail with `code`.
    async fn refusal(&self, function: &str, payload: Value, code: Code) -> String {
        let error = self.try_call(function, payload.clone()).await.expect_err(&payload.to_string());
        assert_eq!(error.code, code, "{error}");
        error.message
    }

    /// Creates a ticket from each object of the list, titled "Ticket" unless it says otherwise.
    async fn create(&self, tickets: Value) {
        for mut ticket in tickets.as_array().unwrap().clone() {
            ticket.as_object_mut().unwrap().entry("title").or_insert(json!("Ticket"));
            self.call("ticket::create", ticket).await;
        }
    }

    async fn get(&self, id: u32) -> Value {
        self.call("ticket::get", json!({ "id": id })).await
    }

    async fn update(&self, change: Value) -> Value {
        self.call("ticket::update", change).await
    }

    async fn claim(&self, id: u32, actor: &str) -> Value {
        self.call("ticket::claim", json!({ "id": id, "actor": actor })).await["ticket"].take()
    }

    async fn say(&self, id: u32, author: &str, body: &str) -> Value {
        self.call("comment::create", json!({ "id": id, "author": author, "body": body })).await
    }

    /// Asks on the ticket, has `user` answer, and returns the decision.
    async fn settle(&self, id: u32, mut question: Value, mut answer: Value) -> Value {
        question["ticket_id"] = id.into();
        answer["id"] = self.call("decision::ask", question).await["decision"]["id"].take();
        self.call("decision::answer", answer).await["decision"].take()
    }

    fn stored(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("data/kanban/board.json")).unwrap()
    }

    async fn keys(&self, filters: Value) -> Vec<String> {
        column(&self.call("ticket::list", filters).await["tickets"], "key")
    }

    /// Moves the clock, and lets the claims and holds that ran out meanwhile end.
    async fn advance(&self, seconds: i64) {
        self.clock.fetch_add(seconds * 1000, Ordering::SeqCst);
        let lapsed = self.service.store.write(|draft| {
            draft.sound_alarms();
            Ok(())
        });
        lapsed.await.unwrap();
    }

    fn bind(&self, trigger: Trigger, config: Value) -> Heard {
        let heard = Arc::new(Mutex::new(Vec::new()));
        let (sink, filter) = (heard.clone(), triggers::read(trigger, config).unwrap());
        let deliver = Box::new(move |notice: crate::events::payload::Notice| {
            sink.lock().unwrap().push(notice.payload())
        });
        self.service.hub.bind(&uuid::Uuid::new_v4().to_string(), filter, deliver);
        Heard(heard)
    }

    fn watch(&self) -> Heard {
        self.bind(Trigger::Change, json!({}))
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

fn column(rows: &Value, field: &str) -> Vec<String> {
    rows.as_array().into_iter().flatten().map(|row| text(&row[field]).to_owned()).collect()
}
