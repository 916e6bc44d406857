//! The settings in force: reporting them, and applying new ones.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Service;
use super::function::NoArguments;
use crate::error::Result;
use crate::events::SubscriberCounts;
use crate::settings::Settings;

#[derive(Serialize, JsonSchema)]
pub struct Info {
    #[serde(flatten)]
    settings: Settings,
    project_root: String,
    data_path_resolved: String,
    board_file: String,
    agents_path_resolved: String,
    configuration_id: String,
    /// The bindings held, by trigger type.
    subscribers: SubscriberCounts,
    /// What a person should look at: a broken or odd file, repaired settings, refused bindings.
    problems: Vec<String>,
    version: &'static str,
}

pub async fn info(service: Arc<Service>, _: NoArguments) -> Result<Info> {
    let state = service.store.inspect().await.state;
    let mut problems: Vec<String> = state.fault.iter().map(|fault| fault.message.clone()).collect();
    problems.extend_from_slice(&state.problems);
    problems.extend_from_slice(&service.settings_problems());
    problems.extend(service.hub.problems());
    Ok(Info {
        settings: Settings::clone(&state.settings),
        project_root: state.paths.root.display().to_string(),
        data_path_resolved: state.paths.data.display().to_string(),
        board_file: state.paths.board.display().to_string(),
        agents_path_resolved: state.paths.agents.display().to_string(),
        configuration_id: service.front_end.configuration_id().into(),
        subscribers: service.hub.counts(),
        problems,
        version: env!("CARGO_PKG_VERSION"),
    })
}

#[derive(Serialize, JsonSchema)]
pub struct ConfigurationId {
    id: String,
}

pub async fn id(service: Arc<Service>, _: NoArguments) -> Result<ConfigurationId> {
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
        let mut known = self.settings_problems();
        for problem in problems.iter().filter(|problem| !known.contains(problem)) {
            tracing::warn!("{problem}");
        }
        *known = problems;
    }

    async fn apply(&self, stored: &Value) -> Result<Vec<String>, String> {
        let (settings, repairs) = Settings::repair(stored);
        if settings != *self.store.peek().state.settings {
            self.store.configure(settings).await.map_err(|error| error.message)?;
            tracing::info!("applied new settings");
        }
        Ok(repairs)
    }
}
