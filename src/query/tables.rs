//! The tables and their columns. Queries rely on these names, so they are only ever added to.

use strum::{IntoStaticStr, VariantArray};

use crate::model::EventKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
#[allow(unnameable_types)]
pub enum Table {
    Kernels,
    Graphs,
    Copies,
    Memsets,
    Calls,
    Ranges,
    Arguments,
    Samples,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[allow(unnameable_types)]
pub enum Column {
    Id,
    Name,
    StartNs,
    EndNs,
    DurationNs,
    Pid,
    Process,
    Rank,
    Source,
    Gpu,
    GpuIndex,
    Stream,
    Correlation,
    CallId,
    RangeId,
    ShortName,
    Category,
    GridX,
    GridY,
    GridZ,
    BlockX,
    BlockY,
    BlockZ,
    Registers,
    SharedBytes,
    Bytes,
    Thread,
    Kind,
    Depth,
    EventId,
    Key,
    Value,
    Unit,
}

const TIMES: &[Column] = &[Column::StartNs, Column::EndNs, Column::DurationNs];
const OWNER: &[Column] = &[Column::Pid, Column::Process, Column::Rank, Column::Source];
const GPU: &[Column] = &[Column::Gpu, Column::GpuIndex];
const LAUNCH: &[Column] = &[
    Column::Stream,
    Column::Correlation,
    Column::CallId,
    Column::RangeId,
];
const KERNEL: &[Column] = &[Column::ShortName, Column::Category];
const SHAPE: &[Column] = &[
    Column::GridX,
    Column::GridY,
    Column::GridZ,
    Column::BlockX,
    Column::BlockY,
    Column::BlockZ,
    Column::Registers,
    Column::SharedBytes,
];

impl Table {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn columns(self) -> Vec<Column> {
        let event = &[Column::Id, Column::Name][..];
        let parts: &[&[Column]] = match self {
            Self::Kernels => &[event, KERNEL, TIMES, OWNER, GPU, LAUNCH, SHAPE],
            Self::Graphs => &[event, TIMES, OWNER, GPU, LAUNCH],
            Self::Copies | Self::Memsets => &[event, TIMES, OWNER, GPU, LAUNCH, &[Column::Bytes]],
            Self::Calls => &[
                event,
                TIMES,
                OWNER,
                &[Column::Thread, Column::Correlation, Column::RangeId],
            ],
            Self::Ranges => &[
                event,
                TIMES,
                OWNER,
                &[Column::Thread, Column::Kind, Column::Depth],
            ],
            Self::Arguments => &[&[Column::EventId, Column::Key, Column::Value]],
            Self::Samples => &[
                &[Column::Name, Column::Value, Column::Unit],
                TIMES,
                OWNER,
                GPU,
            ],
        };
        parts.concat()
    }

    /// The kind of event that its rows are.
    pub fn event_kind(self) -> Option<EventKind> {
        match self {
            Self::Kernels => Some(EventKind::Kernel),
            Self::Graphs => Some(EventKind::Graph),
            Self::Copies => Some(EventKind::Copy),
            Self::Memsets => Some(EventKind::Memset),
            Self::Calls => Some(EventKind::Call),
            Self::Ranges => Some(EventKind::Range),
            Self::Arguments | Self::Samples => None,
        }
    }
}

impl Column {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// With a type, SQLite finds `pid = '7'` true as it would in any other table.
    pub fn sql_type(self) -> &'static str {
        match self {
            Self::Name
            | Self::Process
            | Self::Source
            | Self::Gpu
            | Self::ShortName
            | Self::Category
            | Self::Kind
            | Self::Key
            | Self::Unit => "TEXT",
            Self::Value => "NUMERIC",
            _ => "INTEGER",
        }
    }
}

/// A line for each table, such as `arguments(event_id, key, value)`.
pub fn schema_text() -> String {
    let mut lines = Vec::new();
    for table in Table::VARIANTS {
        let columns: Vec<_> = table.columns().into_iter().map(Column::name).collect();
        lines.push(format!("{}({})", table.name(), columns.join(", ")));
    }
    lines.join("\n")
}
