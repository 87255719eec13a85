//! Plain data that every other layer shares. It imports none of them.

mod arrangement;
mod builder;
mod chrome_metadata;
mod counter;
mod coverage;
mod declarations;
mod device;
mod event;
mod ids;
mod intervals;
mod mps;
mod names;
mod observed;
mod resources;
mod retime;
mod row;
mod row_packing;
mod source;
mod time;
mod tournament;
mod track;
mod view;
mod warning;

pub use arrangement::{Arrangement, SavedView};
pub use builder::{EARLIEST_TIME, MOST_GPUS, SourceBuilder, is_plausible};
pub use chrome_metadata::ChromeMetadata;
pub use counter::{Counter, CounterInfo, CounterKind};
pub use coverage::{Coverage, Extract, Loss, LossScope, OriginalProcess};
pub use declarations::{Comparison, Declarations, MpsDeclaration, Start, Timing, Zone};
pub use device::{BusAddress, GpuInfo, ProcessInfo, normalize_uuid};
pub use event::{Detail, EventKind, EventType, LaunchShape, copy_name};
pub(crate) use ids::define_id;
pub use ids::{
    CounterId, EventTypeId, PartitionId, SeenServerId, SourceGpuId, SourceProcessId, TrackId,
};
pub use intervals::{Intervals, search_from};
pub use mps::{
    Evidence, MPS_PROCESS_NAME, MpsClues, MpsEvent, MpsRecord, MpsRole, ReducedSms, parse_cap,
    sms_under_cap,
};
pub use names::{NameId, Names, template_arguments};
pub use observed::{
    MpsStanding, Observed, RemoteClock, SeenClient, SeenProcess, SeenServer, SmPartition, Witness,
};
pub use resources::SmResources;
pub use row::{Row, RowEvent};
pub use source::{
    Clock, CounterRef, EventRef, GpuRef, ProcessKey, RECORDING_FORMAT, SIMULATION_FORMAT, Source,
    SourceId, TrackRef,
};
pub use time::{
    HOUR, MILLISECOND, MINUTE, Ns, SECOND, Span, TIME_LIMIT, parse_duration, parse_scaled,
};
pub use tournament::Tournament;
pub use track::{RangeKind, Stream, Track, TrackKey, TrackKind};
pub use view::{LaneKey, LaneSettings, Note, Viewport};
pub use warning::{Warning, WarningCause, WarningKind, Warnings};
