//! How much a run, and one ticket, may cost.

use std::fmt;

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cost::{self, Cost};
use super::ticket::Ticket;

/// `run.budget`. What is absent has no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Budget {
    /// Dollars for the whole run, which then ends. The next run has a new budget.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usd: Option<f64>,
    /// The same in tokens, such as `50M`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    /// Dollars for one ticket, across runs. A person is then asked whether it gets as much again.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_usd: Option<f64>,
    /// The same in tokens.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_tokens: Option<u64>,
    /// How full a plan's usage window may get. Its host is then held until the window resets.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window_percent: Option<f64>,
}

/// An amount that may be spent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Allowance {
    pub usd: Option<f64>,
    pub tokens: Option<u64>,
}

impl Budget {
    pub fn of_run(self) -> Allowance {
        Allowance { usd: self.usd, tokens: self.tokens }
    }

    pub fn of_ticket(self) -> Allowance {
        Allowance { usd: self.ticket_usd, tokens: self.ticket_tokens }
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let amounts =
            |allowance: Allowance, whose| Some(format!("{} for {whose}", allowance.in_words()?));
        let window = self.window_percent.map(|most| format!("{most}% of a plan's window"));
        let limits =
            [amounts(self.of_run(), "the run"), amounts(self.of_ticket(), "a ticket"), window];
        match limits.into_iter().flatten().join(", ").as_str() {
            "" => write!(out, "No budget is set."),
            limits => write!(out, "The budget is {limits}."),
        }
    }
}

impl Allowance {
    /// Unless it has no limit.
    pub fn in_words(self) -> Option<String> {
        let mut amounts =
            self.usd.map(cost::dollars).into_iter().chain(self.tokens.map(cost::tokens));
        Some(amounts.join(" or ")).filter(|words| !words.is_empty())
    }

    pub fn usd_left(self, spent: Cost) -> Option<f64> {
        self.usd.map(|usd| cost::rounded(usd - spent.cost_usd.unwrap_or(0.0)).max(0.0))
    }

    /// The amount that `spent` has reached, in words.
    pub fn reached_by(self, spent: Cost) -> Option<String> {
        let usd = self.usd.filter(|_| self.usd_left(spent) == Some(0.0));
        let tokens = self.tokens.filter(|tokens| spent.tokens >= Some(*tokens));
        usd.map(cost::dollars).or(tokens.map(cost::tokens))
    }
}

impl Ticket {
    /// What counts against its budget: all since a person was last asked for more.
    pub fn charged(&self) -> Cost {
        let (cost, settled) = (self.cost(), self.work().map(|work| work.cost_when_asked));
        let Cost { tokens, cost_usd, .. } = settled.unwrap_or_default();
        Cost {
            tokens: cost.tokens.map(|all| all.saturating_sub(tokens.unwrap_or(0))),
            cost_usd: cost.cost_usd.map(|all| cost::rounded(all - cost_usd.unwrap_or(0.0))),
            ..cost
        }
    }
}
