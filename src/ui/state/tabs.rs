//! Which tab is open, and how the user has arranged the tabs' tables.

use crate::analysis::EventOrder;
use crate::ui::tab::{KernelOrder, Sort, Tab};

pub struct Tabs {
    pub open: Tab,
    pub kernel_sort: Sort<KernelOrder>,
    pub event_sort: Sort<EventOrder>,
    pub lists_gpu_events_only: bool,
}

impl Default for Tabs {
    fn default() -> Self {
        Self {
            open: Tab::default(),
            kernel_sort: Sort {
                by: KernelOrder::Total,
                is_descending: true,
            },
            event_sort: Sort {
                by: EventOrder::Start,
                is_descending: false,
            },
            lists_gpu_events_only: true,
        }
    }
}
