//! A second agent, and work that lands with no person.

use serde_json::{Value, json};

use super::{Night, new_board};
use crate::support::mcp_host::{Host, text};

/// `verdict` is the reviewer's script, and `$REVIEW` counts its starts on a ticket.
fn night(mut run: Value, work: &str, verdict: &str) -> Night {
    let script = format!(
        r#"if [ $KANBAN_ROLE = work ]; then {work}; hand_in; exit; fi
        echo >> "$OUT/$KEY.reviews"; REVIEW=$(($(wc -l < "$OUT/$KEY.reviews"))); mv "$OUT/$KEY.brief" "$OUT/$KEY.task"
        {verdict}"#
    );
    (run["reviewer"], run["profiles"]) =
        (json!("second"), json!({ "second": { "command": ["./agent.sh"] } }));
    Night::with(run, &script)
}

fn advice(night: &Night, key: &str) -> Value {
    night.work(key)["review"]["verdict"].take()
}

#[test]
fn routine_work_lands_in_the_night_and_what_is_flagged_waits() {
    let work = "case $KEY in KAN-2) git rm -q tests/a.sh ;; KAN-3) mkdir -p db; commit db/1.sql ;; KAN-4) exit_early=1 ;;
        KAN-6) commit check.sh ;; KAN-7) commit CLAUDE.md ;; esac; [ $KEY = KAN-4 ] || commit $KEY.txt";
    let run = json!({ "check": "sh check.sh || true", "accept": "reviewer", "protect": ["db/**"] });
    let night = night(run, work, "kanban accept $KEY --comment Verified");
    night.shell("mkdir tests; touch tests/a.sh check.sh; git add .; git commit -qm Tests");
    for number in 1..=8 {
        night.add(json!({ "acceptance": Vec::from_iter((number == 5).then_some("Unmet")), "blocked_by": Vec::from_iter((number == 8).then_some("KAN-1")) }));
    }
    night.once(&[]).success();

    assert_eq!(night.landed(), ["KAN-1", "KAN-8"]);
    assert_eq!(night.review_queue(), ["KAN-2", "KAN-3", "KAN-4", "KAN-5", "KAN-6", "KAN-7"]);
    assert!(
        night.noted("KAN-1.task").contains("+KAN-1 1") && night.noted("KAN-7.reviews").is_empty()
    );
    let inbox = night.board.run(&["inbox"]).success();
    for words in [
        "reviewer approves  ! deletes tests in tests/a.sh",
        "! changes the protected db/1.sql",
        "! changes the check in check.sh",
        "reviewer: Verified",
        "since you last looked (2)",
        "8 handed in",
    ] {
        assert!(inbox.contains(words), "{words}: {inbox}");
    }
    assert!(!night.board.run(&["inbox"]).success().contains("since you last looked"));
    let profiles = night.board.call("board::metrics", json!({}))["profiles"].take();
    assert_eq!([&profiles[0]["landed"], &profiles[1]["landed"]], [2, 0], "{profiles}");

    // What a person has taken out does not come back unseen.
    night.board.run(&["revert", "8", "Wrong"]).success();
    night.once(&[]).success();
    assert_eq!(
        (&*night.state("KAN-8"), advice(&night, "KAN-8")),
        ("ready_for_review", json!("approved"))
    );
}

#[test]
fn it_rejects_twice_and_then_a_person_sees_both_sides() {
    let verdict = r#"kanban reject $KEY --at a.txt:1 "No $REVIEW""#;
    let night = night(json!({ "check": "true", "accept": "check" }), "commit a.txt", verdict);
    night.add(json!({}));
    night.once(&[]).success();
    assert_eq!(
        (night.noted("KAN-1.reviews").len(), night.review_queue(), advice(&night, "KAN-1")),
        (3, vec!["KAN-1".into()], json!("rejected"))
    );
    assert_eq!(night.git("show kanban/KAN-1:a.txt").lines().count(), 3);
    let inbox = night.board.run(&["inbox"]).success();
    assert!(inbox.contains("Built KAN-1") && inbox.contains("reviewer: a.txt:1: No 3"), "{inbox}");

    let (whole, copy) = (night.board.run(&["export"]).success(), new_board());
    copy.project.write("all.jsonl", &whole);
    copy.run(&["import", "all.jsonl"]).success();
    let imported = copy.call("ticket::get", json!({ "id": "KAN-1" }));
    assert_eq!(imported["work"]["review"], night.work("KAN-1")["review"]);
    assert_eq!(
        imported["comments"].as_array().unwrap().last().unwrap()["remarks"][0]["body"],
        "No 3"
    );
}

#[test]
fn it_changes_nothing_and_its_silence_is_no_verdict() {
    let verdict = r#"[ $KEY = KAN-1 ] || { echo 'Approved. LGTM.'; exit $((REVIEW - 1)); }
        commit a.txt
        for words in 'ticket::update title=Mine' 'ticket::move status=done' 'ticket::accept id=2' 'ticket::accept head=0000000'; do
            ! kanban call $words 2>> "$OUT/refusals"; done
        kanban call ticket::accept; ! kanban call ticket::reject comment=No 2>> "$OUT/refusals""#;
    let night = night(json!({ "check": "true" }), "commit $KEY.txt", verdict);
    (0..2).for_each(|_| night.add(json!({})));
    night.once(&[]).success();
    let refusals = night.noted("refusals");
    let codes = Vec::from_iter(refusals.lines().filter_map(|line| Some(line.split_once(':')?.0)));
    assert_eq!(
        codes,
        ["FORBIDDEN", "FORBIDDEN", "FORBIDDEN", "CONFLICT", "CONFLICT"],
        "{refusals}"
    );
    assert_eq!(
        (night.files("KAN-1"), night.landed().len(), night.review_queue().len()),
        (vec!["KAN-1.txt".into()], 0, 2)
    );
    assert_eq!([advice(&night, "KAN-1"), advice(&night, "KAN-2")], ["approved", "silent"]);
    assert_eq!(night.noted("KAN-2.reviews").len(), 3);

    night.once(&["--accept", "reviewer"]).success();
    assert_eq!(night.landed(), ["KAN-1"]);
}

#[test]
fn a_later_run_lands_nothing_that_a_person_was_to_see() {
    let night = Night::with(json!({ "check": "true" }), "commit $KEY.txt; hand_in");
    (0..4).for_each(|_| night.add(json!({})));
    night.once(&["--protect", "KAN-1.txt"]).success();
    night.board.run(&["edit", "2", "--not-before", "3d"]).success();
    night.board.run(&["comment", "3", "Not yet"]).success();
    night.once(&["--accept", "check"]).success();
    assert_eq!(night.landed(), ["KAN-4"]);
}

#[test]
fn work_that_has_lost_its_footing_is_reviewed_again() {
    let run = json!({ "check": "true", "accept": "reviewer", "protect": ["KAN-1.txt"] });
    let night = night(run, "commit $KEY.txt", "kanban accept $KEY");
    night.add(json!({}));
    night.add(json!({ "blocked_by": ["KAN-1"] }));
    night.once(&[]).success();
    assert_eq!(night.state("KAN-2"), "landing");
    night.board.call("ticket::delete", json!({ "id": "KAN-1" }));
    night.once(&[]).success();
    assert_eq!((night.landed(), night.noted("KAN-2.reviews").len()), (vec!["KAN-2".into()], 2));
}

#[test]
fn accepting_with_no_person_needs_a_check() {
    let night = Night::with(json!({}), "commit $KEY.txt; hand_in");
    night.add(json!({}));
    for (flags, lack) in [
        (&["--accept", "check", "--check", " "][..], "run.check"),
        (&["--accept", "check"][..], "run.check"),
        (&["--accept", "reviewer", "--check", "true"], "run.reviewer"),
    ] {
        let refused = night.once(flags);
        assert!(refused.code == Some(1) && refused.stdout.contains(lack), "{refused}");
    }
    night.once(&["--accept", "check", "--check", "true"]).success();
    assert_eq!((night.landed().len(), &night.work("KAN-1")["unattended"]), (1, &json!(true)));
}

#[test]
fn a_reviewer_can_read_all_of_a_long_diff_and_remark_on_removed_lines() {
    let night =
        Night::with(json!({}), "seq 9000 > new.txt; git rm -q old.txt; commit new.txt; hand_in");
    night.shell("echo Needed > old.txt; git add old.txt; git commit -qm Old");
    night.add(json!({}));
    night.once(&[]).success();
    let mut command = night.board.project.command(&["mcp"]);
    command.env("KANBAN_ROLE", "review");
    let mut host = Host::start(command);

    let diff = host.read_in_parts("diff", json!({ "id": 1 }), "skip");
    assert!(diff["files"][0]["patch"].as_str().unwrap().contains("\n+9000\n"));
    assert!(text(&host.try_call("diff", json!({ "id": 1 }))).contains("skip="));
    let remark = json!({ "path": "old.txt", "line": 1, "side": "old", "body": "Keep it" });
    host.call("reject", json!({ "id": 1, "remarks": [remark] }));
    assert!(night.thread("KAN-1").contains("Needed"));
}
