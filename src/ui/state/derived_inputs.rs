//! All that the panels' figures depend on, and the keys that say when one is out of date.

use std::sync::Arc;

use super::document::Revision;
use super::figures::Computed;
use super::selection::Selection;
use super::tabs::Tabs;
use crate::analysis::Analysis;
use crate::model::Span;
use crate::ui::tab::Tab;

pub struct DerivedInputs<'a> {
    pub analysis: Arc<Analysis>,
    pub revision: Revision,
    pub selection: &'a Selection,
    pub tabs: &'a Tabs,
    pub shows_tabs: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub struct RangeKey {
    pub revision: Revision,
    pub range: Option<Span>,
}

#[derive(Clone, PartialEq)]
pub struct TableKey {
    pub range: RangeKey,
    pub query: String,
}

impl DerivedInputs<'_> {
    pub(super) fn shows(&self, tab: Tab) -> bool {
        self.shows_tabs && self.tabs.open == tab
    }

    pub(super) fn range_key(&self) -> RangeKey {
        RangeKey {
            revision: self.revision,
            range: self.selection.range(),
        }
    }

    pub(super) fn table_key(&self) -> TableKey {
        TableKey {
            range: self.range_key(),
            query: self.selection.query().to_owned(),
        }
    }

    /// The work of a task that computes a figure of the analysis and the selected time.
    pub(super) fn work<T, Compute: FnOnce(&Analysis, Span) -> T>(
        &self,
        compute: Compute,
    ) -> impl FnOnce() -> Computed<T> + use<T, Compute> {
        let analysis = self.analysis.clone();
        let span = self.selection.range_or_all(&analysis.timeline);

        move || Computed {
            value: compute(&analysis, span),
            analysis,
        }
    }
}
