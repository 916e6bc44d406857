//! `kanban::runner::start`. It takes nothing from its caller: the command is `kanban run`, and
//! all else comes from the main tree's `kanban.yaml`.

use std::io;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use super::Steered;
use crate::api::{Service, own_command};
use crate::error::{Code, Error, Result};
use crate::settings::{self, FILE_NAME, RUN};
use crate::text;

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Start {}

/// `run.agent`
pub fn configured_agent(root: &Path) -> Option<String> {
    let stored = settings::stored_in(root).ok().filter(|_| cfg!(unix))?;
    text::given(&text::of_scalar(&stored[RUN]["agent"])).map(str::to_owned)
}

pub async fn start(service: Arc<Service>, _: Start) -> Result<Steered> {
    // A second click waits here, and then finds the first one's run.
    let _turn = service.starting.lock().await;
    let (root, roster) = (service.store.peek().state.paths.root.clone(), &service.roster);
    if roster.living(service.store.peek().now).iter().any(|entry| roster.is_here(&entry.report.id))
    {
        let warnings = vec!["a run is at work already, so no other was started".into()];
        return Ok(Steered { runs: service.runs().await?, warnings });
    }
    if configured_agent(&root).is_none() {
        return Err(Error::invalid(format!("{FILE_NAME} names no agent under {RUN}.agent")));
    }
    let launched = spawn_blocking(move || launch(&root)).await.map_err(Error::internal)?;
    let warnings = launched.map_err(|cause| {
        Error::new(Code::SetupFailed, format!("the run did not start: {cause}"))
    })?;
    Ok(Steered { runs: service.runs().await?, warnings })
}

/// Returns once the run has reported, with its warnings.
fn launch(root: &Path) -> io::Result<Vec<String>> {
    let output = own_command::at(root, ["run", "--detach"])?.stdin(Stdio::null()).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    let warnings = said.lines().filter_map(|line| line.strip_prefix("warning: "));
    if output.status.success() {
        return Ok(warnings.map(str::to_owned).collect());
    }
    let causes = Vec::from_iter(said.lines().filter(|line| !line.starts_with("warning: ")));
    Err(io::Error::other(causes.join(" ")))
}
