//! How much a run, and one ticket, may cost.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cost::{self, Cost};
use super::ticket::Ticket;

/// `run.budget`. What is absent has no limit.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Budget {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_usd: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ticket_tokens: Option<u64>,
    /// How full a plan's window may get.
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

impl Allowance {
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
