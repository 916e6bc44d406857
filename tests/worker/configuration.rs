//! Settings, as the engine's configuration worker holds them.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Engine, Project, Release, Serve, Worker, assert_mentions, pluck, until};
use crate::worker::rig::Rig;

fn seed(yaml: &str) -> impl FnOnce(&Project, &mut Command) {
    move |project, command| {
        project.write("seed.yaml", yaml);
        command.args(["--config", "seed.yaml"]);
    }
}

fn stored(rig: &Rig, id: &str) -> Value {
    rig.client.call("configuration::get", json!({ "id": id }))["value"].take()
}

#[test]
fn the_seed_is_used_once() {
    for engine in [Engine::start(), Engine::stand_in(Release::V0_25)] {
        let mut rig = Rig::start_on(engine, seed("id_prefix: app\n"));
        assert_eq!(stored(&rig, "kanban")["id_prefix"], "APP");
        assert_eq!(rig.create("Seeded")["key"], "APP-1");
        rig.stop_worker();

        let mut command = Worker::command(&rig.project, &rig.engine);
        seed("id_prefix: NEW\n")(&rig.project, &mut command);
        rig.worker = Worker::start_with(command);

        assert_eq!(stored(&rig, "kanban")["id_prefix"], "APP");
        assert_eq!(rig.create("Still seeded")["key"], "APP-2");
    }
}

#[test]
fn a_seed_that_cannot_be_read_is_named_and_the_defaults_apply() {
    let rig = Rig::start_with(seed("columns: [unclosed"));

    assert_mentions(&rig.worker.log(), "seed.yaml");
    assert_eq!(rig.create("Default")["key"], "KAN-1");
}

#[test]
fn new_settings_apply_at_once_in_any_namespace() {
    let mut rig = Rig::start_with(|_, command| _ = command.env("III_NAMESPACE", "shop"));
    rig.client = rig.engine.client_in("shop");
    rig.create("Before");

    let columns =
        json!([{ "id": "open", "label": "Open" }, { "id": "shipped", "label": "Shipped" }]);
    rig.engine.configure("kanban", json!({ "id_prefix": "MAP", "columns": columns }));

    rig.wait_for_setting("id_prefix", "MAP");
    let ticket = rig.create("After");
    assert_eq!([&ticket["key"], &ticket["status"]], ["MAP-2", "open"]);
    let board = rig.call("board::get", json!({}));
    assert_eq!(pluck(&board["columns"], "id"), json!(["open", "shipped", "backlog"]));
}

#[test]
fn stored_settings_are_repaired_and_never_refused() {
    let mut rig = Rig::start();
    let odd =
        json!({ "id_prefix": "9 lives", "columns": 7, "priorities": ["p1"], "colour": "red" });
    let expect_repair = |rig: &Rig| {
        until("the settings apply", || rig.info()["priorities"] == json!(["p1"]));
        until("the repairs are listed", || rig.info()["problems"] != json!([]));
        let info = rig.info();
        assert_eq!([&info["id_prefix"], &info["columns"][0]["id"]], ["KAN", "backlog"]);
        for name in ["id_prefix", "columns", "colour"] {
            assert_mentions(&info["problems"].to_string(), name);
        }
        assert_eq!(stored(rig, "kanban"), odd, "repairs are not written back");
    };

    rig.engine.configure("kanban", odd.clone());
    expect_repair(&rig);

    rig.stop_worker();
    rig.worker = Worker::start(&rig.project, &rig.engine);
    expect_repair(&rig);
}

#[test]
fn a_new_data_path_turns_to_that_board_and_keeps_the_bindings() {
    let rig = Rig::start();
    rig.create("First board");
    let changes = rig.client.subscribe("kanban:change", json!({}));
    let titles = || pluck(&rig.call("ticket::list", json!({}))["tickets"], "title");

    rig.engine.configure("kanban", json!({ "data_path": "second" }));
    rig.wait_for_setting("data_path", "second");
    rig.create("Second board");

    assert_eq!(titles(), json!(["Second board"]));
    assert_eq!(changes.next()["ticket"]["title"], "Second board");
    assert_mentions(&rig.project.read("second/board.json"), "Second board");

    rig.engine.configure("kanban", json!({ "data_path": "data/kanban" }));
    rig.wait_for_setting("data_path", "data/kanban");
    assert_eq!(titles(), json!(["First board"]));
}

#[test]
fn a_data_path_that_another_process_owns_leaves_the_old_settings() {
    let (rig, other) = (Rig::start(), Project::new());
    let owner = Serve::start(&other);

    rig.engine.configure("kanban", json!({ "data_path": other.root.join("data/kanban") }));

    until("the owner is named", || rig.info()["problems"].to_string().contains(&owner.url));
    assert_eq!(rig.info()["data_path"], "data/kanban");
    assert_eq!(rig.create("Still here")["key"], "KAN-1");
}

#[test]
fn compose_names_the_entry_and_the_project_root() {
    let root = Project::new();
    let rig = Rig::start_with(|_, command| {
        command.env("III_CONFIG_NAME", "shop-kanban").env("III_COMPOSE_DIR", &root.root);
    });

    assert_eq!(rig.call("configuration-id", json!({})), json!({ "id": "shop-kanban" }));
    let usual = rig.client.try_call("configuration::get", json!({ "id": "kanban" }));
    assert_eq!(usual.unwrap_err().code, "NOT_FOUND");
    rig.engine.configure("shop-kanban", json!({ "id_prefix": "SHOP" }));
    rig.wait_for_setting("id_prefix", "SHOP");
    rig.create("Under the root");
    assert_mentions(&root.read("data/kanban/board.json"), "SHOP-1");
}

#[test]
fn the_entry_is_registered_again_after_an_engine_restart() {
    let mut rig = Rig::start_with(seed("id_prefix: SEED\n"));
    rig.engine.configure("kanban", json!({ "id_prefix": "KEPT" }));
    rig.wait_for_setting("id_prefix", "KEPT");

    rig.engine.stop();
    rig.boot_engine();

    assert_eq!(stored(&rig, "kanban"), json!({ "id_prefix": "KEPT" }));
    rig.engine.configure("kanban", json!({ "id_prefix": "NEXT" }));
    rig.wait_for_setting("id_prefix", "NEXT");
}

#[test]
fn an_engine_that_lost_its_files_does_not_turn_the_worker_to_another_board() {
    let mut rig = Rig::start();
    rig.engine.configure("kanban", json!({ "data_path": "chosen" }));
    rig.wait_for_setting("data_path", "chosen");
    rig.create("Kept");

    rig.engine.stop();
    rig.engine.lose_configuration();
    rig.boot_engine();

    assert_eq!(stored(&rig, "kanban"), json!({ "data_path": "chosen" }));
    assert_eq!(rig.call("ticket::get", json!({ "id": "KAN-1" }))["title"], "Kept");
}
