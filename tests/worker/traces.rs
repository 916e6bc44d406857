//! What the SDK sends to the engine's telemetry socket.

use regex::Regex;

use crate::support::{Engine, Release, assert_mentions, until};
use crate::worker::rig::Rig;

const TITLE: &str = "Nobody else should read this";

fn traces_of_a_write(variables: &[(&str, &str)]) -> String {
    let engine = Engine::stand_in(Release::V0_23);
    let rig = Rig::start_on(engine, |_, command| _ = command.envs(variables.iter().copied()));
    rig.create(TITLE);
    // A span is also sent as it starts, with no end and no events.
    let ended = Regex::new(r#"kanban::ticket::create[^{]*"endTimeUnixNano":"[1-9]"#).unwrap();
    until("the call's span arrives", || ended.is_match(&rig.engine.telemetry()));
    rig.engine.telemetry()
}

#[test]
fn traces_name_the_call_and_hold_no_payload() {
    assert!(!traces_of_a_write(&[]).contains(TITLE));
}

#[test]
fn payloads_are_traced_on_request() {
    assert_mentions(&traces_of_a_write(&[("III_DISABLE_TRACE_PAYLOADS", "0")]), TITLE);
}
