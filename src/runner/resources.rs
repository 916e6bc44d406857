//! What the machine has to have for agents to start.

use std::ffi::CString;
use std::mem::MaybeUninit;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// Locks, a log, pipes and a connection, in the run or in the board that it starts.
const FILES_PER_AGENT: libc::rlim_t = 16;
const FILES_BESIDES: libc::rlim_t = 32;
const LEAST_FREE_BYTES: u128 = 1 << 20;

/// Raises the limit on open files as far as `agents` need. If it stays too low, returns how
/// many agents it allows, and a warning.
pub fn make_room(agents: u8) -> Option<(u8, String)> {
    let needed = FILES_BESIDES + FILES_PER_AGENT * libc::rlim_t::from(agents);
    let mut limit = libc::rlimit { rlim_cur: needed, rlim_max: needed };
    // SAFETY: plain system calls on a value of their type.
    unsafe {
        libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit);
        limit.rlim_cur = limit.rlim_cur.max(needed.min(limit.rlim_max));
        libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
    }
    let allowed =
        u8::try_from(limit.rlim_cur.saturating_sub(FILES_BESIDES) / FILES_PER_AGENT).ok()?.max(1);
    let limit = limit.rlim_cur;
    let warning = format!(
        "the limit of {limit} open files allows {allowed} agents at once, not {agents}; raise it with `ulimit -n`"
    );
    (allowed < agents).then_some((allowed, warning))
}

pub fn expect_disk_space<'a>(folders: impl IntoIterator<Item = &'a Path>) -> anyhow::Result<()> {
    match folders.into_iter().find(|folder| is_disk_full(folder)) {
        Some(folder) => {
            anyhow::bail!("the disk of {} is full, so nothing starts", folder.display())
        }
        None => Ok(()),
    }
}

fn is_disk_full(folder: &Path) -> bool {
    let (Ok(path), mut found) =
        (CString::new(folder.as_os_str().as_bytes()), MaybeUninit::uninit())
    else {
        return false;
    };
    // SAFETY: the call fills `found` when it succeeds.
    let disk = unsafe {
        (libc::statvfs(path.as_ptr(), found.as_mut_ptr()) == 0).then(|| found.assume_init())
    };
    disk.is_some_and(|disk| {
        disk.f_blocks > 0
            && u128::from(disk.f_bavail) * u128::from(disk.f_frsize) < LEAST_FREE_BYTES
    })
}
