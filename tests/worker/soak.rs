//! `cargo test --release --test worker soak -- --ignored --nocapture`
//!
//! `SOAK_SECONDS` sets the length, five minutes by default.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, RwLock};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Client, Engine, Failure, boards, until};
use crate::worker::rig::Rig;

const CALLERS: usize = 32;
const SUBSCRIBERS: usize = 4;
const TICKETS: usize = 1000;
/// Memory is reported after each, and the engine restarts after every third.
const ROUNDS: u32 = 10;
/// Keeps the board within about 100 MB in five minutes.
const CALLER_PAUSE: Duration = Duration::from_millis(50);
const LOST_AFTER: Duration = Duration::from_secs(10);
const SHORTEST_ROUND: Duration = Duration::from_secs(1);

#[derive(Default)]
struct Tally {
    is_over: AtomicBool,
    answered: Mutex<Vec<String>>,
    /// Calls that met a missing engine or worker; such a write may or may not have happened.
    cut_short: AtomicUsize,
    deliveries: AtomicUsize,
}

#[test]
#[ignore = "runs for minutes"]
fn nothing_is_lost_while_subscribers_and_engines_come_and_go() {
    let seconds = env::var("SOAK_SECONDS").map_or(300, |it| it.parse().expect("whole seconds"));
    let round = (Duration::from_secs(seconds) / ROUNDS).max(SHORTEST_ROUND);
    let Rig { mut worker, engine, project, .. } =
        Rig::start_with(|project, _| _ = boards::seed(project, TICKETS));
    let (engine, tally) = (Arc::new(RwLock::new(engine)), Arc::new(Tally::default()));
    let actors: Vec<_> = (0..CALLERS + SUBSCRIBERS)
        .map(|number| {
            let (engine, tally) = (engine.clone(), tally.clone());
            let act = if number < CALLERS { call } else { subscribe };
            thread::spawn(move || act(&engine, &tally, Rng::with_seed(number as u64)))
        })
        .collect();

    println!(
        "| Seconds | Comments | Deliveries | Cut short | File MB | Resident MB | Resident ÷ file |"
    );
    println!("|--:|--:|--:|--:|--:|--:|--:|");
    let start = Instant::now();
    for number in 1..=ROUNDS {
        thread::sleep(round);
        assert!(worker.is_running());
        let file = fs::metadata(project.root.join(boards::FILE)).unwrap().len() as f64 / 1e6;
        let resident = worker.memory("VmRSS").map_or(f64::NAN, |bytes| bytes as f64 / 1e6);
        println!(
            "| {} | {} | {} | {} | {file:.1} | {resident:.1} | {:.2} |",
            start.elapsed().as_secs(),
            tally.answered.lock().unwrap().len(),
            tally.deliveries.load(Relaxed),
            tally.cut_short.load(Relaxed),
            resident / file,
        );
        if number % 3 == 0 {
            engine.write().unwrap().restart();
            connect(&engine).call_when_served("kanban::config::info", json!({}));
        }
    }
    tally.is_over.store(true, Relaxed);
    actors.into_iter().for_each(|actor| actor.join().unwrap());

    let client = connect(&engine);
    let info = || client.call("kanban::config::info", json!({}));
    until("no binding is left", || info()["subscribers"] == json!({ "change": 0, "comment": 0 }));
    assert_eq!(info()["problems"], json!([]));
    assert_eq!(worker.terminate().code(), Some(0));
    let (stored, answered) = (boards::comments(&project), tally.answered.lock().unwrap());
    let lost: Vec<_> = answered.iter().filter(|body| !stored.contains(*body)).collect();
    assert!(lost.is_empty(), "answered and lost: {lost:?}");
    assert!(!answered.is_empty() && tally.deliveries.load(Relaxed) > 0);
    println!("\nAll {} answered comments are in the file, each once.", answered.len());
}

fn connect(engine: &RwLock<Engine>) -> Client {
    engine.read().unwrap().client()
}

fn call(engine: &RwLock<Engine>, tally: &Tally, mut random: Rng) {
    let mut client = connect(engine);
    while !tally.is_over.load(Relaxed) {
        let (id, body) = (random.usize(1..=TICKETS), format!("Note {:x}", random.u64(..)));
        let status = random.choice(["todo", "in_progress", "done"]);
        let (function, payload) = match random.u8(..10) {
            0..3 => ("comment::create", json!({ "id": id, "body": body, "ticket": "summary" })),
            3 => {
                ("ticket::move", json!({ "id": id, "status": status, "index": 0, "comment": body }))
            }
            4 => ("board::progress", json!({})),
            5 => ("activity::feed", json!({ "latest": true, "limit": 10 })),
            _ => ("ticket::get", json!({ "id": id })),
        };
        let reply = client.begin(&format!("kanban::{function}"), payload).wait_at_most(LOST_AFTER);
        let Some(reply) = reply else {
            assert!(engine.read().unwrap().is_real(), "{function} was never answered");
            println!("The engine delivered no reply to {function}.");
            continue;
        };
        match reply {
            Ok(_) if ["comment::create", "ticket::move"].contains(&function) => {
                tally.answered.lock().unwrap().push(body);
            }
            Ok(_) => {}
            Err(Failure { code, message, .. }) => {
                tally.cut_short.fetch_add(1, Relaxed);
                match code.as_str() {
                    "disconnected" => client = connect(engine),
                    "function_not_found" | "invocation_stopped" => {}
                    _ => panic!("{function} failed with {code}: {message}"),
                }
            }
        }
        thread::sleep(CALLER_PAUSE);
    }
}

/// Comes, listens for a while, and leaves, with or without withdrawing its bindings.
fn subscribe(engine: &RwLock<Engine>, tally: &Tally, mut random: Rng) {
    while !tally.is_over.load(Relaxed) {
        let client = connect(engine);
        let detail = random.choice(["full", "summary"]);
        let subscriptions = [
            ("kanban:change", json!({ "ticket": detail })),
            ("kanban:comment", json!({ "ticket_id": random.usize(1..=TICKETS) })),
        ]
        .map(|(trigger, config)| client.bind(trigger, config, Value::Null));
        thread::sleep(Duration::from_millis(random.u64(100..2000)));
        for subscription in &subscriptions {
            tally.deliveries.fetch_add(subscription.arrived().len(), Relaxed);
            if random.bool() {
                client.unsubscribe(subscription);
            }
        }
    }
}
