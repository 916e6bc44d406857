//! The ways to talk to an agent. A driver turns its host's messages into events, and the run's
//! orders into messages. It never waits, so a recorded stream can stand in for the host.

mod acp;
mod claude;
mod codex;
mod plain;
mod rpc;
#[cfg(test)]
mod tests;
mod wire;

use std::collections::VecDeque;
use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::conversation::Session;
use super::permissions::Verdict;
use super::pulse::{Trouble, Window};
use crate::board::Stamp;
use crate::client::host::Host;
use crate::logs::transcript::{Step, StepKind};
use crate::sandbox::Bounds;
pub use wire::{Incoming, Streams, Wire};

/// Of calls, requests or threads that a driver keeps track of. A host may never close them.
const MOST_OPEN: usize = 64;

pub trait Driver: Send + Sync {
    /// Without one, the prompt is all of its input, and whatever it prints is output.
    fn has_protocol(&self) -> bool {
        true
    }

    fn begin(&mut self, prompt: &str, out: &mut Outbox);
    /// What it does not know, it passes over.
    fn receive(&mut self, message: &Value, out: &mut Outbox);
    /// For the model to read within its turn.
    fn steer(&mut self, text: &str, out: &mut Outbox);
    fn reply(&mut self, request: &Request, verdict: Verdict, out: &mut Outbox);
    /// Ends the turn in a way that can be resumed.
    fn interrupt(&mut self, out: &mut Outbox);
}

#[derive(Debug, PartialEq)]
pub enum Event {
    Step(Step),
    /// The name by which the conversation can be resumed.
    Session(String),
    /// The host has put this text of the run's before its model.
    Heard(String),
    Model(String),
    /// So far: in this attempt, and as the host counts over the whole session.
    Spent {
        own: Tally,
        total: Tally,
    },
    Window(Window),
    Trouble(Trouble),
    Request(Request),
    RequestDropped(Value),
    /// By a rule of the host's.
    Refused(String),
    TurnEnded(TurnEnd),
}

#[derive(Debug, PartialEq)]
pub enum TurnEnd {
    Finished,
    Failed,
    OverBudget,
    /// Nothing has run, since the host's sandbox does not work here.
    NoSandbox,
    /// The host cannot work as it has to, on any ticket.
    Unfit(String),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub tokens: Option<u64>,
    pub usd: Option<f64>,
}

/// For a permission. An answer holds for the same action, subject and detail.
#[derive(Debug, PartialEq)]
pub struct Request {
    pub id: Value,
    /// The driver's own words, which follow "asks to".
    pub action: String,
    /// The command, or the files. A person has to see all of it.
    pub subject: String,
    /// What an edit changes.
    pub detail: String,
    /// The host's message, from which the reply is made.
    pub asked: Value,
}

#[derive(Default)]
pub struct Outbox {
    /// For the host.
    pub messages: Vec<Value>,
    /// For the run.
    pub events: VecDeque<Event>,
}

/// Which driver a program needs, with the person's own arguments.
pub enum Kind {
    Claude(claude::Flags),
    Codex(codex::Flags),
    Acp(Vec<OsString>),
    Plain(Vec<OsString>),
}

/// Where and how an agent is to work.
pub struct Scene<'a> {
    pub program: &'a Path,
    pub kanban: &'a Path,
    pub folder: &'a Path,
    pub is_in_worktree: bool,
    /// Those of the attempt, which `kanban mcp` needs.
    pub variables: &'a [(&'static str, String)],
    pub bounds: &'a Bounds,
    /// The host has said that its sandbox does not work here.
    pub lacks_sandbox: bool,
    /// No tool is cut short before the attempt is.
    pub timeout: Duration,
    pub most_usd: Option<f64>,
    pub session: Option<&'a Session>,
}

pub struct Launch {
    pub command: Command,
    pub driver: Box<dyn Driver>,
}

impl Kind {
    /// Refuses the flags that a host cannot have under a run.
    pub fn of_host(host: Host, flags: Vec<OsString>) -> anyhow::Result<Self> {
        match host {
            Host::Claude => claude::Flags::read(flags).map(Self::Claude),
            Host::Codex => codex::Flags::read(flags).map(Self::Codex),
        }
    }

    pub fn launch(&self, scene: &Scene<'_>) -> io::Result<Launch> {
        Ok(match self {
            Self::Claude(flags) => claude::launch(flags, scene)?,
            Self::Codex(flags) => codex::launch(flags, scene),
            Self::Acp(arguments) => acp::launch(arguments, scene),
            Self::Plain(arguments) => plain::launch(arguments, scene),
        })
    }
}

impl Scene<'_> {
    /// For a host that has been told to wait for a tool as long as the attempt may take.
    fn server_arguments(&self, host: &str) -> [String; 5] {
        let longest_wait = format!("{}s", self.timeout.as_secs().max(1));
        ["mcp", "--agent", host, "--longest-wait", &longest_wait].map(String::from)
    }
}

impl Request {
    pub fn new(id: &Value, action: impl Into<String>, subject: impl Into<String>) -> Self {
        let (action, subject) = (action.into(), subject.into());
        Self { id: id.clone(), action, subject, detail: String::new(), asked: Value::Null }
    }
}

impl Outbox {
    fn tell(&mut self, event: Event) {
        self.events.push_back(event);
    }

    fn record(&mut self, step: Step) {
        self.tell(Event::Step(step));
    }

    fn say(&mut self, kind: StepKind, text: &str) {
        if !text.trim().is_empty() {
            self.record(Step::new(kind, text));
        }
    }

    fn fail(&mut self, words: impl Into<String>) {
        self.record(Step::failure(words));
        self.tell(Event::TurnEnded(TurnEnd::Failed));
    }

    /// Of a plan's windows, each with its share used and its end.
    fn tell_fullest(&mut self, windows: impl Iterator<Item = Window>) {
        let order = |one: &Window, other: &Window| {
            one.used_percent
                .total_cmp(&other.used_percent)
                .then(one.resets_at.cmp(&other.resets_at))
        };
        self.events.extend(windows.max_by(order).map(Event::Window));
    }

    /// The host's own words stay in the transcript, since they can quote the key.
    fn tell_logged_out(&mut self, remedy: &str) {
        let words = format!("its key or login was refused. {remedy}");
        self.tell(Event::Trouble(Trouble::Login { words }));
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn sum(counts: &Value, names: &[&str]) -> u64 {
    names.iter().filter_map(|name| counts[name].as_u64()).fold(0, u64::saturating_add)
}

fn from_unix(seconds: &Value) -> Option<Stamp> {
    seconds.as_i64().map(|seconds| Stamp::from_millis(seconds.saturating_mul(1000)))
}

/// What a count that runs over a whole session has gained. A host may have begun it anew.
fn gained(total: f64, before: Option<f64>) -> f64 {
    total - before.filter(|before| *before <= total).unwrap_or(0.0)
}

/// Of a text, or a list of blocks.
fn content_text(content: &Value) -> String {
    match content {
        Value::String(whole) => whole.clone(),
        blocks => items(blocks).filter_map(|block| block["text"].as_str()).join("\n"),
    }
}

fn replacement(old: &Value, new: &Value) -> String {
    let marked = |sign: char, part: &Value| {
        text(part).lines().map(|line| format!("{sign}{line}")).collect_vec()
    };
    [marked('-', old), marked('+', new)].concat().join("\n")
}

/// Files in the agent's folder go by their path from there.
fn shortened<'a>(file: &'a str, folder: &Path) -> &'a str {
    Path::new(file).strip_prefix(folder).ok().and_then(Path::to_str).unwrap_or(file)
}

/// Adds to a list that holds only the latest.
fn remember<T>(list: &mut VecDeque<T>, item: T) {
    list.push_back(item);
    if list.len() > MOST_OPEN {
        list.pop_front();
    }
}
