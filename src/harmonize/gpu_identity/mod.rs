//! Decides which GPUs of different sources are one.
//!
//! Joining two wrongly would report sharing that never happened, so GPUs stay apart unless
//! something ties them. `joining` takes the evidence from the strongest to the weakest:
//!
//! 1. The files record the same UUID, or the same slot of the same host (`recorded`).
//! 2. The user declares them to be one, and the files leave that open (`declared`).
//! 3. The GPU of a log fits just one other GPU (`inferred`). Two kernel traces are never joined so.

mod declared;
mod inferred;
mod joining;
mod recorded;

pub use declared::same_gpu_pairs;
pub use joining::identify_gpus;
pub use recorded::could_be_same;
