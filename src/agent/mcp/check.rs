//! `check`, which is `kanban check`. A host starts this server outside its sandbox, and the check has its own.

use std::io;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::timeout;

use super::reply::Reply;
use super::session::Session;
use super::tools::{Arguments, ticket_in};
use crate::client::Target;
use crate::error::{Code, Error, Result};
use crate::{project, tokens};

pub type RunningCheck = JoinHandle<io::Result<Output>>;

impl Session {
    pub async fn check(&self, arguments: Arguments) -> Result<Reply> {
        let mut running = self.check.lock().await;
        let check = match &mut *running {
            Some(check) => check,
            none => {
                let mut command = command(&self.pool.target, ticket_in(&arguments))?;
                none.insert(spawn_blocking(move || command.output()))
            }
        };
        let Ok(ended) = timeout(self.longest_wait, check).await else {
            let next = "It is still running, on the files as they were when it began. Call check again for its outcome.";
            return Ok(json!({ "code": Code::WaitTimeout, "next": next }).into());
        };
        *running = None;
        let Output { stdout, stderr, .. } =
            ended.map_err(Error::internal)?.map_err(Error::internal)?;
        Ok(serde_json::from_slice::<Value>(&stdout)
            .map_or_else(|_| unchecked(&stderr), Reply::from))
    }
}

/// The command's own advice is for a person, who may edit the settings.
fn unchecked(stderr: &[u8]) -> Reply {
    let refusal = json!({
        "code": Code::InvalidArgument,
        "next": "Nothing was checked. Unless the id was wrong, run the project's tests yourself, and leave kanban.yaml to the user.",
        "cause": String::from_utf8_lossy(stderr.trim_ascii()),
    });
    Reply { is_refusal: true, ..refusal.into() }
}

fn command(target: &Target, ticket: Option<&str>) -> Result<Command> {
    let (root, mut command) =
        (target.project()?.root, Command::new(crate::executable::path().map_err(Error::internal)?));
    command.args(["check", "--json", "--project"]).arg(&root).stdin(Stdio::null());
    command.args(target.url.iter().flat_map(|url| ["--url", url]));
    // Any other agent can write kanban.yaml, and this tool asks nobody.
    if !tokens::is_under_run() || project::working_folder()?.starts_with(&root) {
        command.arg("--confined");
    }
    command.arg("--").args(ticket);
    Ok(command)
}
