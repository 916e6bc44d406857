//! Every test of the real binary. They are one program, so that it is linked once.

mod commands;
mod layers;
#[cfg(unix)]
mod serve;
mod skills;
mod support;
#[cfg(unix)]
mod worker;
