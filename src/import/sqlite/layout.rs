//! Whether a table can be read straight from its pages, and where its wanted columns are.

use rusqlite::Connection;

/// For each column: its name, whether it is generated, and whether a query can give another value
/// than the row stores. It can for a key, which may be the rowid; for a default, which older rows
/// lack; and for a real number, which is stored as an integer if it is whole.
const DESCRIBE_COLUMNS: &str = "
    SELECT name,
           hidden > 0,
           pk > 0 OR dflt_value NOT NULL
               OR type LIKE '%REAL%' OR type LIKE '%FLOA%' OR type LIKE '%DOUB%'
    FROM pragma_table_xinfo(?)";

/// The table's first page, and whether it is an index too, as only a table without rowids is.
const DESCRIBE_TABLE: &str = "
    SELECT rootpage, (SELECT count(*) FROM pragma_index_info(?1))
    FROM sqlite_master WHERE type = 'table' AND name = ?1";

pub struct TableLayout {
    pub root_page: u64,
    /// For each of the table's columns, up to the last wanted one, its position among the wanted.
    pub slots: Vec<Option<usize>>,
}

/// Gives a layout only for a table whose rows hold just what a query for `wanted` would give.
pub fn plain_layout(
    connection: &Connection,
    table: &str,
    wanted: &[&str],
) -> rusqlite::Result<Option<TableLayout>> {
    let mut is_plain = true;
    let mut slots = Vec::new();

    let mut describe = connection.prepare(DESCRIBE_COLUMNS)?;
    for column in describe.query_map([table], |row| row.try_into())? {
        let (name, is_generated, may_differ_from_stored): (String, bool, bool) = column?;
        let slot = wanted.iter().position(|&wanted| wanted == name);

        if is_generated {
            is_plain = false;
        }
        if let Some(slot) = slot {
            let is_wanted_twice = wanted[slot + 1..].contains(&name.as_str());
            if may_differ_from_stored || is_wanted_twice {
                is_plain = false;
            }
        }
        slots.push(slot);
    }

    while slots.last() == Some(&None) {
        slots.pop();
    }

    let (root_page, lacks_rowids): (u32, bool) =
        connection.query_row(DESCRIBE_TABLE, [table], |row| row.try_into())?;
    if !is_plain || lacks_rowids {
        return Ok(None);
    }

    Ok(Some(TableLayout {
        root_page: root_page.into(),
        slots,
    }))
}
