//! A host's stdin and stdout, with a message on each line. Neither can block the run or fill its memory.

use std::collections::VecDeque;
use std::future;
use std::io::{self, PipeWriter};
use std::process::Stdio;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::unix::pipe::{Receiver, Sender};

use crate::processes::input_of;

const LONGEST_LINE: usize = 4 << 20;
const MOST_UNSENT: usize = 2 * LONGEST_LINE;

#[derive(Default)]
pub struct Wire {
    input: Option<Sender>,
    unsent: VecDeque<u8>,
    output: Option<BufReader<Receiver>>,
    line: Vec<u8>,
    /// The rest of a line that was too long is still coming.
    is_skipping: bool,
}

/// The host's ends.
pub struct Streams {
    pub stdin: Stdio,
    pub stdout: Stdio,
}

#[derive(Debug, PartialEq)]
pub enum Incoming {
    Message(Value),
    Text(String),
    TooLong,
}

impl Wire {
    pub fn new() -> io::Result<(Self, Streams)> {
        let ((stdin, input), (output, stdout)) = (io::pipe()?, io::pipe()?);
        let wire = Self {
            input: Some(Sender::from_owned_fd(input.into())?),
            output: Some(BufReader::new(Receiver::from_owned_fd(output.into())?)),
            ..Self::default()
        };
        Ok((wire, Streams { stdin: stdin.into(), stdout: stdout.into() }))
    }

    /// One that carries nothing, for a command that reads its prompt as a file.
    pub fn plain(prompt: &str, output: &PipeWriter) -> io::Result<(Self, Streams)> {
        let (stdin, stdout) = (input_of(prompt.as_bytes())?, output.try_clone()?.into());
        Ok((Self::default(), Streams { stdin, stdout }))
    }

    /// It is written while `next` waits.
    pub fn send(&mut self, message: &Value) {
        if self.input.is_some() && !self.is_clogged() {
            self.unsent.extend(format!("{message}\n").bytes());
        }
    }

    pub fn is_clogged(&self) -> bool {
        self.unsent.len() > MOST_UNSENT
    }

    pub fn end_input(&mut self) {
        (self.input, self.unsent) = (None, VecDeque::new());
    }

    /// `None` once the output has ended. It can be canceled.
    pub async fn next(&mut self) -> Option<Incoming> {
        loop {
            let room = (LONGEST_LINE - self.line.len()) as u64;
            let mut output = self.output.as_mut()?.take(room);
            let writing = async {
                match (&mut self.input, self.unsent.as_slices()) {
                    (Some(input), (bytes @ [_, ..], _)) => input.write(bytes).await,
                    _ => future::pending().await,
                }
            };
            tokio::select! {
                biased;
                written = writing => match written {
                    Ok(count) => drop(self.unsent.drain(..count)),
                    Err(_) => self.end_input(),
                },
                _ = output.read_until(b'\n', &mut self.line) => {
                    if let Some(incoming) = self.take_line() {
                        return Some(incoming);
                    }
                }
            }
        }
    }

    fn take_line(&mut self) -> Option<Incoming> {
        let line = std::mem::take(&mut self.line);
        let is_whole = line.ends_with(b"\n");
        let is_cut = !is_whole && line.len() == LONGEST_LINE;
        if !is_whole && !is_cut {
            self.output = None;
        }
        if std::mem::replace(&mut self.is_skipping, is_cut) || line.is_empty() {
            return None;
        }
        Some(match serde_json::from_slice(&line) {
            _ if is_cut => Incoming::TooLong,
            Ok(message @ Value::Object(_)) => Incoming::Message(message),
            _ => Incoming::Text(String::from_utf8_lossy(&line).into()),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use serde_json::json;

    use super::*;

    #[tokio::test]
    async fn an_endless_line_is_skipped_and_a_host_that_reads_nothing_blocks_nothing() {
        let (mut wire, Streams { stdin, stdout }) = Wire::new().unwrap();
        let script = r#"echo 42; head -c 13000000 /dev/zero; printf '\n{"a":1}\nlast'"#;
        let mut host =
            Command::new("sh").args(["-c", script]).stdin(stdin).stdout(stdout).spawn().unwrap();
        let large = json!("x".repeat(1 << 20));
        (0..20).for_each(|_| wire.send(&large));
        assert!(wire.is_clogged() && wire.unsent.len() < MOST_UNSENT + (2 << 20));
        let mut seen = Vec::new();
        while let Some(incoming) = wire.next().await {
            seen.push(incoming);
        }
        let text = |line: &str| Incoming::Text(line.into());
        assert_eq!(
            seen,
            [text("42\n"), Incoming::TooLong, Incoming::Message(json!({ "a": 1 })), text("last")]
        );
        host.wait().unwrap();
    }
}
