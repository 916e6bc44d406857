//! Stdin and stdout, on which every request gets an answer. The library drops in silence a line
//! that it cannot read, and its host would wait for ever.

use std::io::{self, BufRead, Read, Write};

use rmcp::model::ClientJsonRpcMessage;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, DuplexStream, duplex};
use tokio::runtime::Handle;

/// As for a request over HTTP.
const LARGEST_LINE: u64 = 16 << 20;
const PIPE_BYTES: usize = 64 << 10;
const PARSE_ERROR: i32 = -32700;

/// The library's ends of two pipes. Only whole lines reach stdout, so refusals can go between.
pub fn stdio() -> (DuplexStream, DuplexStream) {
    let ((requests, mut inlet), (replies, outlet)) = (duplex(PIPE_BYTES), duplex(PIPE_BYTES));
    let runtime = Handle::current();
    std::thread::spawn(move || {
        while let Ok(Some(line)) = next_line(&mut io::stdin().lock()) {
            match refusal(&line) {
                None => runtime.block_on(inlet.write_all(&line)).ok(),
                Some(refusal) => writeln!(io::stdout().lock(), "{refusal}").ok(),
            };
        }
    });
    tokio::spawn(async move {
        let mut lines = BufReader::new(outlet).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            writeln!(io::stdout().lock(), "{line}").ok();
        }
    });
    (requests, replies)
}

/// With its line end. One that is too long is cut, and so no JSON.
fn next_line(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    if input.take(LARGEST_LINE).read_until(b'\n', &mut line)? == 0 {
        return Ok(None);
    }
    if !line.ends_with(b"\n") {
        input.skip_until(b'\n')?;
        line.push(b'\n');
    }
    Ok(Some(line))
}

fn refusal(line: &[u8]) -> Option<Value> {
    let line = line.trim_ascii().strip_prefix("\u{feff}".as_bytes()).unwrap_or(line.trim_ascii());
    let cause =
        serde_json::from_slice::<ClientJsonRpcMessage>(line).err().filter(|_| !line.is_empty())?;
    let id = id_in(line);
    // A notification gets no answer.
    if id.is_none() && serde_json::from_slice::<&RawValue>(line).is_ok() {
        return None;
    }
    let message = format!("cannot read this request, so nothing was done: {cause}");
    Some(
        json!({ "jsonrpc": "2.0", "id": id, "error": { "code": PARSE_ERROR, "message": message } }),
    )
}

/// Skips the other members unread, and keeps an id that stands before a fault.
fn id_in(line: &[u8]) -> Option<Value> {
    struct Finder<'a>(&'a mut Option<Value>);

    impl<'de> serde::de::Visitor<'de> for Finder<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: serde::de::MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
            while members.next_key::<String>()?.is_some_and(|name| name != "id") {
                members.next_value::<serde::de::IgnoredAny>()?;
            }
            *self.0 = Some(members.next_value()?);
            Ok(())
        }
    }

    let mut id = None;
    serde::Deserializer::deserialize_map(
        &mut serde_json::Deserializer::from_slice(line),
        Finder(&mut id),
    )
    .ok();
    id
}
