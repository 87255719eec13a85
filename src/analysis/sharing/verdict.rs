//! The possible answers to how processes shared a GPU.

/// How the processes on a GPU shared it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// There is no kernel data.
    None,
    /// One process has kernels.
    Single,
    /// Several processes have kernels, and they never overlap.
    Sequential,
    /// They overlap, and are clients of one MPS server.
    Concurrent,
    /// They overlap, and evidence says that they took turns; or an untraced process took turns with
    /// them.
    TimeSliced,
    /// They overlap, with no evidence either way.
    Unknown,
}
