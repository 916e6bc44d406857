//! Settings as a YAML file: a seed, or `kanban.yaml`.

use std::io;
use std::path::Path;

use serde_json::Value;

use super::Settings;
use crate::text;

/// The file's value, unrepaired. An error names the file.
pub fn read(file: &Path) -> io::Result<Value> {
    let parse = |yaml: String| serde_norway::from_str(&yaml).map_err(io::Error::other);
    text::read(file).and_then(parse).map_err(|cause| {
        io::Error::new(cause.kind(), format!("cannot read {}: {cause}", file.display()))
    })
}

/// The repaired value of `--config`, else the defaults.
pub fn seed(file: Option<&Path>) -> Value {
    let stored = file.map_or(Ok(Value::Null), read).unwrap_or_else(|error| {
        tracing::warn!("{error}; seeding with the defaults");
        Value::Null
    });
    let (settings, notes) = Settings::repair(&stored);
    notes.iter().for_each(|note| tracing::warn!("{note}"));
    settings.to_stored()
}
