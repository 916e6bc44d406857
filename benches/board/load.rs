//! Calls while much else goes on: many callers, many bindings, a mirror.

use std::time::Instant;

use serde_json::{Value, json};

use crate::figures::Figures;
use crate::rig::Rig;
use crate::support::{PATIENCE, boards};
use crate::timing::{percentile, rate, samples, time};

const BINDINGS: usize = 2000;
const SAMPLES_DURING_MIRRORS: usize = 1000;
const MOST_MIRRORS: usize = 20;

pub fn measure(rig: &Rig<'_>, figures: &mut Figures) {
    let row = "`ticket::get` during a mirror, 99th percentile";
    rig.note(figures, "Reads, ms", row, || get_during_mirrors(rig));
    figures.note("Load and size", "A write with 2,000 bindings ÷ without", binding_factor(rig));
    figures.note("Load and size", "Writes a second, 16 callers", rate(|| rig.comment()));
    rig.wait_for_mirror();
}

/// `None` on a small board, which is written within each call.
fn get_during_mirrors(rig: &Rig<'_>) -> Option<f64> {
    let has = |kind| !boards::work_files(rig.project, kind).is_empty();
    let mut taken = Vec::new();
    rig.start_afresh();
    for _ in 0..MOST_MIRRORS {
        rig.comment();
        let start = Instant::now();
        while has("journal") {
            assert!(start.elapsed() < PATIENCE, "the mirror does not finish");
            let is_mirroring = has("draft");
            taken.extend(Some(time(|| rig.get())).filter(|_| is_mirroring));
        }
        if taken.len() >= SAMPLES_DURING_MIRRORS {
            break;
        }
    }
    (!taken.is_empty()).then(|| percentile(taken, 99))
}

/// The two cases take turns, so that drift and a growing board weigh on both alike.
fn binding_factor(rig: &Rig<'_>) -> f64 {
    let write = || {
        rig.start_afresh();
        samples(|| time(|| rig.comment()))
    };
    let bound_write = || {
        let subscriber = rig.engine.client();
        for number in 1..=BINDINGS {
            let trigger = if number % 2 == 0 { "kanban:change" } else { "kanban:comment" };
            let config = json!({ "ticket_id": format!("KAN-{}", 2 * rig.tickets + 1000 + number) });
            subscriber.bind_function(trigger, "bench::never-called", config, Value::Null);
        }
        rig.wait_for_bindings(BINDINGS);
        let taken = write();
        drop(subscriber);
        rig.wait_for_bindings(0);
        taken
    };
    let [without, with, with_again, without_again] =
        [write(), bound_write(), bound_write(), write()];
    percentile([with, with_again].concat(), 50) / percentile([without, without_again].concat(), 50)
}
