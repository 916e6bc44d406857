//! Keeps Nagle's algorithm and delayed ACKs from stalling calls by 40 ms.
//!
//! The SDK exposes neither its socket nor an option, so the socket is found among the process's
//! descriptors. The worker has no TCP sockets besides those to the engine.

use parking_lot::Mutex;

#[derive(Default)]
pub struct Sockets(Mutex<Vec<i32>>);

impl Sockets {
    /// Makes our own frames leave at once. Needed after each connect.
    pub fn tune(&self) {
        let tuned = platform::disable_nagle();
        tracing::debug!("sockets that send at once: {}", tuned.len());
        *self.0.lock() = tuned;
    }

    /// Acknowledges a call now and not with its reply, since engine 0.23 holds the next call
    /// back until then. Matters when the reply takes a while: a sync, or a long poll.
    pub fn acknowledge(&self) {
        let sockets = self.0.lock();
        sockets.iter().copied().for_each(platform::acknowledge);
    }
}

#[cfg(unix)]
mod platform {
    pub fn disable_nagle() -> Vec<i32> {
        let open = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let descriptors = open.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        descriptors
            .filter(|descriptor| *descriptor > 2 && enable(*descriptor, libc::TCP_NODELAY))
            .collect()
    }

    #[cfg(target_os = "linux")]
    pub fn acknowledge(descriptor: i32) {
        enable(descriptor, libc::TCP_QUICKACK);
    }

    #[cfg(not(target_os = "linux"))]
    pub fn acknowledge(_: i32) {}

    /// False for anything but a TCP socket.
    fn enable(descriptor: i32, option: libc::c_int) -> bool {
        let on: libc::c_int = 1;
        let size = size_of_val(&on) as libc::socklen_t;
        // SAFETY: the pointer and size describe `on`, which outlives the call. A descriptor
        // that is closed or is no TCP socket makes the call fail and nothing else.
        unsafe {
            libc::setsockopt(descriptor, libc::IPPROTO_TCP, option, (&raw const on).cast(), size)
                == 0
        }
    }
}

/// Windows cannot list a process's sockets. The SDK turns Nagle off there if the engine asks.
#[cfg(not(unix))]
mod platform {
    pub fn disable_nagle() -> Vec<i32> {
        Vec::new()
    }

    pub fn acknowledge(_: i32) {}
}

#[cfg(all(test, unix))]
mod tests {
    use std::net::{TcpListener, TcpStream};

    #[test]
    fn a_socket_that_someone_else_opened_is_found_and_tuned() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let socket = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        assert!(!socket.nodelay().unwrap());
        super::Sockets::default().tune();
        assert!(socket.nodelay().unwrap());
    }
}
