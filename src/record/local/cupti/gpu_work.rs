//! Reads the fields of CUPTI's records of work on the GPU: kernels, copies and memsets.

use crate::model::{ArgumentBuffer, CopyMemories, EventKind, LaunchShape, copy_name};
use crate::record::local::agent::layout::{CuptiRecord, copy, kernel, memset, peer_copy};

/// The byte offsets of the fields that all these records have, each kind in its own places.
#[derive(Clone, Copy)]
pub struct WorkOffsets {
    pub start: usize,
    pub end: usize,
    pub device: usize,
    pub context: usize,
    pub stream: usize,
    pub correlation: usize,
}

macro_rules! offsets_in {
    ($layout:ident) => {
        WorkOffsets {
            start: $layout::START,
            end: $layout::END,
            device: $layout::DEVICE,
            context: $layout::CONTEXT,
            stream: $layout::STREAM,
            correlation: $layout::CORRELATION,
        }
    };
}

impl WorkOffsets {
    /// Gives nothing for a record that is not of work on the GPU.
    pub fn of(record: CuptiRecord) -> Option<Self> {
        match record.kind()? {
            kernel::KIND => Some(offsets_in!(kernel)),
            copy::KIND => Some(offsets_in!(copy)),
            memset::KIND => Some(offsets_in!(memset)),
            peer_copy::KIND => Some(offsets_in!(peer_copy)),
            _ => None,
        }
    }
}

/// The number, within its process, of the device that the work ran on.
pub fn device_of(record: CuptiRecord) -> Option<u32> {
    record.u32(WorkOffsets::of(record)?.device)
}

pub fn launch_shape(record: CuptiRecord) -> Option<LaunchShape> {
    let dimensions = |x, y, z| Some([record.u32(x)?, record.u32(y)?, record.u32(z)?]);
    let static_shared = record.u32(kernel::STATIC_SHARED)?;
    let dynamic_shared = record.u32(kernel::DYNAMIC_SHARED)?;

    Some(LaunchShape {
        grid: dimensions(kernel::GRID_X, kernel::GRID_Y, kernel::GRID_Z)?,
        block: dimensions(kernel::BLOCK_X, kernel::BLOCK_Y, kernel::BLOCK_Z)?,
        registers: record.u16(kernel::REGISTERS).map(u32::from),
        shared_bytes: static_shared.checked_add(dynamic_shared),
    })
}

/// The kinds of memory of a copy. Other work has none.
pub fn arguments_of(record: CuptiRecord) -> ArgumentBuffer {
    let (source, destination) = match record.kind() {
        Some(copy::KIND) => (copy::SOURCE_MEMORY, copy::DESTINATION_MEMORY),
        Some(peer_copy::KIND) => (peer_copy::SOURCE_MEMORY, peer_copy::DESTINATION_MEMORY),
        _ => return ArgumentBuffer::default(),
    };

    let kind_at = |offset| record.u8(offset).map(u32::from);
    CopyMemories::from_cupti(kind_at(source), kind_at(destination)).to_arguments()
}

/// A copy or a memset.
pub struct CuptiTransfer {
    pub kind: EventKind,
    pub name: &'static str,
    pub bytes: u64,
}

impl CuptiTransfer {
    pub fn read(record: CuptiRecord) -> Option<Self> {
        match record.kind()? {
            copy::KIND => Self::read_copy(record, copy::DIRECTION, copy::BYTES),
            peer_copy::KIND => Self::read_copy(record, peer_copy::DIRECTION, peer_copy::BYTES),
            memset::KIND => Some(Self {
                kind: EventKind::Memset,
                name: "Memset",
                bytes: record.u64(memset::BYTES)?,
            }),
            _ => None,
        }
    }

    fn read_copy(
        record: CuptiRecord,
        direction_offset: usize,
        bytes_offset: usize,
    ) -> Option<Self> {
        Some(Self {
            kind: EventKind::Copy,
            name: copy_name(record.u8(direction_offset)?.into()),
            bytes: record.u64(bytes_offset)?,
        })
    }
}
