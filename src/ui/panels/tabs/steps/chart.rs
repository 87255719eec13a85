//! A stacked bar for each step. With more steps than room, a bar is the slowest of several in a row.

use std::cmp::Reverse;

use egui::{Role, Sense, Ui, WidgetInfo};

use super::go_to::go_to_step;
use crate::analysis::{Analysis, Budget, BudgetPart, StepRow, StepTable};
use crate::model::{Ns, Span};
use crate::scene::{DrawList, Rect, TextStyle, Theme, font};
use crate::text::duration;
use crate::ui::action::{Action, SelectAction};
use crate::ui::paint::{from_egui, paint};
use crate::ui::style::theme;
use crate::ui::text_size;
use crate::ui::widgets::{strong, swatch, weak};

// In points.
const NARROWEST_SLOT: f32 = 3.0;
const WIDEST_SLOT: f32 = 130.0;
const TIME_LABEL_HEIGHT: f32 = 14.0;
const NAME_LABEL_HEIGHT: f32 = 15.0;
const LABEL_SIZE: f32 = 10.5;

/// The share of its slot that a bar fills.
const BAR_SHARE: f32 = 0.8;

/// How far the steps that are out of the timeline's view fade into the background.
const OUT_OF_VIEW_FADING: f32 = 0.5;

struct Chart<'a> {
    analysis: &'a Analysis,
    theme: &'a Theme,
    /// The step of each bar.
    bars: Vec<&'a StepRow>,
    steps_per_bar: usize,
    area: Rect,
    slot_width: f32,
    longest: Ns,
}

pub fn chart_ui(
    ui: &mut Ui,
    analysis: &Analysis,
    table: &StepTable,
    visible: Span,
    actions: &mut Vec<Action>,
) {
    let (area, response) = ui.allocate_exact_size(ui.available_size(), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Budget of each step"));

    let chart = Chart::new(analysis, theme(ui.ctx()), table, from_egui(area));
    paint(ui.painter(), chart.draw(visible));

    let Some(row) = response
        .hover_pos()
        .and_then(|pointer| chart.step_at(pointer.x))
    else {
        return;
    };
    if response.double_clicked() {
        actions.push(Action::Select(SelectAction::Range(Some(row.step.span))));
    } else if response.clicked() {
        actions.push(go_to_step(analysis, table.place, row.step.span));
    }
    response.on_hover_ui_at_pointer(|ui| chart.tooltip_ui(ui, row));
}

/// A step of which only an end shows beside its neighbour is not.
pub fn is_in_view(row: &StepRow, visible: Span) -> bool {
    let step = row.step.span;
    visible.contains(step.start.midpoint(step.end))
        || step.contains(visible.start.midpoint(visible.end))
}

impl<'a> Chart<'a> {
    fn new(analysis: &'a Analysis, theme: &'a Theme, table: &'a StepTable, area: Rect) -> Self {
        let most_bars = (area.width() / NARROWEST_SLOT).max(1.0) as usize;
        let steps_per_bar = table.rows.len().div_ceil(most_bars);

        let mut bars = Vec::new();
        for rows in table.rows.chunks(steps_per_bar) {
            bars.extend(rows.iter().min_by_key(|row| Reverse(row.budget.total())));
        }
        let longest = bars.iter().map(|row| row.budget.total()).max();

        Self {
            analysis,
            theme,
            steps_per_bar,
            area,
            slot_width: (area.width() / bars.len() as f32).min(WIDEST_SLOT),
            longest: longest.unwrap_or(0).max(1),
            bars,
        }
    }

    fn step_at(&self, x: f32) -> Option<&'a StepRow> {
        let position = ((x - self.area.left) / self.slot_width) as usize;
        self.bars.get(position).copied()
    }

    fn draw(&self, visible: Span) -> DrawList {
        let mut list = DrawList::default();
        let plot = self
            .area
            .with_top(self.area.top + TIME_LABEL_HEIGHT)
            .with_bottom(self.area.bottom - NAME_LABEL_HEIGHT);
        let mut labelled_until = f32::MIN;

        for (position, row) in self.bars.iter().enumerate() {
            let slot = plot.strip_at(
                plot.left + position as f32 * self.slot_width,
                BAR_SHARE * self.slot_width,
            );
            let top = self.draw_bar(&mut list, &row.budget, slot, is_in_view(row, visible));

            let style = TextStyle::new(LABEL_SIZE, self.theme.text);
            let time = duration(row.budget.total());
            let width = font::width(&time, style);
            if width < self.slot_width || row.budget.total() == self.longest {
                let left = slot.left.min(plot.right - width - 1.0);
                list.text(
                    [left, top - TIME_LABEL_HEIGHT / 2.0],
                    &time,
                    style,
                    f32::INFINITY,
                );
            }

            if slot.left > labelled_until {
                labelled_until = self.draw_name(&mut list, row, slot);
            }
        }

        list
    }

    /// Returns the y of its top.
    fn draw_bar(&self, list: &mut DrawList, budget: &Budget, slot: Rect, is_in_view: bool) -> f32 {
        let fading = if is_in_view { 0.0 } else { OUT_OF_VIEW_FADING };
        let mut bottom = slot.bottom;

        for &part in BudgetPart::ALL {
            let top = bottom - slot.height() * budget[part] as f32 / self.longest as f32;
            let fill = self.theme.budget_part(part).mixed(self.theme.panel, fading);

            list.fill(slot.with_top(top).with_bottom(bottom), fill);
            bottom = top;
        }
        bottom
    }

    /// Returns the x from which the next name has room.
    fn draw_name(&self, list: &mut DrawList, row: &StepRow, slot: Rect) -> f32 {
        let style = TextStyle::new(LABEL_SIZE, self.theme.weak);
        let title = self.analysis.step_title(&row.step, row.position);

        let at = [slot.left, slot.bottom + NAME_LABEL_HEIGHT / 2.0];
        let room = (self.area.right - slot.left).min(WIDEST_SLOT - LABEL_SIZE);
        slot.left + list.text(at, &title, style, room) + LABEL_SIZE / 2.0
    }

    fn tooltip_ui(&self, ui: &mut Ui, row: &StepRow) {
        let title = self.analysis.step_title(&row.step, row.position);
        ui.label(strong(
            &format!("{title}: {}", duration(row.budget.total())),
            text_size::BODY,
        ));

        for &part in BudgetPart::ALL.iter().rev() {
            if row.budget[part] > 0 {
                ui.horizontal(|ui| {
                    swatch(ui, self.theme.budget_part(part));
                    ui.label(format!("{}, {}", part.label(), duration(row.budget[part])));
                });
            }
        }

        if self.steps_per_bar > 1 {
            ui.label(
                weak(&format!(
                    "Each bar is the slowest of {} steps.",
                    self.steps_per_bar
                ))
                .small(),
            );
        }
        ui.label(weak("Click to go to it. Double-click to make it the range.").small());
    }
}
