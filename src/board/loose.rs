//! Fields under common names, which a file may already use for something else.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A value of another type, such as `"due": "soon"`, means nothing here and is kept as found.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Loose<T> {
    Known(T),
    Other(Box<Value>),
    #[default]
    Absent,
}

impl<T> Loose<T> {
    pub fn get(&self) -> Option<&T> {
        match self {
            Self::Known(value) => Some(value),
            _ => None,
        }
    }

    /// Without a known value, for a reply that shows it elsewhere.
    pub fn only_foreign(&self) -> Self {
        match self {
            Self::Other(found) => Self::Other(found.clone()),
            _ => Self::Absent,
        }
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }
}

impl<T> From<Option<T>> for Loose<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Absent, Self::Known)
    }
}
