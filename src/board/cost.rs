//! What attempts have cost. Money is only ever what a host has reported.

use std::fmt;
use std::iter::Sum;
use std::ops::Add;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::ticket::Ticket;
use super::work::{Attempt, Ending, is_zero};

/// What a host has reported of one attempt.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Usage {
    /// As its host names it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Read and written, cached ones included.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// The host's own estimate, if it gives one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
}

/// The sum of some attempts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Cost {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// Of the attempts whose host gave money.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cost_usd: Option<f64>,
    /// The attempts whose host gave none. With any, cost_usd is only a part.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub unpriced: usize,
}

/// To a millionth, so that sums do not gather the noise of floats.
pub fn rounded(usd: f64) -> f64 {
    (usd * 1e6).round() / 1e6
}

impl Usage {
    pub fn cost(&self) -> Cost {
        let unpriced = self.cost_usd.is_none() && self.tokens != Some(0);
        Cost { tokens: self.tokens, cost_usd: self.cost_usd, unpriced: unpriced.into() }
    }
}

impl Cost {
    pub fn is_nothing(&self) -> bool {
        *self == Self::default()
    }

    /// Unless no host has reported anything.
    pub fn known(self) -> Option<Self> {
        (self.tokens.is_some() || self.cost_usd.is_some()).then_some(self)
    }

    pub fn per(self, count: usize) -> Option<Self> {
        (count > 0).then(|| Self {
            tokens: self.tokens.map(|tokens| tokens / count as u64),
            cost_usd: self.cost_usd.map(|usd| rounded(usd / count as f64)),
            ..self
        })
    }
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            tokens: self.tokens.into_iter().chain(other.tokens).reduce(u64::saturating_add),
            cost_usd: self.cost_usd.into_iter().chain(other.cost_usd).reduce(f64::add).map(rounded),
            unpriced: self.unpriced.saturating_add(other.unpriced),
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = if self.unpriced > 0 { "at least " } else { "" };
        let money = self.cost_usd.map(|usd| format!("{bound}{}", dollars(usd)));
        formatter
            .write_str(&Vec::from_iter(money.into_iter().chain(self.tokens.map(tokens))).join(", "))
    }
}

pub fn dollars(usd: f64) -> String {
    if usd > 0.0 && usd < 0.01 { format!("${usd:.4}") } else { format!("${usd:.2}") }
}

pub fn tokens(count: u64) -> String {
    match count {
        0..10_000 => format!("{count} tokens"),
        10_000..999_500 => format!("{:.0}k tokens", count as f64 / 1e3),
        _ => format!("{:.1}M tokens", count as f64 / 1e6),
    }
}

impl Attempt {
    /// Nothing while it runs, or if no agent was started.
    pub fn cost(&self) -> Cost {
        match self.ending {
            None | Some(Ending::WorkMissing) => Cost::default(),
            Some(_) => self.usage.cost(),
        }
    }
}

impl Ticket {
    /// Over all its attempts, also those that it no longer lists.
    pub fn cost(&self) -> Cost {
        let earlier = self.work().map(|work| work.earlier_cost);
        self.attempts().iter().map(Attempt::cost).chain(earlier).sum()
    }
}
