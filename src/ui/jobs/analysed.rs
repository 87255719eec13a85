//! An analysis that can travel to a worker.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::analysis::Analysis;
use crate::workspace::Workspace;

/// Only the workspace is serialised. Analysing it again gives the same ids.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "Workspace", from = "Workspace")]
pub struct Analysed {
    workspace: Workspace,
    pub analysis: Arc<Analysis>,
}

impl From<Workspace> for Analysed {
    fn from(workspace: Workspace) -> Self {
        Self {
            analysis: Arc::new(workspace.analyse()),
            workspace,
        }
    }
}

impl From<Analysed> for Workspace {
    fn from(analysed: Analysed) -> Self {
        analysed.workspace
    }
}
