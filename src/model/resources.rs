//! What an SM has, and what a thread block takes of it.

use super::LaunchShape;

const WARP_THREADS: u32 = 32;
/// An SM's 65,536 registers lie in four parts, and a warp takes a multiple of 256 from one part.
const REGISTER_PARTS: u32 = 4;
const REGISTERS_IN_PART: u32 = 16_384;
const REGISTER_UNIT: u32 = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SmResources {
    pub blocks: u32,
    pub warps: u32,
    pub registers: u32,
    pub shared_bytes: u32,
}

impl SmResources {
    pub fn of_sm(capability: (u32, u32)) -> Option<Self> {
        let (threads, blocks, shared_kib) = match capability {
            (7, 0) => (2_048, 32, 96),
            (7, 5) => (1_024, 16, 64),
            (8, 0) => (2_048, 32, 164),
            (8, 6) => (1_536, 16, 100),
            (8, 7) => (1_536, 16, 164),
            (8, 9) | (12, 0 | 1) => (1_536, 24, 100),
            (9, 0) | (10, 0 | 3) => (2_048, 32, 228),
            (11, 0) => (1_536, 24, 228),
            _ => return None,
        };
        let registers = REGISTER_PARTS * REGISTERS_IN_PART;
        Some(Self {
            blocks,
            warps: threads / WARP_THREADS,
            registers,
            shared_bytes: shared_kib * 1_024,
        })
    }

    pub fn of_block(shape: LaunchShape, capability: (u32, u32)) -> Option<Self> {
        let (shared_unit, reserved) = if capability.0 >= 8 {
            (128, 1_024)
        } else {
            (256, 0)
        };
        let warps = u32::try_from(shape.threads())
            .ok()
            .filter(|&threads| threads > 0)?
            .div_ceil(WARP_THREADS);
        let asked = shape
            .registers?
            .checked_mul(WARP_THREADS)?
            .checked_next_multiple_of(REGISTER_UNIT)?;
        // The rest of a part, too small for another warp, is shared out among the warps that fit.
        let taken = REGISTERS_IN_PART
            .checked_div(asked)
            .map_or(Some(0), |fit| REGISTERS_IN_PART.checked_div(fit))?;
        let shared_bytes = shape
            .shared_bytes?
            .checked_add(reserved)?
            .checked_next_multiple_of(shared_unit)?;
        Some(Self {
            blocks: 1,
            warps,
            registers: taken.checked_mul(warps)?,
            shared_bytes,
        })
    }

    /// How many such blocks fit in these resources.
    pub fn room_for(self, block: Self) -> u32 {
        if self.warps < block.warps || self.registers < block.registers {
            return 0;
        }
        let fit = |free: u32, need| free.checked_div(need).unwrap_or(u32::MAX);
        let by_memory =
            fit(self.registers, block.registers).min(fit(self.shared_bytes, block.shared_bytes));
        self.blocks.min(fit(self.warps, block.warps)).min(by_memory)
    }

    /// With that many blocks' worth more, or less if negative.
    pub fn plus(self, block: Self, count: i32) -> Self {
        let add = |free: u32, need: u32| free.saturating_add_signed(need as i32 * count);
        Self {
            blocks: add(self.blocks, block.blocks),
            warps: add(self.warps, block.warps),
            registers: add(self.registers, block.registers),
            shared_bytes: add(self.shared_bytes, block.shared_bytes),
        }
    }
}
