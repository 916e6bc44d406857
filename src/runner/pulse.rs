//! What is known of an attempt while it runs. Its driver writes it, and the dispatcher reads it.

use crate::board::Stamp;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pulse {
    /// One line.
    pub last_step: String,
    pub model: Option<String>,
    /// Of this attempt alone, also after a resume. A plain command has none.
    pub tokens: Option<u64>,
    /// Of this attempt alone, where the host gives money.
    pub cost_usd: Option<f64>,
    /// The fullest of the plan's windows.
    pub window: Option<Window>,
    /// Set at its first report.
    pub trouble: Option<Trouble>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Window {
    pub used_percent: f64,
    pub resets_at: Option<Stamp>,
}

/// What keeps a host from working on any ticket.
#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    Limit { until: Option<Stamp> },
    Login { words: String },
}
