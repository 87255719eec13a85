//! The text of the SQL tab, the query that is running, and the last answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::figures::Computed;
use crate::analysis::Analysis;
use crate::model::Span;
use crate::query::{EXAMPLES, QueryError, QueryResult, run_query};
use crate::ui::background::{Background, Task, take_finished};

/// The command line has no such limit.
const MOST_ROWS: usize = 100_000;

pub type QueryAnswer = Result<Arc<Computed<QueryResult>>, QueryError>;

pub struct QueryConsole {
    pub text: String,
    running: Option<Task<QueryAnswer>>,
    answer: Option<QueryAnswer>,
}

impl Default for QueryConsole {
    fn default() -> Self {
        Self {
            text: EXAMPLES[0].sql.to_owned(),
            running: None,
            answer: None,
        }
    }
}

impl QueryConsole {
    /// A query that is still running is cancelled.
    pub fn run(&mut self, background: &Background, analysis: Arc<Analysis>, range: Span) {
        let sql = self.text.clone();
        let cancelled = Arc::new(AtomicBool::new(false));
        let seen_by_task = cancelled.clone();

        let task = background.start("The query", move || {
            let is_cancelled = move || seen_by_task.load(Ordering::Relaxed);
            let value = run_query(analysis.clone(), range, &sql, MOST_ROWS, is_cancelled)?;
            Ok(Arc::new(Computed { analysis, value }))
        });
        self.running = Some(task.on_cancel(move || cancelled.store(true, Ordering::Relaxed)));
    }

    pub fn cancel(&mut self) {
        if self.running.take().is_some() {
            self.answer = Some(Err(QueryError::Cancelled));
        }
    }

    pub fn poll(&mut self) {
        if let Some(outcome) = take_finished(&mut self.running) {
            self.answer = outcome.ok();
        }
    }

    /// The text stays, to be run on the next trace.
    pub fn forget_answer(&mut self) {
        self.running = None;
        self.answer = None;
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn answer(&self) -> Option<&QueryAnswer> {
        self.answer.as_ref()
    }
}
