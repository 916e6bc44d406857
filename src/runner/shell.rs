//! Running `prepare` and `check`: shell commands of the person's that run an agent's code.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Stdio};
use std::{env, thread};

use tokio::sync::oneshot;
use tokio::time::timeout;

use super::gate::GateSettings;
use super::supervisor::{LAST_OUTPUT_WITHIN, Supervised, Termination};
use crate::project::Project;
use crate::repo::Checkout;
use crate::repo::work::{self, Worktree};
use crate::sandbox::{self, Bounds, Sandbox};
use crate::tokens::Tokens;

const LONGEST_LINE: u64 = 1 << 16;

pub struct Shell {
    /// Absent with `sandbox: off`, or with nothing to run.
    sandbox: Option<Sandbox>,
}

pub struct Script<'a> {
    pub text: &'a str,
    pub worktree: &'a Worktree,
    /// The only ones of kanban's that it gets.
    pub variables: Vec<(&'static str, String)>,
    /// Held until all that it started has ended.
    pub locks: Vec<&'a File>,
    /// The variable by which its processes are known.
    pub mark: String,
}

impl Shell {
    pub fn new(project: &Project, settings: &GateSettings) -> anyhow::Result<Self> {
        let is_needed = settings.check.is_some() || settings.prepare.is_some();
        let sandbox = (settings.is_confined && is_needed).then(|| {
            let checkout = Checkout::around(&project.checkout)?;
            let repository = checkout.into_iter().flat_map(|checkout| {
                checkout.main_tree().into_iter().chain([checkout.top, checkout.common])
            });
            Sandbox::new(Bounds {
                writable: settings.writable.clone(),
                hidden: Tokens::of_this_account().secret_folders(),
                guarded: repository
                    .chain([project.root.clone(), Tokens::of_this_account().folder])
                    .collect(),
            })
        });
        Ok(Self { sandbox: sandbox.transpose()? })
    }

    /// Gives its status, or else what `until` gave, for which it was stopped.
    pub async fn run<T>(
        &self,
        script: Script<'_>,
        mut on_line: impl FnMut(&str) + Send + 'static,
        until: impl Future<Output = T>,
    ) -> io::Result<Result<ExitStatus, T>> {
        let (temporary, tree) = (tempfile::tempdir()?, script.worktree);
        let mut command = Command::new("/bin/sh");
        // As in a CI file, each of several lines has to succeed.
        command.args([if script.text.contains('\n') { "-ec" } else { "-c" }, script.text]);
        if let Some(sandbox) = &self.sandbox {
            command = sandbox.confine(&command, tree.top(), temporary.path())?;
        }
        let ((reader, output), (has_ended, last_output)) = (io::pipe()?, oneshot::channel());
        let (errors, is_confined) = (output.try_clone()?, self.sandbox.is_some());
        thread::spawn(move || {
            let (mut reader, mut line, mut is_explained) =
                (BufReader::new(reader), Vec::new(), !is_confined);
            while (&mut reader).take(LONGEST_LINE).read_until(b'\n', &mut line).is_ok_and(|n| n > 0)
            {
                let words = String::from_utf8_lossy(&line);
                let words = anstream::adapter::strip_str(words.trim_end()).to_string();
                on_line(&words);
                if !is_explained && let Some(explanation) = sandbox::explain(&words) {
                    on_line(&explanation);
                    is_explained = true;
                }
                line.clear();
            }
            has_ended.send(())
        });
        let equip = |command: &mut Command| {
            command.current_dir(&tree.folder).stdin(Stdio::null()).stdout(output).stderr(errors);
            let names = env::vars_os().map(|(name, _)| name);
            for name in names.filter(|name| name.as_encoded_bytes().starts_with(b"KANBAN_")) {
                command.env_remove(name);
            }
            command.env_remove("III_TOKEN").envs(script.variables).env("PWD", &tree.folder);
            command.envs(["TMPDIR", "TMP", "TEMP"].map(|name| (name, temporary.path())));
            work::set_environment(command, true);
        };
        let mut process = Supervised::start(&command, &script.locks, script.mark, equip)?;
        let cause = tokio::select! {
            () = process.ended() => None,
            cause = until => Some(cause),
        };
        let termination = process.stop().await?;
        timeout(LAST_OUTPUT_WITHIN, last_output).await.ok();
        match (termination, cause) {
            (Termination::Ended(raw), _) => Ok(Ok(ExitStatus::from_raw(raw))),
            (Termination::CannotStart(cause), _) => Err(io::Error::other(cause)),
            (Termination::Stopped, cause) => {
                cause.map(Err).ok_or_else(|| io::Error::other("its supervisor stopped it"))
            }
        }
    }
}
