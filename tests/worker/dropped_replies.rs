//! Engine 0.23 now and then drops a reply, which the stand-in does on request.

use serde_json::{Value, json};

use crate::support::{Engine, Process, Project, Release, Worker, assert_mentions, pluck};
use crate::worker::rig::Rig;

#[test]
fn a_command_asks_again_and_its_write_is_made_once() {
    let rig = Rig::start_on(Engine::stand_in(Release::V0_23), |_, _| {});
    let call = |function: &str, arguments: &[&str]| -> Value {
        rig.engine.drop_next_reply();
        let output = rig.project.command(&[&["call", function], arguments].concat()).output();
        let output = output.unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    };

    let created = call("ticket::create", &["title=Once"]);
    assert_eq!((&created["key"], created.get("warnings")), (&json!("KAN-1"), None));
    call("comment::create", &["id=1", "body=Once", "idempotency_key=mine"]);
    assert_eq!(pluck(&call("ticket::get", &["id=1"])["comments"], "body"), json!(["Once"]));
    assert_eq!(call("config::info", &[])["id_prefix"], "KAN");
    assert_eq!(rig.call("ticket::list", json!({}))["total"], 1);
}

#[test]
fn a_second_worker_still_finds_the_first() {
    let rig = Rig::start_on(Engine::stand_in(Release::V0_23), |_, _| {});
    let other = Project::new();
    let mut command = Worker::command(&other, &rig.engine);
    command.env("III_WORKER_NAME", "second");
    rig.engine.drop_next_reply();

    let mut second = Process::spawn(command);

    assert_eq!(second.wait().code(), Some(1));
    assert_mentions(&second.log(), "already serves");
}
