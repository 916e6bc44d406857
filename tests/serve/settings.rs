//! `kanban.yaml`

use std::fs;

use serde_json::json;

use crate::serve::{create, info};
use crate::support::{Process, Project, Serve, assert_mentions, until};

const FILE: &str = "kanban.yaml";

#[track_caller]
fn wait_for_prefix(serve: &Serve, prefix: &str) {
    until(&format!("the prefix is {prefix}"), || info(serve)["id_prefix"] == prefix);
}

#[test]
fn the_file_is_followed_as_it_is_created_saved_and_replaced_but_not_when_removed() {
    let project = Project::new();
    let serve = Serve::start(&project);
    let mut reloads = serve.events("configuration", json!({}));

    project.write(FILE, "id_prefix: ONE\n");
    assert_eq!(reloads.next().unwrap()["event_type"], "configuration:updated");
    wait_for_prefix(&serve, "ONE");
    assert_eq!(create(&serve, "First")["key"], "ONE-1");

    project.write(FILE, "\u{feff}id_prefix: two\r\n");
    wait_for_prefix(&serve, "TWO");

    project.write("saved.tmp", "id_prefix: THREE\n");
    fs::rename(project.root.join("saved.tmp"), project.root.join(FILE)).unwrap();
    wait_for_prefix(&serve, "THREE");

    fs::remove_file(project.root.join(FILE)).unwrap();
    until("the loss is reported", || {
        info(&serve)["problems"].to_string().contains("missing or empty")
    });
    assert_eq!(create(&serve, "Second")["key"], "THREE-2");
}

#[test]
fn a_broken_file_is_reported_and_spared_while_the_old_settings_stay() {
    let project = Project::new();
    project.write(FILE, "id_prefix: OLD\n");
    let serve = Serve::start(&project);
    let broken = "id_prefix: NEW\ncolumns: [unclosed\n";

    project.write("saved.tmp", broken);
    fs::rename(project.root.join("saved.tmp"), project.root.join(FILE)).unwrap();

    until("the file is named", || info(&serve)["problems"].to_string().contains(FILE));
    assert_eq!(create(&serve, "Meanwhile")["key"], "OLD-1");
    let saved = serve.try_call("configuration::set", json!({ "id": "kanban", "value": {} }));
    assert_mentions(&saved.unwrap_err().message, FILE);
    assert_eq!(project.read(FILE), broken);

    project.write(FILE, "id_prefix: NEW\n");
    wait_for_prefix(&serve, "NEW");
    until("the problem is gone", || info(&serve)["problems"] == json!([]));
}

#[test]
fn a_broken_file_stops_the_start_since_defaults_could_name_another_board() {
    let project = Project::new();
    project.write(FILE, "data_path: elsewhere\ncolumns: [unclosed\n");

    let mut serve = Process::spawn(Serve::command(&project));

    assert_eq!(serve.wait().code(), Some(1));
    assert_mentions(&serve.log(), FILE);
    assert_mentions(&serve.log(), "line");
    assert!(!project.root.join("data").exists());
}

#[test]
fn the_form_saves_settings_that_apply_at_once_and_last() {
    let project = Project::new();
    let serve = Serve::start(&project);
    let value = json!({ "id_prefix": "FORM", "data_path": "boards/form" });

    serve.call("configuration::set", json!({ "id": "kanban", "value": value }));

    assert_eq!(create(&serve, "First")["key"], "FORM-1");
    assert_mentions(&project.read("boards/form/board.json"), "FORM-1");
    drop(serve);
    let serve = Serve::start(&project);
    assert_eq!(serve.call("configuration::get", json!({ "id": "kanban" }))["value"], value);
    assert_eq!(create(&serve, "Second")["key"], "FORM-2");
}

#[test]
fn the_form_changes_only_the_lines_that_it_must() {
    let project = Project::new();
    assert!(project.command(&["init"]).output().unwrap().status.success());
    let written = project.read(FILE).replace('\n', "\r\n");
    project.write(FILE, format!("\u{feff}{written}"));
    let serve = Serve::start(&project);
    let mut value = serve.call("configuration::get", json!({ "id": "kanban" }))["value"].take();
    value["id_prefix"] = json!("WEB");
    value["columns"][2]["wip_limit"] = json!(2);

    serve.call("configuration::set", json!({ "id": "kanban", "value": value }));

    let expected = written.replace("id_prefix: KAN", "id_prefix: WEB");
    assert_eq!(
        project.read(FILE),
        expected.replace("In progress }", "In progress, wip_limit: 2 }")
    );
}

#[test]
fn an_edit_that_fires_no_file_event_is_seen_by_the_next_call_and_without_one() {
    let project = Project::new();
    project.write("elsewhere/link", "id_prefix: OLD\n");
    // A write through a hard link tells the project's folder nothing.
    fs::hard_link(project.root.join("elsewhere/link"), project.root.join(FILE)).unwrap();
    let serve = Serve::start(&project);

    fs::write(project.root.join("elsewhere/link"), "id_prefix: CALL\n").unwrap();
    assert_eq!(create(&serve, "First")["key"], "CALL-1");

    let mut reloads = serve.events("configuration", json!({}));
    fs::write(project.root.join("elsewhere/link"), "id_prefix: TIMER\n").unwrap();
    assert_eq!(reloads.next().unwrap()["event_type"], "configuration:updated");
}

#[test]
fn a_seed_is_used_once() {
    let project = Project::new();

    for (seed, key) in [("id_prefix: ONE", "ONE-1"), ("id_prefix: TWO", "ONE-2")] {
        project.write("seed.yaml", seed);
        let mut command = Serve::command(&project);
        command.args(["--config", "seed.yaml"]);
        assert_eq!(create(&Serve::start_with(command), "Seeded")["key"], key);
    }
}

#[test]
fn a_save_that_is_stale_or_cannot_be_applied_leaves_the_file_alone() {
    let (project, other) = (Project::new(), Project::new());
    project.write(FILE, "id_prefix: NEW\n");
    let (serve, _other) = (Serve::start(&project), Serve::start(&other));
    let taken = other.root.join("data/kanban");

    for (value, expected, code) in [
        (json!({ "id_prefix": "MINE" }), "OLD", "CONFLICT"),
        (json!({ "data_path": taken }), "NEW", "INVALID_ARGUMENT"),
    ] {
        let save = json!({ "id": "kanban", "value": value, "expected": { "id_prefix": expected } });
        assert_eq!(serve.try_call("configuration::set", save).unwrap_err().code, code);
    }

    assert_eq!(project.read(FILE), "id_prefix: NEW\n");
    assert_eq!(create(&serve, "First")["key"], "NEW-1");
}
