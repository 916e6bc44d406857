use serde_json::{Value, json};

use super::{TestBoard, column};

fn told(reply: &Value) -> Vec<String> {
    let line = |item: &Value| format!("{} {} {}", item["actor"], item["type"], item["body"]);
    reply["news"].as_array().into_iter().flatten().map(|item| line(item).replace('"', "")).collect()
}

#[tokio::test]
async fn the_holder_hears_once_and_also_as_it_hands_in() {
    let board = TestBoard::new().await;
    board.create(json!([{ "acceptance": "Works" }])).await;
    board.say(1, "user", "Before the claim").await;
    assert_eq!(told(&board.call("ticket::claim", json!({ "actor": "ann" })).await), [""; 0]);
    board
        .settle(1, json!({ "question": "Red?", "author": "ann" }), json!({ "text": "Blue" }))
        .await;
    board.update(json!({ "id": 1, "title": "Old", "priority": "high" })).await;
    board.update(json!({ "id": 1, "title": "New", "add_acceptance": "Fast, too" })).await;
    assert_eq!(told(&board.say(1, "bob", "Hello").await), [""; 0]);
    let board = board.restart().await;
    let expected = [
        "user answer **Answer:** Blue",
        "user title New",
        "user acceptance Works\\nFast, too",
        "bob comment Hello",
    ];
    assert_eq!(told(&board.get(1).await), expected);
    assert_eq!(told(&board.say(1, "ann", "Going on").await), expected);
    assert_eq!(told(&board.say(1, "ann", "And on").await), [""; 0]);

    board.say(1, "user", "STOP").await;
    let handoff = json!({ "id": 1, "status": "in_review", "actor": "ann", "idempotency_key": "k" });
    board.refusal("ticket::update", handoff.clone(), crate::error::Code::UnreadNews).await;
    for _ in ["first try", "retry"] {
        assert_eq!(told(&board.update(handoff.clone()).await), ["user comment STOP"]);
    }
    board
        .update(json!({ "id": 1, "status": "in_progress", "comment": "No", "actor": "lead" }))
        .await;
    assert_eq!(
        told(&board.say(1, "ann", "Again").await),
        ["lead sent_back null", "lead comment No"]
    );
}

#[tokio::test]
async fn a_renewal_carries_the_news_and_does_not_use_it_up() {
    let board = TestBoard::new().await;
    board.create(json!([{}, { "parent_id": 1 }])).await;
    let claim = board.claim(2, "ann").await["claim"]["id"].take();
    board.update(json!({ "id": 1, "paused": true })).await;
    let renewed = board.call("ticket::claim", json!({ "claim_id": claim, "actor": "ann" })).await;
    assert_eq!(told(&renewed), ["kanban paused null"]);
    let found = json!({ "title": "Found", "discovered_from": 2, "actor": "ann" });
    assert_eq!(told(&board.call("ticket::create", found).await), ["kanban paused null"]);
    assert_eq!(told(&board.say(2, "ann", "Stopping").await), ["kanban paused null"]);
}

#[tokio::test]
async fn chatter_does_not_crowd_a_person_out() {
    let board = TestBoard::new().await;
    board.create(json!([{}])).await;
    board.claim(1, "ann").await;
    board.say(1, "user", "STOP").await;
    for number in 0..25 {
        board.say(1, "bot", &format!("{number} {}", "x".repeat(5000))).await;
    }
    let news = board.say(1, "ann", "Hm").await["news"].take();
    let bodies = column(&news, "body");
    assert_eq!((bodies.len(), &*bodies[0], &bodies[19][..3]), (20, "STOP", "24 "));
    assert_eq!((&news[0]["truncated"], bodies[19].chars().count()), (&json!(true), 2001));
}

#[tokio::test]
async fn a_batch_carries_the_news_of_its_calls_and_stores_none() {
    let board = TestBoard::new().await;
    board.create(json!([{}, {}])).await;
    for id in [1, 2] {
        board.claim(id, "ann").await;
        board.say(id, "user", &format!("STOP {id}")).await;
    }
    let calls = json!([
        { "function": "comment::create", "args": { "id": 1, "body": "Hm" } },
        { "function": "ticket::update", "args": { "id": 2, "title": "T" } },
    ]);
    let reply = board
        .call("batch", json!({ "calls": calls, "actor": "ann", "idempotency_key": "k" }))
        .await;
    assert_eq!(told(&reply), ["user comment STOP 1", "user comment STOP 2"]);
    assert_eq!(board.stored().matches("STOP").count(), 2);
}
