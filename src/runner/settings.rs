//! `run:` in `kanban.yaml`.

use std::ffi::OsString;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use clap::ValueEnum;
use itertools::Itertools;
use serde_json::{Map, Value};

use super::budget_setting;
use super::crew::Crew;
use super::gate::GateSettings;
use crate::board::budget::Budget;
use crate::board::reads::profiles::ProfileRoute;
use crate::board::review::Acceptor;
use crate::client::host::Host;
use crate::settings::{self, FILE_NAME, RUN};
use crate::text::{self, duration};

pub const MOST_AGENTS: u8 = 64;

/// What a flag of the same name overrides. The fields' comments become `docs/settings.md`.
#[derive(Default)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct RunSettings {
    /// The agent for tickets that no profile takes: `claude`, `codex`, or a name under `profiles`.
    pub agent: Option<String>,
    /// How many agents work at once, up to 64. Default 1.
    pub agents: Option<u8>,
    /// The branch that work is built on and lands in. Default: the current branch.
    pub base: Option<String>,
    /// How often a ticket is tried, or repaired while it lands, before you are asked. Default 3.
    pub attempts: Option<u32>,
    /// How long one attempt may take. Default `1h`.
    pub timeout: Option<Duration>,
    /// The pause after a first failed attempt. It doubles, up to five minutes. Default `10s`.
    pub pause: Option<Duration>,
    /// How long an agent may go on after its hand-in. Default `30s`.
    pub linger: Option<Duration>,
    /// How long an agent waits for a permission before another ticket gets its place. Default `5m`.
    pub patience: Option<Duration>,
    /// What the run and each ticket may cost. By default there is no limit.
    pub budget: Budget,
    /// The agent that reviews work which has passed the check. By default there is none.
    pub reviewer: Option<String>,
    /// Whose word is enough for routine work to land: `person` (the default), `reviewer` or
    /// `check`.
    pub accept: Option<Acceptor>,
    /// Further agents, by name. Each has one of `host` (`claude` or `codex`, with an optional
    /// `model`), `acp` and `command` (a program and its arguments). With `labels`, it takes the
    /// tickets that have them all; the first such profile in the file wins.
    #[cfg_attr(test, schemars(with = "Value"))]
    pub profiles: Vec<(ProfileRoute, Profile)>,
    /// For each name that means nothing.
    #[cfg_attr(test, schemars(skip))]
    pub warnings: Vec<String>,
}

/// A host with further flags, or a whole command.
#[derive(Clone)]
pub struct Profile {
    pub host: Option<Host>,
    /// The command speaks the Agent Client Protocol.
    pub is_acp: bool,
    pub words: Vec<OsString>,
}

/// A mapping, from which each known name is taken out.
pub(super) struct Section {
    path: String,
    pub entries: Map<String, Value>,
}

impl RunSettings {
    /// From the main tree's file, which no agent's branch changes.
    pub fn of(root: &Path) -> anyhow::Result<Self> {
        let stored = settings::stored_in(root)?;
        budget_setting::expect_in_place(&stored)?;
        Self::from_stored(&stored[RUN], root)
    }

    pub(super) fn from_stored(stored: &Value, root: &Path) -> anyhow::Result<Self> {
        let mut run = Section::new(RUN.into(), stored.clone())?;
        let mut read = Self {
            agent: run.text("agent")?,
            agents: run.count("agents")?,
            base: run.text("base")?,
            attempts: run.one("attempts", "a number from 1", |text| {
                text.parse().ok().filter(|count| *count > 0)
            })?,
            timeout: run.time("timeout")?,
            pause: run.time("pause")?,
            linger: run.time("linger")?,
            patience: run.time("patience")?,
            reviewer: run.text("reviewer")?,
            accept: run.one("accept", "person, reviewer or check", |text| {
                Acceptor::from_str(text, true).ok()
            })?,
            budget: budget_setting::read(run.section("budget")?)?,
            ..Self::default()
        };
        GateSettings::take(&mut run, root)?;
        let profiles = run.section("profiles")?;
        for (name, stored) in profiles.entries {
            let mut profile = Section::new(format!("{}.{name}", profiles.path), stored)?;
            let labels = profile.list("labels", |text| Some(vec![text.into()]))?;
            read.profiles.push((ProfileRoute { name, labels }, profile.profile(root)?));
            read.warnings.extend(profile.warnings());
        }
        read.warnings.extend(run.warnings());
        Ok(read)
    }

    /// The reviewer need not be an agent that tickets are routed to.
    pub fn hire_reviewer(&self, crew: &mut Crew, name: &str) -> anyhow::Result<()> {
        crew.hire(name, self.profile(Some(name), Vec::new()).context("invalid reviewer")?.1)
    }

    /// `words` are what follows `--`: a command, or further flags for the run's own agent.
    pub fn crew(&self, named: Option<&str>, words: Vec<OsString>) -> anyhow::Result<Crew> {
        let (name, own) = self.profile(named, words)?;
        Crew::new(name, own, self.profiles.clone())
    }

    /// With its name, unless it is a bare command.
    pub(super) fn profile(
        &self,
        named: Option<&str>,
        words: Vec<OsString>,
    ) -> anyhow::Result<(Option<String>, Profile)> {
        if named.is_none()
            && words.first().is_some_and(|first| !first.as_encoded_bytes().starts_with(b"-"))
        {
            return Ok((None, Profile { host: None, is_acp: false, words }));
        }
        let name = named.or(self.agent.as_deref()).context(
            "name the agent: `kanban run claude`, `kanban run codex`, `kanban run -- COMMAND`, or `run.agent` in kanban.yaml",
        )?;
        let preset = Host::from_str(name, true).ok().map(|host| Profile {
            host: Some(host),
            is_acp: false,
            words: Vec::new(),
        });
        let stored = self.profiles.iter().find(|(route, _)| route.name == name);
        let mut profile =
            stored.map(|(_, profile)| profile.clone()).or(preset).with_context(|| {
                let known = ["claude", "codex"]
                    .into_iter()
                    .chain(self.profiles.iter().map(|(route, _)| route.name.as_str()).sorted())
                    .join(", ");
                format!(
                    "no agent is named {:?}: use one of {known}, or put a command after --",
                    text::excerpt(name)
                )
            })?;
        profile.words.extend(words);
        Ok((Some(stored.map_or_else(|| name.to_lowercase(), |_| name.into())), profile))
    }
}

/// Without the words for having none.
pub fn reviewer_named(name: Option<String>) -> Option<String> {
    name.filter(|name| name != "none" && !settings::is_off(name))
}

impl Section {
    pub fn new(path: String, stored: Value) -> anyhow::Result<Self> {
        match stored {
            Value::Object(entries) => Ok(Self { path, entries }),
            Value::Null => Ok(Self { path, entries: Map::new() }),
            _ => bail!(
                "invalid {path} in {FILE_NAME}: expected names with their values, indented under it"
            ),
        }
    }

    fn section(&mut self, name: &str) -> anyhow::Result<Self> {
        Self::new(
            format!("{}.{name}", self.path),
            self.entries.shift_remove(name).unwrap_or_default(),
        )
    }

    pub fn one<T>(
        &mut self,
        name: &str,
        expected: &str,
        read: impl Fn(&str) -> Option<T>,
    ) -> anyhow::Result<Option<T>> {
        let Some(stored) = self
            .entries
            .remove(name)
            .filter(|stored| !stored.is_null() && stored.as_str().map(str::trim) != Some(""))
        else {
            return Ok(None);
        };
        let value = text::of_scalar(&stored).and_then(|text| read(text.trim()));
        value.map(Some).ok_or_else(|| {
            anyhow!("invalid {}.{name} in {FILE_NAME}: expected {expected}", self.path)
        })
    }

    pub fn text(&mut self, name: &str) -> anyhow::Result<Option<String>> {
        self.one(name, "a text", |text| Some(text.into()))
    }

    pub fn time(&mut self, name: &str) -> anyhow::Result<Option<Duration>> {
        self.one(name, "a time such as 90s or 2h", |text| duration::flag(text).ok())
    }

    /// Of what runs side by side.
    pub fn count(&mut self, name: &str) -> anyhow::Result<Option<u8>> {
        self.one(name, &format!("a number from 1 to {MOST_AGENTS}"), |text| {
            text.parse().ok().filter(|count| (1..=MOST_AGENTS).contains(count))
        })
    }

    pub fn list(
        &mut self,
        name: &str,
        split: fn(&str) -> Option<Vec<String>>,
    ) -> anyhow::Result<Vec<String>> {
        let Some(Value::Array(items)) = self.entries.get(name).cloned() else {
            return Ok(self.one(name, "a list", split)?.unwrap_or_default());
        };
        self.entries.remove(name);
        let texts: Option<Vec<String>> = items.iter().map(text::of_scalar).collect();
        texts.with_context(|| {
            format!("invalid {}.{name} in {FILE_NAME}: expected a list of texts", self.path)
        })
    }

    fn profile(&mut self, root: &Path) -> anyhow::Result<Profile> {
        let host = self.one("host", "claude or codex", |text| Host::from_str(text, true).ok())?;
        let (command, acp) = (self.list("command", shlex::split)?, self.list("acp", shlex::split)?);
        let is_acp = !acp.is_empty();
        ensure!(
            [host.is_some(), !command.is_empty(), is_acp].into_iter().filter(|has| *has).count()
                == 1,
            "invalid {} in {FILE_NAME}: give it one of host, acp and command",
            self.path
        );
        let mut words: Vec<OsString> = command.into_iter().chain(acp).map_into().collect();
        if let Some(program) =
            words.first_mut().filter(|program| program.as_encoded_bytes().contains(&b'/'))
        {
            *program = root.join(&program).into();
        }
        if host.is_some() {
            words.extend(self.text("model")?.map(|model| format!("--model={model}").into()));
        }
        Ok(Profile { host, is_acp, words })
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.entries.keys().map(|name| {
            format!(
                "{}.{} in {FILE_NAME} is no setting, and has no effect",
                self.path,
                text::excerpt(name)
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(yaml: &str) -> anyhow::Result<RunSettings> {
        RunSettings::from_stored(&crate::yaml::parse(yaml).unwrap(), Path::new("/project"))
    }

    #[test]
    fn values_are_read_as_people_write_them() {
        let settings =
            read("agents: '3'\nbase: 2026\ncopy: .env\ntimeout: 90\nprepare:\natempts: 2").unwrap();
        assert_eq!(
            (settings.agents, settings.base.as_deref(), settings.timeout),
            (Some(3), Some("2026"), Some(Duration::from_secs(90)))
        );
        assert_eq!(
            settings.warnings,
            ["run.atempts in kanban.yaml is no setting, and has no effect"]
        );
        for (yaml, name) in [
            ("agents: 65", "run.agents"),
            ("claude", "run in"),
            ("prepare: [a]", "run.prepare"),
            ("land: upstream", "run.land"),
            ("lease: 2s", "run.lease"),
            ("budget: 20", "run.budget in"),
            ("budget: {usd: 0}", "run.budget.usd"),
            ("profiles: {x: {}}", "run.profiles.x"),
        ] {
            assert!(
                read(yaml).err().unwrap().to_string().starts_with(&format!("invalid {name}")),
                "{yaml}"
            );
        }
    }

    #[test]
    fn the_words_after_the_dashes_are_a_command_or_the_agents_flags() {
        let settings = read("agent: quick\nprofiles: {quick: {host: claude, model: haiku}, own: {command: ./agent.sh 'a b'}}").unwrap();
        let words = |named, words: &[&str]| {
            settings.profile(named, words.iter().map_into().collect()).unwrap().1.words
        };
        assert_eq!(words(None, &["--verbose"]), ["--model=haiku", "--verbose"]);
        assert_eq!(words(None, &["sh", "x"]), ["sh", "x"]);
        assert_eq!(words(Some("own"), &[]), ["/project/./agent.sh", "a b"]);
        assert!(
            settings
                .profile(Some("claud"), Vec::new())
                .err()
                .unwrap()
                .to_string()
                .contains("claude, codex, own, quick")
        );
    }
}
