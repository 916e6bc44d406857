//! The settings in force: reporting them, and applying new ones.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Service;
use crate::board::grouping::{self, GroupingKind};
use crate::board::merge::loss::Missing;
use crate::board::people::People;
use crate::board::reads::groupings::{GroupingName, Within};
use crate::error::{Error, Result};
use crate::events::SubscriberCounts;
use crate::settings::Settings;
use crate::text::{self, given};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct GetInfo {}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Info {
    #[serde(flatten, deserialize_with = "Settings::deserialize_repaired")]
    pub settings: Settings,
    pub project_root: String,
    data_path_resolved: String,
    pub board_file: String,
    agents_path_resolved: String,
    /// Every prefix that a key on the board has.
    #[serde(default)]
    key_prefixes: Vec<String>,
    /// The keys that more than one ticket has; a uuid tells those apart.
    #[serde(default)]
    shared_keys: Vec<String>,
    /// Who is a person, besides "user".
    #[serde(default, skip_serializing_if = "People::is_empty")]
    pub people: People,
    /// Their names. kanban::project::list and kanban::release::list have the rest.
    #[serde(default)]
    pub projects: Vec<GroupingName>,
    #[serde(default)]
    pub releases: Vec<GroupingName>,
    configuration_id: String,
    /// The bindings held, by trigger type.
    subscribers: SubscriberCounts,
    /// What a person should look at: a broken or odd file, repaired settings, refused bindings.
    pub problems: Vec<String>,
    /// Answered writes that board.json has lost; kanban::board::recover brings them back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
    /// The line of problems that tells of those.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing_problem: Option<String>,
    pub version: String,
}

impl Info {
    /// The filter by ids, which outlast a new name. To a list, a mistyped name is one without tickets.
    pub fn resolve(&self, within: &Within) -> Result<Within> {
        let resolve = |kind, known: &[GroupingName], sent: &Option<String>| match given(sent) {
            None => Ok(sent.clone()),
            Some(name) => {
                let found = known
                    .iter()
                    .find(|one| one.id == name.into() || text::same(one.name.trim(), name));
                let names = known.iter().map(|one| (one.closed, one.name.as_str()));
                found
                    .map(|one| Some(one.id.to_string()))
                    .ok_or_else(|| grouping::not_found(kind, name, names))
            }
        };
        Ok(Within {
            project_id: resolve(GroupingKind::Project, &self.projects, &within.project_id)?,
            release_id: resolve(GroupingKind::Release, &self.releases, &within.release_id)?,
        })
    }
}

pub async fn info(service: Arc<Service>, _: GetInfo) -> Result<Info> {
    let snapshot = service.store.inspect().await;
    let state = snapshot.state.clone();
    let is_slow = snapshot.is_odd();
    let examine = move || {
        (snapshot.problems(), snapshot.irregularities().map(|found| found.shared_keys.clone()))
    };
    let (mut problems, shared_keys) = if is_slow {
        tokio::task::spawn_blocking(examine).await.map_err(Error::internal)?
    } else {
        examine()
    };
    problems.extend(service.settings_problems.list());
    problems.extend(service.hub.problems());
    problems.extend(service.undelivered.list());
    Ok(Info {
        settings: Settings::clone(&state.settings),
        project_root: state.paths.root.display().to_string(),
        data_path_resolved: state.paths.data.display().to_string(),
        board_file: state.paths.board.display().to_string(),
        agents_path_resolved: state.paths.agents.display().to_string(),
        key_prefixes: state.board.key_prefixes(),
        shared_keys: shared_keys.unwrap_or_default(),
        people: state.board.people().clone(),
        projects: state.board.grouping_names(GroupingKind::Project),
        releases: state.board.grouping_names(GroupingKind::Release),
        configuration_id: service.front_end.configuration_id().into(),
        subscribers: service.hub.counts(),
        problems,
        missing: state.missing,
        missing_problem: state.missing.map(Missing::notice),
        version: env!("CARGO_PKG_VERSION").into(),
    })
}

#[derive(Deserialize, JsonSchema)]
pub struct GetId {}

#[derive(Serialize, JsonSchema)]
pub struct ConfigurationId {
    id: String,
}

pub async fn id(service: Arc<Service>, _: GetId) -> Result<ConfigurationId> {
    Ok(ConfigurationId { id: service.front_end.configuration_id().into() })
}

#[derive(Deserialize, JsonSchema)]
pub struct ConfigurationEvent {
    /// Ignored: the settings are read from where they are stored.
    #[expect(dead_code, reason = "the configuration worker sends it")]
    id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Reloaded {
    ok: bool,
}

pub async fn reload(service: Arc<Service>, _: ConfigurationEvent) -> Result<Reloaded> {
    service.reload_settings().await;
    Ok(Reloaded { ok: true })
}

impl Service {
    /// Applies the stored settings. If they cannot be read or used, the old ones stay.
    pub async fn reload_settings(&self) {
        let _one_at_a_time = self.reloading.lock().await;
        let applied = async { self.apply(&self.front_end.stored_settings().await?).await };
        let problems = applied.await.unwrap_or_else(|cause| {
            vec![format!("settings: the earlier ones stay in force: {cause}")]
        });
        self.settings_problems.replace(problems);
    }

    /// Returns what had to be repaired.
    pub async fn apply(&self, stored: &Value) -> Result<Vec<String>, String> {
        let (settings, repairs) = Settings::repair(stored);
        if settings != *self.store.peek().state.settings {
            self.store.configure(settings).await.map_err(|error| error.message)?;
            tracing::info!("applied new settings");
            self.hub.publish_settings(self.store.peek().now);
        }
        Ok(repairs)
    }
}
