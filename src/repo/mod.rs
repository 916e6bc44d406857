//! All of git.

mod checkout;
mod command;
pub mod log;
mod queries;
#[cfg(unix)]
pub mod work;

pub use checkout::Checkout;
pub use queries::{
    DiffLook, branch_contains, commit_of, conflicted_versions, current_branch, diff_look,
    is_ignored, lacks_branch, local_setting, set_local_setting,
};
#[cfg(unix)]
pub use queries::{personal_exclusions, tip_of};
