use serde_json::json;

use super::TestBoard;
use crate::error::Code;

#[tokio::test]
async fn a_verdict_moves_work_and_proposals_and_nothing_else() {
    let board = TestBoard::with_canceled().await;
    let proposal = json!({ "status": "backlog", "actor": "ann" });
    let held = json!({ "status": "in_review", "assignee": "ann", "acceptance": ["Fast", "Taxed"] });
    let free = json!({ "status": "in_review" });
    board.create(json!([free, proposal, held, free, proposal, { "status": "backlog" }])).await;
    board.update(json!({ "id": 3, "check": ["AC-1", "AC-2"] })).await;
    for (id, function, status) in [
        (1, "accept", "done"),
        (2, "accept", "todo"),
        (4, "reject", "todo"),
        (5, "reject", "canceled"),
    ] {
        let function = format!("ticket::{function}");
        let verdict = json!({ "id": id, "comment": "Because", "idempotency_key": id });
        for _ in 0..2 {
            let ticket = board.call(&function, verdict.clone()).await;
            assert_eq!(
                (&ticket["status"], ticket["comments"].as_array().unwrap().len()),
                (&json!(status), 1)
            );
        }
        board
            .refusal(&function, json!({ "id": id, "comment": "Again" }), Code::InvalidArgument)
            .await;
    }
    board.refusal("ticket::accept", json!({ "id": 6 }), Code::InvalidArgument).await;
    board
        .refusal("ticket::reject", json!({ "id": 3, "comment": " " }), Code::InvalidArgument)
        .await;

    let read = board.get(3).await["updated_at"].take();
    let back = board
        .call("ticket::reject", json!({ "id": 3, "comment": "No tax.", "uncheck": "2" }))
        .await;
    assert_eq!((&back["status"], &back["checked"]["done"]), (&json!("in_progress"), &json!(1)));
    assert_eq!(back["comments"][0]["body"], "No tax.");
    board.update(json!({ "id": 3, "status": "in_review" })).await;
    board
        .refusal("ticket::accept", json!({ "id": 3, "if_unchanged_since": read }), Code::Conflict)
        .await;
}

#[tokio::test]
async fn with_no_canceled_column_only_a_person_turns_a_proposal_down() {
    let board = TestBoard::new().await;
    board.create(json!([{ "status": "backlog", "actor": "ann" }])).await;
    board
        .refusal(
            "ticket::reject",
            json!({ "id": 1, "comment": "No", "actor": "bob" }),
            Code::Forbidden,
        )
        .await;
    let ticket = board.call("ticket::reject", json!({ "id": 1, "comment": "No" })).await;
    assert!(ticket["deleted_at"].is_string() && ticket["comments"][0]["body"] == "No", "{ticket}");
}

#[tokio::test]
async fn under_accept_by_other_nobody_who_worked_on_a_ticket_finishes_it() {
    let board = TestBoard::with(json!({ "default_status": "todo", "accept_by": "other" })).await;
    let works = [
        json!([{ "assignee": "ann", "status": "in_progress" }, { "assignee": "" }]),
        json!([{ "status": "in_progress" }]),
        json!([{ "status": "in_review" }]),
        json!([{ "result": "Built" }, { "assignee": "bob" }]),
        json!([{ "assignee": "ANN" }, { "assignee": "bob", "status": "in_review" }]),
    ];
    for (id, steps) in (1..).zip(works) {
        board.create(json!([{}])).await;
        for mut step in steps.as_array().unwrap().clone() {
            (step["id"], step["actor"]) = (json!(id), json!("ann"));
            board.update(step).await;
        }
        let finish = |actor| json!({ "id": id, "status": "done", "actor": actor });
        board.refusal("ticket::update", finish("ann"), Code::Forbidden).await;
        board.update(finish("reviewer")).await;
    }
    board.create(json!([{ "acceptance": ["A"] }, { "acceptance": ["A"], "actor": "lead" }])).await;
    let at_once = json!({ "id": 6, "check": "1", "status": "done", "actor": "ann" });
    board.refusal("ticket::update", at_once, Code::Forbidden).await;

    // Planning it, sending it back and checking it in review are not working on it.
    board
        .update(json!({ "id": 7, "assignee": "ann", "status": "in_progress", "actor": "lead" }))
        .await;
    let hand_in = json!({ "id": 7, "status": "in_review", "actor": "ann" });
    board.update(hand_in.clone()).await;
    board.call("ticket::reject", json!({ "id": 7, "comment": "No", "actor": "lead" })).await;
    board.update(hand_in).await;
    board.update(json!({ "id": 7, "check": "1", "actor": "lead" })).await;
    board.call("ticket::accept", json!({ "id": 7, "actor": "lead" })).await;
}

#[tokio::test]
async fn nobody_but_a_person_answers_their_own_question() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    let question = json!({ "ticket_id": 1, "question": "May I drop the table?", "author": "ann" });
    let id = board.call("decision::ask", question).await["decision"]["id"].take();
    let answer = |author| json!({ "id": id, "text": "Yes", "author": author });
    for own in ["ann", " Ann "] {
        board.refusal("decision::answer", answer(own), Code::Forbidden).await;
    }
    board.call("decision::answer", answer("lead")).await;
    board.settle(1, json!({ "question": "A note to myself?" }), json!({ "text": "Yes" })).await;
}

#[tokio::test]
async fn a_hand_in_over_unread_news_is_refused_once() {
    let board = TestBoard::new().await;
    board.create(json!([{ "acceptance": ["A"] }])).await;
    board.claim(1, "ann").await;
    let by_check = json!({ "id": 1, "check": "1", "actor": "ann" });
    let by_move = json!({ "id": 1, "status": "in_review", "actor": "ann" });
    for (function, hand_in) in [("ticket::update", &by_check), ("ticket::move", &by_move)] {
        for words in ["STOP: wrong API.", "And the docs."] {
            board.say(1, "user", words).await;
            let refusal = board.try_call(function, hand_in.clone()).await.unwrap_err();
            assert!(
                refusal.code == Code::UnreadNews && refusal.message.contains(words),
                "{refusal}"
            );
            assert_eq!(refusal.details.news.unwrap().as_array().unwrap().len(), 1);
        }
        assert_eq!(board.call(function, hand_in.clone()).await["status"], "in_review");
        board
            .call("ticket::reject", json!({ "id": 1, "comment": "Not yet", "uncheck": "1" }))
            .await;
    }

    // What set it going again is no surprise, unless it says that it has read less.
    let mut knowing_nothing = by_move.clone();
    knowing_nothing["news_seen"] = json!("2000-01-01");
    board.refusal("ticket::move", knowing_nothing, Code::UnreadNews).await;
    board
        .settle(1, json!({ "question": "Blue?", "author": "ann" }), json!({ "text": "Yes" }))
        .await;
    board.call("ticket::move", by_move).await;
}

#[tokio::test]
async fn an_agent_that_missed_a_cancel_hears_of_it_and_cannot_undo_it() {
    let board = TestBoard::with_canceled().await;
    board.create(json!([{ "acceptance": ["A"] }])).await;
    board.claim(1, "ann").await;
    board.update(json!({ "id": 1, "status": "canceled" })).await;
    for (actor, status) in
        [("ann", "in_review"), ("ann", "todo"), ("ann", "done"), ("bob", "in_review")]
    {
        let revival = json!({ "id": 1, "status": status, "actor": actor });
        let message = board.refusal("ticket::move", revival, Code::ClaimLost).await;
        assert!(message.starts_with("KAN-1 was canceled by user"), "{message}");
    }
    let checked = board.update(json!({ "id": 1, "check": "1", "actor": "ann" })).await;
    assert_eq!(
        (&checked["status"], &checked["news"][0]["type"]),
        (&json!("canceled"), &json!("canceled"))
    );
    board.update(json!({ "id": 1, "status": "todo", "actor": "planner" })).await;
}

#[tokio::test]
async fn a_ticket_that_was_taken_away_cannot_be_handed_in() {
    for mut taking in
        [json!({ "status": "done" }), json!({ "status": "backlog" }), json!({ "assignee": "bob" })]
    {
        let board = TestBoard::with_canceled().await;
        board.create(json!([{}])).await;
        board.claim(1, "ann").await;
        taking["id"] = 1.into();
        board.update(taking).await;
        let hand_in = json!({ "id": 1, "status": "in_review", "actor": "ann" });
        board.refusal("ticket::move", hand_in.clone(), Code::ClaimLost).await;
        board.update(json!({ "id": 1, "status": "todo", "assignee": "ann" })).await;
        board.call("ticket::move", hand_in).await;
    }
}
