//! What Landlock lets a confined command do, on files that the test sets up.

use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::process::Command;

use serde_json::json;

use crate::commands::harness::run;
use crate::commands::workspace::Workspace;
use crate::support::{Project, assert_mentions};

/// Everything lies under one writable folder, as a project under /tmp may.
fn places() -> Project {
    let project = Project::new();
    for file in
        ["main/.git/config", "main/target/old", "state/tokens/owner", "state/tree/a", "cache/a"]
    {
        project.write(file, "kept");
    }
    symlink(project.root.join("state/tokens"), project.root.join("link")).unwrap();
    fs::write(project.home().join(".profile"), "kept").unwrap();
    project
}

fn confined(project: &Project, script: &str) -> Command {
    let mut command = project.command(&["confine", "--writable", "/dev/null"]);
    for (flag, path) in [
        ("--writable", ""),
        ("--writable", "main/target"),
        ("--guarded", "main"),
        ("--hidden", "state/tokens"),
    ] {
        command.arg(flag).arg(project.root.join(path));
    }
    command.args(["--", "sh", "-ec", script]).current_dir(project.root.join("state/tree"));
    command
}

#[test]
fn a_command_works_in_its_folders_and_reads_the_rest() {
    let project = places();
    let mut command = confined(
        &project,
        "mkdir b; echo new > b/c; ln b/c ../../cache/linked; mv b ../../main/target; rm a
        ls ../.. > /dev/null; sleep 100 & kill $!; cat ~/.profile ../../main/.git/config > /dev/stdout",
    );
    let log = project.root.join("main/log");
    assert!(command.stdout(File::create(log).unwrap()).status().unwrap().success());
    let written = ["cache/linked", "main/target/b/c", "main/log"].map(|file| project.read(file));
    assert_eq!(written, ["new\n", "new\n", "keptkept"]);
}

#[test]
fn what_is_guarded_or_hidden_stays_so_by_every_way() {
    let project = places();
    for script in [
        "echo > ~/.profile",
        "echo > ../../main/.git/config",
        "touch ../../main/new",
        "rm ../../main/.git/config",
        "mv ../../main ../../moved",
        "ln -s ../../main/.git git; echo > git/config",
        "echo > ../tokens/owner",
        "cat ../tokens/owner",
        "cat ../../link/owner",
        "cat /proc/self/root$PWD/../tokens/owner",
        "cat /proc/$PPID/root$PWD/../tokens/owner",
        "ls /proc/$PPID/cwd/",
        "cat /proc/$PPID/environ",
    ] {
        let outcome = run(confined(&project, script), "");
        assert_ne!(outcome.code, Some(0), "{script}");
        assert_mentions(&outcome.stderr, "Permission denied");
    }
    assert_mentions(&run(confined(&project, "ln ../tokens/owner b"), "").stderr, "cross-device");
    assert_eq!(project.read("main/.git/config") + &project.read("state/tokens/owner"), "keptkept");
}

#[test]
fn a_run_opens_the_caches_and_what_is_named_but_no_installed_program() {
    let work = Workspace::with_repository(&["Work"]);
    let (home, cargo) = (work.0.home(), work.path("cargo"));
    fs::create_dir_all(cargo.join("bin")).unwrap();
    fs::write(home.join(".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n").unwrap();
    let script = r#"for file in $CARGO_HOME/registry/a $CARGO_HOME/.package-cache $UV_CACHE_DIR ~/named/a \
            $CARGO_HOME/bin/a $CARGO_HOME/config.toml ~/.cache/a; do echo written > $file; done; true"#;
    let settings = json!({ "run": { "prepare": script, "writable": ["~/named"] } });
    work.0.write("main/kanban.yaml", settings.to_string());
    let mut command = work.command("main", "run --once --attempts 1 -- true");
    command.env("CARGO_HOME", &cargo);
    run(command, "");
    let is_written = |file| fs::read_to_string(file).is_ok_and(|it| it == "written\n");
    let in_cargo =
        ["registry/a", ".package-cache", "bin/a", "config.toml"].map(|it| cargo.join(it));
    assert_eq!(in_cargo.map(is_written), [true, true, false, false]);
    let in_home = [".cache/kanban/packages/uv", "named/a", ".cache/a"].map(|it| home.join(it));
    assert_eq!(in_home.map(is_written), [true, true, false]);
    let refusal = format!("refused a write to {}/bin/a", cargo.display());
    assert_mentions(&work.kanban("main", "logs 1").success(), &refusal);
}
