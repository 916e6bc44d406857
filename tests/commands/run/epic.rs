//! A whole night.

use itertools::Itertools;
use serde_json::json;

use super::Night;
use crate::commands::harness::Board;
use crate::support::until;

/// Notes an overlap if the agent that last had the ticket is still alive.
const AGENT: &str = r#"
LAST=$(cat "$OUT/$KEY.agent" 2> /dev/null || true)
if [ -n "$LAST" ] && ps -o stat= -p "$LAST" | grep -qv Z; then echo $KEY >> "$OUT/overlaps"; fi
echo $$ > "$OUT/$KEY.agent"
case $KEY.$TRY in
  KAN-5.1 | KAN-19.1) kill -KILL $$ ;;
  KAN-8.1 | KAN-23.1) kanban ask $KEY 'Which way?' --no-wait; exit ;;
  KAN-14.1) trap '' TERM; linger ;;
esac
commit $KEY.txt
hand_in"#;

#[test]
fn an_epic_of_thirty_runs_through_crashes_questions_a_return_and_a_killed_run() {
    let night = Night::new(Board::served(), AGENT);
    night.add(json!({}));
    // Four strands that cross, and a last ticket that joins them.
    for number in 2..=31 {
        let behind: &[i32] = match number {
            31 => &[1, 2, 3, 4],
            _ if number % 3 == 0 => &[4, 5],
            _ => &[4],
        };
        let blockers = behind.iter().map(|n| number - n).filter(|other| *other > 1);
        let blockers = blockers.map(|other| format!("KAN-{other}")).collect_vec();
        night.add(json!({ "parent_id": "KAN-1", "blocked_by": blockers }));
    }
    let flags = ["--agents", "4", "--parent", "KAN-1"];
    let mut answered = 0;
    let mut watch = |what: &str, has_happened: &dyn Fn() -> bool| {
        until(what, || {
            answered += night.answer_all("Left");
            has_happened()
        });
    };

    let mut run = night.start(&flags);
    watch("KAN-14 lingers", &|| night.out("KAN-14.child").exists());
    run.kill();
    night.change("KAN-2", json!({ "status": "in_progress", "comment": "Once more" }));
    let mut run = night.start(&flags);
    for number in 2..=31 {
        watch("all are in review", &|| {
            night.ticket(&format!("KAN-{number}"))["status"] == "in_review"
        });
    }
    run.wait_for_log("Handed in");
    watch("the last is reported", &|| night.thread("KAN-31").contains("The agent took"));
    assert!(run.terminate().success());

    assert_eq!((answered, &*night.noted("overlaps")), (2, ""));
    assert!([2, 5, 8, 14, 19, 23].iter().all(|n| night.starts(&format!("KAN-{n}")) >= 2));
    let files = night.git("ls-tree --name-only kanban/KAN-31");
    assert_eq!(files.lines().filter(|file| file.starts_with("KAN-")).count(), 30, "{files}");
    assert_eq!(night.git("log --format=%s main"), "Start\n");
}

#[test]
fn two_runs_share_the_work() {
    let script = r#"touch "$OUT/$KANBAN_ACTOR"
        until [ -e "$OUT/run-1" ] && [ -e "$OUT/run-2" ]; do sleep 0.05; done; hand_in"#;
    let night = Night::new(Board::served(), script);
    (0..6).for_each(|_| night.add(json!({})));
    for mut run in [night.start(&["--once"]), night.start(&["--once"])] {
        assert!(run.wait().success());
    }
    assert!((1..=6).all(|number| night.starts(&format!("KAN-{number}")) == 1));
}
