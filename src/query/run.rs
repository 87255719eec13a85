//! Runs one query, which can read the tables and do nothing else.

use std::sync::Arc;

use rusqlite::config::DbConfig;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};
use rusqlite::limits::Limit;
use rusqlite::{Connection, ErrorCode};
use serde::{Deserialize, Serialize};

use super::catalog::Catalog;
use super::percentiles::add_percentiles;
use super::result::{QueryResult, QueryValue};
use super::virtual_table::add_tables;
use crate::analysis::Analysis;
use crate::model::Span;

/// SQLite asks whether to stop after each this many of its instructions. One may scan a whole table.
const INSTRUCTIONS_BETWEEN_CHECKS: i32 = 100;

const LONGEST_VALUE_BYTES: i32 = 64 << 20;

#[derive(Clone, Debug, PartialEq, thiserror::Error, Serialize, Deserialize)]
pub enum QueryError {
    #[error("the query is empty")]
    Empty,
    #[error("a query can only read. Start it with SELECT or WITH")]
    NotReadOnly,
    #[error("give one statement at a time")]
    SeveralStatements,
    #[error("the query was cancelled")]
    Cancelled,
    /// In SQLite's own words.
    #[error("{0}")]
    Failed(String),
}

impl From<rusqlite::Error> for QueryError {
    fn from(error: rusqlite::Error) -> Self {
        match (error.sqlite_error_code(), error) {
            (Some(ErrorCode::OperationInterrupted), _) => Self::Cancelled,
            (Some(ErrorCode::AuthorizationForStatementDenied), _) => Self::NotReadOnly,
            (_, rusqlite::Error::MultipleStatement) => Self::SeveralStatements,
            (_, rusqlite::Error::SqlInputError { msg, .. }) => Self::Failed(msg),
            (_, other) => Self::Failed(other.to_string()),
        }
    }
}

/// The tables hold what touches `range`. No more than `most_rows` are kept.
pub fn run_query(
    analysis: Arc<Analysis>,
    range: Span,
    sql: &str,
    most_rows: usize,
    is_cancelled: impl FnMut() -> bool + Send + 'static,
) -> Result<QueryResult, QueryError> {
    let catalog = Arc::new(Catalog::new(analysis, range));

    let mut connection = Connection::open_in_memory()?;
    add_tables(&connection, &catalog)?;
    add_percentiles(&connection)?;
    connection.set_limit(Limit::SQLITE_LIMIT_LENGTH, LONGEST_VALUE_BYTES)?;
    // Otherwise a misspelt column in double quotes would pass for a text.
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DQS_DML, false)?;
    connection.authorizer(Some(authorize))?;
    connection.progress_handler(INSTRUCTIONS_BETWEEN_CHECKS, Some(is_cancelled))?;

    let mut statement = connection.prepare(sql)?;
    if !statement.readonly() {
        return Err(QueryError::NotReadOnly);
    }
    let columns: Vec<_> = statement.column_names().map(String::from).collect();
    if columns.is_empty() {
        return Err(QueryError::Empty);
    }

    let mut result = QueryResult {
        columns,
        ..QueryResult::default()
    };
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        if result.rows.len() == most_rows {
            result.is_cut_short = true;
            break;
        }

        let mut values = Vec::new();
        for column in 0..result.columns.len() {
            values.push(QueryValue::from(row.get_ref(column)?));
        }
        result.push(values, &catalog);
    }
    Ok(result)
}

/// SQLite counts these statements as read-only, although they reach files or change settings.
fn authorize(context: AuthContext) -> Authorization {
    match context.action {
        AuthAction::Pragma {
            pragma_name: "table_info",
            ..
        } => Authorization::Allow,
        AuthAction::Attach { .. }
        | AuthAction::Detach { .. }
        | AuthAction::Pragma { .. }
        | AuthAction::Transaction { .. }
        | AuthAction::Savepoint { .. } => Authorization::Deny,
        _ => Authorization::Allow,
    }
}
