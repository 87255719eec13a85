//! The SM map's picture: a square for each SM, filled from the bottom by the blocks on it.

use egui::{Pos2, Rect, Role, Sense, StrokeKind, Ui, WidgetInfo, vec2};

use super::sm_key::SmMapKey;
use crate::simulate::SmUse;
use crate::text::counted;
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, weak};

pub const SM_MAP_EXPLANATION: &str = "Each square is an SM, filled as far as blocks take its \
    scarcest resource. It follows the pointer over the lanes; click there to hold an instant.";

const USUAL_COLUMNS: usize = 16;
/// Used where it gives full rows, as with 108 SMs.
const OTHER_COLUMNS: usize = 18;
/// Keeps the squares of a GPU with very few SMs small.
const FEWEST_COLUMNS: usize = 8;

// In points.
const SQUARE_MARGIN: f32 = 1.0;
const SQUARE_ROUNDING: f32 = 2.0;
const FILL_ROUNDING: f32 = 1.0;
const LOWEST_FILL: f32 = 3.0;
const OWNER_OUTLINE_WIDTH: f32 = 1.0;

/// How much of its first occupant's colour a square's ground takes. One small block would be hard
/// to see by its fill alone.
const GROUND_TINT: f32 = 0.35;

/// Where each SM's cell is on the screen.
struct SmCells {
    origin: Pos2,
    columns: usize,
    side: f32,
}

impl SmCells {
    fn cell(&self, sm: usize) -> Rect {
        let column = (sm % self.columns) as f32;
        let row = (sm / self.columns) as f32;
        let corner = self.origin + self.side * vec2(column, row);
        Rect::from_min_size(corner, vec2(self.side, self.side))
    }
}

pub fn sm_grid_ui(ui: &mut Ui, key: SmMapKey, sms: &[SmUse]) {
    let columns = column_count(sms.len());
    let rows = sms.len().div_ceil(columns);
    let side = (ui.available_width() / columns as f32).floor();

    let size = side * vec2(columns as f32, rows as f32);
    let (area, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Grid of SMs"));

    let cells = SmCells {
        origin: area.min,
        columns,
        side,
    };
    for (number, sm) in sms.iter().enumerate() {
        paint_sm(ui, key, sm, cells.cell(number).shrink(SQUARE_MARGIN));
    }

    if let Some(pointer) = response.hover_pos()
        && let Some(number) = (0..sms.len()).find(|&number| cells.cell(number).contains(pointer))
    {
        response.on_hover_ui_at_pointer(|ui| tooltip_ui(ui, key, number, &sms[number]));
    }
}

fn column_count(sm_count: usize) -> usize {
    if sm_count <= USUAL_COLUMNS {
        sm_count.max(FEWEST_COLUMNS)
    } else if sm_count.is_multiple_of(OTHER_COLUMNS) {
        OTHER_COLUMNS
    } else {
        USUAL_COLUMNS
    }
}

fn paint_sm(ui: &Ui, key: SmMapKey, sm: &SmUse, square: Rect) {
    let painter = ui.painter();

    let idle = theme(ui.ctx()).idle;
    let ground = match sm.occupants.first() {
        Some(occupant) => idle.mixed(key.color(ui, occupant.user), GROUND_TINT),
        None => idle,
    };
    painter.rect_filled(square, SQUARE_ROUNDING, color(ground));

    let mut bottom = square.bottom();
    for occupant in &sm.occupants {
        let height = (occupant.share * square.height()).max(LOWEST_FILL);
        let top = (bottom - height).max(square.top());
        let fill = square.with_min_y(top).with_max_y(bottom);

        painter.rect_filled(fill, FILL_ROUNDING, color(key.color(ui, occupant.user)));
        bottom = top;
    }

    if let Some(owner) = sm.owner {
        let outline = (OWNER_OUTLINE_WIDTH, color(key.colors.of(ui, owner)));
        painter.rect_stroke(square, SQUARE_ROUNDING, outline, StrokeKind::Inside);
    }
}

fn tooltip_ui(ui: &mut Ui, key: SmMapKey, number: usize, sm: &SmUse) {
    let heading = match sm.owner {
        Some(owner) => format!(
            "SM {number}, only for {}",
            key.scenario.processes[owner].name
        ),
        None => format!("SM {number}"),
    };
    ui.label(strong(&heading, text_size::BODY));

    for occupant in &sm.occupants {
        let name = key.name(occupant.user);
        let blocks = counted(occupant.blocks, "block");
        let percentage = 100.0 * occupant.share;
        ui.label(plain(&format!("{name}: {blocks}, {percentage:.0} % of it")));
    }

    ui.label(weak(SM_MAP_EXPLANATION).small());
}
