//! The words that qualify a claim. Each is empty or ends in a space, so it can stand in a sentence.

use crate::model::Evidence;

pub fn likely_if(is_guess: bool) -> &'static str {
    if is_guess { "likely " } else { "" }
}

/// Only a claim that is inferred is qualified.
pub fn likely(evidence: Evidence) -> &'static str {
    likely_if(evidence == Evidence::Inferred)
}

pub fn at_least_if(may_be_more: bool) -> &'static str {
    if may_be_more { "at least " } else { "" }
}
