//! The `.gpulanes` file: a SQLite table of chunks, each of which can be read without the others.
//!
//! docs/file-format.md is its description. The serde names of the model's types are part of it.

mod assemble;
mod chunk;
mod codec;
mod draft;
mod losses;
pub mod pages;
mod salvage;
mod save;
mod writer;

pub use assemble::{Assembler, Contents, FoundChunks, assemble};
pub use chunk::{Chunk, Facts, StoredEvent, StoredType};
pub use codec::{Sealed, decode, encode};
pub use draft::Draft;
pub use salvage::salvage;
pub use save::{SharedGpu, save};
pub use writer::{WriteError, Writer};

pub const EXTENSION: &str = "gpulanes";
/// Raise it with any change that an older reader would misread, and keep reading the older ones.
pub const VERSION: u32 = 1;
/// The rows of the table that hold no chunk.
pub const PADDING_ROWS: usize = 2;
const APPLICATION_ID: [u8; 4] = *b"GPUL";

/// The format version, if these are the first bytes of a `.gpulanes` file.
pub fn version_of(head: &[u8]) -> Option<u32> {
    let is_ours = head.starts_with(b"SQLite format 3\0") && head.get(68..72)? == APPLICATION_ID;
    is_ours.then(|| u32::from_be_bytes([head[60], head[61], head[62], head[63]]))
}
