//! Records the user's edits to notes, declarations, lanes and the playground, and takes them back.

use std::mem::take;

use egui::Context;

use crate::model::LaneSettings;
use crate::ui::action::{Action, Declaration, HistoryStep, LaneAction, NoteAction, TeachAction};
use crate::ui::state::{Edit, EditedPart, Press, Snapshot, WindowState, moves_zero};

impl WindowState {
    /// Call this before the action is carried out. There is none if it cannot be undone.
    pub(super) fn begin_edit(&self, action: &Action) -> Option<Edit> {
        let (name, part) = match action {
            Action::Note(action) => (note_edit_name(action)?, EditedPart::Notes),
            Action::Lane(action) => (lane_edit_name(*action)?, EditedPart::Lanes),
            Action::Declare(declaration) => {
                let moves_zero = moves_zero(declaration);
                (
                    declaration_name(declaration),
                    EditedPart::Declarations { moves_zero },
                )
            }
            Action::Teach(TeachAction::Edit(_)) => {
                ("the playground's change", EditedPart::Scenario)
            }
            _ => return None,
        };

        let snapshot = self.snapshot_of(part);
        Some(Edit {
            name,
            part,
            snapshot,
        })
    }

    /// Call this after the action is carried out.
    pub(super) fn finish_edit(&mut self, ctx: &Context, edit: Edit) {
        if edit.snapshot == self.snapshot_of(edit.part) {
            return;
        }

        let press = ctx
            .input(|input| input.pointer.press_start_time())
            .map(Press);
        self.history.record(edit, press);
    }

    pub(super) fn step_through_history(&mut self, step: HistoryStep) {
        let Some(Edit {
            name,
            part,
            snapshot,
        }) = self.history.take(step)
        else {
            return;
        };

        let reverse = Edit {
            name,
            part,
            snapshot: self.snapshot_of(part),
        };
        self.history.keep_reverse_of(step, reverse);

        self.restore(snapshot);
        if part == (EditedPart::Declarations { moves_zero: true }) {
            self.document.refit_view();
        }
    }

    fn snapshot_of(&self, part: EditedPart) -> Snapshot {
        let lanes = self.view.lane_settings();

        match part {
            EditedPart::Notes => Snapshot::Notes(lanes.notes.clone()),
            EditedPart::Lanes => Snapshot::Lanes(Box::new(lanes.clone())),
            EditedPart::Declarations { .. } => {
                Snapshot::Declarations(Box::new(self.document.declarations().clone()))
            }
            EditedPart::Scenario => Snapshot::Scenario(self.playground.shared_scenario()),
        }
    }

    fn restore(&mut self, snapshot: Snapshot) {
        let analysis = self.document.analysis();

        match snapshot {
            Snapshot::Notes(notes) => {
                self.view
                    .change_lanes(analysis, |settings| settings.notes = notes);
            }
            Snapshot::Lanes(earlier) => {
                self.view
                    .change_lanes(analysis, |settings| restore_arrangement(settings, *earlier));
            }
            Snapshot::Declarations(declarations) => {
                self.document.restore_declarations(*declarations);
            }
            Snapshot::Scenario(Some(scenario)) => self.playground.restore(scenario),
            Snapshot::Scenario(None) => {}
        }
    }
}

/// Notes have their own edits, and a process that has arrived meanwhile keeps its colour.
fn restore_arrangement(settings: &mut LaneSettings, earlier: LaneSettings) {
    *settings = LaneSettings {
        notes: take(&mut settings.notes),
        color_slots: take(&mut settings.color_slots),
        ..earlier
    };
}

fn note_edit_name(action: &NoteAction) -> Option<&'static str> {
    match action {
        NoteAction::Begin => None,
        NoteAction::Write(None, _) => Some("adding the note"),
        NoteAction::Write(Some(_), _) => Some("editing the note"),
        NoteAction::Remove(_) => Some("removing the note"),
    }
}

fn lane_edit_name(action: LaneAction) -> Option<&'static str> {
    let name = match action {
        LaneAction::Collapse(_, true) | LaneAction::CollapseAll(true) => "collapsing",
        LaneAction::Collapse(_, false) | LaneAction::CollapseAll(false) => "expanding",
        LaneAction::TogglePin(_) => "pinning or unpinning",
        LaneAction::Hide(_) => "hiding the lane",
        LaneAction::ShowHidden => "showing the hidden lanes",
        LaneAction::Resize(..) => "resizing the lane",
        LaneAction::ColorBy(_) => "the choice of colours",
        LaneAction::Density(_) | LaneAction::Room(_) => return None,
    };
    Some(name)
}

fn declaration_name(declaration: &Declaration) -> &'static str {
    match declaration {
        Declaration::Shift(..) => "the offset",
        Declaration::AlignStarts | Declaration::AlignRanks => "the alignment",
        Declaration::Timing(..) => "the log's timing",
        Declaration::Zone(..) => "the time zone",
        Declaration::SameGpu(..) => "joining the GPUs",
        Declaration::SeparateGpus(_) => "separating the GPUs",
        Declaration::Mps(..) => "the MPS declaration",
        Declaration::Compare(_) | Declaration::Run(..) => "the change to the comparison",
        Declaration::StepName(_) => "the choice of steps",
        Declaration::StreamName(..) => "the stream's name",
    }
}
