//! Reads an untrusted SQLite file without changing it or anything beside it.

mod direct;

use std::cell::Cell;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rusqlite::config::DbConfig;
use rusqlite::types::ValueRef;
use rusqlite::{Connection, ErrorCode, OpenFlags};
use tempfile::NamedTempFile;

use self::direct::Layout;
use super::progress::Share;
use super::scratch::{Allowance, no_room};
use super::{Cause, Input};
use crate::store::pages::Pages;

pub const MAGIC: &[u8] = b"SQLite format 3\0";

pub struct Database {
    connection: Connection,
    /// Real tables only: a view or a virtual table could run forever.
    tables: Vec<String>,
    /// Where its text is UTF-8 and its pages have no reserved bytes, as in nearly every file.
    plain_file: Option<PathBuf>,
    share: Share,
    rows_expected: Cell<u64>,
    rows_read: Cell<u64>,
    _file: Option<OnDisk>,
}

/// An input's bytes as a file, which is what SQLite needs.
pub enum OnDisk {
    Plain(PathBuf),
    Unpacked(NamedTempFile),
}

impl OnDisk {
    pub fn of(input: &mut Input) -> Result<Self, Cause> {
        input.plain_path.clone().map_or_else(
            || unpack(input).map(Self::Unpacked),
            |path| Ok(Self::Plain(path)),
        )
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Plain(path) => path,
            Self::Unpacked(file) => file.path(),
        }
    }
}

impl Database {
    pub fn open(input: &mut Input) -> Result<Self, Cause> {
        let file = OnDisk::of(input)?;
        let database = Self::open_file(file.path(), input.share.clone())?;
        Ok(Self {
            _file: Some(file),
            ..database
        })
    }

    pub fn open_file(path: &Path, share: Share) -> Result<Self, Cause> {
        let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
            | OpenFlags::SQLITE_OPEN_URI
            | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        let connection = Connection::open_with_flags(immutable_uri(path)?, flags)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
        let tables = connection
            .prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        let (rows_expected, rows_read) = Default::default();
        let mut header = [0; 100];
        let is_plain = std::fs::File::open(path)?.read_exact(&mut header).is_ok()
            && header[20] == 0
            && header[56..60] == [0, 0, 0, 1];
        Ok(Self {
            connection,
            tables,
            plain_file: is_plain.then(|| path.to_owned()),
            share,
            rows_expected,
            rows_read,
            _file: None,
        })
    }

    /// Finds a table under its own name or with a version suffix such as `_V2`.
    fn find(&self, table: &str) -> Option<&String> {
        let is_version = |suffix: &str| {
            suffix.is_empty()
                || suffix
                    .strip_prefix("_V")
                    .is_some_and(|n| n.parse::<u8>().is_ok())
        };
        self.tables
            .iter()
            .filter(|name| name.strip_prefix(table).is_some_and(is_version))
            .max()
    }

    /// What follows `table` in the names of the tables that are it, or it with a GUID.
    pub fn suffixes_of(&self, table: &str) -> Vec<String> {
        let suffixes = self
            .tables
            .iter()
            .filter_map(|name| name.strip_prefix(table));
        suffixes
            .filter(|suffix| suffix.chars().all(|c| c.is_ascii_hexdigit() || c == '_'))
            .map(str::to_owned)
            .collect()
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.find(table).is_some()
    }

    /// Found without reading the table, so too high where rows were deleted.
    pub fn estimated_rows(&self, table: &str) -> u64 {
        let last_row = |name| {
            self.connection
                .query_row(&format!("SELECT max(rowid) FROM \"{name}\""), [], |row| {
                    row.get::<_, i64>(0)
                })
                .ok()
        };
        self.find(table)
            .and_then(last_row)
            .map_or(0, |rows| rows.max(0) as u64)
    }

    /// Names the large tables to come, by which progress is measured.
    pub fn expect(&self, tables: &[&str]) {
        self.rows_expected.set(
            tables
                .iter()
                .map(|table| self.estimated_rows(table))
                .fold(1, u64::saturating_add),
        );
        self.rows_read.set(0);
    }

    /// Visits each row. A missing table has no rows, and a missing column is NULL.
    pub fn scan<const N: usize>(
        &self,
        table: &str,
        columns: [&str; N],
        mut visit: impl FnMut([Value; N]),
    ) -> Result<(), Cause> {
        let Some(table) = self.find(table) else {
            return Ok(());
        };
        let mut visit = |row: [Value; N]| {
            visit(row);
            self.count_row()
        };
        if let Some((path, layout)) = self.plain_file.as_ref().zip(self.layout(table, &columns)?) {
            return direct::scan(&mut Pages::open(path)?, &layout, visit);
        }
        // This leaves out generated columns, which would run the file's own expressions.
        let mut describe = self
            .connection
            .prepare("SELECT name FROM pragma_table_info(?)")?;
        let present: Vec<String> = describe
            .query_map([table], |row| row.get(0))?
            .collect::<Result<_, _>>()?;
        let selected = columns.map(|name| {
            if present.iter().any(|p| p == name) {
                format!("\"{name}\"")
            } else {
                "NULL".into()
            }
        });
        let mut statement = self
            .connection
            .prepare(&format!("SELECT {} FROM \"{table}\"", selected.join(", ")))?;
        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            visit(std::array::from_fn(|column| {
                Value(row.get_ref(column).unwrap_or(ValueRef::Null))
            }))?;
        }
        Ok(())
    }

    /// Only for a table whose rows hold just what a query for `wanted` would give.
    fn layout(&self, table: &str, wanted: &[&str]) -> Result<Option<Layout>, Cause> {
        let query = "SELECT name, hidden > 0, pk > 0 OR dflt_value NOT NULL OR type LIKE '%REAL%' OR type LIKE '%FLOA%' OR type LIKE '%DOUB%' FROM pragma_table_xinfo(?)";
        let (mut describe, mut slots) = (self.connection.prepare(query)?, Vec::new());
        let mut is_plain = self.plain_file.is_some();
        for column in describe.query_map([table], |row| <(String, bool, bool)>::try_from(row))? {
            let (name, is_generated, is_derived) = column?;
            let slot = wanted.iter().position(|&wanted| wanted == name);
            is_plain &= !(is_generated
                || slot.is_some_and(|slot| is_derived || wanted[slot + 1..].contains(&&*name)));
            slots.push(slot);
        }
        while slots.pop_if(|slot| slot.is_none()).is_some() {}
        let query = "SELECT rootpage, (SELECT count(*) FROM pragma_index_info(?1)) FROM sqlite_master WHERE type = 'table' AND name = ?1";
        // Only a table without rowids is an index too.
        let (root, is_index) = self
            .connection
            .query_row(query, [table], |row| <(u32, bool)>::try_from(row))?;
        Ok((is_plain && !is_index).then_some(Layout {
            root: root.into(),
            slots,
        }))
    }

    #[inline]
    fn count_row(&self) -> Result<(), Cause> {
        let read = self.rows_read.get() + 1;
        self.rows_read.set(read);
        if read.is_multiple_of(4096) {
            self.share.check()?;
            if self.rows_expected.get() > 0 {
                self.share
                    .reach_fraction(read as f64 / self.rows_expected.get() as f64);
            }
        }
        Ok(())
    }
}

fn corrupt() -> Cause {
    Cause::Damaged("the database is cut off or corrupt".into())
}

fn unpack(input: &mut Input) -> Result<NamedTempFile, Cause> {
    let mut file = NamedTempFile::new().map_err(no_room)?;
    Allowance::for_share(&input.share)
        .copy(input, &mut file)?
        .map_or(Ok(file), |error| Err(error.into()))
}

/// An immutable database takes no locks and gets no journal, so read-only and network folders work.
fn immutable_uri(path: &Path) -> io::Result<String> {
    let escape = |&byte: &u8| match byte {
        b'/' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    Ok(format!(
        "file:{}?immutable=1",
        path.canonicalize()?
            .as_os_str()
            .as_encoded_bytes()
            .iter()
            .map(escape)
            .collect::<String>()
    ))
}

impl From<rusqlite::Error> for Cause {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => corrupt(),
            _ => Self::Damaged(format!("SQLite cannot read it ({error})")),
        }
    }
}

/// A cell, which may hold any type whatever its column says.
#[derive(Clone, Copy)]
pub struct Value<'a>(ValueRef<'a>);

impl Value<'_> {
    pub fn int(self) -> Option<i64> {
        match self.0 {
            ValueRef::Integer(number) => Some(number),
            _ => None,
        }
    }

    pub fn small(self) -> Option<u32> {
        self.int()?.try_into().ok()
    }

    pub fn number(self) -> Option<f64> {
        match self.0 {
            ValueRef::Real(number) => Some(number),
            _ => self.int().map(|number| number as f64),
        }
    }

    pub fn blob(self) -> Option<Vec<u8>> {
        self.0.as_blob().ok().map(<[u8]>::to_vec)
    }

    pub fn text(self) -> Option<String> {
        match self.0 {
            ValueRef::Text(bytes) if !bytes.is_empty() => {
                Some(String::from_utf8_lossy(bytes).into_owned())
            }
            _ => None,
        }
    }
}
