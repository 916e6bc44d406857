//! An engine that is late, restarts, or is out of reach for a while.

use std::fs::{self, File};
use std::process::Command;

use serde_json::json;
use tokio_tungstenite::tungstenite;
use tokio_tungstenite::tungstenite::handshake::server::{Request, Response};

use crate::support::{Engine, Listener, Project, Relay, Worker, assert_mentions, boards, until};
use crate::worker::rig::Rig;

#[test]
fn a_late_engine_is_waited_for_with_one_hint() {
    let (project, mut engine) = (Project::new(), Engine::stopped());
    let mut command = project.command(&[]);
    command.env("III_URL", &engine.url);
    let mut worker = Worker::spawn(command);
    worker.wait_for_log("kanban serve");
    assert!(
        !project.root.join("data").exists(),
        "no board is chosen before the settings are known"
    );

    engine.boot();
    worker.wait_until_serving();

    let ticket = engine.client().call("kanban::ticket::create", json!({ "title": "At last" }));
    assert_eq!(ticket["key"], "KAN-1");
    assert_eq!(worker.log().matches("WARN").count(), 1, "{}", worker.log());
}

#[test]
fn the_token_is_sent_from_the_first_connection_on_and_a_refusal_is_named() {
    let engine = Listener::open(0, |tcp| {
        let mut shown = None;
        #[allow(clippy::result_large_err, reason = "the library's signature")]
        let note_token = |request: &Request, response: Response| {
            shown = request.headers().get("authorization").cloned();
            Ok(response)
        };
        let Ok(mut socket) = tungstenite::accept_hdr(tcp, note_token) else { return };
        let error = json!({ "code": "AUTH_ERROR", "message": format!("unknown: {shown:?}") });
        socket.send(json!({ "type": "error", "error": error }).to_string().into()).ok();
    });
    let project = Project::new();
    let mut command = project.command(&["--url", &format!("ws://127.0.0.1:{}", engine.port)]);
    command.env("III_TOKEN", " made-up\n");
    let mut worker = Worker::spawn(command);

    worker.wait_for_log("refuses the connection");

    assert_mentions(&worker.log(), "Bearer made-up");
    assert_eq!(worker.terminate().code(), Some(0));
}

#[test]
fn an_address_that_is_no_engines_is_refused() {
    let (project, engine) = (Project::new(), Engine::stopped());
    let mut worker = Worker::spawn(project.command(&["--url", &engine.url.replace("ws://", "")]));

    assert_eq!(worker.wait().code(), Some(1));
    assert_mentions(&worker.log(), "invalid engine address");
}

#[test]
fn functions_and_triggers_return_after_an_engine_restart() {
    let mut rig = Rig::start();
    rig.create("Before");
    rig.client.subscribe("kanban:change", json!({}));

    rig.engine.stop();
    rig.boot_engine();

    assert_eq!(rig.info()["subscribers"]["change"], 0);
    let changes = rig.client.subscribe("kanban:change", json!({}));
    rig.create("After");
    assert_eq!(changes.next()["ticket_key"], "KAN-2");
}

#[test]
fn bindings_withdrawn_while_the_worker_was_cut_off_are_dropped() {
    let (project, engine) = (Project::new(), Engine::start());
    let relay = Relay::to(&engine);
    let worker = Worker::start_with(project.command(&["--url", &relay.url]));
    let mut rig = Rig { client: engine.client(), worker, engine, project };
    let [staying, leaving] = [(); 2].map(|()| rig.client.subscribe("kanban:change", json!({})));

    relay.cut();
    rig.worker.wait_for_log("lost the engine");
    rig.client.unsubscribe(&leaving);
    rig.client.call("engine::health::check", json!({}));
    relay.mend();
    rig.client.call_when_served("kanban::config::info", json!({}));
    until("a binding is offered again", || rig.info()["subscribers"]["change"] != 0);
    rig.create("Heard once");

    assert_eq!(rig.info()["subscribers"]["change"], 1);
    rig.stop_worker();
    assert_eq!([staying.arrived().len(), leaving.arrived().len()], [1, 0]);
}

#[test]
fn a_restart_while_the_board_is_being_read_is_not_missed() {
    let (project, mut engine) = (Project::new(), Engine::start());
    let file = project.root.join(boards::FILE);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    // A pipe in the file's place is a board that takes as long to read as the test likes.
    assert!(Command::new("mkfifo").arg(&file).status().unwrap().success());
    let mut command = Worker::command(&project, &engine);
    command.env("RUST_LOG", "info");
    let mut worker = Worker::spawn(command);
    let pipe = File::options().write(true).open(&file).unwrap();

    engine.restart();
    until("the SDK has reconnected", || worker.log().matches("iii connected").count() == 2);
    boards::replace(&project, &json!({}));
    drop(pipe);
    worker.wait_until_serving();

    let rig = Rig { client: engine.client(), worker, engine, project };
    rig.engine.configure("kanban", json!({ "id_prefix": "NEXT" }));
    rig.wait_for_setting("id_prefix", "NEXT");
}
