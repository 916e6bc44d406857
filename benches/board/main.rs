//! Times the real binary as a worker, on the stand-in or on the engine that `III_BIN` names.
//!
//! `cargo bench` measures every size; `cargo bench -- 100 10000` those that are given. The boards
//! go to the temporary folder, so point `TMPDIR` at a real disk if that one is in memory.

#[path = "../../tests/support/mod.rs"]
mod support;

mod backlog_md;
mod clones;
mod commands;
mod figures;
mod hook;
mod import;
mod landing;
mod load;
mod mcp;
mod programs;
mod reads;
mod rig;
mod run;
mod timing;
mod writes;

use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use clap::{Parser, ValueEnum};
use itertools::Itertools;
use serde_json::json;

use figures::Figures;
use rig::Rig;
use support::{Engine, Project, Prose, Serve, Worker, boards};
use timing::milliseconds;

const IDLE: Duration = Duration::from_millis(200);

#[derive(Parser)]
struct Options {
    /// The numbers of tickets on the boards
    #[arg(default_values_t = [100, 1_000, 10_000, 100_000])]
    #[arg(value_parser = clap::value_parser!(u32).range(100..))]
    sizes: Vec<u32>,
    /// Each figure is the median of so many runs
    #[arg(long, default_value_t = 3)]
    runs: usize,
    /// What to measure
    #[arg(
        long,
        value_enum,
        value_delimiter = ',',
        default_value = "calls,commands,import,run,landing"
    )]
    only: Vec<Part>,
    /// Backlog.md's program, for `--only backlog-md`
    #[arg(long, value_name = "FILE", default_value = "backlog")]
    backlog: PathBuf,
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Through the engine, at each size
    Calls,
    /// From start to exit, at each size
    Commands,
    Import,
    Run,
    Landing,
    /// 200 slots in 20 clones, which takes five minutes a run
    Clones,
    BacklogMd,
}

fn main() {
    // `cargo test --all-targets` also runs this program, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return;
    }
    let (Options { sizes, runs, only, backlog, .. }, mut figures) =
        (Options::parse(), Figures::default());
    for (run, part) in (1..=runs).cartesian_product(only) {
        let mut at_each_size = |measure: fn(&mut Figures)| {
            for size in &sizes {
                eprintln!("run {run} of {runs}: {size} tickets");
                figures.tickets = *size as usize;
                measure(&mut figures);
            }
        };
        match part {
            Part::Calls => at_each_size(measure_worker),
            Part::Commands => at_each_size(measure_serve),
            Part::Import => import::measure(&mut figures),
            Part::Run => run::measure(&mut figures),
            Part::Landing => landing::measure(&mut figures),
            Part::Clones => clones::measure(&mut figures),
            Part::BacklogMd => backlog_md::measure(&backlog, &mut figures),
        }
    }
    let engine = if Engine::start().is_real() { "A real engine" } else { "The engine stand-in" };
    println!(
        "{engine}, {} cores. docs/performance.md has the method.",
        std::thread::available_parallelism().unwrap()
    );
    figures.print();
}

fn measure_worker(figures: &mut Figures) {
    let (project, engine, tickets) = (Project::new(), Engine::start(), figures.tickets);
    programs::make_repository(&project);
    let seeded = boards::seed_with_runs(&project, tickets);
    let client = engine.client();
    // The first owner of a file also copies it, for safekeeping.
    Serve::start(&project).terminate();

    let launched = Instant::now();
    let worker = Worker::start(&project, &engine);
    client.call("kanban::ticket::get", json!({ "id": 1 }));
    figures.note("Milliseconds", "Start to first answer", milliseconds(launched.elapsed()));
    client.call("kanban::ticket::list", json!({ "query": "webhook", "limit": 1 }));
    figures.note("Milliseconds", "Start to first search", milliseconds(launched.elapsed()));

    // The index is built in the background, and until then a search reads every ticket.
    wait_until_idle(&worker);
    figures.note(
        "Milliseconds",
        "Start to a whole text index",
        milliseconds(launched.elapsed() - IDLE),
    );
    if let Some(resident) = worker.memory("VmRSS") {
        figures.note("Load and size", "Memory at rest, MB", resident as f64 / 1e6);
    }

    let rig =
        Rig { project: &project, engine: &engine, client, tickets, prose: Prose::new(2).into() };
    hook::measure(&project, "through the engine", figures);
    reads::measure(&rig, figures);
    writes::measure(&rig, figures);
    load::measure(&rig, figures);
    let file =
        fs::metadata(project.root.join(boards::FILE)).unwrap().len().max(seeded) as f64 / 1e6;
    figures.note("Load and size", "`board.json` at the end, MB", file);
    if let Some(peak) = worker.memory("VmHWM") {
        figures.note("Load and size", "Peak memory, MB", peak as f64 / 1e6);
    }
    writes::measure_bulk(&rig, figures);
}

fn wait_until_idle(worker: &Worker) {
    let mut spent = None;
    while std::mem::replace(&mut spent, worker.cpu_seconds()) != spent {
        std::thread::sleep(IDLE);
    }
}

fn measure_serve(figures: &mut Figures) {
    let project = Project::new();
    programs::make_repository(&project);
    boards::seed_with_runs(&project, figures.tickets);
    let mut serve = Serve::start(&project);
    serve.call("kanban::ticket::list", json!({ "query": "webhook", "limit": 1 }));
    hook::measure(&project, "against `serve`", figures);
    mcp::measure(&project, &serve, figures);
    commands::measure(&project, &serve, figures);
    serve.terminate();
    commands::measure_first(&project, figures);
}
