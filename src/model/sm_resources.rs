//! What an SM has, and what a thread block takes of it. These decide how many blocks run at once.

use super::event::LaunchShape;

const WARP_THREADS: u32 = 32;

// An SM's 65,536 registers lie in four parts, and a warp takes a multiple of 256 from one part.
const REGISTER_PARTS: u32 = 4;
const REGISTERS_IN_PART: u32 = 16_384;
const REGISTER_UNIT: u32 = 256;

const KIB: u32 = 1_024;
/// The major compute capability of Ampere, which changed how shared memory is handed out.
const AMPERE: u32 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SmResources {
    pub blocks: u32,
    pub warps: u32,
    pub registers: u32,
    pub shared_bytes: u32,
}

impl SmResources {
    /// What an empty SM has, if its compute capability is a known one.
    pub fn of_sm(capability: (u32, u32)) -> Option<Self> {
        let sm = |threads: u32, blocks: u32, shared_kib: u32| Self {
            blocks,
            warps: threads / WARP_THREADS,
            registers: REGISTER_PARTS * REGISTERS_IN_PART,
            shared_bytes: shared_kib * KIB,
        };

        match capability {
            (7, 0) => Some(sm(2_048, 32, 96)),
            (7, 5) => Some(sm(1_024, 16, 64)),
            (8, 0) => Some(sm(2_048, 32, 164)),
            (8, 6) => Some(sm(1_536, 16, 100)),
            (8, 7) => Some(sm(1_536, 16, 164)),
            (8, 9) | (12, 0 | 1) => Some(sm(1_536, 24, 100)),
            (9, 0) | (10, 0 | 3) => Some(sm(2_048, 32, 228)),
            (11, 0) => Some(sm(1_536, 24, 228)),
            _ => None,
        }
    }

    /// What one block of a kernel takes, unless its shape is incomplete or impossible.
    pub fn of_block(shape: LaunchShape, capability: (u32, u32)) -> Option<Self> {
        let threads = u32::try_from(shape.threads()).ok()?;
        if threads == 0 {
            return None;
        }

        let warps = threads.div_ceil(WARP_THREADS);
        let (major, _) = capability;
        Some(Self {
            blocks: 1,
            warps,
            registers: registers_of_warp(shape.registers?)?.checked_mul(warps)?,
            shared_bytes: shared_bytes_of_block(shape.shared_bytes?, major)?,
        })
    }

    /// How many such blocks fit in these resources.
    pub fn room_for(self, block: Self) -> u32 {
        // A full SM is the usual case in a simulation, and this spares it the divisions.
        if self.warps < block.warps || self.registers < block.registers {
            return 0;
        }

        let fitting = |free: u32, needed: u32| free.checked_div(needed).unwrap_or(u32::MAX);
        let by_warps = fitting(self.warps, block.warps);
        let by_registers = fitting(self.registers, block.registers);
        let by_shared_memory = fitting(self.shared_bytes, block.shared_bytes);
        self.blocks
            .min(by_warps)
            .min(by_registers)
            .min(by_shared_memory)
    }

    /// With `count` blocks' worth more, or less if `count` is negative.
    pub fn plus(self, block: Self, count: i32) -> Self {
        let add = |free: u32, needed: u32| free.saturating_add_signed(needed as i32 * count);

        Self {
            blocks: add(self.blocks, block.blocks),
            warps: add(self.warps, block.warps),
            registers: add(self.registers, block.registers),
            shared_bytes: add(self.shared_bytes, block.shared_bytes),
        }
    }
}

fn registers_of_warp(registers_of_thread: u32) -> Option<u32> {
    let asked = registers_of_thread.checked_mul(WARP_THREADS)?;
    let granted = asked.checked_next_multiple_of(REGISTER_UNIT)?;
    if granted == 0 {
        return Some(0);
    }

    // The rest of a part, too small for another warp, is shared out among the warps that fit.
    let warps_in_part = REGISTERS_IN_PART / granted;
    REGISTERS_IN_PART.checked_div(warps_in_part)
}

/// Shared memory is handed out in whole units. From Ampere on, CUDA reserves some in each block.
fn shared_bytes_of_block(asked: u32, major_capability: u32) -> Option<u32> {
    let unit = if major_capability >= AMPERE { 128 } else { 256 };
    let reserved = if major_capability >= AMPERE { KIB } else { 0 };
    asked.checked_add(reserved)?.checked_next_multiple_of(unit)
}
