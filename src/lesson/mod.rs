//! Lessons: what their files hold, how they are read and checked, and those that are built in.

mod bundled;
mod format;
mod reading;

pub use bundled::bundled;
pub use format::{Lesson, LessonSpan, LessonStep, PanelTarget, StepSubject};
pub use reading::{Material, read_material};
