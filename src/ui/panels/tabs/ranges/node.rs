//! A node of a launch tree, as the tree and the flame graph both see it.
//!
//! A range that is all that its parent launched is joined with that parent. Otherwise a Python stack
//! would fill the screen before the first branch.

use egui::{Id, Ui};
use std::iter::successors;

use crate::analysis::{LaunchTree, NodeId, NodeLabel, WorkTotals};
use crate::model::{EventRef, Ns};
use crate::text::{counted, duration, percent};
use crate::ui::state::{Computed, RangeList};
use crate::ui::widgets::{plain, weak};

/// A title names no more of the joined ranges than this, and a tooltip no more than that.
const MOST_IN_TITLE: usize = 2;
const MOST_IN_TOOLTIP: usize = 24;

/// The innermost of the ranges that are joined.
#[derive(Clone, Copy)]
pub struct Node<'a> {
    pub list: &'a Computed<RangeList>,
    pub tree: &'a LaunchTree,
    pub id: NodeId,
}

/// One for each program.
pub fn roots(list: &Computed<RangeList>) -> impl DoubleEndedIterator<Item = Node<'_>> {
    let trees = list.value.profile.trees.iter();
    trees.map(move |tree| Node {
        list,
        tree,
        id: NodeId::FIRST,
    })
}

impl<'a> Node<'a> {
    pub fn title(self) -> String {
        let joined = self.joined();
        let named = joined.iter().take(MOST_IN_TITLE).rev();

        let mut parts: Vec<String> = named.map(|node| node.own_title()).collect();
        if joined.len() > MOST_IN_TITLE {
            parts.insert(0, "…".into());
        }
        parts.join(" › ")
    }

    pub fn own_title(self) -> String {
        let label = self.tree.nodes[self.id].label;
        self.list
            .analysis
            .node_title(self.tree.program, self.list.value.grouping, label)
    }

    /// The one child that it is joined with. Neither a root nor work is ever joined.
    fn only_range_within(self) -> Option<Self> {
        let [id] = self.tree.nodes[self.id].children[..] else {
            return None;
        };

        let child = Self { id, ..self };
        if self.id == NodeId::FIRST || child.is_work() {
            None
        } else {
            Some(child)
        }
    }

    fn above(self) -> Option<Self> {
        let id = self.tree.nodes[self.id].parent?;
        Some(Self { id, ..self })
    }

    /// Itself, and then the ranges around it that it is joined with.
    fn joined(self) -> Vec<Self> {
        let next = |node: &Self| {
            node.above()
                .filter(|above| above.only_range_within().is_some())
        };
        successors(Some(self), next).collect()
    }

    pub fn totals(self) -> WorkTotals {
        self.tree.nodes[self.id].totals
    }

    pub fn time(self) -> Ns {
        self.totals().time()
    }

    /// The time of all its program's work.
    pub fn whole_time(self) -> Ns {
        self.tree.whole_time
    }

    pub fn example(self) -> Option<EventRef> {
        self.tree.nodes[self.id].example
    }

    pub fn is_work(self) -> bool {
        matches!(self.tree.nodes[self.id].label, NodeLabel::Work(_))
    }

    pub fn parent(self) -> Option<Self> {
        self.joined().last()?.above()
    }

    /// The one with the most time comes first.
    pub fn children(self) -> impl DoubleEndedIterator<Item = Node<'a>> {
        let children = self.tree.nodes[self.id].children.iter();
        children.map(move |&id| {
            let mut child = Self { id, ..self };
            while let Some(inner) = child.only_range_within() {
                child = inner;
            }
            child
        })
    }

    /// Names it in egui's memory. The nodes of a new list have new names.
    pub fn memory_id(self, ui: &Ui) -> Id {
        ui.scope_id()
            .with((self.list.value.serial, self.tree.program, self.id))
    }

    pub fn tooltip_ui(self, ui: &mut Ui, help: &str) {
        let time = duration(self.time());
        let share = percent(self.time(), self.whole_time());
        let events = counted(self.totals().count(), "GPU event");

        for around in self.joined()[1..].iter().take(MOST_IN_TOOLTIP).rev() {
            ui.label(weak(&around.own_title()).small());
        }
        ui.label(plain(&self.own_title()));
        ui.label(format!(
            "{time} in {events}, and {share} of its process's GPU time"
        ));
        ui.label(weak(help).small());
    }
}
