//! The launch trees as a flame graph, from the top down. A block is as wide as its GPU time.

use egui::{Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::node::{Node, roots};
use crate::analysis::{NodeId, ProgramId};
use crate::model::CategoryId;
use crate::scene::{Color, DrawList, NamedBar, Point, Rect, Theme};
use crate::ui::action::Action;
use crate::ui::paint::{from_egui, paint};
use crate::ui::state::{Computed, RangeList, ShownTrace};
use crate::ui::style::theme;
use crate::ui::widgets::weak;

// In points.
const LEVEL_HEIGHT: f32 = 19.0;
const NARROWEST_BLOCK: f32 = 1.5;
const ROOM_FOR_SCROLL_BAR: f32 = 12.0;

const HELP: &str = "Click a range to widen it, and the top block to go back. Click a kernel, or \
    right-click a range, to go to one of them.";

/// Its rectangle is measured from the graph's upper left corner.
struct Block<'a> {
    node: Node<'a>,
    rect: Rect,
}

/// The node that has the whole width.
#[derive(Clone, Copy)]
struct Focus {
    program: ProgramId,
    node: NodeId,
}

pub fn flame_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    list: &Computed<RangeList>,
    actions: &mut Vec<Action>,
) {
    let focus_id = ui.scope_id().with(list.value.serial);
    let focus: Option<Focus> = ui.data(|data| data.get_temp(focus_id)).flatten();

    let width = ui.available_width() - ROOM_FOR_SCROLL_BAR;
    let blocks = lay_out(top_nodes(list, focus), width);
    if blocks.is_empty() {
        ui.label(weak("The ranges launched nothing here."));
        return;
    }

    let area = ScrollArea::vertical().id_salt("flame").auto_shrink(false);
    let (response, hovered) = area.show(ui, |ui| graph_ui(ui, &blocks, width)).inner;
    let Some(block) = hovered else {
        return;
    };

    if response.secondary_clicked() || (response.clicked() && block.node.is_work()) {
        actions.extend(
            block
                .node
                .example()
                .and_then(|event| trace.reveal(list, event)),
        );
    } else if response.clicked() {
        let is_focus = focus.is_some() && block.rect.top == 0.0;
        let next = if is_focus {
            block.node.parent()
        } else {
            Some(block.node)
        };

        let next = next.map(|node| Focus {
            program: node.tree.program,
            node: node.id,
        });
        ui.data_mut(|data| data.insert_temp(focus_id, next));
    }
    response.on_hover_ui_at_pointer(|ui| block.node.tooltip_ui(ui, HELP));
}

fn top_nodes(list: &Computed<RangeList>, focus: Option<Focus>) -> Vec<Node<'_>> {
    let Some(focus) = focus else {
        return roots(list).collect();
    };

    let root = roots(list).filter(|root| root.tree.program == focus.program);
    root.map(|root| Node {
        id: focus.node,
        ..root
    })
    .collect()
}

fn lay_out(top: Vec<Node<'_>>, width: f32) -> Vec<Block<'_>> {
    let whole: f32 = top.iter().map(|node| node.time() as f32).sum();
    let points_per_ns = width / whole.max(1.0);

    let mut blocks = row_of_blocks(top.into_iter(), [0.0, 0.0], points_per_ns);
    let is_wide_enough = |node: &Node| node.time() as f32 * points_per_ns >= NARROWEST_BLOCK;
    let mut next = 0;
    while let Some(&Block { node, rect }) = blocks.get(next) {
        blocks.extend(row_of_blocks(
            node.children().take_while(is_wide_enough),
            [rect.left, rect.bottom],
            points_per_ns,
        ));
        next += 1;
    }
    blocks
}

fn row_of_blocks<'a>(
    nodes: impl Iterator<Item = Node<'a>>,
    [mut left, top]: Point,
    points_per_ns: f32,
) -> Vec<Block<'a>> {
    let mut blocks = Vec::new();
    for node in nodes {
        let width = node.time() as f32 * points_per_ns;
        if width >= NARROWEST_BLOCK {
            blocks.push(Block {
                node,
                rect: Rect::sized(left, top, width, LEVEL_HEIGHT),
            });
        }
        left += width;
    }
    blocks
}

/// Returns the block under the pointer too.
fn graph_ui<'a>(
    ui: &mut Ui,
    blocks: &'a [Block<'a>],
    width: f32,
) -> (Response, Option<&'a Block<'a>>) {
    let height = blocks
        .iter()
        .map(|block| block.rect.bottom)
        .fold(0.0, f32::max);
    let (area, response) = ui.allocate_exact_size(vec2(width, height), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Flame graph of GPU time"));

    let area = from_egui(area);
    let mut shapes = DrawList::default();
    let mut hovered = None;

    for block in blocks {
        let Rect { left, top, .. } = block.rect;
        let rect = Rect::sized(
            area.left + left,
            area.top + top,
            block.rect.width(),
            LEVEL_HEIGHT,
        );
        if response
            .hover_pos()
            .is_some_and(|pointer| rect.contains(pointer.into()))
        {
            hovered = Some(block);
        }

        let fill = color_of(block.node, theme(ui.ctx()));
        let bar = NamedBar {
            rect: rect.inset(0.5, 0.5),
            fill,
            name: &block.node.own_title(),
            ink: fill.ink(),
            is_bold: block.node.is_work(),
        };
        bar.draw(&mut shapes, area);
    }

    paint(ui.painter(), shapes);
    (response, hovered)
}

fn color_of(node: Node, theme: &Theme) -> Color {
    let Some(work) = node.example().filter(|_| node.is_work()) else {
        return theme.range;
    };

    let analysis = &node.list.analysis;
    let type_id = analysis.timeline.event(work).type_id;
    let category = analysis.meanings.category(work.track.source, type_id);
    theme.category(category.unwrap_or(CategoryId::OTHER))
}
