//! Puts every source on one clock.
//!
//! A source's times are tied to UTC by an anchor, or are on a wall clock in a zone that the file
//! does not give, or are tied to nothing. `zones` settles the missing zones. `placement` then takes
//! the earliest start in UTC as the timeline's zero, and puts sources without an anchor there too.
//!
//! ```text
//! UTC          12:00:00       12:00:05       12:00:10
//! monitor      |------------------------------|         reads 14:00:00, in UTC+2
//! trace                       |---------|               anchored at 12:00:05
//! unanchored   |-----|                                  put at the start
//! timeline     0              5 s            10 s
//! ```
//!
//! `warnings` says what is doubtful about a place. `uncertainty` bounds its error, which has to
//! wait until it is known which sources share a GPU, and so a host.

mod copies;
mod placement;
mod uncertainty;
mod warnings;
mod zones;

pub use placement::place_sources;
pub use uncertainty::bound_uncertainty;
