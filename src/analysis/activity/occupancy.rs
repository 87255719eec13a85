//! How many SMs a kernel could use, estimated from its launch shape and the limits of one SM.

use crate::model::{GpuInfo, LaunchShape, SmResources};

/// The fewest and the most SMs that a kernel's blocks could take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SmDemand {
    /// With every SM as full as it can be.
    pub packed: u16,
    /// With one block on each SM, as the hardware prefers.
    pub spread: u16,
}

impl SmDemand {
    /// Absent where the shape, the GPU's size or its generation's limits are not known.
    pub fn of(shape: LaunchShape, gpu: &GpuInfo) -> Option<Self> {
        // The limits are those of NVIDIA's GPUs.
        if gpu.is_amd() {
            return None;
        }

        let sm_count = u16::try_from(gpu.sm_count?).ok()?;
        let per_sm = blocks_per_sm(shape, gpu.capability?)?;
        let blocks = shape.blocks();
        if blocks == 0 {
            return None;
        }

        let at_most_all = |sms: u64| sms.min(sm_count.into()) as u16;
        Some(Self {
            packed: at_most_all(blocks.div_ceil(per_sm)),
            spread: at_most_all(blocks),
        })
    }
}

fn blocks_per_sm(shape: LaunchShape, capability: (u32, u32)) -> Option<u64> {
    let sm = SmResources::of_sm(capability)?;
    let block = SmResources::of_block(shape, capability)?;

    match sm.room_for(block) {
        // A block that cannot fit did not run, so its numbers are wrong.
        0 => None,
        blocks => Some(blocks.into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_block(threads: u32, registers: u32, shared_bytes: u32) -> LaunchShape {
        LaunchShape {
            grid: [1, 1, 1],
            block: [threads, 1, 1],
            registers: Some(registers),
            shared_bytes: Some(shared_bytes),
        }
    }

    fn a100() -> GpuInfo {
        GpuInfo {
            sm_count: Some(108),
            capability: Some((8, 0)),
            ..GpuInfo::default()
        }
    }

    /// The values are those that NVIDIA's `cuda_occupancy.h` computes.
    #[test]
    fn blocks_per_sm_are_those_of_nvidias_calculator() {
        let shapes = [
            one_block(256, 32, 0),
            one_block(256, 65, 0),
            one_block(128, 32, 16_384),
            one_block(32, 16, 0),
        ];

        for (capabilities, expected) in [
            (&[(7, 0)][..], [8, 3, 6, 32]),
            (&[(7, 5)], [4, 3, 4, 16]),
            (&[(8, 0)], [8, 3, 9, 32]),
            (&[(8, 6)], [6, 3, 5, 16]),
            (&[(8, 7)], [6, 3, 9, 16]),
            (&[(8, 9), (12, 0), (12, 1)], [6, 3, 5, 24]),
            (&[(9, 0), (10, 0), (10, 3)], [8, 3, 13, 32]),
            (&[(11, 0)], [6, 3, 12, 24]),
        ] {
            for &capability in capabilities {
                let blocks = shapes.map(|shape| blocks_per_sm(shape, capability));
                assert_eq!(blocks, expected.map(Some), "{capability:?}");
            }
        }
    }

    #[test]
    fn registers_limit_whole_warps_in_each_quarter_of_an_sm() {
        for warps in 1..=32_u32 {
            for registers in 1..=255_u32 {
                let warps_in_quarter = 16_384 / (32 * registers).next_multiple_of(256);
                let expected = (4 * warps_in_quarter / warps).min(64 / warps).min(32);

                let blocks = blocks_per_sm(one_block(32 * warps, registers, 0), (8, 0));
                assert_eq!(blocks.unwrap_or(0), u64::from(expected));
            }
        }
    }

    #[test]
    fn demand_is_a_range_within_the_gpu() {
        let demand_of = |blocks| {
            let shape = LaunchShape {
                grid: [blocks, 1, 1],
                ..one_block(256, 32, 0)
            };
            SmDemand::of(shape, &a100()).map(|demand| (demand.packed, demand.spread))
        };

        assert_eq!(demand_of(0), None);
        assert_eq!(demand_of(4), Some((1, 4)));
        assert_eq!(demand_of(100), Some((13, 100)));
        assert_eq!(demand_of(865), Some((108, 108)));
        assert_eq!(demand_of(u32::MAX), Some((108, 108)));
    }

    #[test]
    fn demand_is_absent_without_its_inputs() {
        let plain = one_block(256, 32, 0);
        let without_registers = LaunchShape {
            registers: None,
            ..plain
        };
        let unknown_generation = GpuInfo {
            capability: Some((6, 1)),
            ..a100()
        };

        assert_eq!(SmDemand::of(without_registers, &a100()), None);
        assert_eq!(SmDemand::of(one_block(0, 32, 0), &a100()), None);
        assert_eq!(SmDemand::of(one_block(256, 32, 1 << 20), &a100()), None);
        assert_eq!(SmDemand::of(plain, &unknown_generation), None);
    }
}
