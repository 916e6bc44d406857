//! Who listens for what. How a delivery travels is the front end's business.

pub mod filter;
pub mod payload;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::board::event::Event;
use crate::board::{Reference, Stamp};
use crate::settings::Settings;
use filter::{Filter, Trigger};
use payload::Notice;

/// Hands a notice to a subscriber's queue. It runs on the writer thread, so it must not block.
pub type Deliver = Box<dyn Fn(Notice) + Send>;

#[derive(Default)]
pub struct Hub(Mutex<Bindings>);

#[derive(Default)]
struct Bindings {
    /// By the ticket that they watch, so that an event meets only the bindings that could want it.
    watching: HashMap<Option<Reference>, HashMap<String, (Filter, Deliver)>>,
    known: HashMap<String, (Option<Reference>, Trigger)>,
    counts: SubscriberCounts,
    refused: Vec<(String, String)>,
    /// Why events cannot travel at all.
    lacks: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct SubscriberCounts {
    change: usize,
    comment: usize,
}

impl SubscriberCounts {
    fn of(&mut self, trigger: Trigger) -> &mut usize {
        match trigger {
            Trigger::Change => &mut self.change,
            Trigger::Comment => &mut self.comment,
        }
    }
}

const MOST_REFUSALS: usize = 20;

impl Hub {
    /// Replaces any binding with that id: the engine offers each one again after a reconnect.
    pub fn bind(&self, id: &str, filter: Filter, deliver: Deliver) {
        let mut bindings = self.lock();
        bindings.remove(id);
        *bindings.counts.of(filter.trigger()) += 1;
        bindings.known.insert(id.into(), (filter.ticket().cloned(), filter.trigger()));
        bindings
            .watching
            .entry(filter.ticket().cloned())
            .or_default()
            .insert(id.into(), (filter, deliver));
    }

    /// Lists a binding under `problems`, since its subscriber may never hear of the refusal.
    pub fn refuse(&self, id: &str, reason: String) {
        tracing::warn!("{reason}");
        let mut bindings = self.lock();
        bindings.remove(id);
        bindings.refused.insert(0, (id.into(), reason));
        bindings.refused.truncate(MOST_REFUSALS);
    }

    /// Lists what the front end lacks under `problems`, and logs each once.
    pub fn report_lacks(&self, lacks: Vec<String>) {
        let known = std::mem::replace(&mut self.lock().lacks, lacks.clone());
        for lack in lacks.iter().filter(|lack| !known.contains(lack)) {
            tracing::warn!("{lack}");
        }
    }

    pub fn unbind(&self, id: &str) {
        self.lock().remove(id);
    }

    pub fn clear(&self) {
        let mut bindings = self.lock();
        *bindings = Bindings { lacks: std::mem::take(&mut bindings.lacks), ..Bindings::default() };
    }

    pub fn counts(&self) -> SubscriberCounts {
        self.lock().counts
    }

    pub fn problems(&self) -> Vec<String> {
        let Bindings { lacks, refused, .. } = &*self.lock();
        lacks.iter().chain(refused.iter().map(|(_, reason)| reason)).cloned().collect()
    }

    pub fn publish_settings(&self, at: Stamp) {
        let bindings = self.lock();
        let unselective = bindings.watching.get(&None).into_iter().flat_map(HashMap::values);
        for (_, deliver) in unselective.filter(|(filter, _)| filter.hears_settings()) {
            deliver(Notice::Settings { at });
        }
    }

    pub fn publish(&self, events: Vec<Event>, settings: &Settings) {
        let bindings = self.lock();
        if bindings.watching.is_empty() {
            return;
        }
        for event in events.into_iter().map(Arc::new) {
            let watched = event.ticket.references().map(Some).chain([None]);
            let candidates = watched.filter_map(|ticket| bindings.watching.get(&ticket));
            for (filter, deliver) in candidates.flat_map(HashMap::values) {
                if filter.admits(&event, settings) {
                    deliver(Notice::new(event.clone(), filter));
                }
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, Bindings> {
        self.0.lock()
    }
}

impl Bindings {
    fn remove(&mut self, id: &str) {
        self.refused.retain(|(refused, _)| refused != id);
        let Some((ticket, trigger)) = self.known.remove(id) else { return };
        *self.counts.of(trigger) -= 1;
        if let Some(watchers) = self.watching.get_mut(&ticket) {
            watchers.remove(id);
            if watchers.is_empty() {
                self.watching.remove(&ticket);
            }
        }
    }
}
