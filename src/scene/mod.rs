//! Turns lanes and a viewport into a plain draw list, which the window and figures paint.
//!
//! Only visible lanes are drawn, each with one index search per pixel column, so the cost follows
//! the size of the picture and not that of the trace.
//!
//! From the top down, each part using only those below it:
//!
//! - `compose` draws a [`Scene`] by calling the parts in order. `figure` adds a caption to that.
//! - `content`, `labels`, `badges`, `ruler`, `overview`, `marks` and `selection` each draw one
//!   thing. `picking` finds what is under the pointer, and `legend` explains what was drawn.
//! - `data` is what a picture is drawn from, and `regions` says where its parts lie.
//! - `lanes` decides which lanes there are.
//! - `plots` are the lanes that are worked out from the data. A new kind of lane goes there.
//! - `dense`, `ribbon`, `stream_ribbon` and `counters` draw column by column, on the grid of
//!   `axis`.
//! - `coloring` says what colour a kernel has, and `look` lists what else can be drawn.
//! - `paint` has shapes, colours and the font.

mod axis;
mod badges;
mod canvas;
mod color_stack;
mod coloring;
mod compose;
mod content;
mod counters;
mod data;
mod dense;
mod figure;
mod labels;
mod lanes;
mod legend;
mod look;
mod marks;
mod named_bar;
mod overview;
mod overview_cache;
mod overview_samples;
mod owner;
mod paint;
mod picking;
mod pixel_text;
mod plots;
mod regions;
mod ribbon;
mod ruler;
mod scale;
mod selection;
mod shared_work;
mod smoothing;
mod stream_ribbon;
mod swatch;
mod thin_labels;
mod ticks;

pub use coloring::Coloring;
pub use content::rank_lines;
pub use data::{LanePlacement, LessonPointer, Marks, Scene};
pub use figure::{
    Figure, FigureChoices, FigureLayout, FigureOptions, LaneSelector, LanesByName, Renaming,
    lanes_by_name,
};
pub use lanes::{Content, Fit, Fold, Lane, Lanes, lane_title, track_title};
pub use legend::{Legend, LegendItem, Topic};
pub use named_bar::NamedBar;
pub use paint::{Align, Color, DrawList, Point, Rect, Shape, Stroke, TextStyle, Theme, font};
pub use pixel_text::shares_in_pixel;
pub use plots::{demand_lane_key, server_text};
pub use regions::{Overview, Regions};
pub use ruler::{length_text, time_text};
pub use stream_ribbon::stream_lines;
pub use swatch::Swatch;
