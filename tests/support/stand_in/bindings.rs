//! Trigger types, and the bindings that wait for them or are passed on to them.

use std::collections::{BTreeMap, HashMap};

use serde_json::{Value, json};

use super::wire::Outgoing;
use super::{namespace_in, text};

struct Party {
    id: String,
    outgoing: Outgoing,
}

struct Binding {
    subscriber: Party,
    /// The subscriber's namespace, where a provider is looked for before `default`.
    home: String,
    message: Value,
}

#[derive(Default)]
pub struct Bindings {
    /// By namespace and trigger type.
    providers: HashMap<(String, String), Party>,
    bindings: BTreeMap<String, Binding>,
}

impl Bindings {
    /// The newest provider takes the type over, and is offered every binding of it.
    pub fn provide(&mut self, peer: &str, outgoing: &Outgoing, namespace: String, trigger: String) {
        let provider = Party { id: peer.into(), outgoing: outgoing.clone() };
        self.providers.insert((namespace, trigger.clone()), provider);
        for binding in self.bindings.values().filter(|it| it.message["trigger_type"] == trigger) {
            if self.provider_of(binding).is_some_and(|provider| provider.id == peer) {
                outgoing.send(&binding.message);
            }
        }
    }

    pub fn bind(&mut self, peer: &str, outgoing: &Outgoing, home: String, mut message: Value) {
        message["namespace"] = namespace_in(&message).into();
        let subscriber = Party { id: peer.into(), outgoing: outgoing.clone() };
        let binding = Binding { subscriber, home, message };
        self.provider_of(&binding).inspect(|provider| provider.outgoing.send(&binding.message));
        self.bindings.insert(text(&binding.message["id"]), binding);
    }

    /// A provider that is away never hears of it.
    pub fn unbind(&mut self, id: &str) {
        let Some(binding) = self.bindings.remove(id) else { return };
        let trigger = &binding.message["trigger_type"];
        let farewell = json!({ "type": "unregistertrigger", "id": id, "trigger_type": trigger });
        self.provider_of(&binding).inspect(|provider| provider.outgoing.send(&farewell));
    }

    /// Only a refusal is passed on. The binding stays, to be offered again.
    pub fn report(&self, result: &Value) {
        let refused =
            self.bindings.get(&text(&result["id"])).filter(|_| !result["error"].is_null());
        refused.inspect(|binding| binding.subscriber.outgoing.send(result));
    }

    pub fn dismiss(&mut self, peer: &str) {
        self.providers.retain(|_, provider| provider.id != peer);
        let own = self.bindings.iter().filter(|(_, binding)| binding.subscriber.id == peer);
        for id in own.map(|(id, _)| id.clone()).collect::<Vec<_>>() {
            self.unbind(&id);
        }
    }

    pub fn of_type(&self, trigger: &str) -> impl Iterator<Item = &Value> {
        let messages = self.bindings.values().map(|binding| &binding.message);
        messages.filter(move |message| message["trigger_type"] == trigger)
    }

    pub fn list(&self, request: &Value) -> Value {
        let listed: Vec<_> = self.of_type(&text(&request["trigger_type"])).cloned().collect();
        json!({ "registered_triggers": listed })
    }

    fn provider_of(&self, binding: &Binding) -> Option<&Party> {
        let trigger = text(&binding.message["trigger_type"]);
        let within = |namespace: &str| self.providers.get(&(namespace.into(), trigger.clone()));
        match binding.message["trigger_namespace"].as_str() {
            Some(named) => within(named),
            None => within(&binding.home).or_else(|| within("default")),
        }
    }
}
