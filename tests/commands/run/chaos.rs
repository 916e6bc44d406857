//! Runs, the board and agents, killed at random.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use super::Night;
use crate::commands::harness::Board;

const TICKETS: usize = 8;
const KILLS: usize = 12;
/// Each start leaves a file, and says so only afterwards. Its lock is free only if no other
/// process of the ticket is alive.
const AGENT: &str = r#"
exec 9> "$OUT/$KEY.lock"; flock -n 9 || echo $KEY >> "$OUT/overlaps"
echo $$ > "$OUT/$KEY.agent"
touch $KEY-$TRY.txt; echo $KEY-$TRY.txt >> "$OUT/$KEY.made"
sleep 0.2; git add -A; git commit -qm "Work on $KEY"; sleep 0.1; hand_in"#;

#[test]
fn no_two_agents_share_a_ticket_no_work_is_lost_and_the_night_ends() {
    let seed = std::env::var("CHAOS_SEED").map_or(24, |seed| seed.parse().unwrap());
    let mut chance = fastrand::Rng::with_seed(seed);
    let mut night = Night::new(Board::served(), AGENT);
    for number in 1..=TICKETS {
        let below =
            (number > 1 && chance.bool()).then(|| format!("KAN-{}", chance.usize(1..number)));
        night.add(json!({ "blocked_by": Vec::from_iter(below) }));
    }
    let flags = ["--agents", "2", "--attempts", "40"];
    let mut runs = [night.start(&flags), night.start(&flags)];
    for _ in 0..KILLS {
        sleep(Duration::from_millis(chance.u64(50..450)));
        let key = format!("KAN-{}", chance.usize(1..=TICKETS));
        match chance.u8(0..6) {
            which @ 0..2 => {
                runs[usize::from(which)].kill();
                runs[usize::from(which)] = night.start(&flags);
            }
            2 => {
                night.board.kill();
                night.board.revive();
            }
            3 => drop(night.board.run(&["reject", &key, "Again"])),
            // Only while the process is still that agent.
            _ => drop(night.shell(
                r#"for pid in $(cat "$OUT"/*.agent 2> /dev/null); do
                ! ps -o args= -p $pid | grep -qF "$PWD/agent.sh" || kill -KILL $pid || true; done"#,
            )),
        }
    }
    runs.iter_mut().for_each(|run| run.kill());
    let log = night.once(&flags).success();

    assert_eq!(night.noted("overlaps"), "");
    assert_eq!(night.review_queue().len(), TICKETS, "{log}");
    for key in (1..=TICKETS).map(|number| format!("KAN-{number}")) {
        let (files, work) = (night.files(&key), night.work(&key));
        assert!(
            night.noted(&format!("{key}.made")).lines().all(|made| files.contains(&made.into())),
            "{key}: {files:?}"
        );
        assert_eq!(work["head"], night.tip(&key));
        for footing in work["stands_on"].as_array().into_iter().flatten() {
            assert_eq!(footing["commit"], night.tip(footing["key"].as_str().unwrap()));
        }
        assert!(night.starts(&key) <= KILLS + 2, "{key}");
    }
    assert_eq!(night.git("log --format=%s main"), "Start\n");
}
