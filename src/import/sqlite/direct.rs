//! Reads a plain table straight from its pages, which spares SQLite's virtual machine and a call for every cell.

use rusqlite::types::ValueRef;

use super::{Value, corrupt};
use crate::import::Cause;
use crate::store::pages::{Pages, cells, children, varint};

pub struct Layout {
    pub root: u64,
    /// For each of the table's columns, up to the last one wanted, where its value goes.
    pub slots: Vec<Option<usize>>,
}

pub fn scan<const N: usize>(
    pages: &mut Pages,
    Layout { root, slots }: &Layout,
    mut visit: impl FnMut([Value; N]) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let (mut ahead, mut page, mut joined) = (vec![*root], Vec::new(), Vec::new());
    while let Some(number) = ahead.pop() {
        pages
            .read(number)
            .ok_or_else(corrupt)?
            .clone_into(&mut page);
        let Some(cells) = cells(&page) else {
            ahead.extend(children(&page).ok_or_else(corrupt)?.into_iter().rev());
            (pages.reads + ahead.len() as u64 <= pages.count)
                .then_some(())
                .ok_or_else(corrupt)?;
            continue;
        };
        for cell in cells {
            let mut values = [Value(ValueRef::Null); N];
            let row = cell
                .and_then(|cell| pages.row(&cell, &mut joined))
                .filter(|_| pages.reads <= pages.count);
            row.and_then(|row| decode(row, slots, &mut values))
                .ok_or_else(corrupt)?;
            visit(values)?;
        }
    }
    Ok(())
}

/// A row is a list of type codes, then the values. It lacks the columns that were added after it.
#[inline]
fn decode<'a>(row: &'a [u8], slots: &[Option<usize>], values: &mut [Value<'a>]) -> Option<()> {
    let mut rest = row;
    let header_bytes = usize::try_from(varint(&mut rest)?).ok()?;
    let (mut codes, mut body) = (
        row.get(row.len() - rest.len()..header_bytes)?,
        row.get(header_bytes..)?,
    );
    for slot in slots {
        if codes.is_empty() {
            break;
        }
        let code = usize::try_from(varint(&mut codes)?).ok()?;
        let length = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0]
            .get(code)
            .copied()
            .unwrap_or_else(|| (code - 12) / 2);
        let (whole, bytes) = (body, body.split_off(..length)?);
        let Some(slot) = *slot else { continue };
        // One load where the row has eight bytes left, in place of a loop whose length varies.
        let integer = || match whole.first_chunk() {
            Some(&word) => i64::from_be_bytes(word) >> (64 - 8 * length),
            None => bytes[1..]
                .iter()
                .fold(i64::from(bytes[0] as i8), |number, &byte| {
                    number << 8 | i64::from(byte)
                }),
        };
        values[slot].0 = match code {
            1..=6 => ValueRef::Integer(integer()),
            7 => Some(f64::from_bits(integer() as u64))
                .filter(|real| !real.is_nan())
                .map_or(ValueRef::Null, ValueRef::Real),
            8 | 9 => ValueRef::Integer(code as i64 - 8),
            0 | 10 | 11 => ValueRef::Null,
            _ if code.is_multiple_of(2) => ValueRef::Blob(bytes),
            _ => ValueRef::Text(bytes),
        };
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rusqlite::types::Value as Owned;

    use super::super::Database;
    use crate::import::Progress;
    use crate::testing::seeded;

    fn value() -> impl Strategy<Value = Owned> {
        prop_oneof![
            Just(Owned::Null),
            (any::<i64>(), 0..64).prop_map(|(number, shift)| Owned::Integer(number >> shift)),
            any::<f64>().prop_map(Owned::Real),
            (0..1_500_usize).prop_map(|length| Owned::Text("é".repeat(length))),
            prop::collection::vec(any::<u8>(), 0..20).prop_map(Owned::Blob),
        ]
    }

    proptest! {
        #![proptest_config(seeded(48))]

        #[test]
        fn pages_give_what_sqlite_gives(rows in prop::collection::vec([value(), value(), value()], 0..200), page_bits in 9..17, oddity in 0..7_usize) {
            let file = tempfile::NamedTempFile::new().unwrap();
            let writer = rusqlite::Connection::open(file.path()).unwrap();
            let (setting, table, added) = [
                ("", "(a, b INTEGER, c TEXT)", "d"),
                ("", "(key INTEGER PRIMARY KEY, a INT NOT NULL, b, c)", "d"),
                ("", "(a REAL, b, c)", "d"),
                ("", "(a, b, c)", "d DEFAULT 7"),
                ("", "(a, hidden AS (1), b, c)", "d"),
                ("", "(a, b, c, key DEFAULT (random()), PRIMARY KEY (key)) WITHOUT ROWID", "d"),
                ("PRAGMA encoding = 'UTF-16'", "(a, b, c)", "d"),
            ][oddity];
            writer.execute_batch(&format!("PRAGMA synchronous = OFF; PRAGMA page_size = {}; {setting}; BEGIN; CREATE TABLE t {table}", 1 << page_bits)).unwrap();
            for row in &rows {
                writer.execute("INSERT OR IGNORE INTO t (a, b, c) VALUES (?, ?, ?)", rusqlite::params_from_iter(row)).unwrap();
            }
            writer.execute_batch(&format!("DELETE FROM t WHERE b % 3 = 0; ALTER TABLE t ADD {added}; COMMIT")).unwrap();
            let mut query = writer.prepare("SELECT c, NULL, a, d FROM t").unwrap();
            let expected = query.query_map([], |row| Ok(format!("{:?}", [0, 1, 2, 3].map(|column| row.get_ref_unwrap(column))))).unwrap();
            let (database, mut found) = (Database::open_file(file.path(), Progress::default().share_of(0)).unwrap(), Vec::new());
            let columns = ["c", "absent", "a", "d"];
            database.scan("t", columns, |row| found.push(format!("{:?}", row.map(|value| value.0)))).unwrap();
            prop_assert_eq!(found, expected.map(Result::unwrap).collect::<Vec<_>>());
            prop_assert_eq!(database.layout("t", &columns).unwrap().is_some(), oddity < 2);
        }
    }
}
