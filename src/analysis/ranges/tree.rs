//! The stacks of all of a program's launches, merged into a tree with the work as its leaves.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use crate::analysis::indexes::Analysis;
use crate::analysis::programs::{
    Frame, GroupId, Launch, LaunchedWork, NameGroups, ProgramId, StackFinder, WorkTotals,
};
use crate::model::{EventRef, NameId, Ns, define_id};

define_id! {
    /// One of a tree's nodes. The first is its root.
    NodeId(u32)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NodeLabel {
    Program,
    Range(GroupId),
    /// What lies below was launched by a helper thread.
    HelperThread,
    /// A kernel, graph, copy or memset.
    Work(NameId),
}

pub struct TreeNode {
    pub label: NodeLabel,
    pub parent: Option<NodeId>,
    /// The one with the most time comes first.
    pub children: Vec<NodeId>,
    pub totals: WorkTotals,
    /// The first range or piece of work that it stands for.
    pub example: Option<EventRef>,
}

pub struct LaunchTree {
    pub program: ProgramId,
    /// The time of all its work, also of that whose launch is not in the trace.
    pub whole_time: Ns,
    /// A node comes after its parent.
    pub nodes: TiVec<NodeId, TreeNode>,
}

impl LaunchTree {
    pub(super) fn new(
        analysis: &Analysis,
        id: ProgramId,
        launched: &LaunchedWork,
        groups: &NameGroups,
    ) -> Self {
        let timeline = &analysis.timeline;
        let program = &analysis.programs[id];
        let roles = analysis.meanings.roles(program.source);

        let mut builder = TreeBuilder::new();
        for (thread, launches) in &launched.by_thread {
            let mut stacks = StackFinder::new(timeline, roles, program, *thread);

            for launch in launches.all() {
                let name = timeline.event(launch.work).event_type.name;
                builder.add(stacks.at(launch.called), groups, name, launch);
            }
        }

        Self {
            program: id,
            whole_time: launched.total.time(),
            nodes: builder.finish(),
        }
    }

    pub fn innermost_range_above(&self, node: &TreeNode) -> Option<GroupId> {
        let mut above = &self.nodes[node.parent?];
        loop {
            if let NodeLabel::Range(group) = above.label {
                return Some(group);
            }
            above = &self.nodes[above.parent?];
        }
    }
}

struct TreeBuilder {
    nodes: TiVec<NodeId, TreeNode>,
    by_parent_and_label: FxHashMap<(NodeId, NodeLabel), NodeId>,
    /// The nodes from the root down to the last leaf. The next stack usually shares most of them.
    path: Vec<NodeId>,
}

impl TreeBuilder {
    fn new() -> Self {
        let root = TreeNode {
            label: NodeLabel::Program,
            parent: None,
            children: Vec::new(),
            totals: WorkTotals::default(),
            example: None,
        };

        Self {
            nodes: vec![root].into(),
            by_parent_and_label: FxHashMap::default(),
            path: vec![NodeId::FIRST],
        }
    }

    fn add(&mut self, stack: &[Frame], groups: &NameGroups, name: NameId, launch: &Launch) {
        let mut depth = 0;

        for (position, frame) in stack.iter().enumerate() {
            let label = NodeLabel::Range(groups.of_type(frame.type_id));
            self.descend(&mut depth, label, Some(frame.event));

            let is_next_of_main_thread = stack
                .get(position + 1)
                .is_some_and(|next| next.is_of_main_thread);
            if frame.is_of_main_thread && !is_next_of_main_thread {
                self.descend(&mut depth, NodeLabel::HelperThread, None);
            }
        }

        let leaf = self.descend(&mut depth, NodeLabel::Work(name), Some(launch.work));
        self.nodes[leaf].totals.add_work(launch.kind, launch.span);
    }

    /// Steps from the node at `depth` of the path to its child with this label.
    #[inline]
    fn descend(
        &mut self,
        depth: &mut usize,
        label: NodeLabel,
        example: Option<EventRef>,
    ) -> NodeId {
        let parent = self.path[*depth];
        *depth += 1;

        if let Some(&as_before) = self.path.get(*depth)
            && self.nodes[as_before].label == label
        {
            return as_before;
        }

        let known = self.by_parent_and_label.entry((parent, label));
        let child = *known.or_insert_with(|| {
            self.nodes.push_and_get_key(TreeNode {
                label,
                parent: Some(parent),
                children: Vec::new(),
                totals: WorkTotals::default(),
                example,
            })
        });

        self.path.truncate(*depth);
        self.path.push(child);
        child
    }

    /// Going backwards, a node's total is complete before it is added to its parent's.
    fn finish(self) -> TiVec<NodeId, TreeNode> {
        let mut nodes = self.nodes;

        for id in nodes.keys().rev() {
            let mut children = std::mem::take(&mut nodes[id].children);
            children.sort_by_key(|&child| (Reverse(nodes[child].totals.time()), child));
            nodes[id].children = children;

            if let Some(parent) = nodes[id].parent {
                let totals = nodes[id].totals;
                nodes[parent].totals.add(totals);
                nodes[parent].children.push(id);
            }
        }
        nodes
    }
}
