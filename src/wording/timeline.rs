//! The words for the timeline.
