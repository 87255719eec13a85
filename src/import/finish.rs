//! The former place of `check_limits`.

pub use super::final_checks::check_limits;
