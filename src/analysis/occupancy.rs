//! How many SMs a kernel could use, estimated from its launch shape and the limits of one SM.

use crate::model::{GpuInfo, LaunchShape, SmResources};

/// From *packed*, with every SM as full as it can be, to *spread*, with one block on each as the hardware prefers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SmDemand {
    pub packed: u16,
    pub spread: u16,
}

impl SmDemand {
    /// Absent where the shape, the GPU's size or its generation's limits are not known.
    pub fn of(shape: LaunchShape, gpu: &GpuInfo) -> Option<Self> {
        let sm_count = u16::try_from(gpu.sm_count?)
            .ok()
            .filter(|_| gpu.sm_noun() == "SMs")?;
        let at_most_all = |sms: u64| sms.min(sm_count.into()) as u16;
        let per_sm = blocks_per_sm(shape, gpu.capability?)?;
        (shape.blocks() > 0).then(|| Self {
            packed: at_most_all(shape.blocks().div_ceil(per_sm)),
            spread: at_most_all(shape.blocks()),
        })
    }

    /// `12 to 108 SMs`
    pub fn text(self) -> String {
        let Self { packed, spread } = self;
        if packed == spread {
            crate::text::counted(packed, "SM")
        } else {
            format!("{packed} to {spread} SMs")
        }
    }
}

fn blocks_per_sm(shape: LaunchShape, capability: (u32, u32)) -> Option<u64> {
    let blocks =
        SmResources::of_sm(capability)?.room_for(SmResources::of_block(shape, capability)?);
    // A block that cannot fit did not run, so its numbers are wrong.
    (blocks > 0).then_some(blocks.into())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shape(blocks: u32, (threads, registers, shared): (u32, u32, u32)) -> LaunchShape {
        LaunchShape {
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            registers: Some(registers),
            shared_bytes: Some(shared),
        }
    }

    #[test]
    fn demand_reads_as_one_number_or_a_range() {
        assert_eq!(
            SmDemand {
                packed: 1,
                spread: 1
            }
            .text(),
            "1 SM"
        );
        assert_eq!(
            SmDemand {
                packed: 12,
                spread: 108
            }
            .text(),
            "12 to 108 SMs"
        );
    }

    /// The values are those that NVIDIA's `cuda_occupancy.h` computes.
    #[test]
    fn blocks_per_sm_are_those_of_nvidias_calculator() {
        let launches = [(256, 32, 0), (256, 65, 0), (128, 32, 16_384), (32, 16, 0)];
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
                assert_eq!(
                    launches.map(|launch| blocks_per_sm(shape(1, launch), capability)),
                    expected.map(Some),
                    "{capability:?}"
                );
            }
        }
    }

    #[test]
    fn registers_limit_whole_warps_in_each_quarter_of_an_sm() {
        for (warps, registers) in
            (1..=32_u32).flat_map(|warps| (1..=255_u32).map(move |registers| (warps, registers)))
        {
            let in_quarter = 16_384 / (32 * registers).next_multiple_of(256);
            let expected = (4 * in_quarter / warps).min(64 / warps).min(32);
            assert_eq!(
                blocks_per_sm(shape(1, (32 * warps, registers, 0)), (8, 0)).unwrap_or(0),
                u64::from(expected)
            );
        }
    }

    #[test]
    fn demand_is_a_range_within_the_gpu_and_absent_without_its_inputs() {
        let gpu = GpuInfo {
            sm_count: Some(108),
            capability: Some((8, 0)),
            ..GpuInfo::default()
        };
        let demand = |blocks| {
            SmDemand::of(shape(blocks, (256, 32, 0)), &gpu)
                .map(|demand| (demand.packed, demand.spread))
        };
        assert_eq!(
            [0, 4, 100, 865, u32::MAX].map(demand),
            [
                None,
                Some((1, 4)),
                Some((13, 100)),
                Some((108, 108)),
                Some((108, 108))
            ]
        );
        let plain = shape(4, (256, 32, 0));
        for shape in [
            LaunchShape {
                registers: None,
                ..plain
            },
            shape(4, (0, 32, 0)),
            shape(4, (256, 32, 1 << 20)),
        ] {
            assert_eq!(SmDemand::of(shape, &gpu), None);
        }
        assert_eq!(
            SmDemand::of(
                plain,
                &GpuInfo {
                    capability: Some((6, 1)),
                    ..gpu
                }
            ),
            None
        );
    }
}
