use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};

use super::{TestBoard, text};
use crate::api::{functions, triggers};
use crate::board::rules::Caller;
use crate::error::Code;
use crate::events::filter::Trigger;

#[tokio::test]
async fn arguments_are_read_as_people_send_them() {
    let board = TestBoard::new().await;
    let sent = json!({ "title": 2027, "description": true, "labels": "a, b", "status": "In Progress", "priority": "High", "author": "ann", "_caller_worker_id": "w" });
    let ticket = board.call("ticket::create", sent).await;
    let read = ["title", "description", "status", "priority", "created_by"]
        .map(|name| text(&ticket[name]));
    assert_eq!(read, ["2027", "true", "in_progress", "high", "ann"]);
    assert_eq!((&ticket["labels"], &ticket["warnings"]), (&json!(["a", "b"]), &Value::Null));
    for id in [json!(1), json!("#1"), json!(" kan-1 "), json!(text(&ticket["id"]).to_uppercase())] {
        assert_eq!(board.call("ticket::get", json!({ "ticket_id": id })).await["key"], "KAN-1");
    }
    assert_eq!(
        board.keys(json!({ "status": "IN_PROGRESS", "limit": "5", "compact": "true" })).await,
        ["KAN-1"]
    );
    assert_eq!(board.keys(json!({ "priority": "unheard of" })).await, [""; 0]);
}

#[tokio::test]
async fn a_list_may_come_as_json_in_a_text() {
    let board = TestBoard::new().await;
    let sent =
        json!({ "title": "T", "labels": r#"["a,b", 2]"#, "acceptance": "[ui] Works, offline" });
    let ticket = board.call("ticket::create", sent).await;
    assert_eq!(ticket["labels"], json!(["a,b", "2"]));
    assert_eq!(ticket["acceptance"][0]["text"], "[ui] Works, offline");
    board
        .refusal(
            "ticket::create",
            json!({ "title": "T", "labels": r#"["a", "b""# }),
            Code::InvalidArgument,
        )
        .await;
}

#[tokio::test]
async fn a_mistake_is_named_with_what_would_work() {
    let board = TestBoard::new().await;
    let ticket = board.call("ticket::create", json!({ "title": "T", "asignee": "ann" })).await;
    assert_eq!(ticket["warnings"], json!(["unknown argument `asignee`: did you mean `assignee`?"]));
    for (sent, message) in [
        (
            json!({ "title": "T", "priority": "asap\n" }),
            "unknown priority: asap (use one of: low, medium, high, urgent)",
        ),
        (
            json!({ "title": "T", "status": "a\nb" }),
            "unknown status: a b (use one of: backlog, todo, in_progress, in_review, done)",
        ),
        (json!({ "title": ["T"] }), r#"invalid title: expected text, got ["T"]"#),
        (
            json!({ "title": "T", "ticket": "short" }),
            r#"invalid ticket: expected full or summary, got "short""#,
        ),
        (
            json!({ "titel": "T" }),
            "missing field `title`; The outcome wanted, in one line; unknown argument `titel`: did you mean `title`?",
        ),
        (json!([1]), "invalid arguments: expected an object, got [1]"),
    ] {
        assert_eq!(board.refusal("ticket::create", sent, Code::InvalidArgument).await, message);
    }
}

#[tokio::test]
async fn a_number_that_two_prefixes_share_is_refused() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}])).await;
    let file = board.folder.path().join("data/kanban/board.json");
    std::fs::write(&file, std::fs::read_to_string(&file).unwrap().replace("KAN-2", "OPS-1"))
        .unwrap();
    assert!(
        board
            .refusal("ticket::get", json!({ "id": 1 }), Code::InvalidArgument)
            .await
            .contains("KAN-1 or OPS-1")
    );
}

#[test]
fn a_binding_that_cannot_be_understood_is_refused() {
    for (trigger, config) in [
        (Trigger::Change, json!({ "tiket_id": "KAN-1" })),
        (Trigger::Change, json!({ "events": { "a": 1 } })),
        (Trigger::Change, json!("KAN-1")),
        (Trigger::Comment, json!({ "ticket_id": " " })),
        (Trigger::Comment, json!({ "ticket_id": "KAN-1", "root_only": "maybe" })),
    ] {
        assert!(triggers::read(trigger, config.clone()).is_err(), "{config}");
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let likely = select(
        &["1", "KAN-2", "todo", "done", "high", "AC-1", "ann", "12h", "summary", "", "#", "é\0"][..],
    );
    let leaf = prop_oneof![
        6 => likely.prop_map(Value::from),
        3 => select(&[0, 1, 2, u64::MAX][..]).prop_map(Value::from),
        1 => any::<String>().prop_map(Value::from),
        1 => any::<f64>().prop_map(Value::from),
        1 => any::<Option<bool>>().prop_map(Value::from),
    ];
    let nested = leaf.clone().prop_recursive(3, 12, 3, |inner| {
        let fields =
            prop::collection::vec((select(&["id", "label", "x"][..]), inner.clone()), 0..3);
        prop_oneof![
            prop::collection::vec(inner, 0..3).prop_map(Value::from),
            fields.prop_map(Value::from_iter)
        ]
    });
    prop_oneof![4 => leaf, 1 => nested]
}

#[test]
fn arbitrary_json_never_makes_a_function_panic() {
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let board = runtime.block_on(TestBoard::new());
    runtime.block_on(board.create(json!([{ "acceptance": "A" }, { "blocked_by": 1 }])));
    let arguments = (any_json(), prop::collection::vec((any::<Index>(), any_json()), 0..4));
    for function in functions() {
        let config = Config {
            cases: 120,
            rng_seed: RngSeed::Fixed(2026),
            failure_persistence: None,
            ..Config::default()
        };
        let outcome = TestRunner::new(config).run(&arguments, |(stray, chosen)| {
            let parameters = &function.signature().0;
            let required = parameters.iter().filter(|parameter| parameter.is_required);
            let mut payload: Value = required
                .map(|parameter| {
                    (&parameter.name, if parameter.name == "status" { "todo" } else { "1" })
                })
                .collect();
            for (index, value) in chosen.into_iter().filter(|_| !parameters.is_empty()) {
                payload[&index.get(parameters).name] = value;
            }
            payload.as_object_mut().unwrap().remove("wait_ms");
            for payload in [stray, payload] {
                triggers::read(Trigger::Change, payload.clone()).ok();
                if let Err(error) = runtime
                    .block_on(async { board.service.call(Caller::Owner, function, payload).await })
                {
                    prop_assert!(
                        ![Code::Internal, Code::BoardUnavailable].contains(&error.code),
                        "{error}"
                    );
                    prop_assert!(!error.message.contains('\n'));
                }
            }
            Ok(())
        });
        outcome.unwrap_or_else(|failure| panic!("{}: {failure}", function.id));
    }
}

#[tokio::test]
async fn text_in_brackets_that_is_no_json_list_is_text() {
    let board = TestBoard::new().await;
    for text in ["[ui] shows [brackets]", r#"["quoted"] names, too"#, "[unclosed"] {
        let ticket =
            board.call("ticket::create", json!({ "title": "T", "acceptance": text })).await;
        assert_eq!(super::column(&ticket["acceptance"], "text"), [text]);
    }
}

#[tokio::test]
async fn a_call_of_too_many_values_is_refused_however_they_are_spelled() {
    let board = TestBoard::new().await;
    let zeros = json!(vec![0; 100_001]);
    for labels in [json!(zeros.to_string()), json!("0,".repeat(100_001)), zeros] {
        board
            .refusal("ticket::create", json!({ "title": "T", "labels": labels }), Code::TooLarge)
            .await;
    }
}
