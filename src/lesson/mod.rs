//! Lessons: what their files hold, how they are read and checked, and those that are built in.
//!
//! ```text
//! files ──> gather ──> Gathered ──> check ──> Material: a Lesson or a Scenario
//!             ^           │
//!             └── page <──┘ pack
//! ```
//!
//! Only gathering touches files.

mod bundled;
mod checking;
mod course;
mod format;
mod gathered;
mod gathering;
mod packing;

pub use bundled::bundled;
pub use checking::{Material, check};
pub use course::{lasting_name, neighbour_in_course, position_in_course};
pub use format::{Lesson, LessonSpan, LessonStep, PanelTarget, StepSubject};
pub use gathered::{CarriedTrace, Gathered, LessonTrace, ShownFile};
pub use gathering::{gather, lesson_among};
pub use packing::pack;
