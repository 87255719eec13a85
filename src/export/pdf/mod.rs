//! Paints a draw list as a PDF of one page, with its text as text in a subset of the bundled font.
//!
//! The file names no author, host or date, so the same figure always gives the same bytes.

mod batches;
mod document;
mod font;
mod page;
mod stream;

pub use document::pdf;
