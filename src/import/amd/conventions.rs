//! Turns AMD's ways of describing launches and copies into those of the other formats.

use crate::import::event_detail::triple;
use crate::model::{Detail, LaunchShape};

/// The shape of a launch. AMD's grids count work-items, where CUDA's count blocks.
pub fn launch_detail(
    work_items: [Option<u32>; 3],
    workgroup: [Option<u32>; 3],
    shared_bytes: Option<u32>,
) -> Detail {
    let (Some(work_items), Some(block)) = (triple(work_items), triple(workgroup)) else {
        return Detail::None;
    };
    if block.contains(&0) {
        return Detail::None;
    }

    Detail::Launch(LaunchShape {
        grid: std::array::from_fn(|axis| work_items[axis].div_ceil(block[axis])),
        block,
        registers: None,
        shared_bytes,
    })
}

/// Turns `MEMORY_COPY_HOST_TO_DEVICE` into `Host to device`.
pub fn name_of_copy(direction: &str) -> String {
    let direction = direction.trim_start_matches("MEMORY_COPY_");
    let mut name = direction.replace('_', " ");

    let first_letter_bytes = name.chars().next().map_or(0, char::len_utf8);
    name[first_letter_bytes..].make_ascii_lowercase();
    name
}
