//! Reading a text that may be null.

use serde::{Deserialize, Deserializer};

/// Tells null from absent.
pub fn present<'de, D: Deserializer<'de>>(text: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(text).map(Some)
}

pub fn blank_if_null<'de, D: Deserializer<'de>>(text: D) -> Result<String, D::Error> {
    Option::deserialize(text).map(Option::unwrap_or_default)
}
