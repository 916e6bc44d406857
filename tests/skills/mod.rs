//! Keeps the shipped profiles and skills true to the binary.

mod documents;
mod files;
mod schema;
mod story;
mod team;
