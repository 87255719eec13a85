//! Checks how much device memory a process takes, and may take.

use super::data::MemoryUse;
use crate::simulate::fault::{Fault, KeyPath};
use crate::simulate::scenario::Process;

const MOST_GIB: f64 = 1_024.0;

pub fn checked_memory(process: &Process, place: &KeyPath) -> Result<MemoryUse, Fault> {
    let sizes = [
        ("memory_gib", process.memory_gib),
        ("growth_gib", process.growth_gib),
        ("memory_limit_gib", process.memory_limit_gib),
    ];
    for (key, size) in sizes {
        let is_sound = size.is_none_or(|size| (0.0..=MOST_GIB).contains(&size));
        place.require(key, is_sound, "from 0 to 1,024")?;
    }

    Ok(MemoryUse {
        first_gib: process.memory_gib.unwrap_or(0.0),
        growth_gib: process.growth_gib.unwrap_or(0.0),
        limit_gib: process.memory_limit_gib,
    })
}
