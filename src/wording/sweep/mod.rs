//! The words of a sweep: names for its programs and settings, its notes, and its recommendation.

mod advice;
mod names;
mod notes;
