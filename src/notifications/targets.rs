//! The account's targets, in a file of its config folder. A webhook's URL is a secret, so nothing
//! here prints one.

use std::fs::File;
use std::path::PathBuf;
use std::{fmt, io};

use serde::{Deserialize, Serialize};
use url::Url;

use super::Format;
use super::ledger::Ledger;
use crate::board::Stamp;
use crate::error::{Error, Result};
use crate::files;
use crate::text::{self, printable};
use crate::tokens::Tokens;

const FILE: &str = "notify.json";
const MOST_TARGETS: usize = 20;
const LONGEST_DESTINATION: usize = 4096;

pub struct Targets {
    /// `None` for an account with no home.
    pub config_folder: Option<PathBuf>,
    pub state_folder: PathBuf,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Target {
    /// It stays when others are removed.
    pub number: u32,
    #[serde(flatten)]
    pub destination: Destination,
    pub added_at: Stamp,
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Destination {
    Webhook { url: String, format: Format },
    Command { command: String },
}

impl Destination {
    pub fn webhook(url: &str, format: Option<Format>) -> Result<Self> {
        let is_web = |url: &Url| ["http", "https"].contains(&url.scheme());
        let mut url = Url::parse(url).ok().filter(is_web).ok_or_else(|| {
            Error::invalid("invalid URL: it must be whole, and start with https:// or http://")
        })?;
        let format = format.unwrap_or_else(|| Format::guess(&url));
        if format == Format::Ntfy {
            // ntfy knows no topic by a path that ends in a slash.
            match url.clone().path().trim_end_matches('/') {
                "" => {
                    return Err(Error::invalid("invalid URL: for ntfy, it must end in the topic"));
                }
                topic => url.set_path(topic),
            }
        }
        Ok(Self::Webhook { url: url.into(), format })
    }

    pub fn command(command: &str) -> Result<Self> {
        match command.trim() {
            "" => Err(Error::invalid("invalid --command: it is empty")),
            command => Ok(Self::Command { command: command.into() }),
        }
    }

    fn secret(&self) -> &str {
        match self {
            Self::Webhook { url, .. } => url,
            Self::Command { command } => command,
        }
    }
}

/// Only a URL's host, and only a command's program: its arguments can hold a URL.
impl fmt::Display for Destination {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Webhook { url, format } => {
                let origin = Url::parse(url).map(|url| url.origin().ascii_serialization());
                write!(formatter, "{format} to {}/…", origin.unwrap_or_default())
            }
            Self::Command { command } => {
                let words = shlex::split(command).unwrap_or_default();
                let program = words.first().filter(|word| !word.contains(['=', ':', '\n']));
                let program = program.map(|word| format!("{} ", printable::line(word)));
                write!(formatter, "command {}…", program.unwrap_or_default())
            }
        }
    }
}

impl Targets {
    pub fn of_this_account() -> Self {
        let state_folder = Tokens::of_this_account().folder;
        Self { config_folder: crate::home::config_folder(), state_folder }
    }

    pub fn list(&self) -> Result<Vec<Target>> {
        let Some(file) = self.config_folder.as_ref().map(|folder| folder.join(FILE)) else {
            return Ok(Vec::new());
        };
        let unreadable = |cause: String| {
            Error::invalid(format!("cannot read {}: {cause}; repair or remove it", file.display()))
        };
        match text::read(&file) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(cause) => Err(unreadable(cause.to_string())),
            Ok(json) if json.trim().is_empty() => Ok(Vec::new()),
            // The parser's own words can quote a URL.
            Ok(json) => serde_json::from_str(&json)
                .map_err(|cause| unreadable(format!("line {} is invalid", cause.line()))),
        }
    }

    /// One that is there already keeps its number, and takes the new format.
    pub fn add(&self, destination: Destination, now: Stamp) -> Result<Target> {
        if destination.secret().len() > LONGEST_DESTINATION {
            return Err(Error::invalid(format!(
                "a target has at most {LONGEST_DESTINATION} bytes"
            )));
        }
        self.change(|targets| {
            let is_same = |known: &&mut Target| known.destination.secret() == destination.secret();
            if let Some(known) = targets.iter_mut().find(is_same) {
                known.destination = destination;
                return Ok(known.clone());
            }
            if targets.len() >= MOST_TARGETS {
                return Err(Error::invalid(format!("there can be at most {MOST_TARGETS} targets")));
            }
            let last = targets.iter().map(|target| target.number).max().unwrap_or(0);
            let target = Target { number: last.saturating_add(1), destination, added_at: now };
            targets.push(target.clone());
            Ok(target)
        })
    }

    /// By its number, its URL or its command.
    pub fn find(&self, name: &str) -> Result<Target> {
        let name = name.trim();
        let url = Url::parse(name).map_or_else(|_| name.to_owned(), String::from);
        let is_named = |target: &Target| {
            let secret = target.destination.secret().trim_end_matches('/');
            name.parse() == Ok(target.number)
                || [name, &url].iter().any(|name| name.trim_end_matches('/') == secret)
        };
        let unknown =
            || Error::invalid("there is no such target; `kanban notify list` has their numbers");
        self.list()?.into_iter().find(is_named).ok_or_else(unknown)
    }

    pub fn remove(&self, target: &Target) -> Result<()> {
        self.change(|targets| {
            targets.retain(|other| other != target);
            Ok(())
        })?;
        self.ledger(target).remove();
        Ok(())
    }

    pub fn ledger(&self, Target { number, added_at, .. }: &Target) -> Ledger {
        let name = format!("{number}-{}", added_at.millis());
        Ledger { folder: self.state_folder.join("notified").join(name) }
    }

    pub fn problems(&self) -> Vec<String> {
        self.problems_of(&self.list())
    }

    pub(super) fn problems_of(&self, listed: &Result<Vec<Target>>) -> Vec<String> {
        let problem = |target @ Target { number, destination, .. }: &Target| {
            let failure = self.ledger(target).failure()?;
            Some(format!(
                "notifications: nothing arrives at target {number} ({destination}): {failure}; \
                 the board's owner tries it with `kanban notify test {number}`"
            ))
        };
        match listed {
            Ok(targets) => targets.iter().filter_map(problem).collect(),
            Err(unreadable) => vec![format!("notifications: {}", unreadable.message)],
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut Vec<Target>) -> Result<T>) -> Result<T> {
        let folder = self.config_folder.as_ref().ok_or_else(|| {
            Error::unavailable("there is no config folder; set HOME or XDG_CONFIG_HOME")
        })?;
        let file = folder.join(FILE);
        let unwritable =
            |cause| Error::unavailable(format!("cannot write {}: {cause}", file.display()));
        let open = |path: PathBuf| files::open_private(&path, File::options().append(true));
        let lock = || {
            files::create_private_folder(folder)?;
            // What replaces it takes its permissions.
            open(file.clone())?;
            let lock = open(file.with_extension("lock"))?;
            lock.lock().map(|()| lock)
        };
        let _lock = lock().map_err(unwritable)?;
        let mut targets = self.list()?;
        let outcome = change(&mut targets)?;
        let json = serde_json::to_string_pretty(&targets).map_err(Error::internal)?;
        files::replace(&file, (json + "\n").as_bytes()).map_err(unwritable)?;
        Ok(outcome)
    }
}
