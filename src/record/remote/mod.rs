//! The near end of `--remote`. It starts `gpulanes record --stream` on another machine through the
//! user's own `ssh`, and opens no port. `serve.rs` is the far end.
//!
//! ```text
//!           ── stdin: controls, pings ─────────────────>
//! watcher   <─ stdout: greeting, chunks, news, pongs ──   remote recorder
//!           <─ stderr: the command's and ssh's output ──
//! ```

mod clock_offset;
pub mod protocol;
mod ssh;
mod watcher;

pub use ssh::Ssh;
pub use watcher::run;
