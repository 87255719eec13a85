//! What a query gives, and where on the timeline each of its rows leads.

use std::fmt::{self, Display, Formatter};

use rusqlite::types::ValueRef;
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use crate::model::{EventRef, Span};

/// The first of these columns that a result has names each row's event.
const ID_COLUMNS: [&str; 4] = ["id", "event_id", "range_id", "call_id"];
const ROWS_THAT_DECIDE_TYPE: usize = 200;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum QueryValue {
    Null,
    Integer(i64),
    Real(f64),
    Text(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum RowTarget {
    Event(EventRef),
    Span(Span),
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct QueryResult {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<QueryValue>>,
    /// One for each row.
    pub targets: Vec<Option<RowTarget>>,
    /// Whether the query has more rows than were asked for.
    pub is_cut_short: bool,
}

impl From<ValueRef<'_>> for QueryValue {
    fn from(value: ValueRef) -> Self {
        match value {
            ValueRef::Null => Self::Null,
            ValueRef::Integer(number) => Self::Integer(number),
            ValueRef::Real(number) => Self::Real(number),
            ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                Self::Text(String::from_utf8_lossy(bytes).into_owned())
            }
        }
    }
}

impl Display for QueryValue {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Self::Null => Ok(()),
            Self::Integer(number) => number.fmt(f),
            Self::Real(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

impl QueryResult {
    /// Goes by the first value that the column has in its first rows.
    pub fn is_numeric(&self, column: usize) -> bool {
        let mut values = self
            .rows
            .iter()
            .take(ROWS_THAT_DECIDE_TYPE)
            .map(|row| &row[column]);
        let first = values.find(|value| **value != QueryValue::Null);
        matches!(first, Some(QueryValue::Integer(_) | QueryValue::Real(_)))
    }

    pub(super) fn push(&mut self, row: Vec<QueryValue>, catalog: &Catalog) {
        self.targets.push(self.target_of(&row, catalog));
        self.rows.push(row);
    }

    fn target_of(&self, row: &[QueryValue], catalog: &Catalog) -> Option<RowTarget> {
        let integer_in = |name: &str| {
            let column = self
                .columns
                .iter()
                .position(|it| it.eq_ignore_ascii_case(name))?;
            match row[column] {
                QueryValue::Integer(number) => Some(number),
                _ => None,
            }
        };

        if let Some(id) = ID_COLUMNS.into_iter().find_map(integer_in)
            && let Some((row, position)) = catalog.locate(id)
        {
            return Some(RowTarget::Event(catalog.event_at(row, position)));
        }

        let start = integer_in("start_ns")?;
        let after_duration = || start.checked_add(integer_in("duration_ns")?);
        let end = integer_in("end_ns").or_else(after_duration);
        let span = Span::between(start, end.unwrap_or(start));
        span.is_plausible().then_some(RowTarget::Span(span))
    }
}
