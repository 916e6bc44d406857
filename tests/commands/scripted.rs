//! A board whose replies a test gives one by one, to put a change or a fault at an exact moment.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use serde_json::Value;

use crate::support::eventually;

pub struct Scripted {
    pub url: String,
    listener: TcpListener,
}

/// Dropping it unanswered cuts the connection.
pub struct Request {
    pub payload: Value,
    socket: TcpStream,
}

impl Scripted {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        Self { url: format!("http://{}", listener.local_addr().unwrap()), listener }
    }

    #[track_caller]
    pub fn expect(&self, function: &str) -> Request {
        let (socket, _) = eventually(function, || self.listener.accept().ok());
        socket.set_nonblocking(false).unwrap();
        let mut reader = BufReader::new(&socket);
        let lines = reader.by_ref().lines().map(Result::unwrap);
        let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
        assert_eq!(head[0], format!("POST /call/kanban::{function} HTTP/1.1"));
        let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
        let payload = serde_json::from_reader(reader.take(length.parse().unwrap())).unwrap();
        Request { payload, socket }
    }
}

impl Request {
    /// Returns what was asked.
    pub fn reply(mut self, reply: Value) -> Value {
        write!(self.socket, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{reply}").unwrap();
        self.payload
    }
}
