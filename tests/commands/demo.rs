//! `kanban demo`, for a person whose own settings would all get in its way.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::harness::{run, tree};
use crate::support::{Process, Project};

/// The command, and all files as they are before it.
fn demo(project: &Project) -> (Command, BTreeMap<PathBuf, Option<Vec<u8>>>) {
    run(project.command(&["init"]), "").success();
    project.write("../home/.gitconfig", "[commit]\ngpgSign = true\n[gpg]\nprogram = false\n");
    project.write("temporary/.keep", "");
    let mut command = project.command(&["demo"]);
    command.env("TMPDIR", project.root.join("temporary"));
    command.env("GIT_DIR", project.root.join("repository"));
    command.env("XDG_STATE_HOME", project.home().join("state"));
    command.env("KANBAN_PROJECT", &project.root).env("KANBAN_ACTOR", "somebody");
    (command, files(project))
}

fn files(project: &Project) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    tree(project.root.parent().unwrap())
}

fn assert_nothing_is_left(project: &Project, before: &BTreeMap<PathBuf, Option<Vec<u8>>>) {
    assert!(files(project) == *before, "{:#?}", files(project).keys());
    let folders = fs::read_dir("/proc").into_iter().flatten().flatten();
    let folders = folders.filter_map(|process| fs::read_link(process.path().join("cwd")).ok());
    let inside = Vec::from_iter(folders.filter(|folder| folder.starts_with(&project.root)));
    assert!(inside.is_empty(), "processes are left in {inside:?}");
}

#[test]
fn the_whole_story_is_told_and_nothing_is_left() {
    let project = Project::new();
    let (command, before) = demo(&project);
    let told = run(command, "").success();
    let mut rest = told.as_str();
    for step in [
        "The agents are scripted",
        "run-3: Started",
        "DEMO-1: The check failed",
        "DEMO-1: The check passed",
        "asks: Which currency?",
        "DEMO-3: The check passed",
        "+echo \"DEBUG",
        "sent back 1x",
        "DEMO-3: Landed",
        "ok test_total.sh",
        "1000\nTotal: 12.50 EUR",
        "Cost: not reported",
    ] {
        rest = rest.split_once(step).unwrap_or_else(|| panic!("no {step:?} in {told}")).1;
    }
    assert_nothing_is_left(&project, &before);
}

#[test]
fn one_that_is_stopped_leaves_nothing_either() {
    let project = Project::new();
    let (command, before) = demo(&project);
    let mut process = Process::spawn(command);
    process.wait_for_log("Started");
    assert_eq!(process.terminate().code(), Some(1));
    assert_nothing_is_left(&project, &before);
}
