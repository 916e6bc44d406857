//! Starting `kanban serve` in the background, for a command that finds no owner.

use std::env;
use std::fs::{self, File};
use std::io::{self, Stderr};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::sandbox;
use crate::error::{Error, Result};
use crate::owner::{Address, Owner, WORK_FOLDER};
use crate::project::Project;
use crate::serve::handover;
use crate::serve::handover::{PATIENCE, POLL_EVERY, Turn};
use crate::{executable, files};

/// The exit status of a background owner that found the board taken.
pub const OWNED_ELSEWHERE: u8 = 3;
const LOG: &str = "serve.log";
const LARGEST_LOG: u64 = 1 << 20;
/// How soon a running owner puts back the record by which it is found, if that was removed.
const OWNER_REAPPEARS_WITHIN: Duration = Duration::from_secs(5);

pub fn is_enabled() -> bool {
    let setting = env::var("KANBAN_AUTOSTART").unwrap_or_default().trim().to_lowercase();
    !["0", "false", "no", "off"].contains(&setting.as_str())
}

/// The project's owner. One is started if there is none, or only an outdated background one.
pub async fn owner(project: &Project) -> Result<Owner> {
    let root = &project.root;
    let is_outdated = |owner: &Owner| owner.background && owner.is_older() && is_enabled();
    if let Some(owner) = Owner::find(root).filter(|owner| !is_outdated(owner)) {
        return Ok(owner);
    }
    let unstartable = |cause: io::Error| {
        Error::unavailable(format!("cannot start the board of {}: {cause}", root.display()))
    };
    if is_enabled() && project.checkout.exists() {
        project.prepare().map_err(unstartable)?;
    }
    let _turn = Turn::take(root).await;
    match Owner::find(root) {
        Some(owner) if is_outdated(&owner) => handover::stop(root, &owner).await?,
        Some(owner) => return Ok(owner),
        None => expect_startable(root)?,
    }
    let mut child = spawn(root).map_err(unstartable)?;
    let outcome = await_owner(root, &mut child).await;
    // Reaped when it ends, should this command outlast it.
    std::thread::spawn(move || child.wait());
    outcome
}

pub fn expect_startable(root: &Path) -> Result<()> {
    let remedy = match Owner::last(root).map(|last| last.address) {
        Some(Address::Worker { url, .. }) => format!(
            "the kanban worker ran it last, so start that (`kanban --url {url}`), or `kanban serve` to do without an engine"
        ),
        _ if is_enabled() => return sandbox::expect_none(),
        _ => "start `kanban serve` there, or the kanban worker".into(),
    };
    Err(Error::unavailable(format!("the board of {} is not running; {remedy}", root.display())))
}

fn spawn(root: &Path) -> io::Result<Child> {
    let log = files::open_private(&root.join(WORK_FOLDER).join(LOG), File::options().append(true))?;
    let mut command = Command::new(executable::path()?);
    command.args(["serve", "--background", "--project"]).arg(root).current_dir(root);
    detach(command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log));
    command.spawn()
}

async fn await_owner(root: &Path, child: &mut Child) -> Result<Owner> {
    let start = Instant::now();
    loop {
        let ending = child.try_wait().transpose();
        // Just after the lock is taken, the record is still the last owner's.
        if let Some(owner) =
            Owner::find(root).filter(|owner| ending.is_some() || owner.pid == child.id())
        {
            return Ok(owner);
        }
        let patience = match ending {
            None => PATIENCE,
            Some(Ok(status)) if status.code() == Some(OWNED_ELSEWHERE.into()) => {
                OWNER_REAPPEARS_WITHIN
            }
            Some(_) => Duration::ZERO,
        };
        if start.elapsed() >= patience {
            let log = fs::read_to_string(root.join(WORK_FOLDER).join(LOG)).unwrap_or_default();
            let (root, cause) = (root.display(), log.lines().last().unwrap_or_default());
            return Err(Error::unavailable(format!("the board of {root} did not start: {cause}")));
        }
        sleep(POLL_EVERY).await;
    }
}

/// The log of a background owner or run, emptied whenever it has grown too large.
pub fn bounded_log() -> Stderr {
    if let Ok(log) = same_file::Handle::stderr()
        && log.as_file().metadata().is_ok_and(|log| log.len() > LARGEST_LOG)
    {
        log.as_file().set_len(0).ok();
    }
    io::stderr()
}

/// A host waits until every pipe that it gave this command is closed, and ends its process group.
#[cfg(unix)]
pub fn detach(command: &mut Command) {
    let open = fs::read_dir("/dev/fd").into_iter().flatten().flatten();
    for descriptor in open.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
        if descriptor > 2 {
            // SAFETY: it takes no pointer, and only fails for a descriptor that is closed.
            unsafe { libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC) };
        }
    }
    crate::processes::in_own_session(command);
}

#[cfg(windows)]
pub fn detach(command: &mut Command) {
    use std::os::windows::process::CommandExt;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW};
    // A child gets every inheritable handle, and a launcher passes each pipe on more than once.
    // They cannot be listed, but are small multiples of four.
    for handle in (4..1 << 16).step_by(4).map(std::ptr::without_provenance_mut) {
        // SAFETY: it reads no memory, and only fails for a number that is no handle.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    // With no console at all, each git that it starts would open a window.
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
}
