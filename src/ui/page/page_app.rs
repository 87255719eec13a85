//! The window, with what comes to it from the page: files and links.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, channel};

use eframe::CreationContext;
use egui::{Context, Key, Modifiers, RawInput, Ui};
use wasm_bindgen::prelude::Closure;
use web_sys::KeyboardEvent;

use super::page_output::PageOutput;
use crate::lesson::bundled;
use crate::platform::{SETTINGS_KEY, page_script};
use crate::simulate::sample;
use crate::ui::action::{Action, TeachAction};
use crate::ui::app::App;
use crate::ui::commands::is_bound;
use crate::ui::link::{Link, LinkSubject, LinkedView};
use crate::ui::state::{OutcomeNotice, WindowState};
use crate::ui::tab::Tab;

pub struct PageApp {
    app: App,
    arrivals: Receiver<Arrival>,
}

enum Arrival {
    Dropped(Vec<PathBuf>),
    /// What follows the `#` of the page's address.
    Link(String),
    /// The browser has left the full screen, and has kept the Esc to itself.
    LeftFullScreen,
}

impl PageApp {
    pub fn new(creation: &CreationContext) -> Self {
        let ctx = &creation.egui_ctx;
        ctx.add_plugin(PageOutput);

        let storage = creation.storage;
        let stored_settings = storage.and_then(|storage| storage.get_string(SETTINGS_KEY));
        let mut app = App::new(ctx, stored_settings.as_deref());
        app.state.links.page_address = page_script::address();

        if let Some(carried) = page_script::carried_file() {
            let path = PathBuf::from(carried);
            app.state.links.carried_file = Some(path.clone());
            app.open(vec![path]);
        }

        Self {
            app,
            arrivals: listen(ctx),
        }
    }

    fn receive(&mut self, ctx: &Context, arrival: Arrival) {
        match arrival {
            Arrival::Dropped(paths) => {
                // What it said, such as that a link waits for files, is now out of date.
                self.app.state.notices.outcome = None;

                let replaces = false;
                self.app.state.apply(ctx, Action::Open { paths, replaces });
            }
            Arrival::Link(fragment) => {
                if let Err(complaint) = self.follow_link(ctx, &fragment) {
                    self.app.state.notices.outcome = Some(OutcomeNotice::failure(complaint));
                }
            }
            Arrival::LeftFullScreen => {
                if self.app.state.teaching.is_presenting {
                    let stop = Action::Teach(TeachAction::TogglePresenting);
                    self.app.state.apply(ctx, stop);
                }
            }
        }
    }

    fn follow_link(&mut self, ctx: &Context, fragment: &str) -> Result<(), String> {
        let link = Link::parse(fragment)?;

        if let Some(subject) = link.subject {
            let action = self.action_that_opens(subject)?;
            self.app.state.apply(ctx, action);
        } else if link.view != LinkedView::default() && self.has_nothing_to_show() {
            let hint = "The link holds only a view. Open or drop the files that it is of.";
            self.app.state.notices.outcome = Some(OutcomeNotice::success(hint.into()));
        }
        self.app.state.links.waiting_view = Some(link.view);
        Ok(())
    }

    fn has_nothing_to_show(&self) -> bool {
        let state = &self.app.state;
        state.document.sources().is_empty() && !state.is_working()
    }

    fn action_that_opens(&mut self, subject: LinkSubject) -> Result<Action, String> {
        Ok(match subject {
            LinkSubject::Traces(addresses) => Action::Open {
                paths: self.add_hosted_files(addresses)?,
                replaces: true,
            },
            LinkSubject::Sample(name) => {
                let scenario = sample(name).ok_or("The sample cannot be read.")?;
                Action::Teach(TeachAction::Simulate(Arc::new(scenario), Tab::Sharing))
            }
            LinkSubject::Lesson(position) => {
                Action::Teach(TeachAction::Begin(bundled()[position].clone()))
            }
        })
    }

    fn add_hosted_files(&mut self, addresses: Vec<String>) -> Result<Vec<PathBuf>, String> {
        let mut paths = Vec::new();

        for address in addresses {
            let path = page_script::add_hosted_file(&address)
                .map_err(|complaint| complaint.as_string().unwrap_or_default())?;

            let path = PathBuf::from(path);
            paths.push(path.clone());
            self.app.state.links.hosted_files.insert(path, address);
        }
        Ok(paths)
    }
}

impl eframe::App for PageApp {
    fn raw_input_hook(&mut self, _: &Context, input: &mut RawInput) {
        // They come through the page's script, which can also look into folders.
        input.dropped_files.clear();
    }

    fn ui(&mut self, ui: &mut Ui, frame: &mut eframe::Frame) {
        while let Ok(arrival) = self.arrivals.try_recv() {
            self.receive(ui.ctx(), arrival);
        }

        self.app.ui(ui, frame);

        let state = &self.app.state;
        page_script::set_state(state.is_working(), has_unsaved_notes(state));
    }
}

fn has_unsaved_notes(state: &WindowState) -> bool {
    let mut notes = state.view.lane_settings().notes.iter();
    notes.any(|note| state.document.is_unsaved(note))
}

fn listen(ctx: &Context) -> Receiver<Arrival> {
    let (sender, arrivals) = channel();
    let woken = ctx.clone();
    let announce = move |arrival| {
        // Sending fails only when the window has stopped.
        let _ = sender.send(arrival);
        woken.request_repaint();
    };

    let announce_drop = announce.clone();
    let on_drop = Closure::<dyn Fn(Vec<String>)>::new(move |paths: Vec<String>| {
        let paths = paths.into_iter().map(PathBuf::from).collect();
        announce_drop(Arrival::Dropped(paths));
    });

    let announce_link = announce.clone();
    let on_link = Closure::<dyn Fn(String)>::new(move |link| announce_link(Arrival::Link(link)));
    let on_leaving = Closure::<dyn Fn()>::new(move || announce(Arrival::LeftFullScreen));

    let woken = ctx.clone();
    let wake = Closure::<dyn Fn()>::new(move || woken.request_repaint());
    let is_shortcut = Closure::<dyn Fn(KeyboardEvent) -> bool>::new(is_shortcut);

    page_script::listen(
        on_drop.into_js_value(),
        on_link.into_js_value(),
        on_leaving.into_js_value(),
        is_shortcut.into_js_value(),
        wake.into_js_value(),
    );
    arrivals
}

/// Whether the browser should leave this key to the window, as with Ctrl+F.
fn is_shortcut(event: KeyboardEvent) -> bool {
    let Some(key) = Key::from_name(&event.key()) else {
        return false;
    };
    let modifiers = Modifiers {
        command: event.ctrl_key() || event.meta_key(),
        shift: event.shift_key(),
        alt: event.alt_key(),
        ..Modifiers::NONE
    };

    // Other keys may be typed into a field. Alt with a letter is the browser's, or types a sign.
    let is_going_back_or_forward = modifiers.alt && matches!(key, Key::ArrowLeft | Key::ArrowRight);
    let is_function_key = key == Key::F5 && !modifiers.any();
    let is_browser_key = modifiers.command || is_going_back_or_forward || is_function_key;
    is_browser_key && is_bound(modifiers, key)
}
