//! The tabs under the timeline, and the orders that their tables can have.

/// Lesson files name a tab in lower case.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tab {
    #[default]
    Sharing,
    Kernels,
    Events,
    Sources,
    Notes,
    Neighbours,
    Compare,
    Playground,
}

/// The column that a table is sorted by, and the direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort<Column> {
    pub by: Column,
    pub is_descending: bool,
}

/// A column of the Kernels tab.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelOrder {
    Name,
    Process,
    Count,
    Total,
    Min,
    Median,
    P99,
    Max,
}
