//! A planner, two engineers, a reviewer and a person build a feature. Each has a connection of
//! their own, and after the plan nobody acts but on a trigger.

use serde_json::{Value, json};

use crate::support::{Client, Subscription, pluck};
use crate::worker::rig::Rig;

struct Member {
    name: &'static str,
    client: Client,
}

impl Member {
    fn join(rig: &Rig, name: &'static str) -> Self {
        Self { name, client: rig.engine.client() }
    }

    fn watch(&self, mut config: Value) -> Subscription {
        config["exclude_actor"] = json!(self.name);
        config["ticket"] = json!("summary");
        self.client.subscribe("kanban:change", config)
    }

    /// One call, whose answer must fit in 1 KB.
    #[track_caller]
    fn act(&self, function: &str, payload: Value) -> Value {
        let reply = self.client.call(&format!("kanban::{function}"), self.signed(payload));
        assert!(reply.to_string().len() < 1000, "{function} answered at length: {reply}");
        reply
    }

    #[track_caller]
    fn is_refused(&self, function: &str, payload: Value, code: &str) {
        let outcome = self.client.try_call(&format!("kanban::{function}"), self.signed(payload));
        assert_eq!(outcome.unwrap_err().code, code);
    }

    #[track_caller]
    fn claim_next(&self, payload: Value) -> Value {
        self.act("ticket::claim", payload)["ticket"].take()
    }

    /// Checking the last condition is what sends the ticket to review.
    #[track_caller]
    fn hand_off(&self, ticket: &Value, conditions: &[&str], report: &str) {
        let (id, claim_id) = (&ticket["key"], &ticket["claim"]["id"]);
        let handed =
            json!({ "id": id, "claim_id": claim_id, "check": conditions, "comment": report });
        assert_eq!(self.act("ticket::update", handed)["status"], "in_review");
    }

    fn signed(&self, mut payload: Value) -> Value {
        payload["actor"] = json!(self.name);
        payload["ticket"] = json!("summary");
        payload
    }
}

struct Team {
    planner: Member,
    ada: Member,
    bo: Member,
    reviewer: Member,
    person: Member,
    in_review: Subscription,
}

const FEATURE: &str = "KAN-1";
const API: &str = "KAN-2";
const PAGE: &str = "KAN-3";
const EXPORT: &str = "KAN-4";

#[test]
fn a_team_builds_a_feature_woken_only_by_triggers() {
    let rig = Rig::start();
    let [planner, ada, bo, reviewer, person] =
        ["planner", "ada", "bo", "reviewer", "user"].map(|name| Member::join(&rig, name));
    let in_review = reviewer.watch(json!({ "to_status": "in_review" }));
    let team = Team { planner, ada, bo, reviewer, person, in_review };
    let Team { planner, ada, bo, person, .. } = &team;
    let start = &person.client.call("kanban::board::progress", json!({}))["cursor"];
    let [ada_work, bo_work] = [ada, bo].map(|it| it.watch(json!({ "to_status": "todo" })));
    let [ada_updates, bo_updates] =
        [ada, bo].map(|it| it.watch(json!({ "events": ["ticket.updated"] })));
    let finished = planner.watch(json!({ "to_status": "done" }));

    team.plan();

    ada_work.next_where(|event| event["ticket_key"] == API);
    let api = ada.claim_next(json!({}));
    bo_work.next_where(|event| event["ticket_key"] == EXPORT);
    bo.is_refused("ticket::claim", json!({ "id": API }), "ALREADY_CLAIMED");
    bo.is_refused("ticket::claim", json!({ "id": PAGE }), "BLOCKED");
    let abandoned = bo.claim_next(json!({ "lease_seconds": 1 }));
    assert_eq!([&api["key"], &abandoned["key"]], [API, EXPORT]);

    team.ask_the_person(&api);
    ada.hand_off(&api, &["AC-1", "AC-2"], "Filters are saved per user.");
    team.reject_once();
    team.accept(API);

    // Bo has fallen silent. The board says so, and Ada takes over.
    let lapse = ada_updates.next_where(|event| event["ticket"]["stalled"] == true);
    assert_eq!([&lapse["ticket_key"], &lapse["activity"]["actor"]], [EXPORT, "kanban"]);
    let export = ada.claim_next(json!({ "id": lapse["ticket_key"] }));
    let late = json!({ "id": EXPORT, "body": "Back!", "claim_id": abandoned["claim"]["id"] });
    bo.is_refused("comment::create", late, "CLAIM_LOST");
    ada.hand_off(&export, &["AC-1"], "Exports apply the filter.");
    team.accept(EXPORT);

    let unblocked = bo_updates.next_where(|event| event["ticket_key"] == PAGE);
    assert_eq!(pluck(&unblocked["activity"]["changes"], "field"), json!(["blockers"]));
    let page = bo.claim_next(json!({}));
    bo.hand_off(&page, &["AC-1"], "The page lists them.");
    team.accept(PAGE);

    let closed = person.watch(json!({ "ticket_id": FEATURE, "to_status": "done" }));
    finished.next_where(|event| event["ticket_key"] == PAGE);
    planner.act("ticket::move", json!({ "id": FEATURE, "status": "done" }));
    assert_eq!(closed.next()["ticket"]["progress"], json!({ "done": 3, "total": 3 }));
    assert_eq!(ada.claim_next(json!({})), Value::Null);

    let news = json!({ "after": start, "types": ["comment.created"], "exclude_actor": "user" });
    let news = person.client.call("kanban::activity::feed", news);
    let told = pluck(&news["activity"], "body");
    for report in ["Filters are saved per user.", "Lost on reload.", "The page lists them."] {
        assert!(told.as_array().unwrap().contains(&json!(report)), "{report} is not in {told}");
    }
}

impl Team {
    fn plan(&self) {
        self.planner.act("ticket::create", json!({ "title": "Saved search filters" }));
        for mut part in [
            json!({ "title": "API", "priority": "high", "acceptance": ["Saves", "Loads"] }),
            json!({ "title": "Page", "priority": "urgent", "acceptance": ["Lists"], "blocked_by": [API] }),
            json!({ "title": "Export", "acceptance": ["Filters"] }),
        ] {
            (part["parent_id"], part["status"]) = (json!(FEATURE), json!("todo"));
            part["description"] =
                json!("A description that no short answer has room for. ".repeat(40));
            self.planner.act("ticket::create", part);
        }
    }

    fn ask_the_person(&self, ticket: &Value) {
        let questions = self.person.watch(json!({ "events": ["comment.created"] }));
        let replies =
            json!({ "ticket_id": ticket["key"], "exclude_author": "ada", "ticket": "summary" });
        let replies = self.ada.client.subscribe("kanban:comment", replies);
        let question = json!({ "ticket_id": ticket["key"], "question": "Whose filters?", "choices": ["Per user", "Shared"] });
        self.ada.client.call("kanban::decision::ask", self.ada.signed(question));

        assert_eq!(questions.next()["ticket"]["waiting"], true);
        let inbox = self.person.client.call("kanban::decision::list", json!({ "open": true }));
        let answer = json!({ "id": inbox["decisions"][0]["id"], "choice": "Per user" });
        self.person.client.call("kanban::decision::answer", answer);

        let reply = replies.next();
        assert!(reply["comment"]["body"].as_str().unwrap().contains("Per user"));
        assert_eq!(reply["ticket"].get("waiting"), None);
    }

    fn reject_once(&self) {
        let remarks = json!({ "ticket_id": API, "author": "reviewer", "ticket": "summary" });
        let remarks = self.ada.client.subscribe("kanban:comment", remarks);

        let id = &self.in_review.next()["ticket_key"];
        let rejection = json!({ "id": id, "status": "in_progress", "uncheck": ["AC-2"], "comment": "Lost on reload." });
        self.reviewer.act("ticket::update", rejection);

        let sent_back = remarks.next();
        assert_eq!(sent_back["comment"]["body"], "Lost on reload.");
        assert_eq!(sent_back["ticket"]["status"], "in_progress");
        assert_eq!(sent_back["ticket"]["claim"]["actor"], "ada");
        self.ada.is_refused(
            "ticket::move",
            json!({ "id": id, "status": "done" }),
            "ACCEPTANCE_UNMET",
        );
        self.ada.hand_off(&sent_back["ticket"], &["AC-2"], "They survive a reload now.");
    }

    #[track_caller]
    fn accept(&self, key: &str) {
        assert_eq!(self.in_review.next()["ticket_key"], key);
        self.reviewer
            .act("ticket::move", json!({ "id": key, "status": "done", "comment": "Verified." }));
    }
}
