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
mod column_form;
mod commands;
mod export_plan;
mod icon;
mod jobs;
#[cfg(not(target_family = "wasm"))]
mod launch;
mod layout;
#[allow(dead_code, reason = "only the web page reads links")]
mod link;
mod manual;
mod offscreen;
#[cfg(target_family = "wasm")]
mod page;
mod paint;
mod panels;
mod paths;
mod settings;
mod shown_legend;
mod state;
mod style;
mod sweep_action;
mod tab;
mod table_choices;
mod text_size;
mod timeline;
mod update;
mod widgets;

pub use app::{App, LiveStart};
#[cfg(not(target_family = "wasm"))]
pub use launch::open_window;
#[cfg(target_family = "wasm")]
pub use page::run;
