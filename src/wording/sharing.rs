//! The words for verdicts.
