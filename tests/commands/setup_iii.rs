//! `kanban setup iii`

use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::harness::{Board, tree, with_each_owner};
use crate::setup::setup;
use crate::support::{Engine, Project, Worker};

const PROFILE: &str = "agents/tech-lead.md";

with_each_owner!(the_board_lists_the_installed_profiles);

fn the_board_lists_the_installed_profiles(board: Board) {
    setup(&board.project, &["iii"]).success();
    let source = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_eq!(tree(&board.project.root.join("agents")), tree(&source.join("agents")));
    assert_eq!(tree(&board.project.root.join("skills/kanban")), tree(&source.join("skills")));
    assert_eq!(board.call("agent::list", json!({}))["agents"].as_array().unwrap().len(), 5);
}

#[test]
fn profiles_go_where_the_settings_file_says() {
    let project = Project::new();
    project.write("kanban.yaml", "agents_path: team/profiles\n");
    setup(&project, &["iii"]).success();
    assert!(project.root.join("team/profiles/tech-lead.md").exists());

    project.write("kanban.yaml", "agents_path: [\n");
    assert!(setup(&project, &["iii"]).failure("SETUP_FAILED").contains("kanban.yaml"));
}

#[test]
fn profiles_go_where_the_running_worker_looks() {
    let (project, engine) = (Project::new(), Engine::start());
    project.write("seed.yaml", "agents_path: crew\n");
    let mut command = Worker::command(&project, &engine);
    command.args(["--config", "seed.yaml"]);
    let _worker = Worker::start_with(command);
    setup(&project, &["iii"]).success();
    assert!(project.root.join("crew/tech-lead.md").exists());
}

#[test]
fn a_changed_file_is_kept_until_it_is_deleted() {
    let project = Project::new();
    project.write("agents/product-manager.md", b"there before \xff");
    setup(&project, &["iii"]).success();
    let shipped = project.read(PROFILE);
    project.write(PROFILE, format!("{shipped}Be brief.\n"));
    let converted = project.read("agents/backend-engineer.md").replace('\n', "\r\n");
    project.write("agents/backend-engineer.md", converted);

    let before = tree(&project.root);
    let report = setup(&project, &["iii"]).to_string();
    let lines = report.lines().filter(|line| !line.contains("  skills/"));
    let unpadded = lines.map(|line| line.split_whitespace().join(" ")).join("\n");
    assert_snapshot!(unpadded, @r"
    Nothing to change in [project]:
    unchanged agents/ade-worker-designer.md
    unchanged agents/backend-engineer.md
    unchanged agents/frontend-engineer.md
    kept agents/product-manager.md yours differs; delete it to get the shipped one
    kept agents/tech-lead.md yours differs; delete it to get the shipped one

    Still to do:
    1. Check that the board lists the profiles: kanban call agent::list
    [exit 0]
    ");
    assert_eq!(tree(&project.root), before);

    fs::remove_file(project.root.join(PROFILE)).unwrap();
    setup(&project, &["iii"]).success();
    assert_eq!(project.read(PROFILE), shipped);
}

#[test]
fn an_untouched_file_of_an_earlier_release_is_updated() {
    let project = Project::new();
    setup(&project, &["iii"]).success();
    let (shipped, other) = (project.read(PROFILE), "agents/product-manager.md");
    // As if an earlier release had shipped the other profile's text under this name.
    let mut record: Value = serde_json::from_str(&project.read(".kanban/setup.json")).unwrap();
    record[PROFILE] = record[other].clone();
    project.write(".kanban/setup.json", record.to_string());
    project.write(PROFILE, project.read(other));

    let report = setup(&project, &["iii"]).success();
    assert_eq!(report.matches("  updated ").count(), 1, "{report}");
    assert_eq!(project.read(PROFILE), shipped);
}
