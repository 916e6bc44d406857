//! Asks the kernel about the worker's sockets, since a stall must not be judged by time.

use std::fs;
use std::io;
use std::net::TcpStream;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use crate::rig::Rig;

/// A copy of one of our child's descriptors.
fn borrow(process: u32, descriptor: i32) -> io::Result<OwnedFd> {
    // SAFETY: neither call takes a pointer, and each returns a new descriptor or -1.
    unsafe {
        let own = |new| match new {
            -1 => Err(io::Error::last_os_error()),
            new => Ok(OwnedFd::from_raw_fd(new as i32)),
        };
        let handle = own(libc::syscall(libc::SYS_pidfd_open, process, 0))?;
        own(libc::syscall(libc::SYS_pidfd_getfd, handle.as_raw_fd(), descriptor, 0))
    }
}

/// `TCP_NODELAY` of each connection to the engine.
fn no_delay_flags(rig: &Rig) -> Vec<bool> {
    let open = fs::read_dir(format!("/proc/{}/fd", rig.worker.id())).unwrap().flatten();
    let descriptors = open.map(|entry| entry.file_name().to_string_lossy().parse().unwrap());
    let sockets = descriptors.flat_map(|it| borrow(rig.worker.id(), it)).map(TcpStream::from);
    let to_engine =
        sockets.filter(|it| it.peer_addr().is_ok_and(|to| to.port() == rig.engine.port));
    to_engine.map(|socket| socket.nodelay().unwrap()).collect()
}

#[test]
fn nagle_is_off_also_after_a_reconnect() {
    // Without telemetry there is one connection.
    let mut rig = Rig::start_with(|_, command| _ = command.env("OTEL_ENABLED", "false"));
    if let Err(cause) = borrow(rig.worker.id(), 1) {
        return eprintln!("skipped: this system does not show a child's sockets: {cause}");
    }
    assert_eq!(no_delay_flags(&rig), [true]);

    rig.engine.stop();
    rig.boot_engine();

    assert_eq!(no_delay_flags(&rig), [true]);
}
