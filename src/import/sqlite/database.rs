//! An open database: which tables it has, and their rows by the names of their columns.

use std::cell::Cell;

use rusqlite::Connection;
use rustc_hash::FxHashMap;

use super::connect::{connect, has_plain_pages};
use super::direct::TableWalk;
use super::layout::plain_layout;
use super::value::SqlValue;
use crate::import::byte_source::ByteSource;
use crate::import::error::Cause;
use crate::import::progress::FileProgress;
use crate::store::pages::Pages;

const ROWS_BETWEEN_PROGRESS_REPORTS: u64 = 4_096;
/// About this many rows are decoded while as many are added.
const ROWS_IN_BATCH: usize = 4_096;

pub struct Database {
    connection: Connection,
    /// Declared after the connection, so that a scratch file is closed before it is deleted.
    file: ByteSource,
    has_plain_pages: bool,
    /// Real tables only: a view or a virtual table could run forever.
    tables: Vec<String>,
    progress: FileProgress,
    rows_expected: Cell<u64>,
    rows_read: Cell<u64>,
}

impl Database {
    pub fn open(file: ByteSource, progress: FileProgress) -> Result<Self, Cause> {
        let connection = connect(&file)?;
        let tables = connection
            .prepare("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?;

        Ok(Self {
            connection,
            has_plain_pages: has_plain_pages(&file)?,
            file,
            tables,
            progress,
            rows_expected: Cell::new(0),
            rows_read: Cell::new(0),
        })
    }

    pub fn has_table(&self, table: &str) -> bool {
        self.stored_name(table).is_some()
    }

    pub fn has_column(&self, table: &str, column: &str) -> bool {
        self.stored_name(table).is_some_and(|table| {
            let found = self.connection.column_exists(None::<&str>, table, column);
            found.unwrap_or(false)
        })
    }

    /// The GUID after `table` in each table's name that starts with it. It is empty for none.
    pub fn guid_suffixes_of(&self, table: &str) -> Vec<&str> {
        let is_guid = |suffix: &&str| suffix.chars().all(|c| c.is_ascii_hexdigit() || c == '_');

        self.tables
            .iter()
            .filter_map(|name| name.strip_prefix(table))
            .filter(is_guid)
            .collect()
    }

    /// Found without reading the table, so too high where rows were deleted.
    pub fn estimated_rows(&self, table: &str) -> u64 {
        let Some(table) = self.stored_name(table) else {
            return 0;
        };

        // This fails for a table that is empty or has no rowids.
        let query = format!("SELECT max(rowid) FROM \"{table}\"");
        let last_rowid = self.connection.query_row(&query, [], |row| row.get(0));
        last_rowid.unwrap_or(0_i64).max(0) as u64
    }

    /// Names the large tables that are about to be scanned.
    pub fn measure_progress_by(&self, tables: &[impl AsRef<str>]) {
        let mut expected: u64 = 1;
        for table in tables {
            expected = expected.saturating_add(self.estimated_rows(table.as_ref()));
        }

        self.rows_expected.set(expected);
        self.rows_read.set(0);
    }

    /// Visits each row. A missing table has no rows, and a missing column is NULL.
    pub fn scan<const N: usize>(
        &self,
        table: &str,
        columns: [&str; N],
        mut visit: impl FnMut([SqlValue; N]),
    ) -> Result<(), Cause> {
        let Some(table) = self.stored_name(table) else {
            return Ok(());
        };
        let mut visit_and_count = |row: [SqlValue; N]| {
            visit(row);
            self.count_rows(1)
        };

        let Some(mut walk) = self.walk(table, &columns)? else {
            return self.scan_through_sqlite(table, columns, visit_and_count);
        };
        while !walk.is_done() {
            walk.step(&mut visit_and_count)?;
        }
        Ok(())
    }

    /// The same for a large table. One core makes records of the rows while another adds them.
    pub fn scan_ahead<const N: usize, Record: Send + Sync>(
        &self,
        table: &str,
        columns: [&str; N],
        record_of: impl Fn([SqlValue; N]) -> Record + Sync,
        mut add: impl FnMut(&Record) + Send,
    ) -> Result<(), Cause> {
        let Some(stored_name) = self.stored_name(table) else {
            return Ok(());
        };
        let Some(mut walk) = self.walk(stored_name, &columns)? else {
            return self.scan(table, columns, |row| add(&record_of(row)));
        };

        let mut ready = Vec::new();
        let mut next = Vec::new();
        while !walk.is_done() || !ready.is_empty() {
            let fill_next = || {
                while next.len() < ROWS_IN_BATCH && !walk.is_done() {
                    walk.step(|row| {
                        next.push(record_of(row));
                        Ok(())
                    })?;
                }
                Ok::<(), Cause>(())
            };
            let add_ready = || ready.iter().for_each(&mut add);
            rayon::join(fill_next, add_ready).0?;

            self.count_rows(ready.len() as u64)?;
            ready.clear();
            std::mem::swap(&mut ready, &mut next);
        }
        Ok(())
    }

    /// Gives nothing for a table that only SQLite can read.
    fn walk(&self, table: &str, columns: &[&str]) -> Result<Option<TableWalk>, Cause> {
        match plain_layout(&self.connection, table, columns)? {
            Some(layout) if self.has_plain_pages => {
                let pages = Pages::new(self.file.reader()?)?;
                Ok(Some(TableWalk::new(pages, layout)))
            }
            _ => Ok(None),
        }
    }

    /// Reads a table of strings, given its columns for the id and for the text.
    pub fn texts_by_id(
        &self,
        table: &str,
        columns: [&str; 2],
    ) -> Result<FxHashMap<i64, String>, Cause> {
        let mut texts = FxHashMap::default();
        self.scan(table, columns, |[id, text]| {
            if let (Some(id), Some(text)) = (id.as_i64(), text.text()) {
                texts.insert(id, text);
            }
        })?;
        Ok(texts)
    }

    fn scan_through_sqlite<const N: usize>(
        &self,
        table: &str,
        columns: [&str; N],
        mut visit: impl FnMut([SqlValue; N]) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let query = self.query_for(table, &columns)?;
        let mut statement = self.connection.prepare(&query)?;

        let mut rows = statement.query([])?;
        while let Some(row) = rows.next()? {
            let value_at = |column| row.get_ref(column).map_or(SqlValue::NULL, SqlValue);
            visit(std::array::from_fn(value_at))?;
        }
        Ok(())
    }

    /// Selects the columns, with NULL for each that the table lacks.
    fn query_for(&self, table: &str, columns: &[&str]) -> Result<String, Cause> {
        // This leaves out generated columns, which would run the file's own expressions.
        let present: Vec<String> = self
            .connection
            .prepare("SELECT name FROM pragma_table_info(?)")?
            .query_map([table], |row| row.get(0))?
            .collect::<Result<_, _>>()?;

        let mut selected = Vec::new();
        for column in columns {
            if present.iter().any(|name| name == column) {
                selected.push(format!("\"{column}\""));
            } else {
                selected.push("NULL".to_owned());
            }
        }
        Ok(format!("SELECT {} FROM \"{table}\"", selected.join(", ")))
    }

    /// Finds a table under its own name, or with a version such as `_V2`. The last version wins.
    fn stored_name(&self, table: &str) -> Option<&String> {
        let is_version = |suffix: &str| match suffix.strip_prefix("_V") {
            Some(number) => number.parse::<u8>().is_ok(),
            None => suffix.is_empty(),
        };

        self.tables
            .iter()
            .filter(|name| name.strip_prefix(table).is_some_and(is_version))
            .max()
    }

    #[inline]
    fn count_rows(&self, count: u64) -> Result<(), Cause> {
        let read = self.rows_read.get() + count;
        self.rows_read.set(read);
        if read % ROWS_BETWEEN_PROGRESS_REPORTS >= count {
            return Ok(());
        }

        self.progress.check_cancelled()?;
        let expected = self.rows_expected.get();
        if expected > 0 {
            self.progress.reach_fraction(read as f64 / expected as f64);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rusqlite::types::Value;

    use super::*;
    use crate::import::progress::Progress;
    use crate::testing::seeded;

    /// One way to declare the table `t`, which has the columns `a`, `b` and `c`, and later `d`.
    #[derive(Clone, Copy, Debug)]
    struct TableCase {
        pragma: &'static str,
        columns: &'static str,
        added_column: &'static str,
        is_read_from_pages: bool,
    }

    fn table_case() -> impl Strategy<Value = TableCase> {
        let plain = |columns| TableCase {
            pragma: "",
            columns,
            added_column: "d",
            is_read_from_pages: true,
        };
        let odd = |columns| TableCase {
            is_read_from_pages: false,
            ..plain(columns)
        };

        prop::sample::select(vec![
            plain("(a, b INTEGER, c TEXT)"),
            plain("(key INTEGER PRIMARY KEY, a INT NOT NULL, b, c)"),
            odd("(a REAL, b, c)"),
            odd("(a, hidden AS (1), b, c)"),
            odd("(a, b, c, key DEFAULT (random()), PRIMARY KEY (key)) WITHOUT ROWID"),
            TableCase {
                added_column: "d DEFAULT 7",
                ..odd("(a, b, c)")
            },
            TableCase {
                pragma: "PRAGMA encoding = 'UTF-16'",
                ..odd("(a, b, c)")
            },
        ])
    }

    fn value() -> impl Strategy<Value = Value> {
        prop_oneof![
            Just(Value::Null),
            (any::<i64>(), 0..64).prop_map(|(number, shift)| Value::Integer(number >> shift)),
            any::<f64>().prop_map(Value::Real),
            (0..1_500_usize).prop_map(|length| Value::Text("é".repeat(length))),
            prop::collection::vec(any::<u8>(), 0..20).prop_map(Value::Blob),
        ]
    }

    fn write_table(writer: &Connection, case: TableCase, page_size: u32, rows: &[[Value; 3]]) {
        let create = format!(
            "PRAGMA synchronous = OFF; PRAGMA page_size = {page_size}; {};
             BEGIN; CREATE TABLE t {}",
            case.pragma, case.columns
        );
        writer.execute_batch(&create).unwrap();

        for row in rows {
            let insert = "INSERT OR IGNORE INTO t (a, b, c) VALUES (?, ?, ?)";
            writer
                .execute(insert, rusqlite::params_from_iter(row))
                .unwrap();
        }

        let change = format!(
            "DELETE FROM t WHERE b % 3 = 0; ALTER TABLE t ADD {}; COMMIT",
            case.added_column
        );
        writer.execute_batch(&change).unwrap();
    }

    fn rows_by_query(connection: &Connection, query: &str) -> Vec<String> {
        let mut statement = connection.prepare(query).unwrap();
        let rows = statement.query_map([], |row| {
            let values = [0, 1, 2, 3].map(|column| row.get_ref_unwrap(column));
            Ok(format!("{values:?}"))
        });
        rows.unwrap().map(Result::unwrap).collect()
    }

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn pages_give_what_sqlite_gives(
            rows in prop::collection::vec([value(), value(), value()], 0..200),
            page_bits in 9..17_u32,
            case in table_case(),
        ) {
            let file = tempfile::NamedTempFile::new().unwrap();
            let writer = Connection::open(file.path()).unwrap();
            write_table(&writer, case, 2_u32.pow(page_bits), &rows);

            let progress = Progress::default().add_file(0);
            let database = Database::open(ByteSource::on_disk(file.path()), progress).unwrap();
            let columns = ["c", "absent", "a", "d"];
            let mut found = Vec::new();
            database
                .scan("t", columns, |row| found.push(format!("{:?}", row.map(|value| value.0))))
                .unwrap();
            prop_assert_eq!(found, rows_by_query(&writer, "SELECT c, NULL, a, d FROM t"));

            let layout = plain_layout(&database.connection, "t", &columns).unwrap();
            let is_read_from_pages = database.has_plain_pages && layout.is_some();
            prop_assert_eq!(is_read_from_pages, case.is_read_from_pages);
        }
    }
}
