//! Plain data that every other layer shares. It imports none of them.

mod arrangement;
mod builder;
mod counter;
mod coverage;
mod declarations;
mod device;
mod earliest;
mod event;
mod intervals;
mod mps;
mod names;
mod observed;
mod options;
mod outline;
mod pending;
mod resources;
mod retime;
mod source;
pub mod text;
mod time;
mod track;
mod view;
mod warning;

pub use arrangement::{Arrangement, SavedView};
pub use builder::{EARLIEST_TIME, MOST_GPUS, SourceBuilder, is_plausible};
pub use counter::{Counter, CounterInfo, CounterKind};
pub use coverage::{Coverage, Extract, Loss, LossScope, OriginalProcess};
pub use declarations::{Comparison, Declarations, MpsDeclaration, Start, Timing, Zone};
pub use device::{BusAddress, GpuInfo, ProcessInfo, normalize_uuid};
pub use earliest::Earliest;
pub use event::{Detail, EventKind, EventType, EventTypeId, LaunchShape, copy_name};
pub use intervals::{Intervals, search_from};
pub use mps::{
    Evidence, MPS_PROCESS_NAME, MpsClues, MpsEvent, MpsRecord, MpsRole, ReducedSms, sms_under_cap,
};
pub use names::{NameId, Names, template_arguments};
pub use observed::{
    MpsStanding, Observed, RemoteClock, SeenClient, SeenProcess, SeenServer, SmPartition, Witness,
};
pub use options::{Options, parse_cap};
pub use outline::Outline;
pub use resources::SmResources;
pub use source::{
    Clock, EventRef, GpuRef, ProcessKey, RECORDING_FORMAT, SIMULATION_FORMAT, Source, SourceId,
    TrackRef,
};
pub use time::{
    HOUR, MILLISECOND, MINUTE, Ns, SECOND, Span, TIME_LIMIT, parse_duration, parse_scaled,
};
pub use track::{RangeKind, Row, Stream, Track, TrackKey, TrackKind};
pub use view::{LaneKey, LaneSettings, Note, Viewport};
pub use warning::{Warning, WarningKind, Warnings};
