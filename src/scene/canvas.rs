//! What everything in a lane is drawn with: the draw list, the time axis and the colours.

use typed_index_collections::TiVec;

use super::axis::Axis;
use super::look::{Look, Looks, Mark};
use super::paint::{Color, DrawList, Point, Rect, TextStyle, Theme, pill_width};
use crate::harmonize::{Gpu, Process, ProcessId};
use crate::model::LaneSettings;

/// The space between a badge and what is beside it.
pub const BADGE_GAP: f32 = 6.0;
/// How far a label starts inside the band or block that it names.
pub const LABEL_INDENT: f32 = 7.0;
/// What such a label leaves free, on both sides together.
const LABEL_MARGINS: f32 = 10.0;
/// What a badge beside a band needs, beyond its own width.
const BADGE_CLEARANCE: f32 = 8.0;
const LOWEST_LABELLED_BAND: f32 = 12.0;

pub struct Canvas<'a> {
    pub list: &'a mut DrawList,
    pub axis: &'a Axis,
    pub theme: &'a Theme,
    /// The user's settings, which include the colour of each process.
    pub settings: &'a LaneSettings,
    /// Whether processes differ in colour. They do not where their colours would be taken for those
    /// of kernels.
    pub tells_processes_apart: bool,
    /// What has been drawn, for the legend.
    pub looks: Looks,
}

impl Canvas<'_> {
    pub fn note(&mut self, look: Look) {
        self.looks.insert(look);
    }

    pub fn note_mark(&mut self, mark: Mark) {
        self.note(Look::Mark(mark));
    }

    /// Notes that work was drawn in [`Self::color_of`] the process.
    pub fn note_work_of(&mut self, process: &Process) {
        if self.tells_processes_apart {
            self.note(Look::Process(process.key));
        } else {
            self.note(Look::AnyKernel);
        }
    }

    pub fn communication_color(&self) -> Color {
        if self.tells_processes_apart && self.settings.color_slots.len() > 1 {
            self.theme.spare_communication()
        } else {
            self.theme.communication
        }
    }

    pub fn color_of(&self, process: &Process) -> Color {
        // The colours stay free for the processes of its tasks.
        if process.worker.is_some() {
            return self.theme.weak;
        }

        if self.tells_processes_apart {
            self.theme.process(self.settings, process.key)
        } else {
            self.theme.any_kernel
        }
    }

    /// The colours of all of a GPU's processes, for loops that need one for every column.
    pub fn process_colors(&self, gpu: &Gpu) -> TiVec<ProcessId, Color> {
        let processes = gpu.processes.iter();
        processes.map(|process| self.color_of(process)).collect()
    }

    /// Fills one pixel column from `top` to `bottom`.
    #[inline]
    pub fn fill_column(&mut self, column: usize, top: f32, bottom: f32, color: Color) {
        let rect = self.axis.column_rect(column, top, bottom);
        self.list.column(rect, color);
    }

    /// The style of a label that belongs to something of this colour.
    pub fn label_style(&self, color: Color) -> TextStyle {
        TextStyle::new(11.0, self.theme.legible(color)).bold()
    }

    /// Draws a label on a tinted plate, and returns the plate.
    pub fn badge(&mut self, at: Point, text: &str, color: Color, room: f32) -> Rect {
        let style = self.label_style(color);
        let plate_color = self.theme.panel.mixed(color, 0.2);
        self.list.pill(at, text, style, plate_color, room)
    }

    /// Puts a label inside a band, or beside it where the band is too narrow, always within `room`.
    pub fn label_band(&mut self, band: Rect, room: Rect, text: &str, color: Color) {
        if band.height() < LOWEST_LABELLED_BAND {
            return;
        }

        let style = self.label_style(color);
        let band = band.within(room);
        let y = band.middle();

        let needed = pill_width(text, style) + BADGE_CLEARANCE;
        let room_before = band.left - room.left;
        let room_after = room.right - band.right;

        if band.width() >= needed.min(room_after.max(room_before)) {
            let at = [band.left + LABEL_INDENT, y];
            self.list
                .text(at, text, style, band.width() - LABEL_MARGINS);
        } else if room_after >= needed.min(room_before) {
            let left = band.right + BADGE_GAP;
            self.badge([left, y], text, color, room_after - BADGE_GAP);
        } else {
            let left = (band.left - needed).max(room.left);
            self.badge([left, y], text, color, room_before - BADGE_GAP);
        }
    }
}
