use super::*;

#[test]
fn a_redacted_text_also_leaves_what_a_clone_has_made_of_it_since() {
    let new = json!({ "title": "A", "description": "Use hunter2 twice: hunter2" });
    let base = Side::default().at(0, "create", new);
    let ours = base.at(1, "redact_text", json!("hunter2"));
    let theirs = base
        .at(2, "update", json!({ "id": "1", "description": "Use nothing twice: hunter2!" }))
        .at(3, "update", json!({ "id": "1", "title": "hunter2", "comment": "Is hunter2 old?" }));
    for ticket in every_join(&base, &ours, &theirs) {
        assert!(!ticket.to_string().contains("hunter2"), "{ticket}");
        assert_eq!(ticket["description"], "Use nothing twice: [redacted]!");
        assert_eq!(ticket["comments"][0]["body"], "Is [redacted] old?");
    }
}

#[test]
fn two_clones_that_redact_other_texts_of_one_sentence_end_with_neither() {
    let base = Side::with(&["ann:hunter2@db swordfish"]).at(
        0,
        "update",
        json!({ "id": "1", "labels": ["hunter2"], "idempotency_key": "hunter2" }),
    );
    let ours = base.at(1, "redact_text", json!("hunter2")).at(2, "redact_text", json!("ann"));
    let theirs = base.at(3, "redact_text", json!("swordfish"));
    for ticket in every_join(&base, &ours, &theirs) {
        assert_eq!(ticket["title"], "[redacted]:[redacted]@db [redacted]");
        assert!(!ticket.to_string().contains("hunter2"), "{ticket}");
        assert_eq!(ticket["receipts"].as_array().unwrap().len(), 1);
    }
}

#[test]
fn an_edit_that_leaves_nothing_to_compare_gives_way_to_the_redaction() {
    let base = Side::with(&["A"]).by_hand(0, "note", json!("Or hunter2")).at(
        0,
        "comment",
        json!({ "ticket_id": "1", "body": "Try hunter2" }),
    );
    let ours = base.at(1, "redact_text", json!("hunter2"));
    let edit = json!({ "id": base.0[0].comments[0].id, "body": "Do try hunter2" });
    let theirs = base.at(2, "correct", edit).by_hand(0, "note", json!("Or else hunter2"));
    let joined = every_join(&base, &ours, &theirs);
    assert_eq!(joined[0]["comments"][0]["body"], "Do try [redacted]");
    for ticket in joined {
        assert!(!ticket.to_string().contains("hunter2"), "{ticket}");
    }
}

#[test]
fn a_clone_that_never_had_the_text_loses_nothing_of_the_same_length() {
    let base = Side::with(&["A"]);
    let label = |label| json!({ "id": "1", "add_labels": [label] });
    let ours = base.at(1, "update", label("hunter2")).at(2, "redact_text", json!("hunter2"));
    for ticket in every_join(&base, &ours, &base.at(3, "update", label("backend"))) {
        assert!(ticket["labels"].as_array().unwrap().contains(&json!("backend")), "{ticket}");
    }
}

#[test]
fn an_edit_and_a_redaction_hold_through_a_merge_and_a_recovery() {
    let base = Side::with(&["A"])
        .at(0, "comment", json!({ "ticket_id": "1", "body": "First" }))
        .at(0, "comment", json!({ "ticket_id": "1", "body": "hunter2" }))
        .at(0, "ask", json!({ "ticket_id": "1", "question": "hunter2?", "choices": ["hunter2"] }));
    let id = |place: usize| &base.0[0].comments[place].id;
    let one = base
        .at(1, "redact", json!({ "id": id(1) }))
        .at(1, "redact", json!({ "id": id(2) }))
        .at(3, "correct", json!({ "id": id(0), "body": "Later" }));
    let other = base
        .at(2, "correct", json!({ "id": id(0), "body": "Earlier" }))
        .at(4, "correct", json!({ "id": id(1), "body": "Still hunter2" }))
        .at(5, "answer", json!({ "choice": "1" }));
    let recovered =
        |kept: &Side, current: &Side| file(&recover(&kept.0, &current.0).board)["tickets"].take();
    for tickets in [
        merged(&base, &one, &other).0,
        recovered(&one, &other),
        recovered(&other, &one),
        recovered(&one, &base),
    ] {
        assert_eq!(tickets[0]["comments"][0]["body"], "Later");
        assert!(!tickets.to_string().contains("hunter2"), "{tickets:#}");
    }
}
