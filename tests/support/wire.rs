//! One WebSocket that carries JSON, read by one thread and written by another.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc;
use std::thread;

use serde_json::Value;
use tokio_tungstenite::tungstenite::handshake::server::{Request, Response};
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{self, Message, WebSocket};

/// Sending never blocks, whatever the other side does.
#[derive(Clone)]
pub struct Outgoing(mpsc::Sender<Option<Message>>);

impl Outgoing {
    pub fn send(&self, message: &Value) {
        self.0.send(Some(Message::text(message.to_string()))).ok();
    }

    /// Hangs up once everything so far has been sent.
    pub fn close(&self) {
        self.0.send(None).ok();
    }
}

pub struct Incoming {
    socket: WebSocket<Stream>,
    outgoing: Outgoing,
}

impl Incoming {
    pub fn frame(&mut self) -> Option<Vec<u8>> {
        loop {
            match self.socket.read().ok()? {
                Message::Ping(data) => drop(self.outgoing.0.send(Some(Message::Pong(data)))),
                Message::Pong(_) => {}
                Message::Close(_) => return None,
                frame => return Some(frame.into_data().into()),
            }
        }
    }

    pub fn message(&mut self) -> Option<Value> {
        self.frame().map(|frame| serde_json::from_slice(&frame).expect("every frame is JSON"))
    }
}

impl Drop for Incoming {
    fn drop(&mut self) {
        self.outgoing.close();
    }
}

pub fn connect(port: u16) -> Option<(Incoming, Outgoing)> {
    let tcp = TcpStream::connect(("127.0.0.1", port)).ok()?;
    tcp.set_nodelay(true).ok()?;
    let config = WebSocketConfig::default().max_frame_size(None).max_message_size(None);
    let stream = Stream { tcp, is_prompt: true, is_mute: false };
    let url = format!("ws://127.0.0.1:{port}");
    let (socket, _) = tungstenite::client::client_with_config(url, stream, Some(config)).ok()?;
    split(socket, Role::Client)
}

/// As on the real engine, Nagle's algorithm stays on, a frame may hold 16 MiB and a message 64.
/// Also returns the path that was asked for.
pub fn accept(tcp: TcpStream) -> Option<(String, Incoming, Outgoing)> {
    let mut path = String::new();
    #[allow(clippy::result_large_err, reason = "the library's signature")]
    let note_path = |request: &Request, response: Response| {
        path = request.uri().path().into();
        Ok(response)
    };
    let stream = Stream { tcp, is_prompt: false, is_mute: false };
    let socket = tungstenite::accept_hdr(stream, note_path).ok()?;
    split(socket, Role::Server).map(|(incoming, outgoing)| (path, incoming, outgoing))
}

fn split(mut socket: WebSocket<Stream>, role: Role) -> Option<(Incoming, Outgoing)> {
    socket.get_mut().is_mute = true;
    let mut writer = WebSocket::from_raw_socket(socket.get_ref().tcp.try_clone().ok()?, role, None);
    let (sender, queue) = mpsc::channel();
    thread::spawn(move || {
        queue.iter().map_while(|frame| frame).try_for_each(|frame| writer.send(frame).ok());
        writer.get_ref().shutdown(Shutdown::Both).ok();
    });
    Some((Incoming { socket, outgoing: Outgoing(sender.clone()) }, Outgoing(sender)))
}

/// The reading side's view of the connection.
struct Stream {
    tcp: TcpStream,
    /// Acknowledges at once, or the engine would hold a client's next frame back for 40 ms.
    is_prompt: bool,
    /// After the handshake only the writing thread may write, or frames would interleave.
    is_mute: bool,
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.tcp.read(buffer)?;
        #[cfg(target_os = "linux")]
        if self.is_prompt {
            std::os::linux::net::TcpStreamExt::set_quickack(&self.tcp, true)?;
        }
        Ok(count)
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.is_mute { Ok(bytes.len()) } else { self.tcp.write(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
