//! The result of an SQL query, for a terminal or as CSV or JSON.

use serde_json::json;

use super::table::{csv_table, text_cell, text_table_aligned};
use crate::query::{QueryResult, QueryValue};
use crate::text::printable;

pub fn query_text(result: &QueryResult) -> String {
    let header: Vec<_> = result.columns.iter().map(|it| printable(it)).collect();
    let header: Vec<&str> = header.iter().map(AsRef::as_ref).collect();

    let cells = |row: &Vec<QueryValue>| row.iter().map(QueryValue::to_string).collect();
    let rows = result.rows.iter().map(cells).collect();
    text_table_aligned(&header, |column| result.is_numeric(column), rows)
}

pub fn query_csv(result: &QueryResult) -> csv::Result<Vec<u8>> {
    let header: Vec<_> = result.columns.iter().map(|it| text_cell(it)).collect();
    let header: Vec<&str> = header.iter().map(String::as_str).collect();

    let cell = |value: &QueryValue| match value {
        QueryValue::Text(text) => text_cell(text),
        other => other.to_string(),
    };
    let rows = result.rows.iter().map(|row| row.iter().map(cell).collect());
    csv_table(&header, rows.collect())
}

/// A list with an object for each row, whose keys are in the order of the columns.
pub fn query_json(result: &QueryResult) -> String {
    let mut lines = Vec::new();

    for row in &result.rows {
        let mut members = Vec::new();
        for (column, value) in result.columns.iter().zip(row) {
            let value = match value {
                QueryValue::Null => json!(null),
                QueryValue::Integer(number) => json!(number),
                QueryValue::Real(number) => json!(number),
                QueryValue::Text(text) => json!(text),
            };
            members.push(format!("{}: {value}", json!(column)));
        }
        lines.push(format!("\n  {{{}}}", members.join(", ")));
    }
    format!("[{}\n]", lines.join(","))
}
