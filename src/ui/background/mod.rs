//! The one way to do work off the UI thread.
//!
//! [`Background::start`] runs a closure once and gives a [`Task`] to poll for its result. A
//! [`Computation`] keeps a value up to date with a changing key, one task at a time. Either is
//! cancelled by dropping it. A panic in the work is logged, and reaches the window through
//! [`Background::take_panics`].

mod computation;
mod task;

pub use computation::Computation;
pub use task::{Background, Panicked, Task, take_finished};
