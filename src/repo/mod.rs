//! All of git.

mod checkout;
mod command;
mod queries;
#[cfg(unix)]
pub mod work;

pub use checkout::Checkout;
pub use queries::{
    branch_contains, conflicted_versions, current_branch, current_commit, is_ignored, lacks_branch,
    local_setting, set_local_setting,
};
