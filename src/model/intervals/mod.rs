//! The index behind every lane: ordered, disjoint intervals with a running total of their lengths.
//!
//! Drawing asks how busy each pixel column is, and statistics ask the same of any range. Adding up
//! the intervals in a range would cost as much as there are events. With running totals it takes
//! two searches and a subtraction, however many there are:
//!
//! ```text
//! intervals        |--3--|   |----5----|  |-2-|     |---4---|
//! running total          3             8      10            14
//! range                          |------------------------|
//! covered before                 5                        13      so the range covers 13 - 5 = 8
//! ```
//!
//! - `packed` lays the intervals out in memory.
//! - `queries` finds the intervals of a range, and how much of it they cover.
//! - `cursor` answers the same faster, for ranges that come in the order of time.
//! - `set_operations` makes unions, intersections and differences.
//! - `edges` walks through several sets at once.
//! - `search` has the searches that these share.

mod cursor;
mod edges;
mod packed;
mod queries;
mod search;
mod set_operations;

pub use edges::for_each_edge;
pub use packed::Intervals;
pub use search::search_from;
