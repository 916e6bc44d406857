//! iii 0.26, as the stand-in plays it. Subscribers and the console use the real SDK 0.26.

use std::future::ready;
use std::sync::mpsc;

use iii_sdk_observers::{CallRequest, Error, Observer, ObserverState, RegisterFunction, Source};
use serde_json::{Value, json};

use crate::support::{
    Engine, ModernWorker, Observation, PATIENCE, Project, Relay, Release, Worker, assert_mentions,
    until,
};
use crate::worker::rig::Rig;

const CHANGE: &str = "kanban::on-change";
const COMMENT: &str = "kanban::on-comment";

fn start(release: Release) -> Rig {
    Rig::start_on(Engine::stand_in(release), |_, _| {})
}

fn say(rig: &Rig, ticket: &str, author: &str, body: &str) {
    rig.call("comment::create", json!({ "ticket_id": ticket, "author": author, "body": body }));
}

/// The stand-in keeps the order, so all that was fired comes before the last word.
fn heard_until_the_end(observation: &Observation) -> Vec<Value> {
    let bodies = std::iter::repeat_with(|| observation.next()["comment"]["body"].take());
    bodies.take_while(|body| body != "end").collect()
}

#[test]
fn a_comment_wakes_an_observer_with_its_metadata() {
    let rig = start(Release::V0_26);
    let ticket = rig.create("Watched");
    let agent = ModernWorker::join(&rig.engine);
    let args = json!({ "ticket_id": "kan-1", "exclude_author": "ada", "ticket": "summary" });
    let wake = agent.observe(COMMENT, args);
    assert_eq!(rig.info()["subscribers"], json!({ "change": 0, "comment": 1 }));

    say(&rig, "KAN-1", "ada", "My own");
    say(&rig, "KAN-1", "user", "Try again");

    let (event, metadata) = wake.delivery();
    assert_eq!(metadata, Some(json!({ "session": "s-1" })));
    assert_eq!(event["event"], "comment.created");
    assert_eq!([&event["ticket_id"], &event["ticket_key"]], [&ticket["id"], &ticket["key"]]);
    assert_eq!([&event["author"], &event["comment"]["body"]], ["user", "Try again"]);
    assert_eq!(event["ticket"]["comment_count"], 2);
    assert_eq!(event["ticket"].get("comments"), None);

    drop(agent);
    until("the observer is dropped", || rig.info()["subscribers"]["comment"] == 0);
}

#[test]
fn args_and_filters_choose_the_events() {
    let rig = start(Release::V0_26);
    let parent = rig.create("Parent");
    rig.call("ticket::create", json!({ "title": "Child", "parent_id": 1 }));
    rig.call("ticket::create", json!({ "title": "Other", "description": "Urgent" }));
    let agent = ModernWorker::join(&rig.engine);
    // A summary has no description, but a filter reads the whole event.
    let filters = json!({ "$or": [
        { "input.ticket.description": { "$eq": "Urgent" } },
        { "output.comment.body": { "$eq": "end" } },
    ] });
    let filtered = Source::function(CHANGE).args(json!({ "ticket": "summary" })).filters(filters);
    let filtered = agent.begin(filtered);
    assert_eq!(filtered.refusal(), None);
    let cases = [
        (COMMENT, json!({ "ticket_id": "KAN-1" }), vec!["parent"]),
        (COMMENT, json!({ "parent_id": "kan-1" }), vec!["parent", "child"]),
        (COMMENT, json!({ "parent_id": parent["id"], "author": "ada" }), vec!["child"]),
        (CHANGE, json!({ "parent_id": "1" }), vec!["parent", "child"]),
        (CHANGE, json!({ "events": ["comment.created"] }), vec!["parent", "child", "other"]),
    ]
    .map(|(function, args, bodies)| (agent.observe(function, args.clone()), args, bodies));

    say(&rig, "KAN-1", "bob", "parent");
    say(&rig, "KAN-2", "ada", "child");
    say(&rig, "KAN-3", "ada", "other");
    say(&rig, "KAN-1", "ada", "end");

    for (observation, args, bodies) in cases {
        assert_eq!(heard_until_the_end(&observation), bodies, "{args}");
    }
    assert_eq!(heard_until_the_end(&filtered), ["other"]);
}

#[test]
fn wrong_args_are_refused_and_nobody_else_can_fire_an_event() {
    let rig = start(Release::V0_26);
    let agent = ModernWorker::join(&rig.engine);

    for (function, args, code) in [
        (COMMENT, json!({}), "TICKET_OR_PARENT_REQUIRED"),
        (COMMENT, json!({ "ticket_id": " ", "parent_id": null }), "TICKET_OR_PARENT_REQUIRED"),
        (COMMENT, json!({ "ticket_id": "1", "parent_id": "2" }), "INVALID_ARGS"),
        (CHANGE, json!({ "tiket_id": "KAN-1" }), "INVALID_ARGS"),
        (CHANGE, json!({ "metadata": {} }), "INVALID_ARGS"),
    ] {
        let refusal = agent.begin(Source::function(function).args(args.clone())).refusal();
        assert_eq!(refusal.as_deref(), Some(code), "{args}");
    }
    assert_eq!(rig.info()["subscribers"], json!({ "change": 0, "comment": 0 }));
    for function in [CHANGE, COMMENT] {
        assert_eq!(rig.client.try_call(function, json!({})).unwrap_err().code, "FORBIDDEN");
    }
    let missing = rig.client.try_call("kanban::ticket::get", json!({ "id": 9 })).unwrap_err();
    assert_eq!(missing.code, "TICKET_NOT_FOUND");
}

#[test]
fn new_settings_apply_and_are_announced_to_those_who_watch_no_ticket() {
    let rig = start(Release::V0_26);
    let agent = ModernWorker::join(&rig.engine);
    let everything = agent.observe(CHANGE, json!({}));
    let others = [json!({ "ticket_id": "1" }), json!({ "events": ["ticket.created"] })]
        .map(|args| agent.observe(CHANGE, args));

    rig.engine.configure("kanban", json!({ "id_prefix": "NEW" }));

    assert_eq!(everything.next()["event"], "config.updated");
    rig.create("After");
    for observation in others {
        assert_eq!(observation.next()["ticket_key"], "NEW-1");
    }
}

/// Plays the console, and returns each asset's observer as it is accepted.
fn open_console(console: &ModernWorker) -> impl Fn() -> Observer + use<> {
    let (sender, offers) = mpsc::channel();
    console.0.on_observer_added_for("console::ui::asset", move |offer: Observer| {
        sender.send(offer).ok();
        ready(Ok(()))
    });
    let source = RegisterFunction::new(|input: Value| Ok::<_, Error>(input));
    let args = json!({ "required": ["kind", "path"] });
    console.0.register_function("console::ui::asset", source.args_format_value(args).private());
    move || {
        let offer = offers.recv_timeout(PATIENCE).expect("an asset is offered");
        until("the offer is accepted", || offer.is_active());
        offer
    }
}

fn fetch(console: &ModernWorker, offer: &Observer) -> Value {
    let request = CallRequest::observer(offer, json!({ "path": offer.args_value()["path"] }));
    let fetched = async {
        offer.accepted().await.unwrap();
        console.0.call(request).await.unwrap()
    };
    tokio::runtime::Runtime::new().unwrap().block_on(fetched)["content"].take()
}

#[test]
fn the_console_gets_the_assets_and_each_rebuild_and_its_refusal_is_a_problem() {
    let rig = Rig::start_on(Engine::stand_in(Release::V0_26), |project, command| {
        project.write("built/page.js", "first()");
        command.env("III_KANBAN_UI_WATCH", "built");
    });
    let console = ModernWorker::join(&rig.engine);
    let next_offer = open_console(&console);
    let mut offers = [next_offer(), next_offer()];
    offers.sort_by_key(|offer| offer.args_value()["kind"].to_string());
    let [script, styles] = offers;
    assert_eq!(*script.args_value(), json!({ "kind": "script", "path": "kanban/page.js" }));
    assert_eq!(*styles.args_value(), json!({ "kind": "style", "path": "kanban/styles.css" }));
    assert_eq!(fetch(&console, &script), "first()");
    assert_mentions(fetch(&console, &styles).as_str().unwrap(), "display:");

    rig.project.write("built/next.js", "second()");
    let built = rig.project.root.join("built");
    std::fs::rename(built.join("next.js"), built.join("page.js")).unwrap();
    assert_eq!(fetch(&console, &next_offer()), "second()");
    until("the former offer is withdrawn", || !script.is_active());

    styles.reject("UI_ASSET_FETCH_FAILED", "too slow");
    until("it is listed", || rig.info()["problems"] != json!([]));
    let problem = "engine: console::ui::asset refused kanban/styles.css (UI_ASSET_FETCH_FAILED: \
                   too slow), so the console lacks the pages";
    assert_eq!(rig.info()["problems"], json!([problem]));
}

#[test]
fn what_the_engine_lacks_is_listed_and_logged_once() {
    for (release, phrase) in [
        (Release::V0_26WithoutSettingsEvents, "cannot observe configuration::on-updated"),
        (Release::V0_26Unannounced, "it has no triggers and announces no observers"),
    ] {
        let mut rig = start(release);
        until("it is listed", || rig.info()["problems"].to_string().contains(phrase));
        assert_eq!(rig.info()["problems"].as_array().unwrap().len(), 1);

        rig.engine.stop();
        rig.boot_engine();

        assert_mentions(&rig.info()["problems"].to_string(), phrase);
        assert_eq!(rig.worker.log().matches(phrase).count(), 1);
    }
}

#[test]
fn an_observer_outlasts_a_lost_connection_unless_it_left_meanwhile() {
    let (project, engine) = (Project::new(), Engine::stand_in(Release::V0_26));
    let relay = Relay::to(&engine);
    let worker = Worker::start_with(project.command(&["--url", &relay.url]));
    let mut rig = Rig { client: engine.client(), worker, engine, project };
    let [stayer, leaver] = [(); 2].map(|()| ModernWorker::join(&rig.engine));
    let changes = stayer.observe(CHANGE, json!({}));
    leaver.observe(COMMENT, json!({ "ticket_id": "KAN-1" }));

    relay.cut();
    rig.worker.wait_for_log("lost the engine");
    until("the observer waits", || changes.handle.state() == ObserverState::Pending);
    drop(leaver);
    relay.mend();

    assert_eq!(changes.refusal(), None);
    rig.client.call_when_served("kanban::ticket::create", json!({ "title": "After" }));
    assert_eq!(changes.next()["ticket_key"], "KAN-1");
    until("one is left", || rig.info()["subscribers"] == json!({ "change": 1, "comment": 0 }));
}

#[test]
fn a_running_worker_follows_its_engine_to_the_other_generation_and_back() {
    let mut rig = start(Release::V0_25);
    let before = rig.client.subscribe("kanban:change", json!({}));
    rig.create("On 0.25");
    assert_eq!(before.next()["ticket_key"], "KAN-1");

    rig.engine.replace_with(Release::V0_26);
    rig.boot_engine();
    let agent = ModernWorker::join(&rig.engine);
    let changes = agent.observe(CHANGE, json!({ "events": ["ticket.created"] }));
    rig.engine.configure("kanban", json!({ "id_prefix": "NEW" }));
    rig.wait_for_setting("id_prefix", "NEW");
    rig.create("On 0.26");
    assert_eq!(changes.next()["ticket_key"], "NEW-2");
    drop(agent);

    rig.engine.replace_with(Release::V0_23);
    rig.boot_engine();
    let after = rig.client.subscribe("kanban:change", json!({}));
    rig.create("On 0.23");
    assert_eq!(after.next()["ticket_key"], "NEW-3");
    assert_eq!(rig.info()["subscribers"], json!({ "change": 1, "comment": 0 }));
    rig.stop_worker();
}
