//! A `kanban` that a package manager replaces, or that runs from a cache which is cleaned later.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::commands::harness::run;
use crate::commands::workspace::Workspace;
use crate::support::assert_mentions;

/// The program under another name, which goes when this is dropped.
pub struct Unpacked {
    program: PathBuf,
    _top: TempDir,
}

impl Unpacked {
    pub fn in_folder(folder: &str) -> Self {
        let top = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let program = top.path().join(folder).join("kanban");
        fs::create_dir_all(program.parent().unwrap()).unwrap();
        fs::hard_link(env!("CARGO_BIN_EXE_kanban"), &program).unwrap();
        Self { program, _top: top }
    }

    /// In place of the program of `model`, and first on its `PATH`, as under `uvx`.
    pub fn running(&self, model: &Command) -> Command {
        let mut command = Command::new(&self.program);
        command.args(model.get_args()).current_dir(model.get_current_dir().unwrap()).env_clear();
        for (name, value) in model.get_envs().filter_map(|(name, value)| Some((name, value?))) {
            command.env(name, value);
            if name == "PATH" {
                let own = self.program.parent().unwrap();
                command.env(name, format!("{}:{}", own.display(), value.display()));
            }
        }
        command
    }

    /// By a file that cannot be started.
    pub fn replace(&self) {
        fs::remove_file(&self.program).unwrap();
        fs::write(&self.program, "").unwrap();
    }
}

#[test]
fn what_is_set_up_from_a_cache_says_what_to_install_and_merges_without_it() {
    let work = Workspace::with_repository(&["Shared"]);
    let package = Unpacked::in_folder("uv/archive-v0/1f/bin");
    for words in ["init", "setup claude"] {
        let said = run(package.running(&work.command("main", words)), "").success();
        assert_mentions(&said, "1. Install kanban, which now runs from a cache");
        assert_mentions(&said, "`uv tool install`");
    }
    drop(package);

    work.commit("main");
    work.git("", "clone main clone");
    for side in ["main", "clone"] {
        work.add(side, side);
        work.commit(side);
    }
    work.git("main", "pull --no-rebase --no-edit ../clone main");
    assert_eq!(work.titles("main"), json!(["Shared", "main", "clone"]));
}
