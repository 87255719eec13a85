//! The fixed numbers of the `.gpulanes` format, and how a file of it is recognised.

pub const EXTENSION: &str = "gpulanes";

/// Raise it with any change that an older reader would misread, and keep reading the older ones.
pub const VERSION: u32 = 2;

/// The rows of the table that hold no chunk.
pub const PADDING_ROWS: usize = 2;

pub(super) const APPLICATION_ID: [u8; 4] = *b"GPUL";
pub(super) const PAGE_BYTES: usize = 4096;

// The parts of SQLite's own file header that identify the format.
pub const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
const USER_VERSION_OFFSET: usize = 60;
const APPLICATION_ID_OFFSET: usize = 68;

/// The format version, if these are the first bytes of a `.gpulanes` file.
pub fn version_of(head: &[u8]) -> Option<u32> {
    let field = |offset: usize| head.get(offset..)?.first_chunk::<4>().copied();

    if !head.starts_with(SQLITE_MAGIC) || field(APPLICATION_ID_OFFSET)? != APPLICATION_ID {
        return None;
    }
    field(USER_VERSION_OFFSET).map(u32::from_be_bytes)
}
