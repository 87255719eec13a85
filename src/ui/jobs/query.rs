//! Answering a query of the SQL tab.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use super::analysed::Analysed;
use crate::import::BrowserLimit;
use crate::model::Span;
use crate::platform::Job;
use crate::query::{QueryError, QueryResult, run_query};

/// The command line has no such limit.
const MOST_ROWS: usize = 100_000;

#[derive(Serialize, Deserialize)]
pub struct QueryJob {
    pub analysed: Analysed,
    pub range: Span,
    pub sql: String,
    #[serde(skip)]
    pub cancelled: Arc<AtomicBool>,
}

impl Job for QueryJob {
    const ACTIVITY: &'static str = "The query";

    type Output = Result<QueryResult, QueryError>;

    fn run(self) -> Self::Output {
        let is_cancelled = move || self.cancelled.load(Ordering::Relaxed);
        let analysis = self.analysed.analysis;
        run_query(analysis, self.range, &self.sql, MOST_ROWS, is_cancelled)
    }

    fn refusal_for_lack_of_memory(&self) -> Self::Output {
        let limit = BrowserLimit::Memory;
        let cause = format!("the query {limit}. Select a range, or use the gpulanes desktop app");
        Err(QueryError::Failed(cause))
    }
}
