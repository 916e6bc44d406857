//! The check of each hand-in.

use serde_json::json;

use super::Night;
use crate::support::mcp_host::Host;

const NOT_BROKEN: &str = "! ls broken* 2> /dev/null";

#[test]
fn a_red_hand_in_goes_back_with_what_matters_and_only_green_work_is_seen() {
    let check =
        "seq 3000; if [ -e broken ]; then echo 'test sums ... FAILED'; seq 3000; exit 1; fi";
    let agent = "case $KEY.$TRY in KAN-1.1 | KAN-2.*) commit broken ;; *) git rm -q broken; commit sums.txt ;; esac; hand_in";
    let night = Night::with(json!({ "check": check, "attempts": 2 }), agent);
    (0..2).for_each(|_| night.add(json!({})));
    night.add(json!({ "blocked_by": ["KAN-2"] }));
    night.once(&[]).success();

    let brief = night.noted("KAN-1.brief");
    assert!(brief.contains("test sums ... FAILED") && brief.len() < 6000, "{brief}");
    assert_eq!(night.review_queue(), ["KAN-1"]);
    assert_eq!([1, 2, 3].map(|number| night.starts(&format!("KAN-{number}"))), [2, 2, 0]);
    assert_eq!(
        (&*night.state("KAN-2"), &night.work("KAN-2")["check"]),
        ("failed", &json!("failed"))
    );
    assert!(!night.thread("KAN-2").contains("FAILED"), "output stays out of the board");
    let inbox = night.board.run(&["inbox"]).success();
    assert!(inbox.contains("KAN-1  +1 −0 in 1 file  check passed  merges cleanly"), "{inbox}");
    let log = night.board.run(&["logs", "KAN-1"]).success();
    assert!(log.contains("\n1500\n") && log.contains("FAILED"));
}

#[test]
fn the_check_has_the_merged_files_and_what_prepare_made_and_nothing_else() {
    let check = "ls -A | xargs >> $OUT/seen; env | grep KANBAN_ >> $OUT/leaks || true; cat agent.sh >> $OUT/scripts
        mkdir -p data cache; touch data/left stray cache/CACHEDIR.TAG; echo scribble >> agent.sh
        ! touch \"$(git rev-parse --git-common-dir)/hooks/pre-commit\" && ! cat ~/.local/state/kanban/tokens/*";
    let prepare = "mkdir -p deps; touch deps/one; git branch --show-current | grep -q . || echo >> $OUT/prepared";
    let agent = r#"mkdir data; touch data/ignored; commit $KEY.txt
        [ $KEY = KAN-2 ] || (cd "$KANBAN_PROJECT"; commit later.txt); hand_in"#;
    let night = Night::with(json!({ "check": check, "prepare": prepare }), agent);
    (0..2).for_each(|_| night.add(json!({})));
    night.once(&[]).success();

    let own = |line: &str| {
        line.split(' ')
            .filter(|name| {
                !name.starts_with('.') && !name.contains("agent") && !name.contains("kanban")
            })
            .collect::<Vec<_>>()
            .join(" ")
    };
    let seen = Vec::from_iter(night.noted("seen").lines().map(own));
    assert_eq!(seen, ["KAN-1.txt deps later.txt", "KAN-2.txt cache deps later.txt"]);
    assert_eq!((&*night.noted("leaks"), &*night.noted("prepared")), ("", "\n"));
    assert!(!night.noted("scripts").contains("scribble"));
    assert_eq!(night.review_queue().len(), 2);
    assert_eq!(night.git("worktree list").lines().count(), 3);
}

#[test]
fn a_red_base_is_nobodys_fault_and_its_cure_lands() {
    let agent = "[ $KEY = KAN-1 ] || git rm -q broken; commit $KEY.txt; hand_in";
    let night = Night::with(json!({ "check": NOT_BROKEN }), agent);
    night.shell("touch broken; git add broken; git commit -qm Break");
    (0..2).for_each(|_| night.add(json!({})));
    night.once(&[]).success();
    assert_eq!(
        (night.starts("KAN-1"), &*night.state("KAN-1"), night.review_queue()),
        (1, "checking", vec!["KAN-2".into()])
    );
    assert!(night.board.run(&["inbox"]).success().contains("main is red by itself"));

    night.board.run(&["accept", "2"]).success();
    night.board.run(&["land"]).success();
    assert_eq!((night.starts("KAN-1"), night.review_queue()), (1, vec!["KAN-1".into()]));
    assert_eq!(
        night.board.call("attempt::list", json!({ "ticket_id": "1" }))["attempts"][0]["ending"],
        "handed_in"
    );
}

#[test]
fn a_flaky_check_is_shown_and_an_endless_one_is_ended() {
    let check =
        "[ ! -e KAN-2.txt ] || sleep 300; [ -e $OUT/tried ] || { touch $OUT/tried; exit 1; }";
    let night = Night::with(json!({ "check": check, "attempts": 1 }), "commit $KEY.txt; hand_in");
    night.add(json!({}));
    night.once(&[]).success();
    assert!(night.board.run(&["inbox"]).success().contains("check passed, flaky"));

    night.add(json!({}));
    night.once(&["--check-timeout", "1.5"]).success();
    assert!(
        night.thread("KAN-2").contains("The check ran out of time"),
        "{}",
        night.thread("KAN-2")
    );
}

#[test]
fn with_no_check_that_is_said_and_one_set_later_is_caught_up_on() {
    let night = Night::with(json!({}), "commit $KEY.txt; hand_in");
    (0..2).for_each(|_| night.add(json!({})));
    assert_eq!(night.once(&[]).success().matches("No check is set").count(), 1);
    assert_eq!(
        night.board.run(&["inbox"]).success().matches("not checked  merges cleanly").count(),
        2
    );

    // The flag outlasts its run.
    night.once(&["--check", "! [ -e KAN-1.txt -a -e KAN-2.txt ]"]).success();
    assert_eq!(night.work("KAN-2")["check"], "passed");
    assert_eq!(night.board.run(&["accept", "1", "2"]).code, Some(1));
    assert_eq!(night.landed(), ["KAN-1"]);
}

#[test]
fn an_agent_and_a_person_run_it_on_request() {
    let agent = r#"touch broken; kanban check --json > "$OUT/red" || true; rm broken; commit a.txt; hand_in"#;
    let night =
        Night::with(json!({ "check": "! ls broken* 2> /dev/null && echo > $OUT/ran" }), agent);
    night.add(json!({}));
    night.once(&[]).success();
    let red: serde_json::Value = serde_json::from_str(&night.noted("red")).unwrap();
    assert_eq!((&red["check"], &red["output"]), (&json!("failed"), &json!("broken")));
    night.board.run(&["check", "1"]).success();

    // An agent in the main tree could have written `writable` itself.
    let mut host = Host::start(night.board.project.command(&["mcp"]));
    let refused = host.call("check", json!({}));
    assert!(
        refused["check"] == "failed"
            && refused["output"].as_str().unwrap().contains("run.writable"),
        "{refused}"
    );
    night.configure(json!({ "check": NOT_BROKEN }));
    assert_eq!(host.call("check", json!({ "id": "KAN-1" }))["check"], "passed");
    night.board.project.write("broken.rs", "");
    assert_eq!(host.call("check", json!({}))["output"], "broken.rs");
}
