//! One feature from request to done, made only of the skills' own example calls.

use serde_json::{Value, json};

use crate::skills::team::{Agent, Team};
use crate::support::{Project, Serve};

const BOARD: &str = "tickets/kanban-tickets";
const PLANNING: &str = "tickets/feature-planning";
const LEADING: &str = "tickets/ticket-orchestration";
const WORKING: &str = "tickets/ticket-worker";
const REVIEW: &str = "tickets/acceptance-review";

const FEATURE: &str = "KAN-1";
const BACKEND: &str = "KAN-2";
const FRONTEND: &str = "KAN-3";

#[test]
fn the_examples_take_a_feature_from_request_to_done() {
    for on_acceptance in ["review", "done", "off"] {
        let project = Project::new();
        let columns = "columns: [backlog, todo, in_progress, in_review, done, canceled]";
        project.write("kanban.yaml", format!("{columns}\non_acceptance: \"{on_acceptance}\"\n"));
        let team = Team::new(Serve::start(&project));
        let (mut manager, mut lead) = (team.agent("product-manager"), team.agent("tech-lead"));

        plan(&team, &mut manager);
        split(&team, &mut lead);
        build_backend(&team, &mut manager, &mut lead);
        build_frontend(&team, &mut manager, &mut lead);
        close(&mut manager, &mut lead);
        plan_and_give_up(&mut manager);

        assert_eq!(*team.unplayed.borrow(), [], "these examples need a step in the story");
    }
}

/// Who wrote the next `count` comments that wake this agent on a ticket.
fn heard(agent: &mut Agent, key: &str, count: usize) -> Vec<Value> {
    (0..count).map(|_| agent.woken(&format!("{key} comments"))["author"].take()).collect()
}

fn plan(team: &Team, manager: &mut Agent) {
    manager.follow("SKILL", "Kanban");
    assert_eq!(manager.follow(PLANNING, "Interview")["count"], 0);
    assert_eq!(manager.follow(PLANNING, "Draft")["key"], FEATURE);
    assert_eq!(manager.follow(PLANNING, "Draft")["key"], FEATURE, "a retry makes no twin");
    manager.with("key", FEATURE).follow(PLANNING, "Make it ready");
    assert_eq!(manager.follow(BOARD, "Arm a wake")["status"], "todo");
    team.board.call("kanban::release::create", json!({ "name": "1.0" }));
    let outlook = manager.with("release", "1.0").follow(PLANNING, "Plan a release");
    assert_eq!(outlook["release"]["total"], 1);
    manager.follow(BOARD, "Look");
    assert_eq!(
        manager.follow(PLANNING, "Change the scope")["checked"],
        json!({"done": 0, "total": 3})
    );
}

fn split(team: &Team, lead: &mut Agent) {
    lead.with("feature", FEATURE).with("key", FEATURE).follow(BOARD, "Look");
    assert_eq!(lead.follow(BOARD, "Search")["tickets"][0]["matched"]["field"], "condition");
    assert_eq!(lead.follow(LEADING, "Take the feature")["count"], 0);
    lead.follow(BOARD, "Arm a wake");
    assert_eq!(lead.follow(BOARD, "Ask a person")["decision"]["status"], "withdrawn");

    let children = lead.follow(LEADING, "Split on the seam");
    assert_eq!(children["results"][1]["blockers"], json!([BACKEND]));
    let early = team.agent("frontend-engineer").with("key", FRONTEND).try_follow(WORKING, "Claim");
    assert_eq!(early.unwrap_err().code, "BLOCKED");

    lead.with("key", FRONTEND).follow(BOARD, "Arm a wake");
    lead.with("key", BACKEND).follow(BOARD, "Arm a wake");
    lead.with("child_session_id", "session-1").follow(LEADING, "Dispatch");
}

fn build_backend(team: &Team, manager: &mut Agent, lead: &mut Agent) {
    let mut builder = team.agent("backend-engineer");
    builder.with("key", BACKEND).follow(WORKING, "Claim");
    let twin = team.agent("backend-engineer").with("key", BACKEND).try_follow(WORKING, "Claim");
    assert_eq!(twin.unwrap_err().code, "ALREADY_CLAIMED");
    builder.follow(WORKING, "Listen, then read");
    builder.follow(WORKING, "Report");
    assert_eq!(heard(lead, BACKEND, 1), ["backend-engineer"]);
    lead.follow(BOARD, "Look");
    lead.follow(BOARD, "Comment");

    let asked = builder.follow(WORKING, "Ask");
    assert_eq!(asked["ticket"]["waiting"], true);
    team.board
        .call("kanban::decision::answer", json!({"id": asked["decision"]["id"], "choice": "1"}));
    assert_eq!(heard(&mut builder, BACKEND, 2), ["tech-lead", "user"]);

    assert_eq!(builder.follow(WORKING, "Hand off")["status"], "in_review");
    assert_eq!(manager.woken("reviews")["ticket_key"], BACKEND);
    manager.with("key", BACKEND).follow(REVIEW, "Observe");
    assert_eq!(manager.follow(REVIEW, "Send back")["status"], "in_progress");
    assert_eq!(manager.try_follow(REVIEW, "Accept").unwrap_err().code, "INVALID_ARGUMENT");
    assert_eq!(heard(&mut builder, BACKEND, 1), ["product-manager"]);

    // The check-in shows the verdict to the Tech Lead, in case the builder's wake has expired.
    let missed = lead.follow(BOARD, "Recover");
    assert!(
        missed["activity"]
            .as_array()
            .unwrap()
            .iter()
            .any(|entry| entry["actor"] == "product-manager")
    );
    let children = lead.follow(LEADING, "Keep it moving");
    assert!(
        children["tickets"]
            .as_array()
            .unwrap()
            .iter()
            .any(|row| row["claim"]["actor"] == "backend-engineer")
    );

    assert_eq!(builder.try_follow(WORKING, "Hand off").unwrap_err().code, "CLAIM_LOST");
    builder.follow(WORKING, "Listen, then read");
    builder.follow(WORKING, "Hand off");
    assert_eq!(manager.woken("reviews")["ticket_key"], BACKEND);
    assert_eq!(manager.follow(REVIEW, "Accept")["status"], "done");
    assert_eq!(builder.woken("KAN-2 comments")["ticket"]["status"], "done");
    while lead.woken("KAN-2 comments")["ticket"]["status"] != "done" {}
}

fn build_frontend(team: &Team, manager: &mut Agent, lead: &mut Agent) {
    let mut builder = team.agent("frontend-engineer");
    let brief = builder.with("key", FRONTEND).follow(WORKING, "Claim");
    assert_eq!(brief["blockers"][0]["refs"], json!(["notes-search"]));
    assert_eq!(brief["answers"][0]["answer"], "Ignore case");
    assert_eq!(builder.follow(WORKING, "File what you find")["proposed"], true);
    assert_eq!(builder.follow(WORKING, "Give it back")["ticket"]["status"], "todo");
    assert_eq!(heard(lead, FRONTEND, 1), ["frontend-engineer"]);

    builder.follow(WORKING, "Claim");
    let shown = builder.with("base64", "iVBORw0KGgo=").follow(WORKING, "Show it");
    assert_eq!(shown["attachment"]["media_type"], "image/png");
    builder.follow(WORKING, "Hand off");
    assert_eq!(manager.woken("reviews")["ticket_key"], FRONTEND);
    team.board.call("kanban::ticket::move", json!({"id": FRONTEND, "status": "done"}));
    assert_eq!(lead.woken("done")["ticket_key"], FRONTEND, "a person's drag posts no comment");
}

fn close(manager: &mut Agent, lead: &mut Agent) {
    lead.with("base64", "iVBORw0KGgo=");
    assert_eq!(lead.follow(LEADING, "Verify the seam")["progress"], json!({"done": 2, "total": 2}));
    assert_eq!(manager.woken("reviews")["ticket_key"], FEATURE);
    assert_eq!(manager.with("key", FEATURE).follow(REVIEW, "Accept")["status"], "done");
    assert_eq!(heard(lead, FEATURE, 1), ["product-manager"]);
    assert_eq!(manager.follow(PLANNING, "Say how it goes")["done"], 3);
}

fn plan_and_give_up(manager: &mut Agent) {
    let drafts = manager.follow(PLANNING, "Draft several")["results"].take();
    assert_eq!(drafts[1]["blockers"], json!([drafts[0]["key"]]));
    manager.with("key", drafts[0]["key"].as_str().unwrap());
    assert_eq!(manager.follow(PLANNING, "Cancel")["status"], "canceled");
}
