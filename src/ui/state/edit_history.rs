//! What can be undone and redone.
//!
//! An entry holds one part of the state as it was before an edit. Undoing swaps it with the part as
//! it is now, which gives the entry for redoing. Entries name sources by their ids, so the history
//! lasts only while the same sources are open.

use std::sync::Arc;

use crate::model::{Declarations, LaneSettings, Note, SourceId};
use crate::simulate::Scenario;
use crate::ui::action::HistoryStep;

const MOST_EDITS: usize = 200;

/// The part of the state that an edit changes.
#[derive(Clone, Copy, PartialEq)]
pub enum EditedPart {
    Notes,
    Lanes,
    Declarations { moves_zero: bool },
    Scenario,
}

/// One part of the state, at some time.
#[derive(PartialEq)]
pub enum Snapshot {
    Notes(Vec<Note>),
    Lanes(Box<LaneSettings>),
    Declarations(Box<Declarations>),
    Scenario(Option<Arc<Scenario>>),
}

pub struct Edit {
    /// It follows "Undo" or "Redo" in the menu.
    pub name: &'static str,
    pub part: EditedPart,
    pub snapshot: Snapshot,
}

/// A press of the pointer's button, by the time at which it began.
#[derive(Clone, Copy, PartialEq)]
pub struct Press(pub f64);

#[derive(Default)]
pub struct EditHistory {
    sources: Vec<SourceId>,
    undoable: Vec<Edit>,
    redoable: Vec<Edit>,
    /// The drag that made the latest edit.
    press: Option<Press>,
}

impl EditHistory {
    /// Forgets everything if other sources are open than before.
    pub fn follow(&mut self, open: impl Iterator<Item = SourceId>) {
        let sources: Vec<SourceId> = open.collect();
        if sources != self.sources {
            self.clear();
            self.sources = sources;
        }
    }

    pub fn clear(&mut self) {
        self.undoable.clear();
        self.redoable.clear();
        self.press = None;
    }

    /// A drag edits in every frame, and is undone as one.
    pub fn record(&mut self, edit: Edit, press: Option<Press>) {
        let is_same_kind = self.name_of(HistoryStep::Undo) == Some(edit.name);
        let goes_on = press.is_some() && press == self.press && is_same_kind;

        self.press = press;
        self.redoable.clear();
        if goes_on {
            return;
        }

        if self.undoable.len() == MOST_EDITS {
            self.undoable.remove(0);
        }
        self.undoable.push(edit);
    }

    /// The name of the edit that the step would take back or bring back.
    pub fn name_of(&self, step: HistoryStep) -> Option<&'static str> {
        let edits = match step {
            HistoryStep::Undo => &self.undoable,
            HistoryStep::Redo => &self.redoable,
        };
        edits.last().map(|edit| edit.name)
    }

    pub fn take(&mut self, step: HistoryStep) -> Option<Edit> {
        self.press = None;

        match step {
            HistoryStep::Undo => self.undoable.pop(),
            HistoryStep::Redo => self.redoable.pop(),
        }
    }

    /// Keeps what reverses a step that has just been taken.
    pub fn keep_reverse_of(&mut self, step: HistoryStep, edit: Edit) {
        match step {
            HistoryStep::Undo => self.redoable.push(edit),
            HistoryStep::Redo => self.undoable.push(edit),
        }
    }
}
