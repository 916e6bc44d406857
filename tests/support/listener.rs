use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::thread::{self, JoinHandle};

use super::eventually;

/// Serves each connection to a loopback port on a thread of its own, until it is dropped.
pub struct Listener {
    pub port: u16,
    connections: Arc<Mutex<Vec<Weak<TcpStream>>>>,
    is_closed: Arc<AtomicBool>,
    accepting: Option<JoinHandle<()>>,
}

impl Listener {
    pub fn open(port: u16, serve: impl Fn(&TcpStream) + Clone + Send + 'static) -> Self {
        // A child that another test is starting holds our closed sockets for an instant.
        let socket = eventually("the port is free", || TcpListener::bind(("127.0.0.1", port)).ok());
        let port = socket.local_addr().unwrap().port();
        let (connections, is_closed) = (Arc::<Mutex<Vec<_>>>::default(), Arc::default());
        let (open, stop) = (connections.clone(), Arc::<AtomicBool>::clone(&is_closed));
        let accepting = thread::spawn(move || {
            for tcp in socket.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                let (tcp, serve) = (Arc::new(tcp), serve.clone());
                open.lock().unwrap().push(Arc::downgrade(&tcp));
                thread::spawn(move || serve(&tcp));
            }
        });
        Self { port, connections, is_closed, accepting: Some(accepting) }
    }

    pub fn hang_up(&self) {
        for tcp in self.connections.lock().unwrap().drain(..).filter_map(|tcp| tcp.upgrade()) {
            tcp.shutdown(Shutdown::Both).ok();
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for a connection.
        TcpStream::connect(("127.0.0.1", self.port)).ok();
        self.accepting.take().map(JoinHandle::join);
        self.hang_up();
    }
}
