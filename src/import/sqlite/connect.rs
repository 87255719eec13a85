//! Hands a database's bytes to SQLite, read-only and without trusting them.

use std::io::{self, Read};
use std::ops::Range;
use std::path::Path;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, MAIN_DB, OpenFlags};

use crate::import::byte_source::ByteSource;
use crate::import::error::{Cause, Damage};

// The file's header: <https://www.sqlite.org/fileformat.html#the_database_header>.
const HEADER_BYTES: usize = 100;
const JOURNAL_VERSIONS_AT: Range<usize> = 18..20;
const RESERVED_BYTES_AT: usize = 20;
const ENCODING_AT: Range<usize> = 56..60;

const ROLLBACK_JOURNAL: u8 = 1;
const UTF_8: [u8; 4] = [0, 0, 0, 1];

pub fn connect(file: &ByteSource) -> Result<Connection, Cause> {
    let connection = match file.disk_path() {
        Some(path) => connect_on_disk(path)?,
        None => connect_in_memory(file)?,
    };

    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
    Ok(connection)
}

/// Whether its text is UTF-8 and its pages have no reserved bytes, as in nearly every file.
pub fn has_plain_pages(file: &ByteSource) -> io::Result<bool> {
    let mut header = [0; HEADER_BYTES];
    let has_header = file.reader()?.read_exact(&mut header).is_ok();

    Ok(has_header && header[RESERVED_BYTES_AT] == 0 && header[ENCODING_AT] == UTF_8)
}

fn connect_on_disk(path: &Path) -> Result<Connection, Cause> {
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    Ok(Connection::open_with_flags(immutable_uri(path)?, flags)?)
}

/// An immutable database takes no locks and gets no journal, so read-only and network folders work.
fn immutable_uri(path: &Path) -> io::Result<String> {
    // A relative path could be one of SQLite's special names, such as `:memory:`.
    let path = std::path::absolute(path)?;

    let mut escaped = String::new();
    for &byte in path.as_os_str().as_encoded_bytes() {
        if byte.is_ascii_alphanumeric() {
            escaped.push(byte.into());
        } else {
            escaped.push_str(&format!("%{byte:02X}"));
        }
    }
    Ok(format!("file:{escaped}?immutable=1"))
}

/// SQLite takes a copy of the bytes.
fn connect_in_memory(file: &ByteSource) -> Result<Connection, Cause> {
    let mut rest = file.reader()?;
    let mut header = [0; HEADER_BYTES];
    rest.read_exact(&mut header).map_err(|_| Damage::Database)?;

    // In memory, SQLite refuses a database whose header asks for a write-ahead log.
    header[JOURNAL_VERSIONS_AT].fill(ROLLBACK_JOURNAL);

    let bytes = header.as_slice().chain(rest);
    let is_read_only = true;
    let mut connection = Connection::open_in_memory()?;
    connection.deserialize_read_exact(MAIN_DB, bytes, file.size() as usize, is_read_only)?;
    Ok(connection)
}
