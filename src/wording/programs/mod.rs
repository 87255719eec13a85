//! The words for what happens within one program.

mod ranges;
mod ranks;
mod steps;
mod streams;
mod titles;
