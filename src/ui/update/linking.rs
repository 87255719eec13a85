//! Going where a link leads, and making a link to what is on show.

use std::collections::BTreeSet;
use std::path::Path;

use egui::Context;

use crate::lesson::position_in_course;
use crate::model::{Declarations, Direction, Viewport};
use crate::simulate::{SAMPLES, sample};
use crate::ui::action::SelectAction;
use crate::ui::link::{Link, LinkSubject, LinkedView};
use crate::ui::state::{OutcomeNotice, WindowState};

impl WindowState {
    /// Sets the view of a link, once all that the link opens is on show.
    pub(super) fn go_to_linked_view(&mut self, ctx: &Context) {
        let is_waiting_for_user = self.dialogs.held_action.is_some();
        if self.teaching.is_reading() || is_waiting_for_user {
            return;
        }
        self.go_to_linked_step();

        let lesson = self.teaching.lesson.as_ref();
        let is_staged = lesson.is_none_or(|lesson| lesson.is_staged());
        if !is_staged || !self.is_subject_on_show() || self.document.analysis().is_none() {
            return;
        }
        let Some(view) = self.links.waiting_view.take() else {
            return;
        };

        if let Some(visible) = view.visible {
            self.view.navigation.jump(Viewport::new(visible));
        }
        if view.selected.is_some() {
            self.selection.set_range(view.selected);
        }
        if let Some(query) = view.search {
            self.select(ctx, SelectAction::Search(query));
        }
        if let Some(tab) = view.tab {
            self.show_tab(tab);
        }
    }

    /// A step past the lesson's end leads to its last.
    fn go_to_linked_step(&mut self) {
        let (Some(lesson), Some(view)) = (&self.teaching.lesson, &mut self.links.waiting_view)
        else {
            return;
        };
        let Some(wanted) = view.step.take() else {
            return;
        };

        let present = lesson.position();
        let wanted = wanted.min(lesson.lesson().steps.len() - 1);
        let direction = if wanted < present {
            Direction::Previous
        } else {
            Direction::Next
        };
        for _ in 0..wanted.abs_diff(present) {
            self.step_through_lesson(direction);
        }
    }

    pub(super) fn copy_link(&mut self, ctx: &Context) {
        let link = Link {
            subject: self.linked_subject(),
            view: self.linked_view(),
        };
        let leads_to_something = link.subject.is_some() || self.shows_only_carried_file();

        if !leads_to_something && self.playground.is_driving() {
            let text = "A link cannot hold a scenario of your own. Export a web page instead.";
            self.notices.outcome = Some(OutcomeNotice::failure(text.into()));
            return;
        }
        ctx.copy_text(format!("{}#{}", self.links.page_address, link.fragment()));

        let mut text = String::from("The link is on the clipboard.");
        if !leads_to_something {
            text += " It holds only the view, for whoever opens the same files. To send those \
                     too, export a web page.";
        } else if self.has_notes_or_declarations() {
            text += " It lacks the offsets, zones, declarations and notes that were added here. \
                     To send those too, export a web page.";
        }
        self.notices.outcome = Some(OutcomeNotice::success(text));
    }

    fn has_notes_or_declarations(&self) -> bool {
        let has_notes = !self.view.lane_settings().notes.is_empty();
        has_notes || *self.document.declarations() != Declarations::default()
    }

    /// A lesson's step sets its own view.
    fn linked_view(&self) -> LinkedView {
        if let Some(lesson) = &self.teaching.lesson {
            return LinkedView {
                step: Some(lesson.position()),
                ..LinkedView::default()
            };
        }

        let query = self.selection.query();
        LinkedView {
            step: None,
            visible: Some(self.view.viewport().span()),
            selected: self.selection.range(),
            search: (!query.is_empty()).then(|| query.to_owned()),
            tab: self.shows_tabs().then_some(self.tabs.open),
        }
    }

    /// There is none for what only this user has, such as a dropped file.
    fn linked_subject(&self) -> Option<LinkSubject> {
        if let Some(active) = &self.teaching.lesson {
            if let Some(position) = position_in_course(active.lesson()) {
                return Some(LinkSubject::Lesson(position));
            }
        } else if let Some(name) = self.shown_sample() {
            return Some(LinkSubject::Sample(name));
        }

        let mut addresses = Vec::new();
        for file in self.shown_files() {
            addresses.push(self.links.hosted_files.get(file)?.clone());
        }
        (!addresses.is_empty()).then_some(LinkSubject::Traces(addresses))
    }

    fn shown_sample(&self) -> Option<&'static str> {
        let scenario = self.playground.scenario()?;
        if self.document.sources().len() > 1 {
            return None;
        }

        let mut names = SAMPLES.iter().map(|&(name, _)| name);
        names.find(|name| sample(name).as_ref() == Some(scenario))
    }

    fn shows_only_carried_file(&self) -> bool {
        let carried = self.links.carried_file.as_deref();
        carried.is_some_and(|file| self.shown_files() == BTreeSet::from([file]))
    }

    /// The file of the lesson, or else those of the sources.
    fn shown_files(&self) -> BTreeSet<&Path> {
        if let Some(active) = &self.teaching.lesson {
            return BTreeSet::from([active.lesson().gathered.path.as_path()]);
        }

        let sources = self.document.sources().values();
        sources.map(|source| source.file()).collect()
    }
}
