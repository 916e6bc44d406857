//! One write at a time, each of them synced.

use std::fs::File;
use std::io::Write;

use serde_json::{Value, json};

use crate::figures::Figures;
use crate::rig::Rig;
use crate::support::boards;
use crate::timing::{median, percentile, samples, time};

const BATCH: usize = 1000;
const BATCHES: usize = 5;

pub fn measure(rig: &Rig<'_>, figures: &mut Figures) {
    let create = || rig.call("ticket::create", json!({ "title": rig.text(6) }));
    let writes: [(_, &dyn Fn() -> f64); _] = [
        ("Comment", &|| median(|| rig.comment())),
        ("Comment, and wake a subscriber", &|| wake(rig)),
        ("Claim the next ready ticket", &|| percentile(samples(|| claim(rig)), 50)),
        ("Move to the top of a lane", &|| median(|| move_to_top(rig))),
        ("Create", &|| median(create)),
    ];
    for (row, workload) in writes {
        rig.start_afresh();
        rig.note(figures, "Writes, ms", row, || Some(workload()));
    }
    let mut probe = File::create(rig.project.root.join("sync-probe")).unwrap();
    let sync = median(|| probe.write_all(&[b'x'; 1000]).and_then(|()| probe.sync_data()).unwrap());
    figures.note("Milliseconds", "The disk's own sync", sync);
}

/// These make the board much larger, and so come last.
pub fn measure_bulk(rig: &Rig<'_>, figures: &mut Figures) {
    let batch = |function: &str, args: &dyn Fn() -> Value| {
        let calls: Vec<_> =
            (0..BATCH).map(|_| json!({ "function": function, "args": args() })).collect();
        time(|| rig.client.call("kanban::batch", json!({ "calls": calls })))
    };
    let creates =
        (0..BATCHES).map(|_| batch("ticket::create", &|| json!({ "title": rig.text(6) })));
    figures.note("Milliseconds", "1,000 creates in one batch", percentile(creates.collect(), 50));

    let comment = |id: usize| json!({ "ticket_id": id, "body": rig.text(20), "ticket": "summary" });
    (0..BATCHES).for_each(|_| _ = batch("comment::create", &|| comment(1)));
    rig.wait_for_mirror();
    let (mut long, mut new) = (Vec::new(), boards::JOURNALED.max(rig.tickets)..);
    let new = samples(|| {
        long.push(time(|| rig.call("comment::create", comment(1))));
        time(|| rig.call("comment::create", comment(new.next().unwrap() + 1)))
    });
    let factor = percentile(long, 50) / percentile(new, 50);
    figures.note("Load and size", "A comment after 5,000 ÷ one on a new ticket", factor);
}

fn move_to_top(rig: &Rig<'_>) -> Value {
    let status = rig.prose.lock().unwrap().random.choice(["todo", "done"]);
    rig.call("ticket::move", json!({ "id": rig.any_key(), "status": status, "index": 0 }))
}

/// Times taking the next ready ticket, and then gives it back.
fn claim(rig: &Rig<'_>) -> f64 {
    let mut reply = Value::Null;
    let taken =
        time(|| reply = rig.call("ticket::claim", json!({ "actor": "ada", "ticket": "summary" })));
    rig.call("ticket::unclaim", json!({ "id": reply["ticket"]["key"], "actor": "ada" }));
    taken
}

/// From sending a comment until its reply and its event have both arrived.
fn wake(rig: &Rig<'_>) -> f64 {
    let subscriber = rig.engine.client();
    let changes = subscriber.subscribe("kanban:change", json!({ "ticket": "summary" }));
    let wake = median(|| (rig.comment(), changes.next()));
    drop(subscriber);
    rig.wait_for_bindings(0);
    wake
}
