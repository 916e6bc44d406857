//! Starting an attempt's agent: what it is told, what it may touch, and the conversation that it continues.

use std::fs;
use std::io::PipeWriter;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Context;
use itertools::chain;

use super::attempt::{Halt, RunningAttempt};
use super::conversation::Conversation;
use super::drivers::{Kind, Scene, Streams};
use super::driving::{Opening, Outcome, drive};
use super::program::NO_SANDBOX;
use super::prompt::{self, Circumstances};
use super::supervisor::Supervised;
use super::{steering, transcript};
use crate::api::attempt::Assignment;
use crate::api::config::{GetInfo, Info};
use crate::api::steering::GetNews;
use crate::api::ticket::Brief;
use crate::api::transcript::GetOutput;
use crate::client::assignment;
use crate::error::Result;
use crate::logs::transcript::Step;
use crate::owner::WORK_FOLDER;
use crate::repo::work::{self, Worktree};
use crate::sandbox::{self, Bounds};
use crate::{settings, text, tokens};

/// In a host's sandbox, a tool that looks for its own update raises a question or ends the command.
const NO_UPDATE_CHECKS: [(&str, &str); 3] = [
    ("npm_config_update_notifier", "false"),
    ("NO_UPDATE_NOTIFIER", "1"),
    ("PIP_DISABLE_PIP_VERSION_CHECK", "1"),
];

impl RunningAttempt {
    pub(super) async fn run_agent(&self) -> anyhow::Result<Halt> {
        let (profile, is_plain) =
            (&self.assignment.attempt.agent, matches!(self.program.kind, Kind::Plain(_)));
        let holder = text::digest(&(
            profile,
            self.program.name(),
            is_plain,
            self.folder().to_string_lossy(),
        ));
        let mut conversation = match self.reading_tree {
            None => Conversation::load(self.logs().conversation(), holder),
            Some(_) => Conversation::anew(
                self.logs().conversation().with_added_extension("reader"),
                text::digest(profile),
            ),
        };
        let info = self.run.insist(&GetInfo {}).await?;
        let (bounds, variables, mut lacks_sandbox) = (self.bounds(&info), self.variables(), false);
        loop {
            let opening = self.opening(&info, &conversation).await?;
            if self.run.stopping.is_cancelled() {
                return Ok(Halt::RunStopped);
            }
            let launch = self.program.kind.launch(&Scene {
                program: &self.program.path,
                kanban: &crate::executable::path()?,
                folder: self.folder(),
                is_in_worktree: self.workplace.is_some(),
                variables: &variables,
                bounds: &bounds,
                lacks_sandbox,
                timeout: self.run.orders.timeout,
                most_usd: self.most_usd,
                session: conversation.session.as_ref(),
            })?;
            match drive(self, &mut conversation, launch, opening).await? {
                Outcome::Halted(halt) => return Ok(halt),
                Outcome::SessionGone => {
                    self.log.note(
                        "The earlier conversation is gone, so a new one starts from the brief.",
                    );
                    conversation.session = None;
                }
                Outcome::NoSandbox if lacks_sandbox => {
                    return Ok(Halt::CannotStart(
                        "claude's settings demand a sandbox, which does not work here".into(),
                    ));
                }
                Outcome::NoSandbox => {
                    self.log.record(Step::failure(NO_SANDBOX));
                    lacks_sandbox = true;
                }
            }
        }
    }

    async fn opening(
        &self,
        Info { settings, .. }: &Info,
        conversation: &Conversation,
    ) -> Result<Opening> {
        let (run, Assignment { order, .. }) = (&self.run, &self.assignment);
        let since = conversation.session.as_ref().map(|session| session.heard_until);
        let news = run.insist(&GetNews { id: order.id.clone(), since }).await?;
        if self.reading_tree.is_some() {
            return Ok(Opening { prompt: self.reading_prompt().await?, until: news.until });
        }
        let (failed, place) = (self.last_failure(), self.workplace.as_deref());
        let check_output = match order.has_failed_check && !order.is_fresh {
            true => run.insist(&GetOutput { id: order.id.clone() }).await?.failure,
            false => None,
        };
        let circumstances = Circumstances {
            review_column: settings.review_status.as_ref().unwrap_or(&settings.done_status).clone(),
            last_failure: failed.and_then(|last| last.summary.clone()),
            last_log: failed
                .filter(|_| since.is_none())
                .map(|last| transcript::tail(&self.logs(), last)),
            returned: order.returned.clone().filter(|_| !order.is_fresh),
            check_output,
            conflicts: place.map(|place| place.conflicts.clone()).unwrap_or_default(),
            is_fresh: order.is_fresh,
        };
        let prompt = if since.is_some() {
            self.log.note("The conversation goes on.");
            news.items.iter().for_each(|item| self.log.record(steering::step_of(item)));
            prompt::resume(&news.items, !conversation.asked.is_empty(), &circumstances, place)
        } else {
            prompt::begin(
                &run.insist(&Brief { id: order.id.to_string() }).await?,
                &circumstances,
                place,
            )
        };
        Ok(Opening { prompt, until: news.until })
    }

    /// For the host's own sandbox.
    fn bounds(&self, info: &Info) -> Bounds {
        if !matches!(self.program.kind, Kind::Claude(_) | Kind::Codex(_)) {
            return Bounds::default();
        }
        let (run, tree) = (&self.run, self.workplace.as_ref().map(|place| &place.worktree));
        let root = &run.project.root;
        let named = run
            .settings
            .writable
            .iter()
            .filter(|path| path.exists() || fs::create_dir_all(path).is_ok());
        let of_git = tree.into_iter().flat_map(|tree| tree.needed_to_commit());
        // An edit of the board could pass for a person's answer.
        let board = Path::new(&info.board_file);
        let board = board.parent().filter(|folder| !root.starts_with(folder)).unwrap_or(board);
        let own: [PathBuf; 3] =
            [root.join(WORK_FOLDER), root.join(settings::FILE_NAME), board.into()];
        let own = own.into_iter().filter(|path| path.exists());
        let closed = Bounds {
            writable: Vec::new(),
            hidden: run.tokens().secret_folders(),
            guarded: own.chain(self.tree().into_iter().flat_map(|tree| tree.ways_out())).collect(),
        };
        let wanted: Vec<_> = chain!(sandbox::package_caches(), named.cloned(), of_git).collect();
        Bounds { writable: closed.allowed(&wanted), ..closed }
    }

    fn folder(&self) -> &Path {
        self.tree().map_or(&self.run.project.checkout, |tree| &tree.folder)
    }

    fn tree(&self) -> Option<&Worktree> {
        let own = self.workplace.as_ref().map(|place| &place.worktree);
        own.or(self.reading_tree.as_ref().map(|tree| &tree.worktree))
    }

    fn variables(&self) -> Vec<(&'static str, String)> {
        let Assignment { order, attempt, .. } = &self.assignment;
        let mut variables = vec![
            (assignment::TICKET, order.key.clone()),
            (assignment::ACTOR, attempt.actor.clone()),
            (assignment::ROLE, attempt.role.to_string()),
            (assignment::PROJECT, self.run.project.root.to_string_lossy().into()),
            (tokens::VARIABLE, self.pass.token.clone()),
        ];
        variables.extend(
            self.reading_tree.is_none().then(|| (assignment::CLAIM, attempt.claim_id.to_string())),
        );
        let url = self.run.board.target.url.clone().filter(|_| self.run.gate.is_afar);
        variables.extend(url.map(|url| (assignment::URL, url)));
        variables
    }

    pub(super) fn supervise(
        &self,
        agent: &Command,
        streams: Streams,
        errors: PipeWriter,
    ) -> anyhow::Result<Supervised> {
        let equip = |command: &mut Command| {
            command
                .current_dir(self.folder())
                .stdin(streams.stdin)
                .stdout(streams.stdout)
                .stderr(errors);
            command
                .env("PATH", self.program.search_path())
                .env("PWD", self.folder())
                .envs(self.variables());
            command.envs(agent.get_envs().filter_map(|(name, value)| Some((name, value?))));
            if !matches!(self.program.kind, Kind::Plain(_)) {
                command.env(assignment::STEERED, "1").envs(NO_UPDATE_CHECKS);
            }
            work::set_environment(command, self.workplace.is_some());
        };
        let own = self
            .branch
            .as_ref()
            .map(|branch| &*branch.lock)
            .or(self.reading_tree.as_ref().map(|tree| &*tree.lock));
        let place = own.or(self.run.main_tree.as_ref());
        let locks: Vec<_> = place.into_iter().chain([&self.pass.notice.lock]).collect();
        Supervised::start(agent, &locks, self.mark(), equip).context("cannot start its supervisor")
    }
}
