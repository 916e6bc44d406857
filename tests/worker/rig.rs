use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Client, Engine, Project, Worker, until};

/// A worker on an engine, and a client of both.
pub struct Rig {
    pub client: Client,
    pub worker: Worker,
    pub engine: Engine,
    pub project: Project,
}

impl Rig {
    pub fn start() -> Self {
        Self::start_with(|_, _| {})
    }

    /// `prepare` may write the project's files and add to the worker's command.
    pub fn start_with(prepare: impl FnOnce(&Project, &mut Command)) -> Self {
        Self::start_on(Engine::start(), prepare)
    }

    pub fn start_on(engine: Engine, prepare: impl FnOnce(&Project, &mut Command)) -> Self {
        let project = Project::new();
        let mut command = Worker::command(&project, &engine);
        prepare(&project, &mut command);
        Self { worker: Worker::start_with(command), client: engine.client(), engine, project }
    }

    /// Calls `kanban::<function>`.
    #[track_caller]
    pub fn call(&self, function: &str, payload: Value) -> Value {
        self.client.call(&format!("kanban::{function}"), payload)
    }

    #[track_caller]
    pub fn create(&self, title: &str) -> Value {
        self.call("ticket::create", json!({ "title": title }))
    }

    #[track_caller]
    pub fn info(&self) -> Value {
        self.call("config::info", json!({}))
    }

    #[track_caller]
    pub fn wait_for_setting(&self, name: &str, value: &str) {
        until(&format!("{name} is {value}"), || self.info()[name] == value);
    }

    /// Boots the stopped engine, and waits until the worker has found its way back.
    pub fn boot_engine(&mut self) {
        let visits = self.worker.log().matches(" serving ").count();
        self.engine.boot();
        self.client = self.engine.client();
        until("the worker is back", || self.worker.log().matches(" serving ").count() > visits);
    }

    /// After this no event can still be on its way, so one that has not arrived was never fired.
    pub fn stop_worker(&mut self) {
        assert_eq!(self.worker.terminate().code(), Some(0));
        until("the engine has seen the worker leave", || {
            let answer = self.client.try_call("kanban::config::info", json!({}));
            answer.is_err_and(|failure| failure.code == "function_not_found")
        });
    }
}
