//! A card for each GPU of a running recording, with its readings at this moment.

use egui::{
    Align, Frame, Label, Layout, Margin, Response, RichText, Role, Sense, Ui, UiBuilder,
    WidgetInfo, vec2,
};

use crate::analysis::{PresentGpu, Reading};
use crate::harmonize::Timeline;
use crate::model::{GpuRef, LaneKey};
use crate::scene::Color;
use crate::text::duration;
use crate::ui::action::{Action, Move};
use crate::ui::state::ShownPresent;
use crate::ui::style::{color, theme};
use crate::ui::text_size;
use crate::ui::widgets::{paint_sparkline, plain, right_aligned, strong, tinted, weak};

// In points.
const LINE_HEIGHT: f32 = 15.0;
const SPARKLINE_HEIGHT: f32 = 12.0;
const NAME_WIDTH: f32 = 64.0;
const VALUE_WIDTH: f32 = 90.0;

/// Memory is drawn as a warning from this share of the total on.
const NEARLY_FULL: f64 = 0.9;

const UTILIZATION_HELP: &str = "The share of time in which any kernel was running, which \
    nvidia-smi calls GPU-Util. One small kernel makes it 100 %. It is not a share of the SMs.";
const SMS_ACTIVE_HELP: &str = "The share of cycles in which an SM had work, averaged over the SMs.";
const MEMORY_HELP: &str = "The memory in use, of the total. A GPU with none of its own shows the \
    system's.";

/// A line of a card with a sparkline.
struct Gauge<'a> {
    name: &'static str,
    help: &'static str,
    reading: &'a Reading,
    text: String,
    /// The value that fills the sparkline.
    top: f64,
    fill: Color,
}

pub fn gpu_cards_ui(
    ui: &mut Ui,
    shown: ShownPresent,
    timeline: &Timeline,
    actions: &mut Vec<Action>,
) {
    for gpu in &shown.present.gpus {
        let builder = UiBuilder::new().id_salt(gpu.id).sense(Sense::click());
        let card = ui
            .scope_builder(builder, |ui| card_ui(ui, shown, gpu))
            .response;
        card.widget_info(|| WidgetInfo::labeled(Role::Button, true, summary(gpu)));

        if card.clicked()
            && let Some(lane) = lane_of(timeline, shown, gpu)
        {
            actions.push(Action::Move(Move::ScrollTo(lane)));
        }
    }

    let note = "Utilization is time with any kernel running.";
    ui.label(weak(note).small()).on_hover_text(UTILIZATION_HELP);
}

fn lane_of(timeline: &Timeline, shown: ShownPresent, gpu: &PresentGpu) -> Option<LaneKey> {
    let member = GpuRef {
        source: shown.source,
        gpu: gpu.id,
    };
    let on_timeline = timeline
        .gpus
        .iter()
        .find(|gpu| gpu.members.contains(&member))?;
    Some(LaneKey::Gpu(on_timeline.key()))
}

/// What a screen reader says.
fn summary(gpu: &PresentGpu) -> String {
    let utilization = gpu.utilization.as_ref().map(Reading::percent_text);

    let mut parts = vec![format!("{} now", gpu.title())];
    parts.extend(utilization.map(|text| format!("utilization {text}")));
    parts.extend(gpu.memory_text().map(|text| format!("memory {text}")));
    parts.extend(gpu.power_text());
    parts.extend(gpu.temperature_text());
    parts.join(", ")
}

fn card_ui(ui: &mut Ui, shown: ShownPresent, gpu: &PresentGpu) {
    let theme = theme(ui.ctx());
    let frame = Frame::new()
        .fill(color(theme.canvas))
        .corner_radius(5)
        .inner_margin(Margin::symmetric(8, 5));

    frame.show(ui, |ui| {
        ui.take_available_width();
        ui.spacing_mut().item_spacing = vec2(6.0, 1.0);
        ui.spacing_mut().interact_size.y = LINE_HEIGHT;

        ui.horizontal(|ui| heading_ui(ui, shown, gpu));
        for gauge in gauges(ui, gpu) {
            ui.horizontal(|ui| gauge_ui(ui, shown, &gauge));
        }

        if let Some(staleness) = gpu.staleness_text(shown.present, shown.now) {
            ui.label(tinted(ui, &staleness, theme.error).small());
            return;
        }
        if !gpu.throttle_reasons.is_empty() {
            let text = format!("Throttled: {}", gpu.throttle_reasons.join("; "));
            remark_ui(ui, &text, theme.warning);
        }
        for server in &gpu.servers {
            remark_ui(ui, &server.present_text(), theme.together);
        }
    });
}

fn remark_ui(ui: &mut Ui, text: &str, tint: Color) {
    ui.add(Label::new(tinted(ui, text, tint).small()).truncate());
}

fn heading_ui(ui: &mut Ui, shown: ShownPresent, gpu: &PresentGpu) {
    ui.label(strong(&gpu.title(), text_size::BODY));

    right_aligned(ui, |ui| {
        for (reading, text) in [
            (&gpu.temperature, gpu.temperature_text()),
            (&gpu.power, gpu.power_text()),
        ] {
            if let (Some(reading), Some(text)) = (reading, text) {
                ui.label(value_text(shown, reading, &text));
                ui.add_space(3.0);
            }
        }

        let name = gpu.info.name.as_deref().unwrap_or_default();
        let name = gpu
            .info
            .mig_profile()
            .unwrap_or(name.trim_start_matches("NVIDIA "));
        ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
            ui.add(Label::new(weak(name).small()).truncate());
        });
    });
}

fn gauges<'a>(ui: &Ui, gpu: &'a PresentGpu) -> Vec<Gauge<'a>> {
    let theme = theme(ui.ctx());
    let mut gauges = Vec::new();

    for (name, help, reading) in [
        ("Utilization", UTILIZATION_HELP, &gpu.utilization),
        ("SMs active", SMS_ACTIVE_HELP, &gpu.sms_active),
    ] {
        if let Some(reading) = reading {
            gauges.push(Gauge {
                name,
                help,
                reading,
                text: reading.percent_text(),
                top: 100.0,
                fill: theme.accent,
            });
        }
    }

    if let (Some(reading), Some(text)) = (&gpu.memory, gpu.memory_text()) {
        let total = gpu.total_memory();
        let is_nearly_full = total.is_some_and(|total| reading.value >= NEARLY_FULL * total);
        gauges.push(Gauge {
            name: "Memory",
            help: MEMORY_HELP,
            reading,
            text,
            top: total.unwrap_or(reading.highest()),
            fill: if is_nearly_full {
                theme.warning
            } else {
                theme.other()
            },
        });
    }
    gauges
}

fn gauge_ui(ui: &mut Ui, shown: ShownPresent, gauge: &Gauge) {
    let name = weak(gauge.name).size(text_size::NOTE);
    cell_ui(ui, NAME_WIDTH, Layout::left_to_right(Align::Center), name).on_hover_text(gauge.help);

    let value = value_text(shown, gauge.reading, &gauge.text);
    cell_ui(ui, VALUE_WIDTH, Layout::right_to_left(Align::Center), value);

    let size = vec2(ui.available_width(), SPARKLINE_HEIGHT);
    let (rect, plot) = ui.allocate_exact_size(size, Sense::hover());
    let fill = if shown.present.is_stale(gauge.reading.time, shown.now) {
        gauge.fill.faded(0.35)
    } else {
        gauge.fill
    };
    paint_sparkline(ui, rect, &gauge.reading.history, gauge.top, fill);

    let length = duration(shown.present.pace.history_length());
    plot.on_hover_text(format!("The last {length}"));
}

fn cell_ui(ui: &mut Ui, width: f32, layout: Layout, text: RichText) -> Response {
    let cell = ui.allocate_ui_with_layout(vec2(width, LINE_HEIGHT), layout, |ui| {
        ui.set_min_width(width);
        ui.label(text)
    });
    cell.inner
}

/// A stale value is struck out.
fn value_text(shown: ShownPresent, reading: &Reading, text: &str) -> RichText {
    let text = plain(text).size(text_size::NOTE);
    if shown.present.is_stale(reading.time, shown.now) {
        text.weak().strikethrough()
    } else {
        text
    }
}
