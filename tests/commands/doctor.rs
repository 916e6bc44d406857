//! `kanban doctor`, with real git and with scripts that answer as the hosts do.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use super::harness::{Outcome, run, tree};
use crate::support::Project;

const CLAUDE: &str = r#"case "$*" in
--version) echo '2.1.0 (Claude Code)' ;;
'auth status --json') printf '{\n  "loggedIn": false\n}\n'; exit 1 ;;
esac"#;
/// With a provider that needs no login. Like the real one, it stays until its input ends.
const CODEX: &str = r#"case $1 in
--version) echo 'codex-cli 0.177.0' ;;
app-server) while read -r line; do case $line in *account/read*)
    echo '{"id":2,"result":{"account":null,"requiresOpenaiAuth":false}}' ;; esac; done ;;
esac"#;

/// Its only programs are git and those that a test installs.
fn machine() -> Project {
    let project = Project::new();
    fs::create_dir(project.programs()).unwrap();
    symlink(which::which("git").unwrap(), project.programs().join("git")).unwrap();
    project.write("../home/.gitconfig", "[user]\nname = Test\nemail = test@example.com\n");
    project
}

fn install(project: &Project, name: &str, script: &str) {
    let file = project.programs().join(name);
    fs::write(&file, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(file, fs::Permissions::from_mode(0o755)).unwrap();
}

fn commit(project: &Project, run_settings: &str) {
    project.write("kanban.yaml", format!("run: {run_settings}\n"));
    let mut shell = Command::new("sh");
    shell.args(["-ec", "git init -qb main; git add --all; git commit -qm Start"]);
    shell.current_dir(&project.root).env("HOME", project.home());
    run(shell, "").success();
}

fn doctor(project: &Project, flags: &[&str]) -> Outcome {
    let mut command = project.command(&[&["doctor"], flags].concat());
    command.env("PATH", project.programs()).env_remove("KANBAN_AUTOSTART");
    run(command, "")
}

/// The topics of the findings with that sign.
fn topics<'a>(outcome: &'a Outcome, sign: &str) -> Vec<&'a str> {
    let lines = outcome.stdout.lines().filter_map(|line| line.strip_prefix(sign));
    lines.filter_map(|rest| rest.split_whitespace().next()).collect()
}

#[test]
fn outside_a_project_it_lists_all_that_is_missing_and_writes_nothing() {
    let project = machine();
    let before = tree(project.root.parent().unwrap());
    let outcome = doctor(&project, &[]);
    assert_eq!(
        (outcome.code, topics(&outcome, "fault")),
        (Some(1), vec!["board", "agent", "base"])
    );
    assert!(outcome.stdout.contains("`kanban init`") && outcome.stdout.contains("npm install"));
    assert!(tree(project.root.parent().unwrap()) == before);

    fs::remove_file(project.programs().join("git")).unwrap();
    install(&project, "git", "echo git version 2.30.2");
    let outcome = doctor(&project, &[]);
    assert!(outcome.stdout.contains("git version 2.30.2, and a run needs 2.38"), "{outcome}");
}

#[test]
fn one_slip_in_the_settings_hides_no_other() {
    let project = machine();
    commit(&project, "{agent: nobody, agents: 999, land: far, base: gone, accept: check, chek: x}");
    let outcome = doctor(&project, &[]);
    let faults = ["settings", "settings", "settings", "nobody", "base"];
    assert_eq!(topics(&outcome, "fault"), faults, "{outcome}");
    assert_eq!(topics(&outcome, "warning"), ["settings", "check"], "{outcome}");
}

#[test]
fn unreadable_settings_are_one_fault_and_repaired_ones_a_warning() {
    let project = machine();
    install(&project, "codex", CODEX);
    commit(&project, "[");
    let outcome = doctor(&project, &[]);
    assert_eq!(topics(&outcome, "fault"), ["board"], "{outcome}");
    assert!(
        outcome.stdout.contains("kanban.yaml") && !outcome.stdout.contains("No check"),
        "{outcome}"
    );

    project.write("kanban.yaml", "id_prefix: my-app\nrun: {agent: codex, check: 'true'}");
    assert_eq!(topics(&doctor(&project, &["--no-check"]), "warning"), ["board"]);
}

#[test]
fn a_host_that_cannot_work_is_a_fault_only_if_the_run_needs_it() {
    let project = machine();
    install(&project, "claude", CLAUDE);
    install(&project, "codex", CODEX);
    commit(&project, "{agent: codex, profiles: {own: {command: absent}}}");
    let outcome = doctor(&project, &[]);
    assert_eq!((outcome.code, topics(&outcome, "warning")), (Some(0), vec!["own", "check"]));
    assert!(topics(&outcome, "ok").contains(&"codex"), "{outcome}");

    let outcome = doctor(&project, &["claude"]);
    assert_eq!((outcome.code, topics(&outcome, "fault")), (Some(1), vec!["claude"]));
    assert!(outcome.stdout.contains("logged out. Log in with `claude auth login`"), "{outcome}");
    assert!(outcome.stdout.contains("set `run.agent: codex`"), "{outcome}");
}

#[test]
fn prepare_and_the_check_run_confined_on_the_committed_base() {
    let project = machine();
    install(&project, "codex", CODEX);
    let settings = |check: &str| {
        format!("{{agent: codex, prepare: 'test ! -e made && : > made', check: '{check}'}}")
    };
    commit(&project, &settings("test -f made && test ! -e mine"));
    project.write("mine", "");
    let files = || {
        let mut files = tree(&project.root);
        files.retain(|path, _| !path.starts_with(".git") || path.starts_with(".git/refs"));
        files
    };
    let before = files();
    assert!(doctor(&project, &[]).success().contains("main passes."));
    assert!(files() == before);

    project.write("kanban.yaml", format!("run: {}", settings("echo x > $HOME/outside")));
    let outcome = doctor(&project, &[]);
    assert_eq!((outcome.code, topics(&outcome, "fault")), (Some(1), vec!["check"]));
    assert!(outcome.stdout.contains("`run.writable`"), "{outcome}");
    doctor(&project, &["--no-check"]).success();
    assert!(tree(&project.home()).keys().all(|path| !path.ends_with("made")));
}
