//! Positions in lists. Each has a type of its own, so that it cannot index the wrong list.
//!
//! The ids here count within one source. Those of the timeline are in `harmonize/ids.rs`.

/// Defines the key type of a `TiVec`. Files store it as a bare number.
macro_rules! define_id {
    ($(#[$attribute:meta])* $name:ident($integer:ty)) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(transparent)]
        // The conversion into `usize` makes the compiler take it for a part of the public API.
        #[allow(unnameable_types)]
        pub struct $name($integer);

        // Not every id needs each of these.
        #[allow(dead_code)]
        impl $name {
            pub const FIRST: Self = Self(0);

            pub const fn new(index: usize) -> Self {
                Self(index as $integer)
            }

            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self::new(index)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.index()
            }
        }
    };
}

pub(crate) use define_id;

define_id! {
    /// One of a source's GPUs. Another source may describe the same card under another id.
    SourceGpuId(usize)
}

define_id! {
    /// One of a source's processes.
    SourceProcessId(usize)
}

define_id! {
    /// One of a source's tracks.
    TrackId(u32)
}

define_id! {
    /// One of a source's counters.
    CounterId(usize)
}

define_id! {
    /// One of a source's event types.
    #[derive(bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(transparent)]
    EventTypeId(u32)
}

define_id! {
    /// One of the MPS servers that a recording saw.
    SeenServerId(usize)
}

define_id! {
    /// One of the static SM partitions that a recording saw.
    PartitionId(usize)
}
