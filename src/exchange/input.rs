//! A file's text, and saying where in it something is wrong.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Deserializer;
use serde_json::value::RawValue;

use crate::error::{Code, Error, Result};
use crate::text;

/// Of all the files of one import.
const LARGEST: u64 = 64 << 20;

pub struct Input {
    pub path: PathBuf,
    pub text: String,
}

pub fn check_size(path: &Path, bytes: u64) -> Result<()> {
    if bytes <= LARGEST {
        return Ok(());
    }
    let (path, most) = (path.display(), LARGEST >> 20);
    Err(Error::new(Code::TooLarge, format!("{path} is too large: at most {most} MiB fit")))
}

pub fn unreadable(path: &Path, cause: &io::Error) -> Error {
    Error::invalid(format!("cannot read {}: {cause}", path.display()))
}

impl Input {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |cause| unreadable(path, &cause);
        let file = File::open(path).map_err(failed)?;
        check_size(path, file.metadata().map_err(failed)?.len())?;
        let mut bytes = Vec::new();
        text::decode(file).take(LARGEST + 1).read_to_end(&mut bytes).map_err(failed)?;
        check_size(path, bytes.len() as u64)?;
        let text = String::from_utf8(bytes).map_err(|cause| {
            let line = line_after(&cause.as_bytes()[..cause.utf8_error().valid_up_to()]);
            let advice =
                "this is not UTF-8 text; save the file as UTF-8, or a sheet as \"CSV UTF-8\"";
            fault(path, line, advice)
        })?;
        let text = if text.contains('\n') { text } else { text.replace('\r', "\n") };
        Ok(Self { path: path.into(), text })
    }

    /// Where `part`, which is a slice of the text, begins.
    pub fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    pub fn fault(&self, offset: usize, cause: impl Display) -> Error {
        let before = &self.text.as_bytes()[..offset.min(self.text.len())];
        fault(&self.path, line_after(before), cause)
    }

    /// The error with the place that caused it.
    pub fn locate(&self, offset: usize, error: Error) -> Error {
        Error::new(error.code, self.fault(offset, error.message).message)
    }

    pub fn expect_at_most(
        &self,
        offset: usize,
        count: usize,
        most: usize,
        what: &str,
    ) -> Result<()> {
        if count <= most {
            return Ok(());
        }
        let message = format!("this is too large: at most {most} {what} fit");
        Err(self.locate(offset, Error::new(Code::TooLarge, message)))
    }

    /// The JSON values that follow each other in the file, as texts.
    pub fn values(&self) -> impl Iterator<Item = Result<&str>> {
        let mut values = Deserializer::from_str(&self.text).into_iter::<&RawValue>();
        std::iter::from_fn(move || {
            let rest = self.text[values.byte_offset()..].trim_start();
            Some(values.next()?.map(RawValue::get).map_err(|cause| {
                // A line that was cut off is only noticed in the next one, or at the end.
                let first = rest.lines().next().unwrap_or_default();
                if first.starts_with("{\"") {
                    self.fault(self.offset(rest), format_args!("this is no JSON: {}", bare(&cause)))
                } else {
                    fault(
                        &self.path,
                        cause.line(),
                        format_args!("this is no JSON: {}", bare(&cause)),
                    )
                }
            }))
        })
    }

    /// Reads `part`, which is a slice of the text, as JSON.
    pub fn parse<'a, T: Deserialize<'a>>(&self, part: &'a str) -> Result<T> {
        serde_json::from_str(part).map_err(|cause| {
            let above = part.split_inclusive('\n').take(cause.line().saturating_sub(1));
            self.fault(self.offset(part) + above.map(str::len).sum::<usize>(), bare(&cause))
        })
    }
}

fn line_after(text: &[u8]) -> usize {
    1 + memchr::memchr_iter(b'\n', text).count()
}

fn fault(path: &Path, line: usize, cause: impl Display) -> Error {
    Error::invalid(format!("{}, line {line}: {cause}", path.display()))
}

/// Without serde's position, which counts from the start of the part.
fn bare(cause: &serde_json::Error) -> String {
    text::excerpt(&text::without_position(cause)).into()
}
