//! The words of the findings that rest on Nsight Compute.

use super::words::FindingWords;
use crate::analysis::facts::{DramContention, DramSharing, DramUser, KernelBound};
use crate::analysis::{Bound, GpuKind};
use crate::text::{duration, percent};
use crate::wording::bounds::brief;
use crate::wording::hedges::likely;

const NO_CAP_HELPS: &str = "No cap prevents this: caps and SM partitions divide SMs, and only MIG \
    divides bandwidth. Pair each with work that is bound by compute instead.";

const EXPECT_LITTLE: &str = "Expect little from MPS for these kernels, under any cap: caps divide \
    SMs, not bandwidth. Pair each with work that is bound by compute instead.";

pub fn dram_contention(facts: &DramContention) -> FindingWords {
    let [a, b] = &facts.users;
    let both = format!("{} and {}", a.process, b.process);
    let needs = format!(
        "Alone in Nsight Compute, {} uses {:.0} % of DRAM's bandwidth, and {} uses {:.0} %.",
        kernel_of(a),
        a.dram_percent,
        kernel_of(b),
        b.dram_percent
    );
    let shares = format!(
        "Kernels that use over half take {} and {} of their busy times.",
        percent(a.time, a.busy),
        percent(b.time, b.busy)
    );

    match facts.sharing {
        DramSharing::Together { time, evidence } => FindingWords::new(
            format!("{both} {}compete for DRAM bandwidth", likely(evidence)),
            format!(
                "{needs} Kernels that use over half ran together for {}, {} of the shorter busy \
                 time.",
                duration(time),
                percent(time, a.busy.min(b.busy))
            ),
            NO_CAP_HELPS,
        ),
        DramSharing::TimeSliced { evidence } => FindingWords::new(
            format!("{both} would compete for DRAM bandwidth under MPS"),
            format!(
                "{needs} {shares} Here they {}take turns, so each has all of it in its turn.",
                likely(evidence)
            ),
            EXPECT_LITTLE,
        ),
        DramSharing::NeverAtOnce => FindingWords::new(
            format!("{both} would compete for DRAM bandwidth if they ran at once"),
            format!("{needs} {shares} Here their kernels never overlap."),
            EXPECT_LITTLE,
        ),
        DramSharing::Unknown => FindingWords::new(
            format!("{both} both need DRAM bandwidth"),
            format!(
                "{needs} {shares} If they ran at once, which is not known, they slowed each other."
            ),
            NO_CAP_HELPS,
        ),
    }
}

fn kernel_of(user: &DramUser) -> String {
    format!("{} of {}", brief(&user.kernel), user.process)
}

/// A sentence for other findings about one process.
pub fn need_of_dram(user: &DramUser) -> String {
    format!(
        "For {} of its busy time, it runs kernels that use over half of DRAM's bandwidth when \
         they have the GPU alone, such as {} with {:.0} %.",
        percent(user.time, user.busy),
        brief(&user.kernel),
        user.dram_percent
    )
}

pub fn kernel_bound(facts: &KernelBound, gpu_kind: GpuKind) -> FindingWords {
    let bound = facts.bound;
    let detail = format!(
        "As {} it takes {}, {} of the kernel time. Alone in Nsight Compute, it has \
         {} of the peak. {}",
        facts.shape.text(),
        duration(facts.time),
        percent(facts.time, facts.total),
        facts.metrics.throughputs_text(),
        bound.explanation(&facts.metrics)
    );

    let next_step = match bound {
        Bound::Compute => {
            "Do less arithmetic, or use lower precision or tensor cores. Nsight Compute's Compute \
             Workload Analysis names the busiest pipeline."
        }
        Bound::Dram => {
            "Move fewer bytes: fuse it with its neighbours, use smaller types, or check that its \
             accesses are coalesced."
        }
        Bound::Cache => {
            "Reuse data in registers, and check for uncoalesced accesses and bank conflicts in \
             Nsight Compute's Memory Workload Analysis."
        }
        Bound::Memory => "Profile with `--section SpeedOfLight` to tell DRAM from the caches.",
        Bound::Balanced => {
            "Cut both its arithmetic and its memory traffic. One pipeline, such as that of loads \
             and stores, can count for both."
        }
        Bound::Latency => {
            "Nsight Compute's Warp State Statistics say what it waits for. More occupancy, or \
             other work beside it, can fill those waits."
        }
        Bound::TooSmall if gpu_kind != GpuKind::WholeGpu => {
            "Give each launch more work, or run other work beside it in another stream."
        }
        Bound::TooSmall => {
            "Give each launch more work, or run other work beside it, in another stream or under \
             MPS."
        }
    };
    FindingWords::new(
        format!("{} is {}", brief(&facts.kernel), bound.phrase()),
        detail,
        next_step,
    )
}
