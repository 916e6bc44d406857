//! Many runs on one board, each in a clone of its own: how soon a freed slot has its next agent.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use itertools::Itertools;
use serde_json::json;

use crate::figures::Figures;
use crate::programs::{make_repository, shell};
use crate::support::{Engine, Process, Project, Worker, program};
use crate::timing::percentile;

const TABLE: &str = "20 runs of 10 slots";
const RUNS: usize = 20;
const SLOTS: usize = 10;
const SAMPLES: usize = 200;
const TICKETS: usize = 1000;
const IDENTITY: &str = "-c user.name=Bench -c user.email=bench@example.com";
/// It sleeps for 60 to 260 seconds, by its ticket's number.
const AGENT: &str = r#"date +%s%3N >> "$HOME/starts"; sleep $((60 + ${KANBAN_TICKET#KAN-} * 37 % 200))
    "$0" move $KANBAN_TICKET in_review; date +%s%3N >> "$HOME/ends""#;

pub fn measure(figures: &mut Figures) {
    let (project, engine) = (Project::new(), Engine::start());
    make_repository(&project);
    shell(&project, "git clone -q --bare . ../remote");
    let (worker, client) = (Worker::start(&project, &engine), engine.client());
    for number in 1..=TICKETS {
        let ticket = json!({ "title": format!("Part {number}"), "status": "todo" });
        client.call("kanban::ticket::create", ticket);
    }
    let (slots, remote) = (SLOTS.to_string(), project.root.with_file_name("remote"));
    let flags = ["run", "--url", &engine.url, "--share-branches", "--agents", &slots];
    let agent = ["--", "sh", "-ec", AGENT, program()];
    let clones = [(); RUNS].map(|()| Project::new());
    let mut runs = clones.each_ref().map(|clone| {
        shell(clone, &format!("git clone -q {IDENTITY} {} .", remote.display()));
        let mut run = Process::spawn(clone.command(&[&flags[..], &agent].concat()));
        while times(clone, "starts").len() < SLOTS {
            assert!(run.is_running(), "{}", run.log());
            sleep(Duration::from_millis(100));
        }
        run
    });

    let (start, busy) = (Instant::now(), worker.cpu_seconds());
    // A run's Nth agent to end makes room for its Nth to start after the first ten.
    let waits = |clone: &Project| {
        let starts = times(clone, "starts").into_iter().skip(SLOTS);
        starts.zip(times(clone, "ends")).map(|(start, end)| start - end).collect_vec()
    };
    while clones.iter().flat_map(waits).count() < SAMPLES {
        assert!(runs.iter_mut().all(Process::is_running));
        sleep(Duration::from_secs(1));
    }
    let waits = clones.iter().flat_map(waits).collect_vec();
    figures.tickets = TICKETS;
    figures.note(
        TABLE,
        "From an agent's end to the next one's start, median, ms",
        percentile(waits.clone(), 50),
    );
    figures.note(TABLE, "The same, 99th percentile, ms", percentile(waits, 99));
    if let Some((before, after)) = busy.zip(worker.cpu_seconds()) {
        let share = (after - before) / start.elapsed().as_secs_f64();
        figures.note(TABLE, "The board's share of one core, %", 100.0 * share);
    }
    assert!(runs.iter_mut().all(|run| run.terminate().success()));
}

/// In milliseconds, in order.
fn times(clone: &Project, file: &str) -> Vec<f64> {
    let lines = fs::read_to_string(clone.home().join(file)).unwrap_or_default();
    lines.lines().map(|line| line.parse().unwrap()).sorted_by(f64::total_cmp).collect()
}
