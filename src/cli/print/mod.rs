//! Laying replies out for a terminal.

pub mod activity_words;
pub mod aligned_text;
pub mod lanes;
pub mod output;
pub mod page;
pub mod pager;
pub mod rows;
#[cfg(unix)]
pub mod run_lines;
pub mod runs;
pub mod times;
