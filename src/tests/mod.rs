//! Tests that span the modules.

mod links;
pub mod reference;
