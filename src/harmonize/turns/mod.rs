//! Decides whose each turn on the GPU is.
//!
//! Contexts take turns on a GPU, and a context switch names the context's pid on the host. That is
//! a traced process's own pid, unless the process runs in a container, or is an MPS client, whose
//! kernels run in its server's turns. `assignment` gives out the turns in four steps:
//!
//! 1. to the process with that pid;
//! 2. to the clients of the MPS server with that pid;
//! 3. to the process whose kernels keep to those turns (`timing`);
//! 4. to a process that nobody traced, which joins the GPU as a neighbour.

mod assignment;
mod contexts;
mod kernels;
mod timing;

pub use assignment::assign_turns;
