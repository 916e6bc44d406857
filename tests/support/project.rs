use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use tempfile::TempDir;

/// The binary under test: cargo's own, or the one at the absolute path in `KANBAN_BIN`.
pub fn program() -> &'static str {
    static NAMED: LazyLock<Option<String>> = LazyLock::new(|| env::var("KANBAN_BIN").ok());
    NAMED.as_deref().unwrap_or(env!("CARGO_BIN_EXE_kanban"))
}

/// An empty project folder, and a home folder beside it.
pub struct Project {
    pub root: PathBuf,
    folder: Arc<TempDir>,
}

impl Project {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap().join("project");
        fs::create_dir(&root).unwrap();
        fs::create_dir(folder.path().join("home")).unwrap();
        Self { root, folder: folder.into() }
    }

    /// `kanban`, to run in the project with none of the developer's environment.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(program());
        command.args(arguments).current_dir(&self.root).env_clear();
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.home())));
        // Only a test that stops it again may start a board in the background.
        command.env("KANBAN_AUTOSTART", "0");
        command.envs(env::vars_os().filter(|(name, _)| name == "SystemRoot"));
        let path = env::var_os("PATH").unwrap();
        let path = [self.programs()].into_iter().chain(env::split_paths(&path));
        command.env("PATH", env::join_paths(path).unwrap());
        command
    }

    /// First on the `PATH` of its commands, for a test that makes it.
    pub fn programs(&self) -> PathBuf {
        self.folder.path().join("programs")
    }

    pub fn home(&self) -> PathBuf {
        self.folder.path().join("home")
    }

    /// Another project of the same account.
    pub fn beside(&self) -> Self {
        let mut names = (1..).map(|count| self.root.with_file_name("beside".repeat(count)));
        let root = names.find(|root| !root.exists()).unwrap();
        fs::create_dir(&root).unwrap();
        Self { root, folder: self.folder.clone() }
    }

    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let file = self.root.join(relative);
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, content).unwrap();
    }

    pub fn read(&self, relative: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(relative)).unwrap()
    }
}
