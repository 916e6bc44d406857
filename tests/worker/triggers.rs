//! `kanban:change` and `kanban:comment`.

use serde_json::{Value, json};

use crate::support::{Engine, Project, Subscription, Worker, assert_mentions, boards, until};
use crate::worker::rig::Rig;

const CHANGE: &str = "kanban:change";
const COMMENT: &str = "kanban:comment";

/// Checks that each config hears its events and no others. The engine may reorder them.
fn expect_heard(
    trigger: &str,
    cases: &[(Value, &[&str])],
    act: impl Fn(&Rig),
    name: impl Fn(Value) -> String,
) {
    let mut rig = Rig::start();
    let bind = |(config, _): &(Value, _)| rig.client.subscribe(trigger, config.clone());
    let subscriptions: Vec<_> = cases.iter().map(bind).collect();
    act(&rig);
    rig.stop_worker();
    for ((config, expected), subscription) in cases.iter().zip(subscriptions) {
        let mut heard: Vec<_> = subscription.arrived().into_iter().map(&name).collect();
        heard.sort();
        assert_eq!(heard, *expected, "{config}");
    }
}

#[test]
fn change_filters_admit_what_they_name() {
    let act = |rig: &Rig| {
        rig.call("ticket::create", json!({ "title": "One", "actor": "planner" }));
        rig.call("ticket::create", json!({ "title": "Two", "actor": "planner" }));
        rig.call("ticket::update", json!({ "id": 1, "status": "in_review", "assignee": "ada" }));
        rig.call("ticket::update", json!({ "id": 1, "assignee": "ada" }));
        rig.call("comment::create", json!({ "ticket_id": 1, "body": "Done.", "author": "ada" }));
        rig.call("ticket::move", json!({ "id": 2, "status": "in_review" }));
        rig.call("ticket::delete", json!({ "id": 2 }));
        rig.call("ticket::restore", json!({ "id": 2, "actor": "ada" }));
    };
    // An event is named by its ticket's number and its place in that ticket's timeline.
    let name = |event: Value| {
        assert_eq!(event["event"], event["activity"]["type"]);
        format!("{}.{}", &event["ticket_key"].as_str().unwrap()[4..], event["activity"]["seq"])
    };
    let cases: &[(Value, &[&str])] = &[
        (json!({}), &["1.1", "1.2", "1.3", "2.1", "2.2", "2.3", "2.4"]),
        (json!({ "ticket_id": "kan-1" }), &["1.1", "1.2", "1.3"]),
        (json!({ "ticket_id": 2 }), &["2.1", "2.2", "2.3", "2.4"]),
        (json!({ "ticket_id": "KAN-3" }), &[]),
        (json!({ "events": ["ticket.deleted", "ticket.restored"] }), &["2.3", "2.4"]),
        (json!({ "events": "ticket.moved" }), &["2.2"]),
        (json!({ "to_status": "in_review", "exclude_actor": "ada" }), &["1.2", "2.2"]),
        (json!({ "to_status": "In review", "ticket_id": "KAN-1" }), &["1.2"]),
        (json!({ "to_status": "done" }), &[]),
        (json!({ "assignee": "ada" }), &["1.2", "1.3"]),
        (json!({ "exclude_actor": "user" }), &["1.1", "1.3", "2.1", "2.4"]),
        (json!({ "assignee": "ada", "exclude_actor": "ada" }), &["1.2"]),
    ];
    expect_heard(CHANGE, cases, act, name);
}

#[test]
fn comment_filters_admit_what_they_name() {
    let act = |rig: &Rig| {
        rig.create("One");
        rig.create("Two");
        let root = rig.call("comment::create", json!({ "id": 1, "body": "a", "author": "ada" }));
        let parent = &root["comment"]["id"];
        rig.call(
            "comment::create",
            json!({ "id": 1, "body": "b", "author": "bo", "parent_id": parent }),
        );
        rig.call("ticket::move", json!({ "id": 1, "status": "todo", "comment": "c" }));
        rig.call("comment::create", json!({ "id": 2, "body": "d", "author": "ada" }));
    };
    let name = |event: Value| {
        assert_eq!(event["author"], event["comment"]["author"]);
        event["comment"]["body"].as_str().unwrap().to_owned()
    };
    let cases: &[(Value, &[&str])] = &[
        (json!({ "ticket_id": "KAN-1" }), &["a", "b", "c"]),
        (json!({ "ticket_id": "KAN-2" }), &["d"]),
        (json!({ "ticket_id": "KAN-1", "author": "ada" }), &["a"]),
        (json!({ "ticket_id": "KAN-1", "exclude_author": "ada" }), &["b", "c"]),
        (json!({ "ticket_id": "KAN-1", "root_only": true }), &["a", "c"]),
        (json!({ "ticket_id": "KAN-1", "root_only": true, "exclude_author": "user" }), &["a"]),
    ];
    expect_heard(COMMENT, cases, act, name);
}

#[test]
fn the_ticket_comes_whole_or_as_its_summary_row() {
    let rig = Rig::start();
    let id = rig.create("One")["id"].as_str().unwrap().to_uppercase();
    let bind = |trigger, detail| {
        rig.client.subscribe(trigger, json!({ "ticket_id": id, "ticket": detail }))
    };
    let whole = [bind(CHANGE, "full"), bind(COMMENT, "full")];
    let short = [bind(CHANGE, "summary"), bind(COMMENT, "summary")];

    let reply = rig.call("comment::create", json!({ "ticket_id": "KAN-1", "body": "Hello" }));

    let row = &rig.call("ticket::list", json!({}))["tickets"][0];
    for (subscriptions, ticket) in [(whole, &reply["ticket"]), (short, row)] {
        for event in subscriptions.iter().map(Subscription::next) {
            assert_eq!([&event["ticket"], &event["comment"]], [ticket, &reply["comment"]]);
            assert_eq!(event["at"], reply["comment"]["created_at"]);
        }
    }
}

#[test]
fn the_configs_metadata_wins_but_for_the_harness_binding() {
    let rig = Rig::start();
    rig.create("One");
    let cases = [
        (json!(null), json!(null), json!(null)),
        (json!(null), json!({ "a": 1 }), json!({ "a": 1 })),
        (json!({ "b": 2 }), json!({ "a": 1 }), json!({ "b": 2 })),
        (json!("text"), json!(null), json!("text")),
        (
            json!({ "b": 2 }),
            json!({ "a": 1, "__binding": "s" }),
            json!({ "b": 2, "__binding": "s" }),
        ),
    ];
    for trigger in [CHANGE, COMMENT] {
        for (configured, registered, delivered) in cases.clone() {
            let config = json!({ "ticket_id": "KAN-1", "metadata": configured });
            let subscription = rig.client.bind(trigger, config, registered);
            rig.call("comment::create", json!({ "ticket_id": "KAN-1", "body": "Hello" }));

            let delivery = subscription.delivery();
            assert_eq!(delivery.metadata, delivered);
            assert_eq!(delivery.payload.get("metadata"), None);
        }
    }
}

#[test]
fn events_go_to_the_subscribers_namespace() {
    let rig = Rig::start();
    let neighbour = rig.engine.client_in("shop");
    let from_default = neighbour.bind(CHANGE, json!({}), Value::Null);
    until("the binding is held", || rig.info()["subscribers"]["change"] == 1);

    rig.create("For the neighbour");

    assert_eq!(from_default.next()["ticket"]["title"], "For the neighbour");
}

#[test]
fn two_namespaces_keep_their_boards_and_events_apart() {
    let mut rig = Rig::start();
    let project = Project::new();
    let mut command = Worker::command(&project, &rig.engine);
    command.env("III_NAMESPACE", "shop");
    let mut worker = Worker::start_with(command);
    let shop = rig.engine.client_in("shop");
    let subscriptions = [&rig.client, &shop].map(|client| client.subscribe(CHANGE, json!({})));

    rig.create("Default");
    shop.call("kanban::ticket::create", json!({ "title": "Shop" }));

    for (subscription, title) in subscriptions.iter().zip(["Default", "Shop"]) {
        let ticket = &subscription.next()["ticket"];
        assert_eq!([&ticket["key"], &ticket["title"]], ["KAN-1", title]);
    }
    worker.terminate();
    rig.stop_worker();
    assert!(subscriptions.iter().all(|subscription| subscription.arrived().is_empty()));
}

#[test]
fn a_binding_that_cannot_be_understood_is_refused_listed_and_never_fired() {
    let mut rig = Rig::start();
    let cases = [
        (CHANGE, json!({ "tiket_id": "KAN-1" }), "ticket_id"),
        (CHANGE, json!({ "events": { "only": "ticket.moved" } }), "events"),
        (CHANGE, json!({ "ticket": "brief" }), "summary"),
        (CHANGE, json!("KAN-1"), "invalid"),
        (COMMENT, json!({}), "ticket_id"),
        (COMMENT, json!({ "ticket_id": " " }), "ticket_id"),
    ];
    let refused = cases.map(|(trigger, config, phrase)| {
        let subscription = rig.client.bind(trigger, config, Value::Null);
        let refusal = subscription.refusal();
        assert_eq!(refusal.code, "trigger_registration_failed");
        assert_mentions(&refusal.message, phrase);
        assert_mentions(&rig.info()["problems"].to_string(), &subscription.function);
        assert_mentions(&rig.worker.log(), &subscription.function);
        subscription
    });
    assert_eq!(rig.info()["subscribers"], json!({ "change": 0, "comment": 0 }));

    rig.call("ticket::create", json!({ "title": "One" }));
    rig.call("comment::create", json!({ "ticket_id": "KAN-1", "body": "Hello" }));
    rig.stop_worker();

    assert!(refused.iter().all(|subscription| subscription.arrived().is_empty()));
}

#[test]
fn a_stuck_or_missing_subscriber_holds_nobody_up() {
    let rig = Rig::start();
    let stuck = rig.engine.client();
    stuck.provide("stuck::never-answers", |_| None);
    for function in ["stuck::never-answers", "stuck::does-not-exist"] {
        stuck.bind_function(CHANGE, function, json!({}), Value::Null);
    }
    stuck.settle();
    let healthy = rig.client.subscribe(CHANGE, json!({}));

    for number in 1..=20 {
        let ticket = rig.create(&format!("Ticket {number}"));
        assert_eq!(healthy.next()["ticket"], ticket);
    }
    assert_eq!(rig.info()["subscribers"]["change"], 3);
}

#[test]
fn a_binding_ends_when_it_is_withdrawn_or_its_subscriber_leaves() {
    let mut rig = Rig::start();
    let visitor = rig.engine.client();
    visitor.subscribe(COMMENT, json!({ "ticket_id": "KAN-1" }));
    let withdrawn = rig.client.subscribe(CHANGE, json!({}));
    assert_eq!(rig.info()["subscribers"], json!({ "change": 1, "comment": 1 }));

    rig.client.unsubscribe(&withdrawn);
    drop(visitor);

    until("no binding is held", || {
        rig.info()["subscribers"] == json!({ "change": 0, "comment": 0 })
    });
    rig.create("Unheard");
    rig.stop_worker();
    assert!(withdrawn.arrived().is_empty());
}

#[test]
fn a_binding_waits_for_the_worker_and_outlives_it() {
    let (project, engine) = (Project::new(), Engine::start());
    let client = engine.client();
    let subscription = client.bind(CHANGE, json!({}), Value::Null);

    for key in ["KAN-1", "KAN-2"] {
        let mut worker = Worker::start(&project, &engine);
        client.call("kanban::ticket::create", json!({ "title": "Heard" }));
        assert_eq!(subscription.next()["ticket_key"], key);
        worker.kill();
        until("the worker is gone", || {
            let answer = client.try_call("kanban::config::info", json!({}));
            answer.is_err_and(|failure| failure.code == "function_not_found")
        });
    }
}

#[test]
fn an_edit_of_the_file_fires_with_no_activity() {
    let rig = Rig::start();
    rig.create("Before");
    let subscription = rig.client.subscribe(CHANGE, json!({}));

    let mut board = boards::read(&rig.project);
    boards::ticket(&mut board, "KAN-1")["title"] = json!("After");
    boards::replace(&rig.project, &board);

    let event = subscription.next();
    assert_eq!([&event["event"], &event["ticket"]["title"]], ["ticket.updated", "After"]);
    assert_eq!(event["activity"], Value::Null);
}
