//! Did the processes on a GPU run together, or take turns?
//!
//! Overlapping bars alone never say, because a kernel's duration includes the time in which it was
//! switched out. So each pair of processes that overlap is judged by other evidence
//! (`judge_pairs`), and the GPU by its pairs (`judge_gpu`). `explain` picks the facts that the
//! headline and the reason state, and `wording/sharing/` words them. docs/method.md has the rules.

mod caveats;
mod conclusion;
mod explain;
mod gpu;
mod headline;
mod in_pieces;
mod judge_gpu;
mod judge_pairs;
mod pair;
mod reason;
mod situation;
mod together;
mod untraced;
mod verdict;

pub use gpu::Sharing;
pub use headline::{
    Headline, MixedSharing, Participants, ProcessTitles, StreamsRemark, TimeTogether,
};
pub use in_pieces::{GpuOnTimeline, SharingInPieces};
pub use judge_gpu::judge_gpu;
pub use judge_pairs::judge_pairs;
pub use pair::{Pair, PairReason};
pub use reason::{NeighbourWeight, Remark, SharingReason};
pub use together::time_together;
pub use verdict::Verdict;
