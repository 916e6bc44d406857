//! The format of `board.json`. Both directions stream, so the file is never in memory whole.

use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufReader, BufWriter, Read, Write};

use serde::de::{self, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::Xxh3Default;

use crate::board::ticket::{Ticket, Unknown};
use crate::board::{Board, Header, Id};
use crate::text;

/// Later releases of the reference worker only added fields, up to this version.
const NEWEST_VERSION: u64 = 3;
const BUFFER: usize = 128 << 10;

/// A hash of a file's text.
pub type Digest = u64;

#[derive(Serialize, Deserialize)]
struct Layout<T> {
    #[serde(default = "one", deserialize_with = "known_version")]
    version: u64,
    #[serde(default = "one")]
    next_number: u64,
    #[serde(default)]
    tickets: T,
    #[serde(flatten)]
    unknown: Unknown,
}

fn one() -> u64 {
    1
}

fn known_version<'de, D: Deserializer<'de>>(value: D) -> Result<u64, D::Error> {
    match u64::deserialize(value)? {
        version @ ..=NEWEST_VERSION => Ok(version),
        version => Err(de::Error::custom(format!(
            "version {version} needs a newer kanban (this one reads 1 to {NEWEST_VERSION})"
        ))),
    }
}

pub fn read(file: impl Read) -> serde_json::Result<(Board, Digest)> {
    let mut text = Hashing::new(text::decode(file));
    let layout: Layout<Tickets> =
        serde_json::from_reader(BufReader::with_capacity(BUFFER, &mut text))?;
    let header = Header {
        version: layout.version,
        next_number: layout.next_number.max(1),
        unknown: layout.unknown,
    };
    Ok((Board::new(header, layout.tickets.0), text.hasher.digest()))
}

pub fn write(board: &Board, file: impl Write) -> io::Result<Digest> {
    let Header { version, next_number, unknown } = board.header().clone();
    let layout = Layout { version, next_number, tickets: Records(board), unknown };
    let mut text = BufWriter::with_capacity(BUFFER, Hashing::new(file));
    serde_json::to_writer_pretty(&mut text, &layout)?;
    text.write_all(b"\n")?;
    text.flush()?;
    Ok(text.get_ref().hasher.digest())
}

struct Records<'a>(&'a Board);

impl Serialize for Records<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.records().map(|ticket| (ticket.entry.clone(), ticket)))
    }
}

#[derive(Default)]
struct Tickets(Vec<Ticket>);

impl<'de> Deserialize<'de> for Tickets {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Tickets {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a map from uuid to ticket")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut entries = HashSet::new();
        while let Some(entry) = map.next_key::<Id>()? {
            // A merge can leave both versions of a ticket, and choosing one would lose the other.
            if !entries.insert(entry.clone()) {
                return Err(de::Error::custom(format!("the ticket {entry} is listed twice")));
            }
            self.0.push(Ticket { entry, ..map.next_value()? });
        }
        Ok(self)
    }
}

struct Hashing<T> {
    inner: T,
    hasher: Xxh3Default,
}

impl<T> Hashing<T> {
    fn new(inner: T) -> Self {
        Self { inner, hasher: Xxh3Default::new() }
    }
}

impl<T: Read> Read for Hashing<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.hasher.update(&buffer[..count]);
        Ok(count)
    }
}

impl<T: Write> Write for Hashing<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let count = self.inner.write(bytes)?;
        self.hasher.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
