//! The sizes of the window's text, in points.

/// The small print of a card.
pub const NOTE: f32 = 12.0;

/// Ordinary text, the label of a button, and the heading of a card.
pub const BODY: f32 = 13.0;

/// The heading of a section of a panel, or of a prompt.
pub const SECTION: f32 = 15.0;

/// The heading that names the selected event or instant.
pub const SELECTION: f32 = 16.0;

/// The title of a dialog or a lesson.
pub const TITLE: f32 = 17.0;
