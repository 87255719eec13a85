//! The window.
//!
//! ```text
//!            state/ ──> layout ──> panels/, timeline/
//!              ^                        │ actions
//! background/ ──> update/ <─────────────┴── commands/
//! ```
//!
//! Panels only read the parts of the state that they are given, and push actions. `update/` applies
//! those, and takes in the results of background work. `app` runs this round once in each frame.

mod action;
mod app;
mod background;
mod commands;
mod export_plan;
mod icon;
mod layout;
mod lesson;
mod offscreen;
mod paint;
mod panels;
mod paths;
mod settings;
mod state;
mod style;
mod tab;
mod timeline;
mod update;
mod widgets;

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use egui::ViewportBuilder;

pub use app::App;

use crate::record::Remote;
use crate::workspace::Options;

const WITHOUT_WINDOW: &str =
    "Without a window, use `gpulanes summary PATH` or `gpulanes render PATH -o timeline.png`";

pub fn open_window(paths: Vec<PathBuf>, options: Options, remote: Option<Remote>) -> Result<()> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(all(unix, not(target_os = "macos")))
        && !["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"]
            .into_iter()
            .any(is_set)
    {
        bail!("there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. {WITHOUT_WINDOW}");
    }
    let viewport = ViewportBuilder::default()
        .with_app_id("gpulanes")
        .with_icon(icon::icon())
        .with_inner_size([1440.0, 900.0])
        .with_min_inner_size([760.0, 480.0]);
    let create: eframe::AppCreator = Box::new(|creation| {
        let mut app = App::new(
            &creation.egui_ctx,
            creation
                .storage
                .and_then(|storage| storage.get_string(settings::STORAGE_KEY))
                .as_deref(),
        );
        app.open_with(paths, options);
        remote
            .into_iter()
            .for_each(|remote| app.watch(&creation.egui_ctx, remote));
        Ok(Box::new(app))
    });
    eframe::run_native(
        "gpulanes",
        eframe::NativeOptions {
            viewport,
            ..Default::default()
        },
        create,
    )
    .map_err(|error| {
        // winit puts its own source file before the cause.
        let error = error.to_string();
        anyhow!(
            "the window cannot open on this display ({}). {WITHOUT_WINDOW}",
            error.rsplit(": ").next().unwrap_or(&error)
        )
    })
}
