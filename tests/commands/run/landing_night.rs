//! A night of forty tickets, a person who commits meanwhile, and a kill at every step of landing.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use itertools::Itertools;
use serde_json::json;

use super::Night;
use crate::commands::harness::run;

const TICKETS: usize = 40;
/// KAN-3 and KAN-4 pass alone and fail together, and KAN-5 never passes.
const CHECK: &str =
    "[ ! -e KAN-5.txt ] && { [ ! -e KAN-3.txt ] || [ ! -e KAN-4.txt ] || [ -e peace.txt ]; }";
/// KAN-1 and KAN-2 edit one line.
const AGENT: &str = r#"
case $KEY.$TRY in
  KAN-[12].1) echo $KEY > line; git add line ;;
  KAN-[12].*) echo both > line; git add line ;;
  KAN-[34].[2-9]) commit peace.txt ;;
esac
commit $KEY.txt; hand_in"#;
/// Before or after the git command that `$STEP` names, it kills its caller, or commits as the person.
const GIT: &str = r#"#!/bin/sh
PATH=${PATH#*:}
case " $* " in *" $STEP "*) echo >> "$OUT/steps" ;; *) exec git "$@" ;; esac
[ $(wc -l < "$OUT/steps") = $TURN ] || exec git "$@"
case $EVENT in
  before) kill -KILL $PPID ;;
  after) git "$@"; kill -KILL $PPID ;;
  person) (cd "$OUT/../project"; echo $STEP >> person; git commit -qm Meanwhile person); exec git "$@" ;;
esac"#;
const STEPS: [&str; 9] = [
    "for-each-ref",
    "merge-tree",
    "diff-tree",
    "config",
    "commit-tree",
    "update-ref",
    "status",
    "--ff-only",
    "symbolic-ref",
];

#[test]
fn the_base_stays_green_and_gets_what_was_accepted_once() {
    let mut chance = fastrand::Rng::with_seed(
        std::env::var("CHAOS_SEED").map_or(25, |seed| seed.parse().unwrap()),
    );
    let mut night = Night::with(json!({ "check": CHECK, "checks_at_once": 3, "agents": 3 }), AGENT);
    night.shell("echo old | tee line person > notes; git add .; git commit -qm Files; echo unsaved >> notes; echo new > draft");
    fs::write(night.out("git"), GIT).unwrap();
    fs::set_permissions(night.out("git"), fs::Permissions::from_mode(0o755)).unwrap();
    for number in 1..=TICKETS {
        let below =
            (number > 8 && chance.bool()).then(|| format!("KAN-{}", chance.usize(8..number)));
        night.add(json!({ "blocked_by": Vec::from_iter(below) }));
    }
    night.once(&[]).success();
    night.board.run(&["reject", "8", "Once more"]).success();
    night.once(&[]).success();

    let (mut accepted, mut moves) = (HashMap::new(), vec![night.git("rev-parse main")]);
    let mut events =
        STEPS.into_iter().cartesian_product(["before", "after", "person"]).collect_vec();
    chance.shuffle(&mut events);
    for round in 0..4 {
        // KAN-6 is canceled after all, and KAN-7 is never looked at.
        let mut keys = night.review_queue().into_iter().filter(|key| key != "KAN-7").collect_vec();
        chance.shuffle(&mut keys);
        accepted.extend(keys.iter().map(|key| (key.clone(), night.work(key)["change"].take())));
        let calls =
            keys.iter().map(|key| json!({ "function": "ticket::accept", "args": { "id": key } }));
        let cancel = json!({ "function": "ticket::update", "args": { "id": "KAN-6", "status": "canceled" } });
        night.board.call("batch", json!({ "calls": calls.chain([cancel]).collect_vec() }));
        // Or the board's own lander would leave nothing to interrupt.
        night.board.kill();
        fs::remove_dir_all(night.path(".git/kanban/queued")).ok();
        night.board.revive();
        for (step, event) in events.iter().filter(|_| round == 0) {
            let mut land = night.board.project.command(&["land"]);
            land.env(
                "PATH",
                format!("{}:{}", night.out("").display(), std::env::var("PATH").unwrap()),
            )
            .env("OUT", night.out(""));
            land.env("STEP", step).env("EVENT", event).env("TURN", chance.u8(1..3).to_string());
            fs::write(night.out("steps"), "").unwrap();
            let mut landing = crate::support::Process::spawn(land);
            if *event == "person" {
                let (before, count) = (
                    night.git("log --format=%s main").matches("Meanwhile").count(),
                    night.landed().len(),
                );
                let has_gone_on = || {
                    night.git("log --format=%s main").matches("Meanwhile").count() > before
                        && night.landed().len() > count
                };
                crate::support::until("the person has committed", || {
                    has_gone_on() || !landing.is_running()
                });
                landing.kill();
            }
            landing.wait();
            moves.push(night.git("rev-parse main"));
        }
        night.once(&[]).success();
    }

    let (landed, left_out) = (night.landed(), ["KAN-5", "KAN-6", "KAN-7"]);
    let keys = (1..=TICKETS)
        .map(|number| format!("KAN-{number}"))
        .filter(|key| !left_out.contains(&&**key));
    assert_eq!(landed.iter().cloned().sorted().collect_vec(), keys.sorted().collect_vec());
    for (earlier, later) in moves.iter().chain([&night.git("rev-parse main")]).tuple_windows() {
        night.git(&format!("merge-base --is-ancestor {} {}", earlier.trim(), later.trim()));
    }
    for key in &landed {
        let (ticket, work) = (night.ticket(key), night.work(key));
        let commit = work["landed"].as_str().unwrap();
        assert_eq!((&ticket["status"], &work["change"]), (&json!("done"), &accepted[key]), "{key}");
        let shown = night
            .git(&format!("show --format=%(trailers:key=Kanban,valueonly) --name-only {commit}"));
        let is_own = |word: &str| {
            word.trim_end_matches(".txt") == key || ["line", "peace.txt"].contains(&word)
        };
        assert!(shown.starts_with(key) && shown.split_whitespace().all(is_own), "{key}: {shown}");
        let mut check = std::process::Command::new("sh");
        let folder = tempfile::tempdir().unwrap();
        let script = format!(
            "git archive {commit} | tar -xC {0} && cd {0} && {CHECK}",
            folder.path().display()
        );
        check.args(["-c", &script]).current_dir(night.path(""));
        run(check, "").success();
    }
    assert_eq!(night.git("status --porcelain"), " M notes\n?? draft\n");
    assert!(night.git("log --format=%s main").matches("Meanwhile").count() > 3);
    assert_eq!(
        night.git("branch --format=%(refname:short)"),
        "kanban/KAN-5\nkanban/KAN-6\nkanban/KAN-7\nmain\n"
    );
    let inbox = night.board.call("board::inbox", json!({}));
    assert_eq!(
        (&inbox["total"], &inbox["questions"]["decisions"][0]["ticket_key"], night.starts("KAN-5")),
        (&json!(2), &json!("KAN-5"), 3)
    );
}
