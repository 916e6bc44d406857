//! A command and all that it starts, none of which outlives the run.

use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use tokio::task::{JoinHandle, spawn_blocking};
use tokio::time::timeout;

const GRACE: Duration = Duration::from_secs(3);
/// Leads the group. Its input ends when the run does, even by `kill -9`. Its output is the
/// ticket's lock, which so stays held until the whole group is dead.
const GUARD: &str = "trap '' TERM HUP; read -r _; kill -TERM 0; sleep 3; kill -KILL 0";

pub struct ProcessGroup {
    guard: Child,
    exit: JoinHandle<io::Result<ExitStatus>>,
}

impl ProcessGroup {
    pub fn start(mut command: Command, ticket_lock: &File) -> io::Result<Self> {
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD]).process_group(0);
        guard.stdin(Stdio::piped()).stdout(ticket_lock.try_clone()?).stderr(Stdio::null());
        let mut guard = guard.spawn()?;
        match command.process_group(guard.id().cast_signed()).spawn() {
            Ok(mut child) => Ok(Self { guard, exit: spawn_blocking(move || child.wait()) }),
            Err(cause) => guard.kill().and_then(|()| guard.wait()).and(Err(cause)),
        }
    }

    pub async fn exit(&mut self) -> io::Result<ExitStatus> {
        (&mut self.exit).await?
    }

    /// Asks every process to end, and kills those that are left.
    pub async fn stop(mut self) {
        self.signal(libc::SIGTERM);
        if !self.exit.is_finished() {
            timeout(GRACE, &mut self.exit).await.ok();
        }
        self.signal(libc::SIGKILL);
        self.guard.wait().ok();
    }

    fn signal(&self, signal: libc::c_int) {
        // SAFETY: a plain system call. The guard is not reaped yet, so the group is still ours.
        unsafe { libc::killpg(self.guard.id().cast_signed(), signal) };
    }
}
