//! What holds after any calls on either side.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

use super::*;

type Calls = Vec<(&'static str, Value)>;

fn any_calls() -> impl Strategy<Value = Calls> {
    let id = || (1..6u8).prop_map(|number| number.to_string());
    let word = select(&["backlog", "todo", "in_progress", "done"][..]);
    let call = (0..14u8, id(), id(), word).prop_map(|(kind, id, other, word)| match kind {
        0 => ("create", json!({ "title": word, "status": word, "blocked_by": [id] })),
        1 => ("update", json!({ "id": id, "title": word, "labels": [word, other] })),
        2 | 3 => ("update", json!({ "id": id, "blocked_by": [other] })),
        4 => ("update", json!({ "id": id, "parent_id": other })),
        5 => ("update", json!({ "id": id, "acceptance": ["Works", word], "check": ["1"] })),
        6 => ("move", json!({ "id": id, "status": word, "index": 0 })),
        7 => ("delete", json!({ "id": id })),
        8 => ("claim", json!({ "actor": word })),
        9 | 10 => ("comment", json!({ "ticket_id": id, "body": word, "idempotency_key": other })),
        11 => ("ask", json!({ "ticket_id": id, "question": word })),
        _ => ("answer", json!({ "id": "", "text": word })),
    });
    prop::collection::vec(call, 0..14)
}

fn play(side: &Side, calls: Calls, first_second: i64) -> Side {
    let calls = (first_second..).step_by(2).zip(calls);
    calls.fold(side.clone(), |side, (second, (verb, request))| side.at(second, verb, request))
}

fn assert_whole(result: &Board, sides: [&Side; 2]) {
    for side in sides {
        assert_eq!(Missing::between(&side.0, result), None);
        for (_, ticket) in side.0.tickets() {
            let found = &result[result.by_entry(&ticket.entry).unwrap()];
            let has = |id: &Id| found.decisions.iter().any(|d| d.id == *id && d.answer.is_some());
            assert!(ticket.decisions.iter().all(|d| d.answer.is_none() || has(&d.id)));
            assert!(ticket.receipts.iter().all(|receipt| found.receipts.contains(receipt)));
        }
    }
    let reader = Reader { board: result, settings: &Settings::default(), now: result.latest() };
    assert_eq!(reader.irregularities().problems, [""; 0]);
    for (slot, ticket) in result.tickets() {
        assert!(ticket.activity.iter().map(|entry| entry.seq).eq(1..=ticket.activity.len() as u64));
        assert!(ticket.acceptance.iter().map(|condition| &condition.id).all_unique());
        assert!(result.parent(ticket).is_none() || result.children(ticket).next().is_none());
        assert_eq!(result.cycle_at(slot), None);
    }
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(2026), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_merge_is_the_same_both_ways_and_loses_nothing(
        shared in any_calls(), ours in any_calls(), theirs in any_calls(), lag in 0..2i64,
    ) {
        let base = play(&Side::with(&["A", "B", "C"]), shared, 1);
        let (ours, theirs) = (play(&base, ours, 100), play(&base, theirs, 100 + lag));
        for base in [&base, &Side::default()] {
            merged(base, &ours, &theirs);
            assert_whole(&merge(&base.0, &ours.0, &theirs.0).board, [&ours, &theirs]);
        }
        prop_assert_eq!(file(&merge(&base.0, &ours.0, &base.0).board), file(&ours.0));
    }

    #[test]
    fn recovery_undoes_a_reset_and_loses_nothing_written_since(
        shared in any_calls(), lost in any_calls(), since in any_calls(),
    ) {
        let base = play(&Side::with(&["A", "B", "C"]), shared, 1);
        let (kept, current) = (play(&base, lost, 100), play(&base, since, 200));
        assert_whole(&recover(&kept.0, &current.0).board, [&kept, &current]);
        let restored = recover(&kept.0, &base.0).board;
        for (slot, ticket) in kept.0.tickets() {
            // A renewal leaves no entry, and neither does a new place in a lane.
            let essence = |t: &Ticket| Ticket { claim: None, order: 0, updated_at: t.created_at, ..t.clone() };
            prop_assert_eq!(essence(&restored[slot]), essence(ticket));
        }
    }
}
