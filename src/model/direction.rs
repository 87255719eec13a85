//! The way that a step goes, through matches, events, a lesson or a simulation.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Next,
    Previous,
}
