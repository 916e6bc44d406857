mod groupings;
mod properties;
mod redactions;
mod work;

use serde_json::{Value, from_value, json};

use super::loss::{Missing, recover};
use super::*;
use crate::board::rules::Signer;
use crate::board::rules::groupings::ReleaseFields;
use crate::board::secret::Secret;
use crate::board::{Draft, Reader, Stamp};
use crate::error::Result;
use crate::settings::Settings;

/// A clone of a board, in which calls are made at given seconds.
#[derive(Clone, Default)]
struct Side(Board);

impl Side {
    fn with(titles: &[&str]) -> Self {
        titles.iter().fold(Self::default(), |side, title| {
            side.at(
                0,
                "create",
                json!({ "title": title, "status": "todo", "acceptance": ["Works"] }),
            )
        })
    }

    fn write(&self, second: i64, rule: impl FnOnce(&mut Draft<'_>) -> Result<()>) -> Result<Self> {
        let (settings, now) = (Settings::default(), Stamp::from_millis(second * 1000));
        let reader = Reader { board: &self.0, settings: &settings, now };
        let mut draft = Draft::new(reader, now.max(self.0.latest().plus_millis(1)), Id::random);
        rule(&mut draft).map(|()| Self(draft.finish().board))
    }

    /// A call that is refused leaves the board as it is.
    fn at(&self, second: i64, verb: &str, mut request: Value) -> Self {
        if let Some(open) = self.0.tickets().flat_map(|(_, ticket)| ticket.open_decisions()).next()
            && verb == "answer"
        {
            request["id"] = json!(open.id);
        }
        let outcome = self.write(second, |draft| match verb {
            "create" => draft.create(&from_value(request).unwrap()).map(drop),
            "update" => draft.update(&from_value(request).unwrap()).map(drop),
            "move" => draft.move_ticket(&from_value(request).unwrap()).map(drop),
            "delete" => draft.delete(&from_value(request).unwrap()).map(drop),
            "claim" => draft.claim(&from_value(request).unwrap()).map(drop),
            "comment" => draft.comment(&from_value(request).unwrap()).map(drop),
            "ask" => draft.ask(&from_value(request).unwrap()).map(drop),
            "answer" => draft.answer(&from_value(request).unwrap()).map(drop),
            "correct" => draft.correct(&from_value(request).unwrap()).map(drop),
            "redact" => draft.redact(&from_value(request).unwrap()).map(drop),
            "start" => draft.start_attempt(&from_value(request).unwrap()).map(drop),
            "end" => draft.end_attempt(&from_value(request).unwrap()).map(drop),
            "accept" => draft.accept(&from_value(request).unwrap()).map(drop),
            "reject" => draft.reject(&from_value(request).unwrap()).map(drop),
            "add_release" => {
                draft.create_grouping::<ReleaseFields>(&from_value(request).unwrap()).map(drop)
            }
            "edit_release" => {
                draft.update_grouping::<ReleaseFields>(&from_value(request).unwrap()).map(drop)
            }
            "delete_release" => draft.delete_release(request.as_str().unwrap()),
            "redact_text" => {
                let secret = Secret::new(request.as_str().unwrap()).unwrap();
                draft.redact_text("1", &secret, &Signer::default()).map(drop)
            }
            other => panic!("no rule called {other}"),
        });
        outcome.unwrap_or_else(|_| self.clone())
    }

    fn by_hand(&self, slot: u32, name: &str, value: Value) -> Self {
        let (mut board, mut ticket) = (self.0.clone(), json!(self.0[slot]));
        ticket[name] = value;
        board.put(Ticket { entry: self.0[slot].entry.clone(), ..from_value(ticket).unwrap() });
        Self(board)
    }
}

fn file(board: &Board) -> Value {
    let tickets =
        board.tickets().zip(board.orders()).map(|((_, t), order)| Ticket { order, ..t.clone() });
    json!({ "next_number": board.header().next_number, "tickets": tickets.collect_vec(), "groupings": board.groupings() })
}

/// The tickets of the merge, which must be the same both ways, and what it settled.
#[track_caller]
fn merged(base: &Side, one: &Side, other: &Side) -> (Value, Vec<String>) {
    let (forth, back) = (merge(&base.0, &one.0, &other.0), merge(&base.0, &other.0, &one.0));
    assert_eq!(file(&forth.board).to_string(), file(&back.board).to_string());
    (file(&forth.board)["tickets"].take(), forth.settled)
}

fn last_changes(ticket: &Value) -> &Value {
    &ticket["activity"].as_array().unwrap().last().unwrap()["changes"]
}

#[test]
fn the_later_change_of_a_field_wins_and_the_other_stays_in_the_timeline() {
    let base = Side::with(&["A"]);
    let one = base.at(2, "update", json!({ "id": "1", "title": "Later" }));
    let other = base
        .at(1, "update", json!({ "id": "1", "title": "Earlier" }))
        .at(3, "update", json!({ "id": "1", "priority": "high" }))
        .by_hand(0, "estimate", json!(3));
    let (tickets, settled) = merged(&base, &one, &other);
    let ticket = &tickets[0];
    assert_eq!(
        json!([ticket["title"], ticket["priority"], ticket["estimate"]]),
        json!(["Later", "high", 3])
    );
    assert_eq!(
        *last_changes(ticket),
        json!([{ "field": "title", "from": "Earlier", "to": "Later" }])
    );
    assert_eq!(settled, ["KAN-1: both sides changed title; the later change stands"]);
}

#[test]
fn labels_and_conditions_merge_as_sets() {
    let base = Side::with(&["A"]).at(0, "update", json!({ "id": "1", "labels": ["old", "kept"] }));
    let one = json!({ "id": "1", "labels": ["kept", "one"], "acceptance": ["Works", "Fast"], "check": ["1"] });
    let other = json!({ "id": "1", "add_labels": ["other"], "acceptance": ["Works", "Small"] });
    let (tickets, _) = merged(&base, &base.at(1, "update", one), &base.at(2, "update", other));
    assert_eq!(tickets[0]["labels"], json!(["kept", "one", "other"]));
    let conditions = json!([
        { "id": "AC-1", "text": "Works", "done": true },
        { "id": "AC-2", "text": "Fast", "done": false },
        { "id": "AC-3", "text": "Small", "done": false },
    ]);
    assert_eq!(tickets[0]["acceptance"], conditions);
}

#[test]
fn of_two_tickets_with_one_key_the_younger_gets_a_new_one() {
    let base = Side::with(&["A"]);
    let one = base.at(2, "create", json!({ "title": "Younger" }));
    let other =
        base.at(1, "create", json!({ "title": "Older" })).at(3, "create", json!({ "title": "C" }));
    let (tickets, settled) = merged(&base, &one, &other);
    assert_eq!(
        *last_changes(&tickets[2]),
        json!([{ "field": "key", "from": "KAN-2", "to": "KAN-4" }])
    );
    assert_eq!(settled, [r#"KAN-2 was the key of two tickets; "Younger" is now KAN-4"#]);
}

#[test]
fn a_cycle_deep_nesting_a_double_claim_and_a_double_answer_are_settled() {
    let base =
        Side::with(&["A", "B", "C"]).at(0, "ask", json!({ "ticket_id": "3", "question": "Why?" }));
    for (verb, one, other, report) in [
        (
            "update",
            json!({ "id": "1", "blocked_by": ["2"] }),
            json!({ "id": "2", "blocked_by": ["3", "1"] }),
            "KAN-2: its blocker KAN-1 was dropped, since it closed the cycle KAN-2 → KAN-1 → KAN-2",
        ),
        (
            "update",
            json!({ "id": "1", "parent_id": "2" }),
            json!({ "id": "2", "parent_id": "3" }),
            "KAN-2: its parent KAN-3 was dropped, since it nested tickets two levels deep",
        ),
        (
            "claim",
            json!({ "id": "1", "actor": "ann" }),
            json!({ "id": "1", "actor": "bob" }),
            "KAN-1: claimed by both ann and bob; bob claimed later and holds it",
        ),
        (
            "answer",
            json!({ "text": "First" }),
            json!({ "text": "Second" }),
            "KAN-3: a question was answered twice; the first answer stands",
        ),
    ] {
        let (tickets, settled) = merged(&base, &base.at(1, verb, one), &base.at(2, verb, other));
        assert_eq!(settled.last().unwrap(), report);
        match verb {
            "claim" => {
                assert_eq!([&tickets[0]["assignee"], &tickets[0]["claim"]["actor"]], ["bob"; 2])
            }
            "answer" => assert_eq!(tickets[2]["decisions"][0]["answer"]["text"], "First"),
            _ => {
                assert!(tickets[1]["parent_id"].is_null() && tickets[1]["blocked_by"][1].is_null())
            }
        }
    }
}

#[test]
fn recovery_keeps_what_was_written_and_edited_since_the_loss() {
    let base = Side::with(&["A", "B"]).at(0, "update", json!({ "id": "1", "labels": ["old"] }));
    let kept = base
        .at(
            1,
            "update",
            json!({ "id": "1", "labels": ["lost"], "check": ["1"], "comment": "Lost" }),
        )
        .at(2, "delete", json!({ "id": "2" }));
    let current = base.by_hand(0, "title", json!("By hand")).at(
        3,
        "update",
        json!({ "id": "1", "add_labels": ["new"], "blocked_by": ["2"] }),
    );
    assert_eq!(Missing::between(&kept.0, &current.0).unwrap().to_string(), "1 comment, 2 changes");

    let Merged { board, settled } = recover(&kept.0, &current.0);
    assert_eq!(
        (&*board[0].title, &board[0].labels),
        ("By hand", &vec!["lost".to_owned(), "new".into()])
    );
    assert!(board[0].acceptance[0].done && board[0].blocked_by.len() == 1 && !board[1].is_live());
    assert_eq!(settled, [""; 0]);
}

#[test]
fn results_refs_holds_and_attachments_of_both_sides_are_carried() {
    let base = Side::with(&["A", "B"]);
    let one = json!({ "id": "1", "result": "Done", "refs": ["main"], "paused": true, "due": "2027-01-01" });
    let other = json!({ "id": "1", "refs": ["fix"], "not_before": "2027-02-01" });
    let (one, other) = (base.at(1, "update", one), base.at(2, "update", other));
    let attached = |side: &Side, id: &str| side.by_hand(0, "attachments", json!([{ "id": id }]));
    let (tickets, _) = merged(&base, &attached(&one, "a"), &attached(&other, "b"));
    assert_eq!(tickets[0]["attachments"], json!([{ "id": "a" }, { "id": "b" }]));
    for ticket in [&tickets[0], &json!(recover(&one.0, &other.0).board[0])] {
        assert_eq!(
            json!([ticket["result"], ticket["refs"], ticket["paused"]]),
            json!(["Done", ["main", "fix"], true])
        );
        assert!(ticket["due"].is_string() && ticket["not_before"].is_string());
    }
}

/// The ticket that comes of a merge with the base, of one without, and of a recovery either way.
fn every_join(base: &Side, one: &Side, other: &Side) -> [Value; 4] {
    let recovered = |kept: &Side, current: &Side| json!(recover(&kept.0, &current.0).board[0]);
    [
        merged(base, one, other).0[0].take(),
        merged(&Side::default(), one, other).0[0].take(),
        recovered(one, other),
        recovered(other, one),
    ]
}
