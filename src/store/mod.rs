//! The `.gpulanes` file: a SQLite table of chunks, each of which can be read without the others.
//!
//! docs/file-format.md describes it. The serde names of the model's types are part of it.
//!
//! ```text
//! a recorder ──> Draft ──> Chunk ──> Writer ──┐
//! sources ──> save ───────────────────────────┴──> the file
//!
//! the file ──> Sealed ──> assemble ──> Chunk ──> Assembler ──> Source
//! a large file ──> its overview ──> StoredSource ──> any part of it, as a Source
//! ```
//!
//! The ssh link and the live view carry the same chunks, so live and loaded data cannot differ.

mod assembler;
mod block_figures;
mod chunk;
mod codec;
mod columns;
mod compact;
mod decoding;
mod draft;
mod facts;
mod format;
mod large;
mod live_source;
mod load;
mod losses;
mod newer_release;
mod overview;
pub mod pages;
mod salvage;
mod save;
mod soundness;
mod source_writer;
mod sweep_folder;
mod table;
mod warning;
pub mod web_page;
mod write_error;
mod writer;

pub use chunk::{Chunk, StoredEvent, StoredType};
pub use codec::{Sealed, decode, encode};
pub use draft::Draft;
pub use facts::Facts;
pub use format::{EXTENSION, PADDING_ROWS, SQLITE_MAGIC, VERSION, version_of};
pub use large::{PartLimits, open_in_parts};
pub use live_source::LiveSource;
pub use load::{Contents, FoundChunks, assemble};
pub use salvage::salvage;
#[cfg(test)]
pub use save::save_in_small_blocks;
pub use save::{SharedGpu, ToSave, save, save_in_memory};
pub use sweep_folder::{SweepFolder, log_name, run_name};
pub(crate) use warning::{MissingChunks, StoreWarning};
pub use write_error::WriteError;
pub use writer::Writer;
