//! A backlog as one text that fits into a call: JSON, compressed, in base64.

use std::io::{BufWriter, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde::Serialize;

use super::json;
use crate::board::rules::import::Backlog;
use crate::board::rules::import::size::{MOST_TICKETS, within};
use crate::error::{Error, Result};

/// Leaves room for the other arguments in a call of 16 MiB.
const LARGEST_PACKED: usize = 15 << 20;
const LARGEST_UNPACKED: usize = 96 << 20;
const MOST_VALUES: usize = 5_000_000;

/// A running measure of a backlog's JSON, so that a reader can stop at the first item too many.
#[derive(Default)]
pub struct Weight {
    bytes: usize,
    values: usize,
}

impl Weight {
    pub fn add(&mut self, item: &impl Serialize) -> Result<()> {
        self.add_json(&serde_json::to_vec(item).map_err(Error::internal)?)
    }

    fn add_json(&mut self, json: &[u8]) -> Result<()> {
        self.bytes += json.len();
        within(self.bytes.div_ceil(1 << 20), LARGEST_UNPACKED >> 20, "MiB as JSON")?;
        self.values += json::count_values(json);
        within(self.values, MOST_VALUES, "values")
    }
}

pub fn pack(backlog: &Backlog) -> Result<String> {
    let compress = || {
        let mut json = BufWriter::new(zstd::Encoder::new(Vec::new(), 0)?);
        serde_json::to_writer(&mut json, backlog)?;
        json.into_inner()?.finish()
    };
    let text = STANDARD.encode(compress().map_err(Error::internal)?);
    within(text.len().div_ceil(1 << 20), LARGEST_PACKED >> 20, "MiB when packed").map(|()| text)
}

pub fn unpack(text: &str) -> Result<Backlog> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("invalid data: {cause} (`kanban import` makes this call)"))
    };
    let packed = STANDARD.decode(text).map_err(|cause| invalid(&cause))?;
    let mut bytes = Vec::new();
    zstd::Decoder::new(&*packed)
        .and_then(|reader| reader.take(LARGEST_UNPACKED as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| invalid(&cause))?;
    Weight::default().add_json(&bytes)?;
    let json = str::from_utf8(&bytes).map_err(|cause| invalid(&cause))?;
    // A record can be two bytes here, and is several hundred once it is built.
    let records = json::listed(json.trim_start(), "records");
    let records = records.flat_map(|backlog| json::listed(backlog, "records"));
    within(records.take(MOST_TICKETS + 1).count(), MOST_TICKETS, "tickets")?;
    serde_json::from_str(json).map_err(|cause| invalid(&cause))
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;
    use crate::error::Code;

    fn refusal(json: impl Read) -> Error {
        unpack(&STANDARD.encode(zstd::encode_all(json, 1).unwrap())).err().unwrap()
    }

    #[test]
    fn a_small_text_cannot_grow_without_bound() {
        let records = vec!["{}"; MOST_TICKETS + 1].join(",");
        let records = format!(r#"{{"records":{{"system":"s","records":[{records}]}}}}"#);
        for (error, limit) in [
            (refusal(io::repeat(b' ').take(LARGEST_UNPACKED as u64 + 1)), "96 MiB"),
            (refusal(io::repeat(b',').take(MOST_VALUES as u64)), "5000000 values"),
            (refusal(records.as_bytes()), "50000 tickets"),
        ] {
            assert_eq!(error.code, Code::TooLarge);
            assert!(error.message.contains(limit), "{error}");
        }
        assert_eq!(unpack("bm8=").err().unwrap().code, Code::InvalidArgument);
    }
}
