//! Another worker on the engine: it calls functions, provides them, and binds triggers.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use uuid::Uuid;

use super::wire::{self, Outgoing};
use super::{Failure, PATIENCE, eventually};

type Handler = Box<dyn Fn(Delivery) -> Option<Value> + Send>;

#[derive(Default)]
struct Routes {
    /// By invocation id or binding id.
    answers: HashMap<String, Sender<Value>>,
    functions: HashMap<String, Handler>,
    is_closed: bool,
}

/// Can be shared between threads. It does not reconnect: after a restart, make a new one.
pub struct Client {
    namespace: String,
    outgoing: Outgoing,
    routes: Arc<Mutex<Routes>>,
}

/// A call that reached one of this client's functions.
#[derive(Debug)]
pub struct Delivery {
    pub payload: Value,
    pub metadata: Value,
    pub at: Instant,
}

/// A call whose answer is still to come.
pub struct Pending(Receiver<Value>);

/// A binding and the function that it calls.
pub struct Subscription {
    pub id: String,
    pub function: String,
    trigger: String,
    deliveries: Receiver<Delivery>,
    refusal: Pending,
}

impl Client {
    pub(super) fn connect(port: u16, namespace: &str) -> Option<Self> {
        let (mut incoming, outgoing) = wire::connect(port)?;
        let client = Self { namespace: namespace.into(), outgoing, routes: Arc::default() };
        let (routes, outgoing) = (client.routes.clone(), client.outgoing.clone());
        thread::spawn(move || {
            while let Some(message) = incoming.message() {
                routes.lock().unwrap().receive(message, &outgoing);
            }
            *routes.lock().unwrap() = Routes { is_closed: true, ..Routes::default() };
        });
        let name = format!("test-{}", Uuid::new_v4());
        let identity = json!({ "name": name, "namespace": namespace });
        client.try_call("engine::workers::register", identity).ok().map(|_| client)
    }

    /// Like the SDK, sends the engine's own functions to `default` and the rest to its namespace.
    pub fn begin(&self, function: &str, payload: Value) -> Pending {
        let is_built_in = ["engine::", "configuration::"].iter().any(|to| function.starts_with(to));
        let namespace = if is_built_in { "default" } else { &self.namespace };
        let id = Uuid::new_v4().to_string();
        let answer = self.expect(&id);
        self.outgoing.send(&json!({
            "type": "invokefunction",
            "invocation_id": id,
            "function_id": function,
            "data": payload,
            "namespace": namespace,
        }));
        answer
    }

    pub fn try_call(&self, function: &str, payload: Value) -> Result<Value, Failure> {
        self.begin(function, payload).wait()
    }

    #[track_caller]
    pub fn call(&self, function: &str, payload: Value) -> Value {
        match self.try_call(function, payload) {
            Ok(answer) => answer,
            Err(failure) => panic!("{function} failed: {failure:?}"),
        }
    }

    /// Repeats a call until it succeeds, as it does once the worker is back.
    #[track_caller]
    pub fn call_when_served(&self, function: &str, payload: Value) -> Value {
        eventually(&format!("{function} answers"), || self.try_call(function, payload.clone()).ok())
    }

    /// Serves a function, which must not call this client. `None` leaves a call unanswered.
    pub fn provide(&self, id: &str, handler: impl Fn(Delivery) -> Option<Value> + Send + 'static) {
        self.routes.lock().unwrap().functions.insert(id.into(), Box::new(handler));
        self.outgoing.send(&json!({ "type": "registerfunction", "id": id }));
    }

    /// Makes the engine count bindings of that type as active. They are never fired.
    pub fn provide_trigger_type(&self, id: &str) {
        self.outgoing.send(&json!({ "type": "registertriggertype", "id": id, "description": id }));
    }

    /// Returns when the worker holds the binding.
    #[track_caller]
    pub fn subscribe(&self, trigger: &str, config: Value) -> Subscription {
        let subscription = self.bind(trigger, config, Value::Null);
        self.settle();
        assert_eq!(subscription.refusal.0.try_recv().ok(), None, "the binding was refused");
        subscription
    }

    /// Asks for a binding without waiting; the worker need not be there.
    pub fn bind(&self, trigger: &str, config: Value, metadata: Value) -> Subscription {
        let (sender, deliveries) = mpsc::channel();
        let function = format!("test::on-{}", Uuid::new_v4());
        self.provide(&function, move |delivery| sender.send(delivery).ok().map(|()| Value::Null));
        let (id, refusal) = self.bind_function(trigger, &function, config, metadata);
        Subscription { id, function, trigger: trigger.into(), deliveries, refusal }
    }

    /// Returns the binding's id, and its refusal if one comes.
    pub fn bind_function(
        &self,
        trigger: &str,
        function: &str,
        config: Value,
        metadata: Value,
    ) -> (String, Pending) {
        let id = Uuid::new_v4().to_string();
        let refusal = self.expect(&id);
        let mut binding = json!({
            "type": "registertrigger",
            "id": id,
            "trigger_type": trigger,
            "function_id": function,
            "config": config,
            "namespace": self.namespace,
        });
        if !metadata.is_null() {
            binding["metadata"] = metadata;
        }
        self.outgoing.send(&binding);
        (id, refusal)
    }

    pub fn unsubscribe(&self, subscription: &Subscription) {
        let Subscription { id, trigger, .. } = subscription;
        self.outgoing
            .send(&json!({ "type": "unregistertrigger", "id": id, "trigger_type": trigger }));
    }

    /// Returns when the worker has seen all that this client sent. The engine acknowledges no
    /// binding, but a call travels behind it.
    #[track_caller]
    pub fn settle(&self) {
        self.call("kanban::config::info", json!({}));
    }

    fn expect(&self, id: &str) -> Pending {
        let (sender, answer) = mpsc::channel();
        let mut routes = self.routes.lock().unwrap();
        if !routes.is_closed {
            routes.answers.insert(id.into(), sender);
        }
        Pending(answer)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.outgoing.close();
    }
}

impl Routes {
    fn receive(&mut self, mut message: Value, outgoing: &Outgoing) {
        let key = match message["type"].as_str() {
            Some("invocationresult") => "invocation_id",
            Some("triggerregistrationresult") => "id",
            Some("invokefunction") => {
                let (payload, metadata) = (message["data"].take(), message["metadata"].take());
                let delivery = Delivery { payload, metadata, at: Instant::now() };
                let result = self.functions[message["function_id"].as_str().unwrap()](delivery);
                if let Some(result) = result.filter(|_| !message["invocation_id"].is_null()) {
                    outgoing.send(&json!({
                        "type": "invocationresult",
                        "invocation_id": message["invocation_id"],
                        "function_id": message["function_id"],
                        "result": result,
                    }));
                }
                return;
            }
            _ => return,
        };
        if let Some(waiter) = self.answers.remove(message[key].as_str().unwrap()) {
            waiter.send(message).ok();
        }
    }
}

impl Pending {
    /// The engine's whole message. A lost connection reads as the error `disconnected`.
    #[track_caller]
    pub fn message(&self) -> Value {
        self.message_within(PATIENCE).expect("no answer came")
    }

    #[track_caller]
    pub fn wait(&self) -> Result<Value, Failure> {
        outcome(self.message())
    }

    /// For long runs: engine 0.23 notes a call only after passing it on, and so now and then
    /// drops a reply that comes very fast.
    pub fn wait_at_most(&self, patience: Duration) -> Option<Result<Value, Failure>> {
        self.message_within(patience).map(outcome)
    }

    fn message_within(&self, patience: Duration) -> Option<Value> {
        match self.0.recv_timeout(patience) {
            Ok(message) => Some(message),
            Err(mpsc::RecvTimeoutError::Timeout) => None,
            Err(_) => {
                Some(json!({ "error": { "code": "disconnected", "message": "the engine left" } }))
            }
        }
    }
}

fn outcome(mut message: Value) -> Result<Value, Failure> {
    match message["error"].take() {
        Value::Null => Ok(message["result"].take()),
        error => Err(serde_json::from_value(error).unwrap()),
    }
}

impl Subscription {
    #[track_caller]
    pub fn delivery(&self) -> Delivery {
        self.deliveries.recv_timeout(PATIENCE).expect("an event is delivered")
    }

    /// The next event's payload.
    #[track_caller]
    pub fn next(&self) -> Value {
        self.delivery().payload
    }

    /// The next payload that is `wanted`; others before it are dropped.
    #[track_caller]
    pub fn next_where(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let payload = self.next();
            if wanted(&payload) {
                return payload;
            }
        }
    }

    /// The payloads that have arrived and have not been taken.
    pub fn arrived(&self) -> Vec<Value> {
        self.deliveries.try_iter().map(|delivery| delivery.payload).collect()
    }

    #[track_caller]
    pub fn refusal(&self) -> Failure {
        self.refusal.wait().unwrap_err()
    }
}
