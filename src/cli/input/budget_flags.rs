//! The flags that override `run.budget`.

use crate::board::budget::Budget;
use crate::runner::budget_setting::{MONEY, TOKENS};

#[derive(clap::Args)]
pub struct BudgetFlags {
    /// End the run once its hosts have reported this many dollars [default: run.budget.usd]
    #[arg(long, value_name = "DOLLARS", value_parser = |text: &str| MONEY.flag(text))]
    budget_usd: Option<f64>,
    /// End the run once it has used this many tokens, such as 50M [default: run.budget.tokens]
    #[arg(long, value_name = "TOKENS", value_parser = |text: &str| TOKENS.flag(text))]
    budget_tokens: Option<u64>,
}

impl BudgetFlags {
    pub fn over(&self, stored: Budget) -> Budget {
        let (usd, tokens) = (self.budget_usd.or(stored.usd), self.budget_tokens.or(stored.tokens));
        Budget { usd, tokens, ..stored }
    }
}
