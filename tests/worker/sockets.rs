//! The worker says which sockets it has tuned, since a stall must not be judged by time.

use crate::worker::rig::Rig;

#[test]
fn nagle_is_turned_off_on_each_connection() {
    // Without telemetry there is one connection.
    let mut rig = Rig::start_with(|_, command| {
        command.env("OTEL_ENABLED", "false").env("RUST_LOG", "kanban=debug");
    });
    let tunings = |rig: &Rig| rig.worker.log().matches("sockets that send at once: 1\n").count();
    let at_start = tunings(&rig);
    assert!(at_start > 0);

    rig.engine.stop();
    rig.boot_engine();

    assert!(tunings(&rig) > at_start);
}
