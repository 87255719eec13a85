//! The browser's file dialogs.

use std::path::PathBuf;

use wasm_bindgen::prelude::Closure;

use super::page_script;
use crate::platform::interface::{Choice, Outcome, Wanted, WriteDialog};

pub fn choose_to_open(
    wanted: Wanted,
    finish: impl FnOnce(Outcome<Choice<Vec<PathBuf>>>) + Send + 'static,
) {
    let on_closing = Closure::once_into_js(move |paths: Vec<String>| {
        let choice = if paths.is_empty() {
            Choice::Cancelled
        } else {
            Choice::Made(paths.into_iter().map(PathBuf::from).collect())
        };
        finish(Ok(choice));
    });
    page_script::choose_files(wanted == Wanted::Folders, on_closing);
}

/// The browser itself asks where a download goes, if its user wants that.
pub fn choose_to_write(
    wanted: WriteDialog,
    finish: impl FnOnce(Outcome<Choice<PathBuf>>) + Send + 'static,
) {
    finish(Ok(Choice::Made(wanted.suggested)));
}
