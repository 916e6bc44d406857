//! Folders in which real git runs, and in which commands may start a board in the background.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use crate::commands::harness::{Outcome, run, tree};
use crate::support::{Project, pluck};

/// Stops every background board below it when dropped. Folders are relative to its root.
pub struct Workspace(pub Project);

impl Workspace {
    pub fn new() -> Self {
        Self(Project::new())
    }

    /// `main` is a repository with a project whose tickets are committed.
    pub fn with_repository(titles: &[&str]) -> Self {
        let workspace = Self::new();
        workspace.git("main", "init -b main");
        workspace.kanban("main", "init").success();
        titles.iter().for_each(|title| drop(workspace.add("main", title)));
        workspace.commit("main");
        workspace
    }

    pub fn path(&self, folder: &str) -> PathBuf {
        self.0.root.join(folder)
    }

    /// The words are split at spaces. The folder is made if need be.
    pub fn command(&self, folder: &str, words: &str) -> Command {
        fs::create_dir_all(self.path(folder)).unwrap();
        let mut command = self.0.command(&words.split(' ').collect::<Vec<_>>());
        command.current_dir(self.path(folder)).env_remove("KANBAN_AUTOSTART");
        command
    }

    pub fn kanban(&self, folder: &str, words: &str) -> Outcome {
        run(self.command(folder, words), "")
    }

    pub fn try_git(&self, folder: &str, words: &str) -> Outcome {
        fs::create_dir_all(self.path(folder)).unwrap();
        let mut git = Command::new("git");
        git.env_clear()
            .envs(self.0.command(&[]).get_envs().filter_map(|(name, value)| Some((name, value?))));
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.com"]);
        git.args(words.split(' ')).current_dir(self.path(folder));
        run(git, "")
    }

    #[track_caller]
    pub fn git(&self, folder: &str, words: &str) -> String {
        self.try_git(folder, words).success()
    }

    #[track_caller]
    pub fn commit(&self, folder: &str) {
        self.git(folder, "add --all");
        self.git(folder, "commit --allow-empty -m Work");
    }

    /// Returns the key of a new ticket in the ready column.
    #[track_caller]
    pub fn add(&self, folder: &str, title: &str) -> Value {
        self.kanban(folder, &format!("call ticket::create status=todo title={title}")).json()["key"]
            .take()
    }

    #[track_caller]
    pub fn titles(&self, folder: &str) -> Value {
        pluck(&self.kanban(folder, "call ticket::list sort=key").json()["tickets"], "title")
    }

    #[track_caller]
    pub fn status(&self, folder: &str) -> Value {
        self.kanban(folder, "status --json").json()
    }

    #[track_caller]
    pub fn kill_owner(&self, folder: &str) {
        let pid = self.status(folder)["owner"]["pid"].as_i64().unwrap();
        // SAFETY: it takes no pointer, and the process holds this test's board.
        unsafe { libc::kill(pid as libc::pid_t, libc::SIGKILL) };
        crate::support::until("the owner is gone", || self.status(folder)["owner"].is_null());
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        let top = self.0.root.parent().unwrap();
        for log in tree(top).into_keys().filter(|file| file.ends_with(".kanban/serve.log")) {
            let root = top.join(log.ancestors().nth(2).unwrap());
            self.0.command(&["stop", "--project"]).arg(root).output().ok();
        }
    }
}
