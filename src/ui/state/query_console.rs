//! The text of the SQL tab, the query that is running, and the last answer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::figures::Computed;
use crate::analysis::Analysis;
use crate::model::Span;
use crate::query::{EXAMPLES, QueryError, QueryResult};
use crate::ui::background::{Background, Panicked, Task};
use crate::ui::jobs::{Analysed, QueryJob};

pub type QueryAnswer = Result<Arc<Computed<QueryResult>>, QueryError>;

pub struct QueryConsole {
    pub text: String,
    running: Option<RunningQuery>,
    answer: Option<QueryAnswer>,
}

struct RunningQuery {
    analysis: Arc<Analysis>,
    task: Task<Result<QueryResult, QueryError>>,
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
    pub fn run(&mut self, background: &Background, analysed: Analysed, range: Span) {
        let analysis = analysed.analysis.clone();
        let cancelled = Arc::new(AtomicBool::new(false));
        let job = QueryJob {
            analysed,
            range,
            sql: self.text.clone(),
            cancelled: cancelled.clone(),
        };

        let task = background
            .start_job(job)
            .on_cancel(move || cancelled.store(true, Ordering::Relaxed));
        self.running = Some(RunningQuery { analysis, task });
    }

    pub fn cancel(&mut self) {
        if self.running.take().is_some() {
            self.answer = Some(Err(QueryError::Cancelled));
        }
    }

    pub fn poll(&mut self) {
        let Some(running) = &mut self.running else {
            return;
        };
        let Some(outcome) = running.task.poll() else {
            return;
        };

        let analysis = running.analysis.clone();
        self.running = None;
        self.answer = match outcome {
            Ok(Ok(value)) => Some(Ok(Arc::new(Computed { analysis, value }))),
            Ok(Err(error)) => Some(Err(error)),
            Err(Panicked) => None,
        };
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
