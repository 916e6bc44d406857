//! The person's own flags for Codex. They are those of `codex exec`, of which its app server takes few.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{anyhow, bail};
use clap::Parser;
use clap::error::{ContextKind, ErrorKind};
use toml_edit::Value;

const WORKSPACE: &str = "workspace-write";
const UNCONFINED: &str = "danger-full-access";
const MODES: [&str; 3] = ["read-only", WORKSPACE, UNCONFINED];

#[derive(Parser)]
#[command(no_binary_name = true, args_override_self = true, disable_help_flag = true)]
pub struct Flags {
    #[arg(short, long)]
    pub(super) model: Option<String>,
    #[arg(short, long)]
    pub(super) config: Vec<String>,
    #[arg(long)]
    pub(super) enable: Vec<String>,
    #[arg(long)]
    pub(super) disable: Vec<String>,
    #[arg(long)]
    pub(super) strict_config: bool,
    /// Absent for the run's own.
    #[arg(short, long, value_parser = MODES)]
    pub(super) sandbox: Option<String>,
    #[arg(long)]
    pub(super) add_dir: Vec<PathBuf>,
    #[arg(long)]
    pub(super) ephemeral: bool,
    #[arg(long)]
    pub(super) approve_for_me: bool,
    #[arg(long)]
    pub(super) dangerously_bypass_hook_trust: bool,
    #[arg(long, alias = "yolo")]
    dangerously_bypass_approvals_and_sandbox: bool,
    /// These and `--color` change nothing under a run.
    #[arg(long, aliases = ["full-auto", "skip-git-repo-check"])]
    json: bool,
    #[arg(long)]
    color: Option<String>,
    #[arg(skip)]
    pub(super) approval_policy: Option<String>,
    #[arg(skip)]
    pub(super) has_network: bool,
}

impl Flags {
    pub fn read(words: Vec<OsString>) -> anyhow::Result<Self> {
        let mut flags = Self::try_parse_from(words).map_err(|refusal| {
            match refusal.get(ContextKind::InvalidArg).filter(|_| refusal.kind() == ErrorKind::UnknownArgument) {
                Some(flag) => anyhow!(
                    "codex cannot have {flag} under a run, since its app server takes no such flag; use -c KEY=VALUE, or config.toml"
                ),
                None => anyhow!("invalid flags for codex: {}", refusal.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ")),
            }
        })?;
        flags.config.clone().iter().try_for_each(|setting| flags.translate(setting))?;
        if flags.dangerously_bypass_approvals_and_sandbox {
            (flags.sandbox, flags.approval_policy) =
                (Some(UNCONFINED.into()), Some("never".into()));
        }
        flags.sandbox.take_if(|mode| mode == WORKSPACE);
        Ok(flags)
    }

    /// The run's own permissions would silently overrule these settings.
    fn translate(&mut self, setting: &str) -> anyhow::Result<()> {
        let Some((name, written)) = setting.split_once('=') else {
            bail!("invalid -c {setting}: expected KEY=VALUE")
        };
        let value = written.trim().parse().unwrap_or_else(|_| Value::from(written.trim()));
        match (name.trim(), &value) {
            ("sandbox_mode", Value::String(mode)) => {
                self.sandbox.get_or_insert(mode.value().clone());
            }
            ("approval_policy", Value::String(policy)) => {
                self.approval_policy = Some(policy.value().clone())
            }
            ("sandbox_workspace_write.network_access", Value::Boolean(is_on)) => {
                self.has_network = *is_on.value()
            }
            ("sandbox_workspace_write.writable_roots", Value::Array(folders)) => {
                self.add_dir.extend(folders.iter().filter_map(Value::as_str).map(PathBuf::from));
            }
            (name, _)
                if ["sandbox_", "approval_policy", "default_permissions"]
                    .iter()
                    .any(|start| name.starts_with(start)) =>
            {
                bail!(
                    "codex cannot have -c {name} under a run, which sets its permissions; use --sandbox, --add-dir or run.writable"
                )
            }
            _ => {}
        }
        Ok(())
    }
}
