use serde_json::{Value, json};

use super::{TestBoard, column, text};
use crate::api::function::Kind;
use crate::api::functions;
use crate::error::Code;

fn call(function: &str, args: Value) -> Value {
    json!({ "function": function, "args": args })
}

fn named(name: &str, function: &str, args: Value) -> Value {
    json!({ "function": function, "args": args, "as": name })
}

fn create() -> Value {
    call("ticket::create", json!({ "title": "Ticket" }))
}

fn plan() -> Value {
    json!([
        named("epic", "kanban::ticket::create", json!({ "title": "Search" })),
        named(
            "api",
            "ticket::create",
            json!({ "title": "$epic", "parent_id": "$epic", "labels": "$api" })
        ),
        named(
            "$page",
            "ticket::create",
            json!({ "title": 7, "parent_id": "$epic", "blocked_by": "$api" })
        ),
        call("comment::create", json!({ "id": "$page", "body": "$api", "author": "bo" })),
        call(
            "decision::ask",
            json!({ "ticket_id": "$epic", "question": "Why?", "choices": [{ "id": 1, "label": "So" }] })
        ),
        call("ticket::move", json!({ "id": "$page", "status": "todo", "before_id": "$api" })),
        call("ticket::claim", json!({ "id": "$api" })),
    ])
}

#[tokio::test]
async fn names_stand_for_tickets_and_other_text_stays() {
    let board = TestBoard::new().await;
    let heard = board.watch();

    let reply = board.call("batch", json!({ "calls": plan(), "actor": "ada" })).await;

    let results = &reply["results"];
    assert_eq!(results[0]["progress"], json!({ "done": 0, "total": 2 }));
    assert_eq!([&results[1]["title"], &results[1]["labels"][0]], ["$epic", "$api"]);
    assert_eq!([&results[2]["parent_key"], &results[2]["blockers"][0]], ["KAN-1", "KAN-2"]);
    assert_eq!([&results[3]["comment"]["body"], &results[3]["comment"]["author"]], ["$api", "bo"]);
    assert_eq!(results[3]["ticket"].get("activity"), None);
    assert_eq!(results[4]["decision"]["author"], "ada");
    assert_eq!(results[6]["ticket"]["claim"]["actor"], "ada");
    assert_eq!(reply.get("warnings"), None);
    assert_eq!(
        heard.lines()[..2],
        ["ticket.created KAN-1 status", "ticket.created KAN-2 status,parent_id"]
    );
    assert_eq!(board.get(1).await["created_by"], "ada");
}

#[tokio::test]
async fn one_bad_call_is_named_and_leaves_nothing() {
    let board = TestBoard::new().await;
    let heard = board.watch();
    let first = named("a", "ticket::create", json!({ "title": "A" }));
    let update = |args| call("ticket::update", args);
    for (bad, code, phrase) in [
        (update(json!({ "id": 9 })), Code::TicketNotFound, "9"),
        (update(json!({ "id": "$b" })), Code::InvalidArgument, "no earlier call has as: \"b\""),
        (update(json!({ "id": "$a", "blocked_by": ["$a"] })), Code::DependencyCycle, "KAN-1"),
        (update(json!({})), Code::InvalidArgument, "missing field `id`"),
        (update(json!([1])), Code::InvalidArgument, "invalid"),
        (first.clone(), Code::InvalidArgument, "an earlier call is named \"a\""),
        (call("ticket::get", json!({ "id": 1 })), Code::InvalidArgument, "kanban::ticket::move"),
        (call("batch", json!({ "calls": [] })), Code::InvalidArgument, "cannot run kanban::batch"),
        (call("ticket::craete", json!({})), Code::FunctionNotFound, "kanban::ticket::create"),
        (json!({ "function": "ticket::create", "arg": {} }), Code::InvalidArgument, "`args`"),
        (json!("ticket::create"), Code::InvalidArgument, "expected an object"),
        (
            call("comment::create", json!({ "ticket_id": "$a", "body": "Hi", "parent_id": "$a" })),
            Code::InvalidArgument,
            "unknown comment: $a",
        ),
    ] {
        let message = board.refusal("batch", json!({ "calls": [first, bad] }), code).await;
        assert!(message.starts_with("calls[1] failed") && message.contains(phrase), "{message}");
    }
    let empty =
        [named("a", "ticket::claim", json!({ "actor": "ada" })), update(json!({ "id": "$a" }))];
    let message = board.refusal("batch", json!({ "calls": empty }), Code::InvalidArgument).await;
    assert!(message.contains("no ticket came"), "{message}");
    assert_eq!(heard.lines(), [""; 0]);
    assert_eq!(
        board.call("batch", json!({ "calls": [create()] })).await["results"][0]["key"],
        "KAN-1"
    );
}

#[tokio::test]
async fn a_dry_run_answers_and_writes_nothing() {
    let board = TestBoard::new().await;
    let heard = board.watch();
    let mut request =
        json!({ "calls": plan(), "actor": "ada", "dry_run": true, "idempotency_key": "k" });
    request["calls"][1]["args"]["asignee"] = json!("bo");

    let reply = board.call("batch", request.clone()).await;

    assert_eq!((&reply["results"][2]["key"], &reply["dry_run"]), (&json!("KAN-3"), &json!(true)));
    assert!(text(&reply["warnings"][0]).starts_with("calls[1]: unknown argument `asignee`"));
    assert_eq!((board.keys(json!({})).await, heard.lines()), (vec![], vec![]));
    request["dry_run"] = json!(false);
    board.call("batch", request).await;
    assert_eq!(board.keys(json!({})).await.len(), 3);
}

#[tokio::test]
async fn a_retry_has_the_same_results_and_no_effect_also_after_a_restart() {
    let board = TestBoard::new().await;
    let request = json!({ "calls": plan(), "actor": "ada", "idempotency_key": "k" });
    let first = board.call("batch", request.clone()).await;

    let board = board.restart().await;
    let heard = board.watch();
    assert_eq!(board.call("batch", request.clone()).await, first);

    let other = json!({ "calls": [create()], "actor": "ada", "idempotency_key": "k" });
    let mistaken = board.call("batch", other).await;
    assert_eq!(mistaken["results"], first["results"]);
    assert!(text(&mistaken["warnings"][0]).starts_with("nothing was done"));
    assert_eq!(heard.lines(), [""; 0]);

    board.call("ticket::unclaim", json!({ "id": 2 })).await;
    board.call("ticket::claim", json!({ "id": 2, "actor": "bo" })).await;
    board.refusal("batch", request, Code::ClaimLost).await;
}

#[tokio::test]
async fn a_thousand_calls_fit_and_no_more() {
    let board = TestBoard::new().await;
    let link = |number: usize| {
        let before = number.checked_sub(1).map(|before| format!("${before}"));
        let args = json!({ "title": "Link", "blocked_by": before, "parent_id": (number > 0).then_some("1") });
        named(&number.to_string(), "ticket::create", args)
    };
    board.create(json!([{}])).await;
    let calls: Vec<_> = (0..1001).map(link).collect();
    board.refusal("batch", json!({ "calls": calls }), Code::TooLarge).await;

    let reply = board.call("batch", json!({ "calls": calls[..1000] })).await;

    assert_eq!(column(&reply["results"], "key").len(), 1000);
    assert_eq!(reply["results"][999]["blockers"], json!(["KAN-1000"]));
    assert_eq!(board.call("batch", json!({ "calls": [] })).await, json!({ "results": [] }));
}

#[test]
fn every_write_answers_in_a_shape_that_a_batch_can_read() {
    for function in functions().iter().filter(|function| matches!(function.kind, Kind::Write(_))) {
        let reply = function.response_schema();
        let is_ticket = reply["anyOf"][0]["$ref"] == "#/definitions/TicketSummary";
        assert!(is_ticket || reply["properties"].get("ticket").is_some(), "{}", function.id);
    }
}

#[tokio::test]
async fn an_unknown_argument_is_not_crowded_out_by_other_warnings() {
    let board = TestBoard::new().await;
    let mut calls = vec![call("ticket::create", json!({ "title": "Retry the failed upload" })); 30];
    calls[29]["args"]["asignee"] = json!("bo");
    let warnings = board.call("batch", json!({ "calls": calls })).await["warnings"].take();
    assert_eq!(warnings.as_array().unwrap().len(), 20);
    assert!(text(&warnings[0]).starts_with("calls[29]: unknown argument"));
}
