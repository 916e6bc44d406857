use serde_json::{Value, json};

use super::{TestBoard, column};
use crate::error::Code;
use crate::events::filter::Trigger;

#[tokio::test]
async fn the_first_answer_stands_and_wakes_the_asker() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    let asker = board.bind(
        Trigger::Comment,
        json!({ "ticket_id": 1, "exclude_author": "ann", "ticket": "summary" }),
    );
    let question = json!({ "ticket_id": 1, "question": "Which?", "choices": ["Red", { "id": "b", "label": "Blue" }], "recommended": "blue", "actor": "ann" });
    let asked = board.call("decision::ask", question).await;
    let id = &asked["decision"]["id"];
    assert_eq!(column(&asked["decision"]["choices"], "id"), ["1", "b"]);
    assert_eq!(
        asked["ticket"]["comments"][0]["body"],
        "**Question:** Which?\n\n- `1` Red\n- `b` Blue (recommended)"
    );
    assert_eq!(board.keys(json!({ "waiting": true })).await, ["KAN-1"]);

    board.refusal("decision::answer", json!({ "id": id }), Code::InvalidArgument).await;
    let message = board
        .refusal("decision::answer", json!({ "id": id, "choice": 3 }), Code::InvalidArgument)
        .await;
    assert_eq!(message, r#"unknown choice: 3 (the choices are: 1 "Red", b "Blue")"#);
    let answer = board
        .call("decision::answer", json!({ "id": id, "choice": 1, "text": "Dark" }))
        .await["decision"]["answer"]
        .take();
    assert_eq!([&answer["label"], &answer["text"], &answer["author"]], ["Red", "Dark", "user"]);
    let [wake] = &asker.take()[..] else { panic!("one wake") };
    assert_eq!(
        (&wake["comment"]["body"], &wake["ticket"]["waiting"]),
        (&json!("**Answer:** Red\n\nDark"), &Value::Null)
    );
    assert_eq!(wake["comment"]["parent_id"], asked["decision"]["comment_id"]);
    for function in ["decision::answer", "decision::withdraw"] {
        assert!(
            board
                .refusal(function, json!({ "id": id }), Code::DecisionClosed)
                .await
                .contains("Red")
        );
    }
}

#[tokio::test]
async fn the_inbox_lists_the_open_decisions_of_live_tickets() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}, {}])).await;
    let mut ids = Vec::new();
    for (ticket, question) in [(2, "A"), (1, "B"), (1, "C"), (3, "D")] {
        ids.push(
            board.call("decision::ask", json!({ "ticket_id": ticket, "question": question })).await
                ["decision"]["id"]
                .take(),
        );
    }
    assert_eq!(
        board.call("decision::withdraw", json!({ "id": ids[1] })).await["ticket"]["waiting"],
        true
    );
    board.call("ticket::delete", json!({ "id": 3 })).await;
    for (filters, questions) in [
        (json!({ "open": true }), "AC"),
        (json!({ "open": false }), "B"),
        (json!({}), "ABC"),
        (json!({ "ticket_id": 1 }), "BC"),
    ] {
        assert_eq!(
            column(&board.call("decision::list", filters).await["decisions"], "question").concat(),
            questions
        );
    }
    board
        .refusal("decision::answer", json!({ "id": "KAN-1", "text": "No" }), Code::DecisionNotFound)
        .await;
    board
        .refusal("decision::ask", json!({ "id": 1, "question": "Why?" }), Code::InvalidArgument)
        .await;
}

#[tokio::test]
async fn a_number_that_is_both_an_id_and_a_label_is_the_id_and_says_so() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    let question =
        json!({ "ticket_id": 1, "question": "Replicas?", "choices": [2, 3, 5], "recommended": 3 });
    let warning = r#"3 was read as the id of the choice "5"; the choice "3" has the id 2"#;
    assert_eq!(board.call("decision::ask", question).await["warnings"], json!([warning]));
}
