//! `kanban setup iii`

use std::fs;
use std::path::Path;

use insta::assert_snapshot;
use itertools::Itertools;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::commands::harness::{Board, tree, with_each_owner};
use crate::commands::setup::setup;
use crate::support::{Engine, ModernWorker, Project, Release, Worker, assert_mentions};

const PROFILE: &str = "agents/tech-lead.md";
const SKILLS: &str = "skills/iii/kanban";
const MARKER: &str = "skills/kanban/.iii-skill-complete";

with_each_owner!(the_board_lists_the_installed_profiles);

fn the_board_lists_the_installed_profiles(board: Board) {
    setup(&board.project, &["iii"]).success();
    let source = Path::new(env!("CARGO_MANIFEST_DIR"));
    assert_eq!(tree(&board.project.root.join("agents")), tree(&source.join("agents")));
    assert_eq!(tree(&board.project.root.join(SKILLS)), tree(&source.join("skills")));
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
    2. The wakes are for iii up to 0.25. On a later one: kanban setup iii --wakes observers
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

#[test]
fn a_clone_has_no_record_and_still_gets_the_new_text_of_a_released_profile() {
    let (project, fresh) = (Project::new(), Project::new());
    project.write(PROFILE, include_str!("../fixtures/format-2/tech-lead.md"));
    for each in [&project, &fresh] {
        setup(each, &["iii"]).success();
    }
    assert_eq!(project.read(PROFILE), fresh.read(PROFILE));
}

/// The profiles and the skills that are about the board, as one text.
fn prompts(project: &Project) -> String {
    let folders = ["agents", SKILLS, "skills/iii/kanban/tickets"];
    let files = folders.into_iter().flat_map(|it| fs::read_dir(project.root.join(it)).unwrap());
    files.filter_map(|file| fs::read_to_string(file.unwrap().path()).ok()).collect()
}

#[test]
fn on_an_engine_with_observers_every_wake_is_one_that_the_worker_accepts() {
    let (project, engine) = (Project::new(), Engine::stand_in(Release::V0_26));
    let _worker = Worker::start(&project, &engine);
    assert!(!setup(&project, &["iii"]).success().contains("--wakes"));

    let prompts = prompts(&project);
    for word in ["_trigger", "trigger_", "triggers::", "iii trigger", "subscription", "kanban:c"] {
        assert!(!prompts.contains(word), "{word} is left");
    }
    assert_mentions(&project.read(PROFILE), "  - harness::observe\n");
    assert_mentions(&prompts, r#"harness::unobserve {"id": "<observer id>"}"#);
    let harness = ModernWorker::join(&engine);
    let wakes = prompts.lines().filter_map(|line| line.strip_prefix("harness::observe "));
    let observed = wakes.map(|wake| {
        let wake: Value = serde_json::from_str(wake).unwrap();
        let function = wake["function_id"].as_str().unwrap();
        if function.starts_with("kanban::") {
            harness.observe(function, wake["args"].clone());
        }
        function.to_owned()
    });
    let observed = observed.sorted().dedup().collect_vec();
    assert_eq!(observed, ["harness::on-timer", "kanban::on-change", "kanban::on-comment"]);
}

#[test]
fn with_no_engine_to_ask_the_wakes_stay_as_they_are_unless_the_flag_says_otherwise() {
    let project = Project::new();
    setup(&project, &["iii", "--wakes", "observers"]).success();
    let report = setup(&project, &["iii"]).success();
    assert_mentions(&report, "Nothing to change");
    assert_mentions(&report, "--wakes triggers");

    // As in a fresh clone.
    fs::remove_file(project.root.join(".kanban/setup.json")).unwrap();
    setup(&project, &["iii", "--wakes", "triggers"]).success();
    assert!(!prompts(&project).contains("harness::observe"));
}

#[test]
fn what_the_directory_downloaded_gives_way_but_what_the_user_wrote_does_not() {
    let (download, other) = ("---\nname: Theirs\n---\nWork.\n", "agents/product-manager.md");
    let hash = format!("{:x}", Sha256::digest(download));
    let with_hashes =
        json!({ "schema": 2, "agents": { "tech-lead": hash, "product-manager": hash } });
    let yours = format!("{download}Be brief.\n");
    let project = Project::new();
    project.write(MARKER, with_hashes.to_string());
    project.write("skills/kanban/SKILL.md", download);
    project.write(PROFILE, download);
    project.write(other, &yours);

    let report = setup(&project, &["iii"]).success();

    assert_mentions(&report, "tech-lead.md.");
    assert_mentions(&project.read(PROFILE), "name: Tech Lead");
    assert_mentions(&project.read(format!("{SKILLS}/SKILL.md")), "title: Kanban");
    assert_eq!(project.read(other), yours);
    assert_mentions(&setup(&project, &["iii"]).success(), "Nothing to change");
}

#[test]
fn a_skill_that_was_changed_in_the_folder_of_earlier_releases_stays_in_force() {
    let project = Project::new();
    setup(&project, &["iii"]).success();
    let shipped = tree(&project.root.join(SKILLS));
    fs::rename(project.root.join(SKILLS), project.root.join("skills/kanban")).unwrap();
    let record = project.read(".kanban/setup.json").replace(SKILLS, "skills/kanban");
    project.write(".kanban/setup.json", record);
    project.write("skills/kanban/frontend/react.md", "Use Preact.\n");

    assert_mentions(&setup(&project, &["iii"]).success(), "skills/kanban is not read any more");
    setup(&project, &["iii"]).success();
    let moved = format!("{SKILLS}/frontend/react.md");
    assert_eq!(project.read(&moved), "Use Preact.\n");

    fs::remove_file(project.root.join(moved)).unwrap();
    setup(&project, &["iii"]).success();
    assert_eq!(tree(&project.root.join(SKILLS)), shipped);
}
