//! All of git.

mod checkout;
mod command;

pub use checkout::Checkout;
pub use command::git;
