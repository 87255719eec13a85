//! Plain data that every other layer shares. It imports none of them.
//!
//! A [`Source`] is everything that one file or recording holds, and [`SourceBuilder`] is the one
//! way to make it. A source has [`Track`]s of events and sampled [`Counter`]s, and both keep their
//! times in [`Intervals`]. Sources never change: what the user adds is in [`Declarations`] and
//! [`LaneSettings`].
//!
//! The serde names of these types are the keys of the `.gpulanes` file, so they must not change.

mod argument_keys;
mod arguments;
mod arrangement;
mod builder;
mod categories;
mod chrome_metadata;
mod copy_memory;
mod counter;
mod coverage;
mod declarations;
mod direction;
mod event;
mod gpu;
mod hyperqueue;
mod ids;
mod intervals;
mod kernel_name;
mod kernel_spelling;
mod known_facts;
mod lane_settings;
mod log_column;
mod metadata;
mod min_max_tree;
mod mps;
mod names;
mod observed;
mod origin;
mod original_process;
mod parse_time;
mod part;
mod pattern;
pub mod plain_bytes;
mod process;
mod profiled_kernel;
mod references;
mod retime;
mod row;
mod row_packing;
mod samples;
mod signature;
mod sm_resources;
mod source;
mod spare_ids;
mod sweep;
mod tab;
mod time;
mod tournament;
mod track;
mod viewport;
mod warning;
mod warning_cause;
mod warning_kind;
mod zone;

pub use argument_keys::CommonKey;
pub use arguments::{
    Argument, ArgumentBuffer, ArgumentList, ArgumentReader, ArgumentTable, ArgumentsId,
    NO_ARGUMENTS, PackedArguments,
};
pub use arrangement::{Arrangement, SavedView};
pub use builder::{MOST_GPUS, SourceBuilder};
pub use categories::{Categories, CategoryId};
pub use chrome_metadata::{
    ChromeMetadata, ExportedNote, GAP_CATEGORY, NOTE_CATEGORY, is_exported_field,
};
pub use copy_memory::CopyMemories;
pub use counter::{BYTES_IN_MEBIBYTE, Counter, CounterInfo, CounterKind};
pub use coverage::{Coverage, Extract, Loss, LossScope};
pub use declarations::{ClockFit, Comparison, Declarations, MpsDeclaration, Start, Timing};
pub use direction::Direction;
pub use event::{Detail, EventKind, EventType, LaunchShape, copy_name, is_unified_memory_copy};
pub use gpu::{BusAddress, GpuInfo, is_same_host, normalize_uuid};
pub use hyperqueue::{
    HyperQueueTask, TASK_OUTCOME_KEY, TASK_REQUEST_KEY, TASK_VARIABLES, TaskOutcome, WorkerInfo,
};
pub(crate) use ids::define_id;
pub use ids::{
    CounterId, EventTypeId, PartitionId, SeenServerId, SourceGpuId, SourceProcessId, TrackId,
};
pub use intervals::{Intervals, for_each_edge, search_from};
pub use kernel_name::template_arguments;
pub use kernel_spelling::{KernelSpelling, Likeness};
pub use known_facts::{agreement, differ};
pub use lane_settings::{ColorBy, Density, LaneKey, LaneSettings, Note};
pub use log_column::{ColumnUse, LogColumn};
pub use metadata::{SourceMetadata, host_alias, is_host_alias};
pub use mps::{
    Evidence, MPS_PROCESS_NAME, MpsClues, MpsEvent, MpsRecord, MpsRole, ReducedSms, parse_cap,
    sms_under_cap,
};
pub use names::NameId;
pub use observed::{
    Observed, RemoteClock, SeenClient, SeenMembership, SeenOutsideReason, SeenProcess, SeenServer,
    SmPartition, Witness,
};
pub use original_process::OriginalProcess;
pub use parse_time::{parse_duration, parse_scaled};
pub use part::{DEFAULT_MOST_RECORDS, MOST_RECORDS_AT_ONCE, OverviewSteps, cut_into_pieces};
pub use pattern::pattern;
pub use process::ProcessInfo;
pub use profiled_kernel::{
    Extent, KernelMetrics, MetricRange, ProfiledGpu, ProfiledKernel, ProfiledLaunch,
};
pub use references::{CounterRef, EventRef, GpuRef, ProcessKey, SourceId, StreamRef, TrackRef};
pub use row::{NO_CORRELATION, Row, RowEvent};
pub use row_packing::packed_rows;
pub use samples::NEARBY_SAMPLES;
pub use signature::demangled;
pub use sm_resources::SmResources;
pub use source::{
    CHROME_JSON_FORMAT, LargeSource, NSYS_REPORT_FORMAT, ONNX_RUNTIME_FORMAT, Part,
    RECORDING_FORMAT, SIMULATION_FORMAT, STANDARD_INPUT, Source,
};
pub use spare_ids::SpareIds;
pub use sweep::{
    DEFAULT_REPEATS, MOST_SWEPT_COMMANDS, RunFailure, RunKey, Setting, Sweep, SweepPlan, SweepRun,
    cap_sets_text, command_letter, default_caps, joined_caps, parse_cap_sets,
};
pub use tab::Tab;
pub use time::{
    Clock, DAY, EARLIEST_EPOCH_TIME, HOUR, MICROSECOND, MILLISECOND, MINUTE, Ns, SECOND, Span,
    TIME_LIMIT, is_plausible,
};
pub use track::{HIDDEN_PID, RangeKind, Stream, Track, TrackKey, TrackKind};
pub use viewport::Viewport;
pub use warning::{Warning, Warnings};
pub(crate) use warning_cause::ModelWarning;
pub use warning_cause::WarningCause;
pub use warning_kind::WarningKind;
pub use zone::Zone;
