//! The timeline as a picture of its own, above a legend and a caption that say what it shows.
//!
//! A figure is laid out in the scene's units, in which ordinary text is 12 high, and its painter
//! scales that to points. So one of 240 points with text of 8 is laid out 360 wide.
//!
//! - `options` has what the user chooses, and `layout` works out all that follows from it.
//! - `lane_choice` picks the lanes, and `matching` tells which ones the user means.
//! - `names` says what they are then called, and `hosts` keeps hosts out of that.
//! - `label_words` says what each label has, and `label_layout` where that goes.
//! - `drawing` draws the ruler and the lanes, and `plot_text` mends the text within them.
//! - `footer` places the `legend` and the `caption`, which has the `verdicts` of the time shown.

mod caption;
mod drawing;
mod footer;
mod hosts;
mod label_layout;
mod label_words;
mod lane_choice;
mod layout;
mod legend;
mod matching;
mod names;
mod options;
mod plot_text;
mod replacing;
mod verdicts;
mod wrapping;

pub use lane_choice::{LanesByName, lanes_by_name};
pub use layout::{Figure, FigureLayout};
pub use options::{FigureChoices, FigureOptions, LaneSelector, Renaming};
