use super::*;
use crate::board::remark::{LineRemark, QuotedRemark};
use crate::board::rules::Caller;
use crate::board::rules::callers::Permit;
use crate::board::work::Attempt;

#[test]
fn each_attempts_cost_counts_once_whichever_side_no_longer_lists_it() {
    // Each attempt costs its number in tokens.
    let with = |side: &Side, numbers: &[i64], unlisted: &[i64]| {
        let attempt = |number: &i64| {
            let at = Stamp::from_millis(*number);
            json!({ "id": number.to_string(), "runner": "", "agent": "", "role": "work", "actor": "",
                "claim_id": "c", "started_at": at, "expires_at": at, "ending": "failed", "tokens": number })
        };
        let earlier_cost = json!({ "tokens": unlisted.iter().sum::<i64>() });
        let work = json!({ "earlier_attempts": unlisted.len(), "earlier_cost": earlier_cost });
        side.by_hand(0, "attempts", numbers.iter().map(attempt).collect()).by_hand(0, "work", work)
    };
    let base = with(&Side::with(&["A"]), &[1, 2], &[]);
    let (one, other) = (with(&base, &[4, 8], &[1, 2]), with(&base, &[2, 16], &[1]));
    let later = other.at(5, "comment", json!({ "ticket_id": "1", "body": "Later" }));
    for base in [base.0, Board::default()] {
        assert_eq!(merge(&base, &one.0, &later.0).board[0].cost().tokens, Some(31));
    }
}

#[test]
fn what_other_clones_know_of_a_tickets_work_comes_through() {
    let base = Side::with(&["A"]);
    let at = Stamp::from_millis(1);
    let attempts = json!([{ "id": "a", "runner": "far/1", "person": "alice", "agent": "", "role": "work",
        "actor": "", "claim_id": "c", "started_at": at, "expires_at": at }]);
    let share = json!({ "land": "pr", "pushed": true, "base_commit": "ba5e" });
    let pull =
        json!({ "url": "https://example.com/pull/7", "state": "open", "commit": "c", "head": "h" });
    let one = base.by_hand(0, "attempts", attempts.clone());
    let one = one.by_hand(0, "work", json!({ "share": share, "pull": pull }));
    let (tickets, _) =
        merged(&base, &one, &base.at(5, "update", json!({ "id": "1", "title": "B" })));
    let (ticket, work) = (&tickets[0], &tickets[0]["work"]);
    assert_eq!([&ticket["attempts"], &work["share"], &work["pull"]], [&attempts, &share, &pull]);
}

impl Side {
    /// KAN-1 is handed in at the head `one`, and a reviewer is at work on it.
    fn under_review() -> Self {
        let start = |attempt: &str| {
            json!({ "attempt": attempt, "runner": "far/1", "agent": "sh", "reviewer": "sh",
                "retries": { "attempts": 2, "first_pause_ms": 0 }, "lease_seconds": 600 })
        };
        let work = json!({ "branch": "kanban/x", "base": "main", "files": 1, "change": "same" });
        let end = json!({ "id": "1", "attempt": "a", "exit": "ended", "words": "", "findings": { "work": work, "tip": "one" } });
        Self::with(&["A"])
            .at(1, "start", start("a"))
            .at(
                2,
                "update",
                json!({ "id": "1", "status": "in_review", "actor": "run-1", "check": ["1"] }),
            )
            .at(3, "end", end)
            .at(4, "start", start("b"))
    }

    fn rejected_by_reviewer(&self, second: i64) -> Self {
        let Attempt { actor, claim_id: claim, role, started_at: since, .. } =
            self.0[0].open_attempt().unwrap().clone();
        let remarks = json!([{ "path": "a.py", "line": 7, "body": "Off by one" }]);
        let request = json!({ "id": "1", "actor": actor, "remarks": remarks });
        let permit = Permit { actor, ticket: self.0[0].id.clone(), claim, role, since };
        let quote = |remark: &LineRemark| QuotedRemark {
            remark: remark.clone(),
            head: "one".into(),
            code: "n + 1".into(),
        };
        let rejected = self.write(second, |draft| {
            draft.caller = Caller::Attempt(permit.into());
            draft.quote_code =
                std::sync::Arc::new(move |_, _, all| Ok(all.iter().map(quote).collect()));
            draft.reject(&from_value(request).unwrap()).map(drop)
        });
        rejected.unwrap()
    }
}

#[test]
fn a_reviewers_verdict_and_its_remarks_come_through() {
    let base = Side::under_review();
    let other = base.at(9, "comment", json!({ "ticket_id": "1", "body": "Later" }));
    for ticket in every_join(&base, &base.rejected_by_reviewer(5), &other) {
        let (review, comment) = (&ticket["work"]["review"], &ticket["comments"][0]);
        assert_eq!(
            review["advice"],
            json!({ "verdict": "rejected", "by": "reviewer", "comment": comment["id"] })
        );
        assert_eq!(
            json!([
                ticket["status"],
                review["rejections"],
                comment["remarks"][0]["code"],
                ticket["comments"][1]["body"]
            ]),
            json!(["in_progress", 1, "n + 1", "Later"])
        );
    }
}

#[test]
fn an_acceptance_outlasts_a_comment_of_the_other_side_and_not_a_rejection() {
    let base = Side::under_review();
    let accepted = base.at(6, "accept", json!({ "id": "1" }));
    let commented = base.at(9, "comment", json!({ "ticket_id": "1", "body": "Later" }));
    for ticket in every_join(&base, &accepted, &commented) {
        assert_eq!(ticket["work"]["accepted"]["head"], "one");
    }
    for second in [5, 7] {
        let rejected = base.at(second, "reject", json!({ "id": "1", "comment": "No" }));
        for ticket in every_join(&base, &accepted, &rejected) {
            assert_eq!(
                json!([ticket["status"], ticket["work"]["accepted"]]),
                json!(["in_progress", null])
            );
        }
    }
}
