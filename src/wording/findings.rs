//! The words for findings.
