//! Starting a process apart from the terminal, and ending all that has come of it.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::iter::successors;
use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::sync::{LazyLock, mpsc};
use std::time::{Duration, Instant};
use std::{io, thread};

use itertools::Itertools;
use regex::Regex;
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

const GRACE: Duration = Duration::from_secs(3);
/// A reused id can make the parents a circle.
const DEEPEST: usize = 100;
const LOOK_EVERY: Duration = Duration::from_millis(50);

pub fn in_own_session(command: &mut Command) {
    // SAFETY: setsid may be called between fork and exec.
    unsafe {
        command
            .pre_exec(|| if libc::setsid() < 0 { Err(io::Error::last_os_error()) } else { Ok(()) })
    };
}

/// Gives it a group of its own, and no terminal. A new session takes a fork, which costs more than
/// a short command does, so it is only for where there is a terminal to leave.
pub fn apart_from_terminal(command: &mut Command) {
    static HAS_TERMINAL: LazyLock<bool> = LazyLock::new(|| File::open("/dev/tty").is_ok());
    if *HAS_TERMINAL {
        in_own_session(command);
    } else {
        command.process_group(0);
    }
}

/// For a command's stdin. Unlike a pipe, it blocks nobody if it is not read.
pub fn input_of(bytes: &[u8]) -> io::Result<Stdio> {
    let mut file = tempfile::tempfile()?;
    file.write_all(bytes).and_then(|()| file.rewind())?;
    Ok(file.into())
}

/// What a command in its own group has printed, or else what it complained of. After `limit` it is
/// killed, with all that it has started.
pub fn output_within(mut command: Command, limit: Duration) -> io::Result<String> {
    // A file, since a helper that outlives it, such as ssh's master, would keep a pipe open.
    let (mut printed, mut complaints) = (tempfile::tempfile()?, tempfile::tempfile()?);
    command.stdout(Stdio::from(printed.try_clone()?)).stderr(complaints.try_clone()?);
    let (mut child, (sender, ending)) = (command.spawn()?, mpsc::channel());
    let group = child.id().cast_signed();
    thread::spawn(move || sender.send(child.wait()));
    let Ok(status) = ending.recv_timeout(limit) else {
        // SAFETY: a plain system call, on a group whose leader has not been reaped.
        unsafe { libc::killpg(group, libc::SIGKILL) };
        return Err(io::Error::other(format!("no answer in {} seconds", limit.as_secs())));
    };
    let has_succeeded = status?.success();
    let (file, mut said) = (if has_succeeded { &mut printed } else { &mut complaints }, Vec::new());
    file.rewind().and_then(|()| file.read_to_end(&mut said))?;
    let said = String::from_utf8_lossy(said.trim_ascii()).into_owned();
    if has_succeeded { Ok(said) } else { Err(io::Error::other(without_logins(&said))) }
}

/// A complaint can reach the board, and an address in it can hold a password.
fn without_logins(text: &str) -> String {
    static LOGIN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"://[^/\s]*@").expect("it is valid"));
    LOGIN.replace_all(text, "://").into()
}

/// All that one command has started. The mark finds those that have lost their parent.
pub struct Family<'a> {
    /// A variable that only they have, as `NAME=value`.
    pub mark: &'a str,
    /// Every process below this one is of the family.
    pub has_own_children: bool,
}

impl Family<'_> {
    /// Asks each to end, and kills those that are left after the grace. Blocks until all have gone.
    pub fn end(&self) {
        // Only once: what they start to tidy up has its grace too.
        let (mut signals, start): (&[Signal], _) =
            (&[Signal::Term, Signal::Continue], Instant::now());
        // One that runs as another user cannot be killed.
        while self.signal(signals) > 0 && start.elapsed() < 2 * GRACE {
            thread::sleep(LOOK_EVERY);
            signals = if start.elapsed() < GRACE { &[] } else { &[Signal::Kill] };
        }
    }

    /// Returns how many there are.
    fn signal(&self, signals: &[Signal]) -> usize {
        let (Ok(mut system), own) = (System::new(), Pid::from_u32(process::id())) else { return 0 };
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let is_marked = |process: &&Process| {
            process.environ().iter().any(|entry| entry == OsStr::new(self.mark))
        };
        let mut pending =
            system.processes().values().filter(is_marked).map(Process::pid).collect_vec();
        pending.extend(self.has_own_children.then_some(own));
        let children = system
            .processes()
            .values()
            .map(|process| (process.parent(), process.pid()))
            .into_group_map();
        let mut members = HashSet::new();
        while let Some(pid) = pending.pop() {
            pending.extend(
                children.get(&Some(pid)).filter(|_| members.insert(pid)).into_iter().flatten(),
            );
            members.insert(pid);
        }
        let living =
            members.into_iter().filter(|pid| *pid != own).filter_map(|pid| system.process(pid));
        let mut living =
            living.filter(|process| process.status() != ProcessStatus::Zombie).collect_vec();
        // Parents first: one that saw its child end could exit before it has been asked to.
        living.sort_by_cached_key(|process| {
            successors(process.parent(), |pid| system.process(*pid)?.parent()).take(DEEPEST).count()
        });
        for (signal, process) in signals.iter().cartesian_product(&living) {
            process.kill_with(*signal);
        }
        living.len()
    }
}
