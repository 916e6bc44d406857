//! The limit on the number of values in a call. Each costs far more as a value than as text.

use std::fmt;

use serde::Deserializer;
use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::error::{Code, Error, Result};

pub const MOST_VALUES: usize = 100_000;

/// Parses JSON, unless it holds too many values. The inner error is one of syntax.
pub fn parse(json: &str) -> Result<serde_json::Result<Value>> {
    check(&mut serde_json::Deserializer::from_str(json))?;
    Ok(serde_json::from_str(json))
}

/// Counts without building anything, and stops at the limit.
pub fn check<'de>(values: impl Deserializer<'de>) -> Result<()> {
    let mut seen = 0;
    // Any other failure is for whoever reads the values to report.
    Counter(&mut seen).deserialize(values).ok();
    check_count(seen)
}

pub fn check_count(values: usize) -> Result<()> {
    if values <= MOST_VALUES {
        return Ok(());
    }
    let message = format!("the call is too large: at most {MOST_VALUES} values fit");
    Err(Error::new(Code::TooLarge, message))
}

struct Counter<'a>(&'a mut usize);

impl<'de> DeserializeSeed<'de> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, value: D) -> Result<(), D::Error> {
        *self.0 += 1;
        check_count(*self.0).map_err(de::Error::custom)?;
        value.deserialize_any(self)
    }
}

macro_rules! accept {
    ($($visit:ident($($scalar:ty)?)),*) => {
        $(fn $visit<E>(self $(, _: $scalar)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for Counter<'_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("any JSON")
    }

    accept!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(Counter(self.0))?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
        while fields.next_key::<de::IgnoredAny>()?.is_some() {
            fields.next_value_seed(Counter(self.0))?;
        }
        Ok(())
    }
}
