//! Any command: the prompt on its stdin, and no other way to reach it.

use std::ffi::OsString;
use std::process::Command;

use serde_json::Value;

use super::{Driver, Launch, Outbox, Request, Scene, Verdict};

struct Plain;

pub fn launch(arguments: &[OsString], scene: &Scene<'_>) -> Launch {
    let mut command = Command::new(scene.program);
    command.args(arguments);
    Launch { command, driver: Box::new(Plain) }
}

impl Driver for Plain {
    fn has_protocol(&self) -> bool {
        false
    }

    fn begin(&mut self, _: &str, _: &mut Outbox) {}
    fn receive(&mut self, _: &Value, _: &mut Outbox) {}
    fn steer(&mut self, _: &str, _: &mut Outbox) {}
    fn reply(&mut self, _: &Request, _: Verdict, _: &mut Outbox) {}
    fn interrupt(&mut self, _: &mut Outbox) {}
}
