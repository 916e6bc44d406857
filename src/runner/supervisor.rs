//! A process between the run and each command. It outlives a killed run, holds the ticket's locks,
//! and exits only when all that the command started has ended.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::spawn_blocking;

use crate::client::assignment;
use crate::processes::{self, Family};

/// A process that cannot be ended may keep its pipes open for ever.
pub const LAST_OUTPUT_WITHIN: Duration = Duration::from_secs(1);

#[derive(Serialize, Deserialize)]
pub enum Termination {
    /// With the command's raw status.
    Ended(i32),
    Stopped,
    CannotStart(String),
}

/// By which the processes of an attempt are known.
pub fn mark(claim: &str) -> String {
    format!("{}={claim}", assignment::CLAIM)
}

/// For a command that is no attempt's.
pub fn new_mark() -> String {
    format!("CHECK_RUN_ID={}", uuid::Uuid::new_v4())
}

/// The run's side.
pub struct Supervised {
    child: Child,
    /// The supervisor stops the command when this closes, and reports through it.
    lifeline: tokio::net::UnixStream,
    report: Vec<u8>,
    mark: String,
}

impl Supervised {
    /// `equip` gives the supervisor the folder, environment and streams that the command is to have.
    pub fn start(
        command: &Command,
        locks: &[&File],
        mark: String,
        equip: impl FnOnce(&mut Command),
    ) -> io::Result<Self> {
        let (own, theirs) = UnixStream::pair()?;
        let passed: Vec<RawFd> = [theirs.as_raw_fd()]
            .into_iter()
            .chain(locks.iter().map(|lock| lock.as_raw_fd()))
            .collect();
        let mut supervisor = Command::new(crate::executable::path()?);
        supervisor.args(["supervise", &mark]).args(passed.iter().map(RawFd::to_string));
        supervisor.arg("--").arg(command.get_program()).args(command.get_args());
        equip(&mut supervisor);
        supervisor.envs(mark.split_once('='));
        processes::in_own_session(&mut supervisor);
        // SAFETY: fcntl may be called between fork and exec.
        unsafe {
            supervisor.pre_exec(move || {
                passed.iter().try_for_each(|descriptor| set_flags(*descriptor, 0))
            })
        };
        own.set_nonblocking(true)?;
        let lifeline = tokio::net::UnixStream::from_std(own)?;
        Ok(Self { child: supervisor.spawn()?, lifeline, report: Vec::new(), mark })
    }

    /// Waits for the supervisor's exit. It can be canceled.
    pub async fn ended(&mut self) {
        while self.lifeline.read_buf(&mut self.report).await.is_ok_and(|count| count > 0) {}
    }

    /// Returns when no process of the command is left.
    pub async fn stop(mut self) -> io::Result<Termination> {
        self.lifeline.shutdown().await.ok();
        self.ended().await;
        let reap = move || {
            let status = self.child.wait()?;
            Ok(serde_json::from_slice(&self.report).unwrap_or_else(|_| {
                Family { mark: &self.mark, has_own_children: false }.end();
                Termination::Ended(status.into_raw())
            }))
        };
        spawn_blocking(reap).await?
    }
}

#[derive(clap::Args)]
pub struct Options {
    mark: String,
    lifeline: RawFd,
    locks: Vec<RawFd>,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// The supervisor's side: `kanban supervise`.
pub fn supervise(Options { mark, lifeline, locks, command }: Options) -> anyhow::Result<()> {
    locks
        .iter()
        .chain([&lifeline])
        .try_for_each(|descriptor| set_flags(*descriptor, libc::FD_CLOEXEC))?;
    // SAFETY: it is open, and nothing else in this process owns it.
    let lifeline = unsafe { UnixStream::from_raw_fd(lifeline) };
    // SAFETY: plain system calls, with a handler that does nothing.
    unsafe {
        // Orphans then become its children, and not init's.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1);
        // Our allocator has turned huge pages off, which the command would inherit.
        #[cfg(target_os = "linux")]
        libc::prctl(libc::PR_SET_THP_DISABLE, 0_usize, 0_usize, 0_usize, 0_usize);
        // Unlike an ignored signal, a handled one is back to normal in the command.
        for signal in [libc::SIGTERM, libc::SIGINT, libc::SIGHUP] {
            libc::signal(signal, stay as *const () as libc::sighandler_t);
        }
    }
    let report = match Command::new(&command[0]).args(&command[1..]).process_group(0).spawn() {
        Ok(child) => watch(&child, lifeline.try_clone()?, &mark)?,
        Err(cause) => {
            Termination::CannotStart(format!("cannot start {}: {cause}", command[0].display()))
        }
    };
    Ok(serde_json::to_writer(lifeline, &report)?)
}

fn watch(command: &Child, mut lifeline: UnixStream, mark: &str) -> anyhow::Result<Termination> {
    let ((sender, reports), pid) = (mpsc::channel(), command.id().cast_signed());
    let stopper = sender.clone();
    thread::spawn(move || {
        lifeline.read_to_end(&mut Vec::new()).ok();
        stopper.send(Termination::Stopped)
    });
    thread::spawn(move || {
        let mut status = 0;
        // SAFETY: a plain system call. It also reaps the orphans.
        while ![pid, -1].contains(&unsafe { libc::waitpid(-1, &mut status, 0) }) {}
        sender.send(Termination::Ended(status))
    });
    let report = reports.recv()?;
    Family { mark, has_own_children: true }.end();
    Ok(report)
}

extern "C" fn stay(_: libc::c_int) {}

fn set_flags(descriptor: RawFd, flags: libc::c_int) -> io::Result<()> {
    // SAFETY: a plain system call.
    if unsafe { libc::fcntl(descriptor, libc::F_SETFD, flags) } < 0 {
        Err(io::Error::last_os_error())
    } else {
        Ok(())
    }
}
