//! Hands the tables to SQLite, and takes from it the conditions that a scan can use.

use std::borrow::Cow;
use std::ffi::{CStr, CString, c_int};
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use rusqlite::types::ValueRef;
use rusqlite::vtab::{
    Context, Filters, IndexConstraintOp, IndexInfo, Module, VTab, VTabConnection, VTabCursor,
};
use rusqlite::{Connection, Error, Result, ffi};
use strum::{FromRepr, VariantArray};

use super::catalog::Catalog;
use super::cells::cell;
use super::scan::{Bounds, Scan};
use super::tables::{Column, Table};

/// The planner's guess at the rows of a whole table, and by how much each bound divides them.
const ESTIMATED_ROWS: f64 = 1e6;
const BOUND_SELECTIVITY: f64 = 10.0;

pub fn add_tables(connection: &Connection, catalog: &Arc<Catalog>) -> Result<()> {
    const MODULE: Module<VirtualTable> = Module::eponymous_only_module();

    for &table in Table::VARIANTS {
        // The catalog is only ever read, so a panic cannot leave it half changed.
        let source = (AssertUnwindSafe(catalog.clone()), table);
        connection.create_module(table.name(), &MODULE, Some(source))?;
    }
    Ok(())
}

/// A condition that a scan can use. SQLite carries a plan as text, with a letter for each.
#[derive(Clone, Copy, PartialEq, FromRepr)]
#[repr(u8)]
enum Condition {
    IdIs = b'i',
    StartFrom = b's',
    StartUpTo = b'S',
    StartIs = b'=',
    EndFrom = b'e',
    EndUpTo = b'E',
}

impl Condition {
    fn of(column: Column, operator: IndexConstraintOp) -> Option<Self> {
        use IndexConstraintOp::{
            SQLITE_INDEX_CONSTRAINT_EQ as EQUAL, SQLITE_INDEX_CONSTRAINT_GE as AT_LEAST,
            SQLITE_INDEX_CONSTRAINT_GT as OVER, SQLITE_INDEX_CONSTRAINT_LE as AT_MOST,
            SQLITE_INDEX_CONSTRAINT_LT as UNDER,
        };

        match (column, operator) {
            (Column::Id | Column::EventId, EQUAL) => Some(Self::IdIs),
            (Column::StartNs, EQUAL) => Some(Self::StartIs),
            (Column::StartNs, AT_LEAST | OVER) => Some(Self::StartFrom),
            (Column::StartNs, AT_MOST | UNDER) => Some(Self::StartUpTo),
            (Column::EndNs, AT_LEAST | OVER) => Some(Self::EndFrom),
            (Column::EndNs, AT_MOST | UNDER) => Some(Self::EndUpTo),
            _ => None,
        }
    }

    fn narrow(self, bounds: &mut Bounds, value: ValueRef) {
        let (low, high) = match value {
            ValueRef::Integer(number) => (number, number),
            ValueRef::Real(number) => (number.floor() as i64, number.ceil() as i64),
            // No row has such an id. Without this, a join on NULL would scan the whole table.
            ValueRef::Null if self == Self::IdIs => (0, 0),
            _ => return,
        };

        let Bounds { start, end, id } = bounds;
        match self {
            Self::IdIs => *id = Some(low),
            Self::StartIs => *start = low..=high,
            Self::StartFrom => *start = low.max(*start.start())..=*start.end(),
            Self::StartUpTo => *start = *start.start()..=high.min(*start.end()),
            Self::EndFrom => *end = low.max(*end.start())..=*end.end(),
            Self::EndUpTo => *end = *end.start()..=high.min(*end.end()),
        }
    }
}

#[repr(C)]
struct VirtualTable {
    base: ffi::sqlite3_vtab,
    catalog: Arc<Catalog>,
    table: Table,
    columns: Vec<Column>,
}

// SAFETY: Only `base` is not `Send`, for its raw pointers. SQLite alone uses those, through the
// connection that owns the table, and that connection never leaves its thread.
#[allow(unsafe_code)]
unsafe impl Send for VirtualTable {}

// SAFETY: The trait asks for a `repr(C)` struct whose first field is a `sqlite3_vtab`.
#[allow(unsafe_code)]
unsafe impl VTab for VirtualTable {
    type Aux = (AssertUnwindSafe<Arc<Catalog>>, Table);
    type Cursor<'a> = Cursor<'a>;

    fn connect(
        _connection: &mut VTabConnection,
        source: Option<&Self::Aux>,
        _module_name: &str,
        _database_name: &str,
        _table_name: &str,
        _arguments: &[&str],
    ) -> Result<(Cow<'static, CStr>, Self)> {
        let (catalog, table) = source.ok_or(Error::InvalidQuery)?;
        let columns = table.columns();

        let declare = |column: &Column| format!("\"{}\" {}", column.name(), column.sql_type());
        let declarations: Vec<_> = columns.iter().map(declare).collect();
        let schema = CString::new(format!("CREATE TABLE x({})", declarations.join(", ")))?;

        let connected = Self {
            base: ffi::sqlite3_vtab::default(),
            catalog: catalog.0.clone(),
            table: *table,
            columns,
        };
        Ok((schema.into(), connected))
    }

    fn best_index(&self, info: &mut IndexInfo) -> Result<bool> {
        let mut plan = String::new();
        let mut rows = ESTIMATED_ROWS;

        for (constraint, mut usage) in info.constraints_and_usages() {
            // The row id has the number -1.
            if constraint.is_usable()
                && let Some(&column) = self.columns.get(constraint.column() as usize)
                && let Some(condition) = Condition::of(column, constraint.operator())
            {
                plan.push(char::from(condition as u8));
                usage.set_argv_index(plan.len() as c_int);

                rows = match condition {
                    Condition::IdIs => 1.0,
                    _ => (rows / BOUND_SELECTIVITY).max(1.0),
                };
            }
        }

        info.set_idx_str(&plan)?;
        info.set_estimated_rows(rows as i64);
        info.set_estimated_cost(rows);
        Ok(true)
    }

    fn open(&self) -> Result<Cursor<'_>> {
        Ok(Cursor {
            base: ffi::sqlite3_vtab_cursor::default(),
            scan: Scan::new(&self.catalog, self.table),
            columns: &self.columns,
        })
    }
}

#[repr(C)]
struct Cursor<'a> {
    base: ffi::sqlite3_vtab_cursor,
    scan: Scan<'a>,
    columns: &'a [Column],
}

// SAFETY: The trait asks for a `repr(C)` struct whose first field is a `sqlite3_vtab_cursor`.
#[allow(unsafe_code)]
unsafe impl VTabCursor for Cursor<'_> {
    fn filter(&mut self, _number: c_int, plan: Option<&CStr>, values: &Filters) -> Result<()> {
        let mut bounds = Bounds::default();

        let letters = plan.unwrap_or_default().to_bytes();
        for (&letter, value) in letters.iter().zip(values.iter()) {
            if let Some(condition) = Condition::from_repr(letter) {
                condition.narrow(&mut bounds, value);
            }
        }

        self.scan.start(bounds);
        Ok(())
    }

    fn next(&mut self) -> Result<()> {
        self.scan.advance();
        Ok(())
    }

    fn eof(&self) -> bool {
        self.scan.is_done()
    }

    fn column(&self, context: &mut Context, position: c_int) -> Result<()> {
        context.set_result(cell(&self.scan, self.columns[position as usize]))
    }

    fn rowid(&self) -> Result<i64> {
        Ok(self.scan.row_id())
    }
}
