//! What the window shows with nothing open.

use std::path::PathBuf;

use egui::{Button, Grid, Image, Label, ScrollArea, TextureHandle, Ui, vec2};

use super::offers::{lesson_offers, sample_offers};
use crate::ui::action::{Action, FileAction, Overlay, RecordAction};
use crate::ui::tab::Tab;

use crate::ui::widgets::{main_button, plain, strong, weak};

const WIDTH: f32 = 720.0;

const RECIPES: [(&str, &str); 6] = [
    (
        "Its own recordings",
        "gpulanes record -o run.gpulanes -- ./run.sh",
    ),
    ("Nsight Systems", "nsys profile --gpuctxsw=true ./run.sh"),
    (
        "PyTorch profiler",
        "prof.export_chrome_trace(\"trace.json\")",
    ),
    (
        "MPS logs",
        "/var/log/nvidia-mps, or $CUDA_MPS_LOG_DIRECTORY",
    ),
    (
        "nvidia-smi",
        "nvidia-smi --query-gpu=timestamp,uuid,utilization.gpu --format=csv -l 1",
    ),
    (
        "And more",
        "nvprof, rocprof, Chrome JSON, dmon, pmon, dcgmi, tegrastats",
    ),
];

pub fn welcome_ui(ui: &mut Ui, recent: &[PathBuf], is_recording: bool, actions: &mut Vec<Action>) {
    let size = ui.available_size();
    ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        ui.add_space(((size.y - 800.0) / 2.5).max(20.0));
        ui.horizontal(|ui| {
            ui.add_space(((size.x - WIDTH) / 2.0).max(16.0));
            ui.vertical(|ui| {
                ui.set_max_width(WIDTH.min(size.x - 32.0));
                contents_ui(ui, recent, is_recording, actions);
            });
        });
    });
}

fn contents_ui(ui: &mut Ui, recent: &[PathBuf], is_recording: bool, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        ui.add(
            Image::new(&icon_texture(ui))
                .fit_to_exact_size(vec2(64.0, 64.0))
                .alt_text("The gpulanes icon"),
        );
        ui.vertical(|ui| {
            ui.label(strong("gpulanes", 28.0));
            ui.label(
                weak("Did these processes run together on the GPU, and under what cap?").size(15.0),
            );
        });
    });
    ui.add_space(22.0);
    ui.horizontal(|ui| {
        let main = main_button(ui, "Open files…", 14.0);
        for (button, folders) in [
            (main, false),
            (Button::new(plain("Open folder…").size(14.0)), true),
        ] {
            if ui.add(button.min_size(vec2(144.0, 34.0))).clicked() {
                actions.push(Action::File(FileAction::Choose {
                    folders,
                    replaces: true,
                }));
            }
        }
        ui.label(weak("or drop them here. Several files go on one timeline."));
    });
    ui.horizontal(|ui| {
        let choices = [
            ("Record live", Action::Record(RecordAction::Toggle)),
            ("Run a command…", Action::Show(Some(Overlay::RecordSetup))),
        ];
        for (name, action) in choices {
            let button = Button::new(plain(name).size(14.0)).min_size(vec2(144.0, 34.0));
            actions.extend(
                ui.add_enabled(!is_recording, button)
                    .clicked()
                    .then_some(action),
            );
        }
        ui.label(weak(
            "on this machine or through ssh. A command gets kernel lanes.",
        ));
    });
    learning_ui(ui, actions);
    ui.add_space(18.0);
    ui.label(strong(
        "What it opens, plain, compressed or in a zip or tar",
        14.0,
    ));
    Grid::new("recipes").spacing([20.0, 4.0]).show(ui, |ui| {
        for (tool, recipe) in RECIPES {
            ui.label(tool);
            ui.add(Label::new(weak(recipe).monospace().size(12.0)).selectable(true));
            ui.end_row();
        }
    });
    if !recent.is_empty() {
        ui.add_space(22.0);
        ui.label(strong("Recent", 14.0));
    }
    for path in recent {
        ui.horizontal(|ui| {
            if ui
                .link(plain(
                    &path.file_name().unwrap_or_default().to_string_lossy(),
                ))
                .clicked()
            {
                actions.push(Action::Open {
                    paths: vec![path.clone()],
                    replaces: true,
                });
            }
            ui.add(
                Label::new(weak(&path.parent().unwrap_or(path).to_string_lossy()).small())
                    .truncate(),
            );
        });
    }
}

fn learning_ui(ui: &mut Ui, actions: &mut Vec<Action>) {
    ui.horizontal(|ui| {
        let first =
            |offers: &[super::offers::Offer]| offers.first().map(|offer| offer.action.clone());
        for (name, action) in [
            ("Playground", Some(Action::ShowTab(Tab::Playground))),
            ("First lesson", first(lesson_offers())),
        ] {
            let button = Button::new(plain(name).size(14.0)).min_size(vec2(144.0, 34.0));
            actions.extend(action.filter(|_| ui.add(button).clicked()));
        }
        ui.label(weak("need no GPU: they run on a simulated one."));
    });
    let width = ui.available_width();
    for (title, offers, columns) in [
        ("Sample traces, simulated", sample_offers(), 4),
        ("Lessons", lesson_offers(), 2),
    ] {
        ui.add_space(18.0);
        ui.label(strong(title, 14.0));
        let rows = offers.len().div_ceil(columns);
        Grid::new(title)
            .spacing([0.0, 0.0])
            .min_col_width(width / columns as f32)
            .show(ui, |ui| {
                for row in 0..rows {
                    let clicked =
                        offers.iter().skip(row).step_by(rows).filter(|offer| {
                            ui.link(&offer.name).on_hover_text(&offer.hint).clicked()
                        });
                    actions.extend(clicked.map(|offer| offer.action.clone()));
                    ui.end_row();
                }
            });
    }
}

fn icon_texture(ui: &Ui) -> TextureHandle {
    let id = ui.scope_id().with("icon");
    ui.data(|data| data.get_temp(id)).unwrap_or_else(|| {
        let texture = ui.ctx().load_texture(
            "icon",
            egui::ColorImage::from(crate::ui::icon::icon()),
            Default::default(),
        );
        ui.data_mut(|data| data.insert_temp(id, texture.clone()));
        texture
    })
}
