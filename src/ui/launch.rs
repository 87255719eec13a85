//! Opens the window on the desktop, or says why it cannot.

use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use eframe::{AppCreator, NativeOptions};
use egui::ViewportBuilder;

use super::app::{App, LiveStart};
use super::icon::icon;
use crate::platform::SETTINGS_KEY;
use crate::workspace::Options;

// Width and height, in points.
const FIRST_SIZE: [f32; 2] = [1440.0, 900.0];
const SMALLEST_SIZE: [f32; 2] = [760.0, 480.0];

const ADVICE_WITHOUT_WINDOW: &str =
    "Without a window, use `gpulanes summary PATH` or `gpulanes render PATH -o timeline.png`";

/// Shows the files, and a live view if one is asked for, until the window is closed.
pub fn open_window(paths: Vec<PathBuf>, options: Options, live: Option<LiveStart>) -> Result<()> {
    if lacks_display() {
        bail!(
            "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set. {ADVICE_WITHOUT_WINDOW}"
        );
    }

    let create_app: AppCreator = Box::new(|creation| {
        let ctx = &creation.egui_ctx;
        let storage = creation.storage;
        let stored_settings = storage.and_then(|storage| storage.get_string(SETTINGS_KEY));

        let mut app = App::new(ctx, stored_settings.as_deref());
        app.open_with(paths, options);
        if let Some(live) = live {
            app.go_live(ctx, live);
        }
        Ok(Box::new(app))
    });

    eframe::run_native("gpulanes", native_options(), create_app).map_err(|error| {
        // winit puts its own source file before the cause.
        let message = error.to_string();
        let cause = message.rsplit(": ").next().unwrap_or(&message);
        anyhow!("the window cannot open on this display ({cause}). {ADVICE_WITHOUT_WINDOW}")
    })
}

/// Only X11 and Wayland name their display in the environment. Other systems always have one.
fn lacks_display() -> bool {
    let uses_x11_or_wayland = cfg!(all(unix, not(target_os = "macos")));
    let variables = ["DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"];

    uses_x11_or_wayland && !variables.into_iter().any(is_set)
}

fn is_set(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty())
}

fn native_options() -> NativeOptions {
    let viewport = ViewportBuilder::default()
        .with_app_id("gpulanes")
        .with_icon(icon())
        .with_inner_size(FIRST_SIZE)
        .with_min_inner_size(SMALLEST_SIZE);

    NativeOptions {
        viewport,
        ..NativeOptions::default()
    }
}
