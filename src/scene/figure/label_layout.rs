//! Where the words of a label go. A label is never cut to fit its lane: it wraps, and the lane grows.
//!
//! ```text
//! Title  subtitle  (badge)            a heading with the whole width, on as many lines as it needs
//!  Title      scale │                 a lane, where there is room
//!  subtitle         │
//!             scale │                 a lane of a narrow figure
//!  Long title       │
//! ```

use super::label_words::LabelWords;
use super::wrapping::lines_of;
use crate::scene::canvas::Canvas;
use crate::scene::lanes::{Content, Lane};
use crate::scene::paint::{Align, Color, Point, Rect, TextStyle, Theme, font, pill_width};
use crate::scene::scale::scaled_area;

pub const INDENT: f32 = 8.0;
/// The space between things in a label, and between them and the plot.
pub const GAP: f32 = 5.0;
const GAP_IN_HEADING: f32 = 8.0;
const TITLE_SIZE: f32 = 12.0;
const SMALL_SIZE: f32 = 10.5;
const BADGE_TEXT_SIZE: f32 = 11.0;
/// The distance between lines, beyond the size of their text.
const LEADING: f32 = 1.5;
const HEADING_LINE_HEIGHT: f32 = 20.0;
/// The space above a label and below it, together.
const PADDING: f32 = 6.0;
const MOST_LINES: usize = 4;
const ROOM_FOR_RANK_NAMES: f32 = 110.0;
/// The least distance from the middle of a scale's label to the edge of its lane.
const SCALE_BELOW_TOP: f32 = 8.0;
const SPACE_BELOW_SCALE: f32 = 6.0;

/// The widths that all labels of a figure share.
#[derive(Clone, Copy)]
pub struct Columns {
    pub plot_left: f32,
    pub whole: f32,
}

pub struct Label {
    /// The height that its lane needs.
    pub height: f32,
    pub has_whole_width: bool,
    pieces: Vec<Piece>,
}

/// One line of text, placed from the top left of its lane.
struct Piece {
    at: Point,
    text: String,
    look: Look,
}

#[derive(Clone, Copy)]
enum Look {
    Text(TextStyle),
    Badge(Color),
}

impl Look {
    fn width_of(self, text: &str) -> f32 {
        match self {
            Self::Text(style) => font::width(text, style),
            Self::Badge(color) => pill_width(text, TextStyle::new(BADGE_TEXT_SIZE, color).bold()),
        }
    }
}

/// The width of a column in which the label needs no more height than its lane has.
pub fn comfortable_width(words: &LabelWords, lane: &Lane, theme: &Theme) -> f32 {
    if words.has_whole_width {
        return 0.0;
    }

    let title = font::width(&words.title, title_style(lane, theme));
    let subtitle = font::width(&words.subtitle, small_style(theme));
    let has_room_for_two_lines = lane.height >= TITLE_SIZE + SMALL_SIZE + 2.0 * LEADING + PADDING;

    let text = if lane.is_heading() && !has_room_for_two_lines && !words.subtitle.is_empty() {
        title + GAP + subtitle
    } else {
        title.max(subtitle)
    };
    let beside_text = match lane.content {
        Content::Ranks(_) => ROOM_FOR_RANK_NAMES,
        _ => width_of_scale(words, theme),
    };
    (INDENT + text + beside_text + GAP).ceil() + 1.0
}

impl Label {
    pub fn new(words: &LabelWords, lane: &Lane, theme: &Theme, columns: Columns) -> Self {
        let mut label = Self {
            height: lane.height,
            has_whole_width: words.has_whole_width,
            pieces: Vec::new(),
        };

        if words.has_whole_width {
            label.flow_across(words, lane, theme, columns);
        } else {
            label.stack_in_column(words, lane, theme, columns.plot_left - GAP);
        }
        label
    }

    fn flow_across(&mut self, words: &LabelWords, lane: &Lane, theme: &Theme, columns: Columns) {
        let right = columns.whole - GAP;
        let wrapped = |text: &str, style| {
            let lines = lines_of(text, style, right - INDENT, MOST_LINES);
            lines.into_iter().map(move |line| (line, Look::Text(style)))
        };

        let mut items = Vec::from_iter(wrapped(&words.title, title_style(lane, theme)));
        items.extend(wrapped(&words.subtitle, small_style(theme)));
        for badge in &words.badges {
            let look = Look::Badge(badge.color);
            if look.width_of(&badge.text) <= right - INDENT {
                items.push((badge.text.clone(), look));
            } else {
                items.extend(wrapped(&badge.text, small_style(theme)));
            }
        }

        let mut x = INDENT;
        let mut bottom = HEADING_LINE_HEIGHT;
        for (text, look) in items {
            let width = look.width_of(&text);
            if x > INDENT && x + width > right {
                x = INDENT;
                bottom += HEADING_LINE_HEIGHT;
            }

            let at = [x, bottom - HEADING_LINE_HEIGHT / 2.0];
            self.pieces.push(Piece { at, text, look });
            x += width + GAP_IN_HEADING;
        }

        self.height = self.height.max(bottom + PADDING).ceil();
        self.move_down((self.height - bottom) / 2.0);
    }

    fn stack_in_column(&mut self, words: &LabelWords, lane: &Lane, theme: &Theme, right: f32) {
        // Each row of ranks has a name of its own, which matters more than the title.
        let has_rank_names = matches!(lane.content, Content::Ranks(_)) && !lane.is_collapsed();
        if has_rank_names && comfortable_width(words, lane, theme) > right + GAP {
            return;
        }

        let small = small_style(theme);
        let beside_scale = right - INDENT - width_of_scale(words, theme);
        let title_width = font::width(&words.title, title_style(lane, theme));
        let is_crowded = title_width.max(font::width(&words.subtitle, small)) > beside_scale;
        let mut text_height = self.add_title_and_subtitle(words, lane, theme, right);

        // Above the title, a value from lower down the scale would be taken for its top.
        let mut scale = words.scale.as_ref();
        if let Some(low) = scale.take_if(|scale| is_crowded && scale.fraction < 1.0) {
            let text = format!("line: {}", low.text);
            text_height = self.add_lines(text_height, &text, small, right - INDENT);
        }

        let above_text = match scale {
            Some(_) if is_crowded => SCALE_BELOW_TOP + SPACE_BELOW_SCALE,
            _ => 0.0,
        };
        self.height = self.height.max(above_text + text_height + PADDING).ceil();
        self.move_down(((self.height - text_height) / 2.0).max(above_text));

        if let Some(scale) = scale {
            let lane_rect = Rect::sized(0.0, 0.0, right, self.height);
            let exact_y = scaled_area(lane_rect).y_at(scale.fraction);
            let y = exact_y
                .min(self.height - SCALE_BELOW_TOP)
                .max(SCALE_BELOW_TOP);

            for line in lines_of(&scale.text, small, right - INDENT, 1) {
                self.add([right, y], &line, small.aligned(Align::Right));
            }
        }
    }

    /// A heading has both on one line if they fit. Returns their height.
    fn add_title_and_subtitle(
        &mut self,
        words: &LabelWords,
        lane: &Lane,
        theme: &Theme,
        right: f32,
    ) -> f32 {
        let title = title_style(lane, theme);
        let small = small_style(theme);

        let after_title = INDENT + font::width(&words.title, title) + GAP;
        if lane.is_heading() && after_title + font::width(&words.subtitle, small) <= right {
            let height = TITLE_SIZE + LEADING;
            self.add([INDENT, height / 2.0], &words.title, title);
            self.add([after_title, height / 2.0], &words.subtitle, small);
            return height;
        }

        let below_title = self.add_lines(0.0, &words.title, title, right - INDENT);
        self.add_lines(below_title, &words.subtitle, small, right - INDENT)
    }

    /// Returns the y below the last line.
    fn add_lines(&mut self, mut top: f32, text: &str, style: TextStyle, room: f32) -> f32 {
        let line_height = style.size + LEADING;
        for line in lines_of(text, style, room, MOST_LINES) {
            self.add([INDENT, top + line_height / 2.0], &line, style);
            top += line_height;
        }
        top
    }

    fn add(&mut self, at: Point, text: &str, style: TextStyle) {
        self.pieces.push(Piece {
            at,
            text: text.to_owned(),
            look: Look::Text(style),
        });
    }

    fn move_down(&mut self, distance: f32) {
        for piece in &mut self.pieces {
            piece.at[1] += distance;
        }
    }

    /// Where its longest line ends.
    pub fn right_end(&self) -> f32 {
        let pieces = self.pieces.iter();
        let ends = pieces.map(|piece| piece.at[0] + piece.look.width_of(&piece.text));
        ends.fold(0.0, f32::max)
    }

    pub fn draw(&self, canvas: &mut Canvas, rect: Rect) {
        for Piece { at, text, look } in &self.pieces {
            let at = [rect.left + at[0], rect.top + at[1]];
            match *look {
                Look::Text(style) => {
                    canvas.list.text(at, text, style, f32::INFINITY);
                }
                Look::Badge(color) => {
                    canvas.badge(at, text, color, f32::INFINITY);
                }
            }
        }
    }
}

/// With the gap before it.
fn width_of_scale(words: &LabelWords, theme: &Theme) -> f32 {
    match &words.scale {
        Some(scale) => GAP + font::width(&scale.text, small_style(theme)),
        None => 0.0,
    }
}

fn title_style(lane: &Lane, theme: &Theme) -> TextStyle {
    let style = TextStyle::new(TITLE_SIZE, theme.text);
    if lane.is_heading() {
        style.bold()
    } else {
        style
    }
}

pub fn small_style(theme: &Theme) -> TextStyle {
    TextStyle::new(SMALL_SIZE, theme.weak)
}
