//! A lesson's place in the course of bundled lessons.

use std::ffi::OsStr;
use std::sync::Arc;

use super::bundled::bundled;
use super::format::Lesson;
use crate::model::Direction;

/// A teacher's own lesson has none.
pub fn position_in_course(lesson: &Arc<Lesson>) -> Option<usize> {
    bundled().iter().position(|other| other == lesson)
}

/// A bundled lesson's file name without its number, such as `time-slicing`. Links use it, since it
/// stays the same when a lesson is put in before.
pub fn lasting_name(lesson: &Lesson) -> &str {
    let file_name = lesson.gathered.path.file_stem().and_then(OsStr::to_str);
    let parts = file_name.and_then(|name| name.split_once('-'));
    parts.map_or("", |(_number, name)| name)
}

pub fn neighbour_in_course(lesson: &Arc<Lesson>, direction: Direction) -> Option<Arc<Lesson>> {
    let position = position_in_course(lesson)?;

    let neighbour = match direction {
        Direction::Next => position + 1,
        Direction::Previous => position.checked_sub(1)?,
    };
    bundled().get(neighbour).cloned()
}
