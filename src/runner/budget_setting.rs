//! `run.budget`, as people write it.

use serde_json::Value;

use super::settings::Section;
use crate::board::budget::Budget;
use crate::settings::{FILE_NAME, RUN};

const NAMES: [&str; 5] = ["usd", "tokens", "ticket_usd", "ticket_tokens", "window_percent"];

/// One kind of amount.
pub struct Amount<T> {
    expected: &'static str,
    read: fn(&str) -> Option<T>,
}

pub const MONEY: Amount<f64> = Amount {
    expected: "dollars from 0.0001, such as 20 or 0.5",
    read: |text| number(text.trim_start_matches('$')).filter(|usd| *usd >= 0.0001),
};

pub const TOKENS: Amount<u64> = Amount {
    expected: "a number from 1, such as 500000, 500k or 50M",
    read: |text| {
        let units = [(['k', 'K'], 1e3), (['m', 'M'], 1e6)].into_iter();
        let mut scaled = units.filter_map(|(unit, scale)| Some((text.strip_suffix(unit)?, scale)));
        let (digits, scale) = scaled.next().unwrap_or((text, 1.0));
        Some(number(digits)? * scale)
            .filter(|count| *count >= 1.0)
            .map(|count| count.round() as u64)
    },
};

const PERCENT: Amount<f64> = Amount {
    expected: "a percentage from 1 to 100",
    read: |text| number(text.trim_end_matches('%')).filter(|share| (1.0..=100.0).contains(share)),
};

fn number(text: &str) -> Option<f64> {
    text.replace('_', "").parse().ok().filter(|number| (0.0..1e15).contains(number))
}

impl<T> Amount<T> {
    pub fn flag(&self, text: &str) -> Result<T, String> {
        (self.read)(text.trim()).ok_or_else(|| format!("expected {}", self.expected))
    }

    fn take(&self, budget: &mut Section, name: &str) -> anyhow::Result<Option<T>> {
        budget.one(name, self.expected, self.read)
    }
}

/// A mistyped name is an error here, since the run would go on with no limit.
pub(super) fn read(mut budget: Section) -> anyhow::Result<Budget> {
    let read = Budget {
        usd: MONEY.take(&mut budget, "usd")?,
        tokens: TOKENS.take(&mut budget, "tokens")?,
        ticket_usd: MONEY.take(&mut budget, "ticket_usd")?,
        ticket_tokens: TOKENS.take(&mut budget, "ticket_tokens")?,
        window_percent: PERCENT.take(&mut budget, "window_percent")?,
    };
    if let Some(unknown) = budget.warnings().next() {
        anyhow::bail!("{unknown}; a budget has {}", NAMES.join(", "));
    }
    Ok(read)
}

/// So is a budget on the wrong level of the file.
pub(super) fn expect_in_place(file: &Value) -> anyhow::Result<()> {
    let names = |level: &Value| {
        Vec::from_iter(level.as_object().into_iter().flat_map(|level| level.keys().cloned()))
    };
    let beside_budget = names(&file[RUN]).into_iter().filter(|name| name != "budget");
    for name in names(file).into_iter().chain(beside_budget) {
        anyhow::ensure!(
            !name.to_lowercase().contains("budget") && !NAMES.contains(&name.as_str()),
            "{:?} in {FILE_NAME} would limit nothing; under `{RUN}:`, write it as in `budget: {{ usd: 20 }}`",
            crate::text::excerpt(&name)
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misplaced_budget_is_refused() {
        let is_taken = |yaml| expect_in_place(&crate::yaml::parse(yaml).unwrap()).is_ok();
        let misplaced = [
            "budget: {usd: 2}",
            "run: {budget_usd: 2}",
            "run: {budget: , usd: 2}",
            "run: {Budget: {usd: 2}}",
        ];
        assert_eq!(
            (misplaced.map(is_taken), is_taken("run: {budget: {usd: 2}}")),
            ([false; 4], true)
        );
    }

    #[test]
    fn amounts_are_read_as_people_write_them() {
        let tokens =
            ["50000000", "50_000_000", "50M", "50000k", "5e7"].map(|text| TOKENS.flag(text));
        assert_eq!(tokens.map(Result::unwrap), [50_000_000; 5]);
        assert_eq!((MONEY.flag("$0.50"), PERCENT.flag("80%")), (Ok(0.5), Ok(80.0)));
        for odd in ["0", "-1", "nan", "inf", "1e400", "", "k", "1,5"] {
            assert!(MONEY.flag(odd).is_err() && TOKENS.flag(odd).is_err(), "{odd}");
        }
        assert!(PERCENT.flag("0.8").is_err() && PERCENT.flag("101").is_err());
    }
}
