//! Remarks on lines, as they are typed.

use crate::board::remark::{LineRemark, Side};
use crate::error::{Error, Result};
use crate::text;

/// `place` is `FILE:7` or `FILE:7-9`, and for removed lines `FILE:-7` or `FILE:-7-9`.
pub fn read(place: &str, body: &str) -> Result<LineRemark> {
    let remark = place.rsplit_once(':').and_then(|(path, lines)| {
        let removed = lines.strip_prefix('-');
        let mut numbers = removed.unwrap_or(lines).splitn(2, '-').map(str::parse);
        Some(LineRemark {
            path: path.strip_prefix("./").unwrap_or(path).into(),
            line: numbers.next()?.ok()?,
            end_line: numbers.next().transpose().ok()?,
            side: removed.map(|_| Side::Old),
            body: body.into(),
        })
    });
    remark.ok_or_else(|| {
        Error::invalid(format!(
            "{:?} names no line: write FILE:7, FILE:7-9, or for a removed line FILE:-7",
            text::excerpt(place)
        ))
    })
}
