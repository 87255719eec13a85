//! The steps of a program: its repeating ranges, with where the time of each went.
//!
//! The CPU may run far ahead of the GPU, so a step is timed on the GPU. It begins with its range,
//! or when the work of earlier launches is done, or with its own first work if that comes sooner.
//! It ends with its range or with its last work, but no later than the next step begins.
//!
//! ```text
//! ranges    [ 1 ][ 2 ][ 3        ]
//! GPU         111111 222222 33
//! steps     [ 1    ][ 2   ][ 3   ]
//! ```

mod detection;

mod timing;

pub use detection::find_cycle;

pub use timing::{Step, Steps, time_steps};
