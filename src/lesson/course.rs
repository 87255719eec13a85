//! A lesson's place in the course of bundled lessons.

use std::sync::Arc;

use super::bundled::bundled;
use super::format::Lesson;
use crate::model::Direction;

/// It counts from 1. A teacher's own lesson has none.
pub fn number_in_course(lesson: &Arc<Lesson>) -> Option<usize> {
    let position = bundled().iter().position(|other| other == lesson)?;
    Some(position + 1)
}

pub fn neighbour_in_course(lesson: &Arc<Lesson>, direction: Direction) -> Option<Arc<Lesson>> {
    let position = number_in_course(lesson)? - 1;

    let neighbour = match direction {
        Direction::Next => position + 1,
        Direction::Previous => position.checked_sub(1)?,
    };
    bundled().get(neighbour).cloned()
}
