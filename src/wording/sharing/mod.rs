//! The words for how a GPU was shared: short labels, the headline, and the reason below it.

mod headline;
mod labels;
mod reason;
