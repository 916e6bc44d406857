//! Workers that must not start, and how a worker stops.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::{Engine, Project, Serve, Worker, assert_mentions, boards};
use crate::worker::rig::Rig;

#[test]
fn a_second_worker_exits_under_any_name_and_the_first_serves_on() {
    let rig = Rig::start();
    for name in ["kanban", "other"] {
        let project = Project::new();
        let mut command = Worker::command(&project, &rig.engine);
        command.env("III_WORKER_NAME", name);
        let mut second = Worker::spawn(command);

        assert_eq!(second.wait().code(), Some(1));
        assert_mentions(&second.log(), "III_NAMESPACE");
        let changes = rig.client.subscribe("kanban:change", json!({}));
        rig.create(name);
        assert_eq!(changes.next()["ticket"]["title"], name);
    }
}

#[test]
fn a_worker_whose_folder_is_owned_exits_and_names_the_owner() {
    let (project, engine) = (Project::new(), Engine::start());
    let owner = Serve::start(&project);

    let mut worker = Worker::spawn(Worker::command(&project, &engine));

    assert_eq!(worker.wait().code(), Some(1));
    assert_mentions(&worker.log(), &owner.url);
}

#[test]
fn sigterm_answers_running_writes_sends_their_events_and_completes_the_file() {
    let mut rig = Rig::start_with(|project, _| _ = boards::seed(project, boards::JOURNALED));
    let seeded = boards::comments(&rig.project);
    // Many deliveries for each write leave a queue that takes a while to empty.
    let subscriptions = [(); 8].map(|()| rig.client.subscribe("kanban:change", json!({})));
    let write = |number: usize| {
        let comment = json!({ "id": number, "body": format!("No. {number}"), "ticket": "summary" });
        rig.client.begin("kanban::comment::create", comment)
    };
    let writes: Vec<_> = (1..=200).map(write).collect();
    let first = writes[0].wait();

    rig.stop_worker();

    let body = |reply: Value| reply["comment"]["body"].as_str().unwrap().to_owned();
    let replies = writes[1..].iter().map(|write| write.wait()).chain([first]);
    let answered: HashSet<_> = replies.flatten().map(body).collect();
    assert!(answered.contains("No. 1"));
    assert_eq!(&boards::comments(&rig.project) - &seeded, answered);
    for subscription in subscriptions {
        assert_eq!(subscription.arrived().into_iter().map(body).collect::<HashSet<_>>(), answered);
    }
    assert!(boards::work_files(&rig.project, "journal").is_empty());
}

#[test]
fn sigterm_answers_a_waiting_call() {
    let mut rig = Rig::start();
    let waiting = rig.client.begin("kanban::activity::feed", json!({ "wait_ms": 25_000 }));
    rig.client.settle();

    rig.stop_worker();

    // The call may not have begun when the signal came.
    match waiting.wait() {
        Ok(feed) => assert_eq!(feed["count"], 0),
        Err(failure) => assert_eq!(failure.code, "BOARD_UNAVAILABLE"),
    }
}

#[test]
fn sigterm_ends_a_worker_that_has_no_engine() {
    let mut rig = Rig::start();
    rig.engine.stop();
    let mut waiting = Worker::spawn(Worker::command(&rig.project, &rig.engine));
    waiting.wait_for_log("still trying");
    rig.worker.wait_for_log("lost the engine");

    assert_eq!([waiting.terminate().code(), rig.worker.terminate().code()], [Some(0); 2]);
}
