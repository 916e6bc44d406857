//! What lies between a hand-in and the base: the check, and landing.

mod settings;

pub use settings::{GateSettings, LandAs, Overrides};
