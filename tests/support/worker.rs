use std::ops::{Deref, DerefMut};
use std::process::Command;

use super::{Engine, Process, Project};

/// The real binary, running as a worker. Call it through [`Engine::client`].
pub struct Worker(Process);

impl Worker {
    /// Returns when every function and trigger type is registered.
    #[track_caller]
    pub fn start(project: &Project, engine: &Engine) -> Self {
        Self::start_with(Self::command(project, engine))
    }

    /// The command that [`Self::start`] runs, to add arguments or variables to.
    pub fn command(project: &Project, engine: &Engine) -> Command {
        project.command(&["--url", &engine.url])
    }

    #[track_caller]
    pub fn start_with(command: Command) -> Self {
        let mut worker = Self::spawn(command);
        worker.wait_until_serving();
        worker
    }

    /// Returns at once.
    pub fn spawn(command: Command) -> Self {
        Self(Process::spawn(command))
    }

    #[track_caller]
    pub fn wait_until_serving(&mut self) {
        self.wait_for_log(" serving ");
    }
}

impl Deref for Worker {
    type Target = Process;

    fn deref(&self) -> &Process {
        &self.0
    }
}

impl DerefMut for Worker {
    fn deref_mut(&mut self) -> &mut Process {
        &mut self.0
    }
}
