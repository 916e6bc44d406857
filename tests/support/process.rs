use std::fs;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread;

use tempfile::NamedTempFile;

use super::eventually;

/// A child whose output is kept. It is killed when dropped, and shows its output if a test fails.
pub struct Process {
    child: Child,
    log: NamedTempFile,
}

impl Process {
    pub fn spawn(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        let child = command.stdin(Stdio::null()).stdout(output()).stderr(output()).spawn().unwrap();
        Self { child, log }
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// All that it has written to stdout and stderr.
    pub fn log(&self) -> String {
        String::from_utf8_lossy(&fs::read(self.log.path()).unwrap()).into()
    }

    #[track_caller]
    pub fn wait_for_log(&mut self, phrase: &str) {
        let said = eventually(&format!("the log says {phrase:?}"), || {
            let has_ended = !self.is_running();
            let said = self.log().contains(phrase);
            (said || has_ended).then_some(said)
        });
        assert!(said, "the process ended without saying {phrase:?}");
    }

    /// A figure of `/proc/PID/status`, such as `VmRSS`, in bytes. `None` except on Linux.
    pub fn memory(&self, figure: &str) -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.id())).ok()?;
        let line = status.lines().find(|line| line.starts_with(figure))?;
        Some(line.split_whitespace().nth(1)?.parse::<u64>().ok()? * 1024)
    }

    /// In user mode and in the kernel, without its children. `None` except on Linux.
    pub fn cpu_seconds(&self) -> Option<f64> {
        const TICKS_PER_SECOND: f64 = 100.0;
        let status = fs::read_to_string(format!("/proc/{}/stat", self.id())).ok()?;
        let ticks = status.split(' ').skip(13).take(2).map(|field| field.parse::<f64>().unwrap());
        Some(ticks.sum::<f64>() / TICKS_PER_SECOND)
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    #[track_caller]
    pub fn wait(&mut self) -> ExitStatus {
        eventually("the process ends", || self.child.try_wait().unwrap())
    }

    /// Sends SIGTERM and waits. Windows has none, so there it is killed.
    #[track_caller]
    pub fn terminate(&mut self) -> ExitStatus {
        terminate(&mut self.child)
    }

    pub fn kill(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
        if thread::panicking() {
            eprintln!("output of process {}:\n{}", self.id(), self.log());
        }
    }
}

#[track_caller]
pub fn terminate(child: &mut Child) -> ExitStatus {
    assert_eq!(child.try_wait().unwrap(), None, "the process has already ended");
    // SAFETY: the child has not been reaped, so the id is still its own.
    #[cfg(unix)]
    let _ = unsafe { libc::kill(child.id() as libc::pid_t, libc::SIGTERM) };
    #[cfg(not(unix))]
    child.kill().unwrap();
    eventually("the process ends", || child.try_wait().unwrap())
}
