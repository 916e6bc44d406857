//! A backlog as one text that fits into a call: JSON, compressed, in base64.

use std::io::{BufWriter, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::board::rules::import::Backlog;
use crate::error::{Code, Error, Result};

/// Leaves room for the other arguments in a call of 16 MiB.
const LARGEST_PACKED: usize = 15 << 20;
const LARGEST_UNPACKED: usize = 96 << 20;

pub fn pack(backlog: &Backlog) -> Result<String> {
    let compress = || {
        let mut json = BufWriter::new(zstd::Encoder::new(Vec::new(), 0)?);
        serde_json::to_writer(&mut json, backlog)?;
        json.into_inner()?.finish()
    };
    let text = STANDARD.encode(compress().map_err(Error::internal)?);
    within("compressed", text.len(), LARGEST_PACKED).map(|()| text)
}

pub fn unpack(text: &str) -> Result<Backlog> {
    let invalid = |cause: &dyn std::fmt::Display| {
        Error::invalid(format!("invalid data: {cause} (`kanban import` makes this call)"))
    };
    let packed = STANDARD.decode(text).map_err(|cause| invalid(&cause))?;
    let mut json = Vec::new();
    zstd::Decoder::new(&*packed)
        .and_then(|reader| reader.take(LARGEST_UNPACKED as u64 + 1).read_to_end(&mut json))
        .map_err(|cause| invalid(&cause))?;
    within("as JSON", json.len(), LARGEST_UNPACKED)?;
    serde_json::from_slice(&json).map_err(|cause| invalid(&cause))
}

fn within(form: &str, bytes: usize, most: usize) -> Result<()> {
    if bytes <= most {
        return Ok(());
    }
    let message =
        format!("the backlog is too large: {form}, at most {} MiB fit; split it", most >> 20);
    Err(Error::new(Code::TooLarge, message))
}

#[cfg(test)]
mod tests {
    use std::io;

    use super::*;

    #[test]
    fn a_small_text_cannot_grow_without_bound() {
        let spaces = io::repeat(b' ').take(LARGEST_UNPACKED as u64 + 1);
        let text = STANDARD.encode(zstd::encode_all(spaces, 1).unwrap());
        assert_eq!(unpack(&text).err().unwrap().code, Code::TooLarge);
        assert_eq!(unpack("bm8=").err().unwrap().code, Code::InvalidArgument);
    }
}
