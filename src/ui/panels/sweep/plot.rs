//! The trade-off of a sweep: one program's throughput against the other's, with a point for each
//! setting.

use egui::{
    Align2, FontId, Pos2, Rect, Role, Sense, Shape, Stroke, Ui, Vec2, WidgetInfo, lerp, pos2, vec2,
};

use crate::analysis::{SettingFigures, SweepResult};
use crate::model::Setting;
use crate::scene::Color;
use crate::ui::action::Action;
use crate::ui::style::{color, theme};
use crate::ui::sweep_action::SweepAction;
use crate::ui::widgets::plain;

// In points.
const LEFT_MARGIN: f32 = 34.0;
const TOP_MARGIN: f32 = 26.0;
const RIGHT_MARGIN: f32 = 14.0;
const BOTTOM_MARGIN: f32 = 38.0;
const TITLE_GAP: f32 = 10.0;
const POINT_RADIUS: f32 = 4.0;
const POINT_REACH: f32 = 14.0;
const LABEL_GAPS: [f32; 3] = [7.0, 20.0, 34.0];
const FONT: FontId = FontId::proportional(11.0);

const GRID_STEP: f64 = 0.25;
const MOST_GRID_STEPS: f64 = 6.0;

/// Where a label may go, as the side of it that faces its point. The first with room is taken.
const LABEL_SIDES: [Align2; 8] = [
    Align2::RIGHT_CENTER,
    Align2::LEFT_CENTER,
    Align2::CENTER_BOTTOM,
    Align2::CENTER_TOP,
    Align2::LEFT_BOTTOM,
    Align2::RIGHT_TOP,
    Align2::RIGHT_BOTTOM,
    Align2::LEFT_TOP,
];

/// The square that the points lie in. Both axes run from 0 to `end`.
#[derive(Clone, Copy)]
struct PlotArea {
    rect: Rect,
    end: f64,
}

impl PlotArea {
    fn at(self, [across, up]: [f64; 2]) -> Pos2 {
        pos2(
            lerp(self.rect.x_range(), (across / self.end) as f32),
            lerp(self.rect.bottom_up_range(), (up / self.end) as f32),
        )
    }
}

pub fn plot_ui(ui: &mut Ui, result: &SweepResult, width: f32, actions: &mut Vec<Action>) {
    let side = width - LEFT_MARGIN - RIGHT_MARGIN;
    let size = vec2(width, side + TOP_MARGIN + BOTTOM_MARGIN);
    let (whole, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Plot of the trade-off"));

    let area = PlotArea {
        rect: Rect::from_min_size(whole.min + vec2(LEFT_MARGIN, TOP_MARGIN), Vec2::splat(side)),
        end: result.trade_off_end(),
    };
    paint_axes(ui, area, result);
    paint_even_line(ui, area, result);

    let below_title = whole.with_min_y(area.rect.top() - TITLE_GAP);
    let point_of = |figures: &SettingFigures| area.at(figures.trade_off());
    let mut taken: Vec<Rect> = result
        .shared_settings()
        .map(|figures| Rect::from_center_size(point_of(figures), Vec2::splat(2.0 * POINT_RADIUS)))
        .collect();
    for arm in result.shared_settings().flat_map(|it| arms_of(area, it)) {
        taken.push(Rect::from_points(&arm));
    }

    for figures in result.shared_settings() {
        let name = result.sweep.plan.setting_name(&figures.setting);
        paint_label(ui, &name, point_of(figures), below_title, &mut taken);
        paint_point(ui, area, figures);
        point_ui(ui, result, figures, point_of(figures), actions);
    }
}

fn paint_axes(ui: &Ui, area: PlotArea, result: &SweepResult) {
    let theme = theme(ui.ctx());
    let painter = ui.painter();
    let rule = Stroke::new(1.0, color(theme.rule));
    let write = |at: Pos2, side: Align2, text: &str| {
        painter.text(at, side, text, FONT, color(theme.weak));
    };

    let spacing = GRID_STEP * (area.end / GRID_STEP / MOST_GRID_STEPS).ceil();
    for step in 0..=(area.end / spacing) as usize {
        let value = spacing * step as f64;
        let corner = area.at([value, value]);
        painter.vline(corner.x, area.rect.y_range(), rule);
        painter.hline(area.rect.x_range(), corner.y, rule);

        let number = format!("{value:.2}");
        write(
            pos2(corner.x, area.rect.bottom() + 4.0),
            Align2::CENTER_TOP,
            &number,
        );
        write(
            pos2(area.rect.left() - 5.0, corner.y),
            Align2::RIGHT_CENTER,
            &number,
        );
    }

    let [across, up] = result.sweep.plan.trade_off_axes();
    let below = area.rect.right_bottom() + vec2(0.0, 20.0);
    let above = area.rect.left_top() - vec2(LEFT_MARGIN, TITLE_GAP);
    write(
        below,
        Align2::RIGHT_TOP,
        &format!("{across}, throughput against alone →"),
    );
    write(
        above,
        Align2::LEFT_BOTTOM,
        &format!("↑ {up}, throughput against alone"),
    );
}

/// Above this line, sharing gets more done than running one after the other.
fn paint_even_line(ui: &Ui, area: PlotArea, result: &SweepResult) {
    let other_count = (result.sweep.plan.commands.len() - 1) as f64;
    let ends = [area.at([0.0, 1.0 / other_count]), area.at([1.0, 0.0])];
    let ink = color(theme(ui.ctx()).weak);

    let painter = ui.painter();
    painter.extend(Shape::dashed_line(&ends, Stroke::new(1.0, ink), 4.0, 4.0));
    let beside = ends[0].lerp(ends[1], 0.85) - vec2(LABEL_GAPS[0], 0.0);
    painter.text(beside, Align2::RIGHT_TOP, "total 1.00×", FONT, ink);
}

fn paint_point(ui: &Ui, area: PlotArea, figures: &SettingFigures) {
    let ink = color(tint_of(ui, &figures.setting));
    let painter = ui.painter();

    painter.circle_filled(area.at(figures.trade_off()), POINT_RADIUS, ink);
    for arm in arms_of(area, figures) {
        painter.line_segment(arm, Stroke::new(1.0, ink));
    }
}

/// For a pair, they reach one standard deviation to each side, as far as the plot goes.
fn arms_of(area: PlotArea, figures: &SettingFigures) -> Vec<[Pos2; 2]> {
    let [first, second] = figures.programs.as_slice() else {
        return Vec::new();
    };
    let wide = first.per_second.against_alone.deviation.unwrap_or(0.0);
    let tall = second.per_second.against_alone.deviation.unwrap_or(0.0);

    let [across, up] = figures.trade_off();
    let bounds = area.rect.union(Rect::from_pos(area.at([across, up])));
    let at = |place| bounds.clamp(area.at(place));
    vec![
        [at([across - wide, up]), at([across + wide, up])],
        [at([across, up - tall]), at([across, up + tall])],
    ]
}

fn tint_of(ui: &Ui, setting: &Setting) -> Color {
    let theme = theme(ui.ctx());
    if setting.uses_mps() {
        theme.together
    } else {
        theme.contended
    }
}

/// A label with no room is left out, and the point's tooltip has to do.
fn paint_label(ui: &Ui, name: &str, point: Pos2, whole: Rect, taken: &mut Vec<Rect>) {
    let ink = color(theme(ui.ctx()).text);
    let galley = ui.painter().layout_no_wrap(name.to_owned(), FONT, ink);

    let mut places = LABEL_GAPS.into_iter().flat_map(|gap| {
        LABEL_SIDES.map(|side| {
            let rect = side.anchor_size(point - gap * side.to_sign(), galley.size());
            rect.translate(vec2((whole.right() - rect.right()).min(0.0), 0.0))
        })
    });
    let has_room = |rect: &Rect| {
        whole.contains_rect(*rect) && !taken.iter().any(|other| other.intersects(*rect))
    };
    let Some(rect) = places.find(has_room) else {
        return;
    };

    if rect.distance_to_pos(point) > POINT_REACH {
        let leader = Stroke::new(1.0, color(theme(ui.ctx()).weak));
        ui.painter()
            .line_segment([point, rect.clamp(point)], leader);
    }
    ui.painter().galley(rect.min, galley, ink);
    taken.push(rect);
}

fn point_ui(
    ui: &Ui,
    result: &SweepResult,
    figures: &SettingFigures,
    point: Pos2,
    actions: &mut Vec<Action>,
) {
    let name = result.sweep.plan.setting_name(&figures.setting);
    let reach = Rect::from_center_size(point, Vec2::splat(POINT_REACH));
    let response = ui.interact(reach, ui.scope_id().with(&name), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Point of {name}")));

    let total = figures.total.ratio_text();
    let hint = format!("{name}: total {total}. Click for its timeline.");
    let mut counted = result.runs.iter().filter(|run| run.outcome.is_ok());
    if response.on_hover_text(plain(&hint)).clicked()
        && let Some(run) = counted.find(|run| run.key.setting == figures.setting)
    {
        actions.push(Action::Sweep(SweepAction::ShowRun(run.key.clone())));
    }
}
