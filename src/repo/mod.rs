//! All of git.

mod checkout;
mod command;
mod queries;
#[cfg(unix)]
pub mod work;

pub use checkout::Checkout;
pub use queries::{
    conflicted_versions, current_branch, is_ignored, local_setting, set_local_setting,
};
