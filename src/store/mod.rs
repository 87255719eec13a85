//! The `.gpulanes` file: a SQLite table of chunks, each of which can be read without the others.
//!
//! docs/file-format.md describes it. The serde names of the model's types are part of it.
//!
//! ```text
//! a recorder ──> Draft ──> Chunk ──> Writer ──┐
//! sources ──> save ───────────────────────────┴──> the file
//!
//! the file ──> Sealed ──> assemble ──> Chunk ──> Assembler ──> Source
//! ```
//!
//! The ssh link and the live view carry the same chunks, so live and loaded data cannot differ.

mod assembler;
mod chunk;
mod codec;
mod columns;
mod compact;
mod draft;
mod facts;
mod format;
mod live_source;
mod load;
mod losses;
mod newer_release;
pub mod pages;
mod salvage;
mod save;
mod soundness;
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
pub use live_source::LiveSource;
pub use load::{Contents, FoundChunks, assemble};
pub use salvage::salvage;
pub use save::{SharedGpu, save, save_in_memory};
pub use sweep_folder::{SweepFolder, log_name, run_name};
pub(crate) use warning::{MissingChunks, StoreWarning};
pub use write_error::WriteError;
pub use writer::Writer;
