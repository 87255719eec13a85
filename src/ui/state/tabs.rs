//! Which tab is open, and how the user has arranged the tabs' tables.

use crate::analysis::{Analysis, EventOrder, Grouping, OwnNeighbourKind};
use crate::model::LaneKey;
use crate::ui::action::TableAction;
use crate::ui::tab::Tab;
use crate::ui::table_choices::{
    Beside, CompareView, KernelOrder, NowColumn, RangeName, RangeOrder, RangesView, Sort,
};

#[derive(Clone)]
pub struct Tabs {
    pub open: Tab,
    /// Whether the user has chosen it for this trace.
    is_chosen: bool,

    pub process_sort: Sort<NowColumn>,
    pub kernel_sort: Sort<KernelOrder>,
    pub event_sort: Sort<EventOrder>,
    pub lists_gpu_events_only: bool,

    /// Absent until the user sorts, and then the trace decides.
    pub range_sort: Option<Sort<RangeOrder>>,
    pub ranges_view: RangesView,
    pub grouping: Grouping,
    /// Without one, the first row is broken down.
    pub chosen_range: Option<RangeName>,

    /// The lane of a process. Without one, the process with the slowest step shows.
    pub steps_of: Option<LaneKey>,
    beside: Option<Beside>,
    pub compare_view: CompareView,
}

impl Default for Tabs {
    fn default() -> Self {
        Self {
            open: Tab::default(),
            is_chosen: false,
            process_sort: Sort {
                by: NowColumn::Gpu,
                is_descending: false,
            },
            kernel_sort: Sort {
                by: KernelOrder::Total,
                is_descending: true,
            },
            event_sort: Sort {
                by: EventOrder::Start,
                is_descending: false,
            },
            lists_gpu_events_only: true,
            range_sort: None,
            ranges_view: RangesView::default(),
            grouping: Grouping::default(),
            chosen_range: None,
            steps_of: None,
            beside: None,
            compare_view: CompareView::default(),
        }
    }
}

impl Tabs {
    pub fn choose(&mut self, tab: Tab) {
        self.open = tab;
        self.is_chosen = true;
    }

    /// Opens the tab, unless the user has chosen one.
    pub fn suggest(&mut self, tab: Tab) {
        if !self.is_chosen {
            self.open = tab;
        }
    }

    /// Drops the choices that make sense for one trace only.
    pub fn forget_trace(&mut self) {
        self.is_chosen = false;
        self.range_sort = None;
        self.chosen_range = None;
        self.steps_of = None;
        self.beside = None;
    }

    pub fn beside(&self, analysis: &Analysis) -> Beside {
        match self.beside {
            Some(chosen) => chosen,
            None if analysis.has_shared_gpu() => Beside::Process,
            None => Beside::Own(OwnNeighbourKind::Stream),
        }
    }

    pub fn arrange(&mut self, action: TableAction) {
        match action {
            TableAction::SortProcesses(sort) => self.process_sort = sort,
            TableAction::SortKernels(sort) => self.kernel_sort = sort,
            TableAction::SortEvents(sort) => self.event_sort = sort,
            TableAction::ListGpuEventsOnly(only) => self.lists_gpu_events_only = only,
            TableAction::SortRanges(sort) => self.range_sort = Some(sort),
            TableAction::ViewRanges(view) => self.ranges_view = view,
            TableAction::GroupRanges(grouping) => self.grouping = grouping,
            TableAction::BreakDown(name) => self.chosen_range = Some(name),
            TableAction::ShowStepsOf(lane) => self.steps_of = Some(lane),
            TableAction::SetBeside(beside) => self.beside = Some(beside),
            TableAction::ViewComparison(view) => self.compare_view = view,
        }
    }
}
