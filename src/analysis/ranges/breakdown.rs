//! Divides the GPU time of some rows of the Ranges table by input shapes, and by kernel.

use std::cmp::Reverse;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::table::candidates;
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::{
    GroupId, Grouping, LaunchedWork, Occurrence, ProgramId, WorkTotals, claimed_spans,
};
use crate::harmonize::Timeline;
use crate::model::{ArgumentReader, EventRef, Span, TrackRef};

/// The shapes and types of an operator's inputs, as PyTorch wrote them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Inputs {
    pub shapes: Option<String>,
    pub types: Option<String>,
}

pub struct InputsRow {
    pub inputs: Inputs,
    /// How many ranges had them.
    pub count: u64,
    pub totals: WorkTotals,
    pub example: EventRef,
}

pub struct WorkRow {
    pub totals: WorkTotals,
    /// It gives the row its name.
    pub example: EventRef,
}

/// In both lists, the row with the most time comes first.
pub struct RangeBreakdown {
    pub group: GroupId,
    pub by_inputs: Vec<InputsRow>,
    pub by_work: Vec<WorkRow>,
}

impl RangeBreakdown {
    pub fn has_shapes(&self) -> bool {
        self.by_inputs.iter().any(|row| row.inputs.shapes.is_some())
    }
}

/// Gives one for each of the program's groups that `is_wanted` accepts.
pub fn range_breakdown(
    analysis: &Analysis,
    id: ProgramId,
    range: Span,
    grouping: Grouping,
    is_wanted: impl Fn(GroupId) -> bool,
) -> Vec<RangeBreakdown> {
    let range = analysis.timeline.within_extract(range);
    let launched = analysis.launched_work(id, range);

    let mut found = candidates(analysis, &analysis.programs[id], &launched, range, grouping);
    found.retain(|occurrence| is_wanted(occurrence.group));
    let inputs = InputsByRange::read(&analysis.timeline, &found);

    let groups = found.chunk_by(|a, b| a.group == b.group);
    groups
        .map(|same_name| breakdown_of(analysis, id, same_name, &launched, &inputs))
        .collect()
}

fn breakdown_of(
    analysis: &Analysis,
    id: ProgramId,
    same_name: &[Occurrence],
    launched: &LaunchedWork,
    inputs: &InputsByRange,
) -> RangeBreakdown {
    let mut by_inputs = IndexMap::new();
    for occurrence in same_name {
        let position = inputs.positions[&occurrence.event];
        let row = by_inputs.entry(position).or_insert_with(|| InputsRow {
            inputs: inputs.distinct[position].clone(),
            count: 0,
            totals: WorkTotals::default(),
            example: occurrence.event,
        });
        row.count += 1;
    }

    let program = &analysis.programs[id];
    let mut by_work = IndexMap::new();
    for (thread, launches) in &launched.by_thread {
        let in_stack = same_name
            .iter()
            .filter(|it| it.takes_launches_of(program, *thread));

        for (occurrence, span) in claimed_spans(in_stack) {
            let position = inputs.positions[&occurrence.event];
            by_inputs[&position].totals.add(launches.total_in(span));

            for launch in launches.called_in(span) {
                let name = analysis.timeline.event(launch.work).event_type.name;
                let row = by_work.entry(name).or_insert(WorkRow {
                    totals: WorkTotals::default(),
                    example: launch.work,
                });
                row.totals.add_work(launch.kind, launch.span);
            }
        }
    }

    let mut breakdown = RangeBreakdown {
        group: same_name[0].group,
        by_inputs: by_inputs.into_values().collect(),
        by_work: by_work.into_values().collect(),
    };
    let RangeBreakdown {
        by_inputs, by_work, ..
    } = &mut breakdown;
    by_inputs.sort_by_key(|row| Reverse(row.totals.time()));
    by_work.sort_by_key(|row| Reverse(row.totals.time()));
    breakdown
}

#[derive(Default)]
struct InputsByRange {
    distinct: indexmap::IndexSet<Inputs>,
    /// Each range's position in `distinct`.
    positions: FxHashMap<EventRef, usize>,
}

impl InputsByRange {
    /// Goes through the arguments in the order in which they lie, so each block is unpacked once.
    fn read(timeline: &Timeline, ranges: &[Occurrence]) -> Self {
        let mut events: Vec<_> = ranges.iter().map(|range| range.event).collect();
        events.sort_by_cached_key(|&event| (event.track, timeline.event(event).arguments));

        let mut inputs = Self::default();
        let mut readers = FxHashMap::<TrackRef, ArgumentReader>::default();
        for event in events {
            let reader = readers
                .entry(event.track)
                .or_insert_with(|| timeline.track(event.track).arguments().reader());

            let found = inputs_of(timeline, event, reader);
            let (position, _) = inputs.distinct.insert_full(found);
            inputs.positions.insert(event, position);
        }
        inputs
    }
}

pub fn inputs_of(timeline: &Timeline, range: EventRef, reader: &mut ArgumentReader) -> Inputs {
    let event = timeline.event(range);
    let arguments = reader.list(event.arguments);

    // Without `record_shapes`, early versions write an empty list.
    let value_of = |key| {
        let value = arguments.value_of(key).filter(|value| value != "[]");
        value.map(String::from)
    };

    Inputs {
        shapes: value_of("Input Dims").or_else(|| sizes_in_name(event.full_name())),
        types: value_of("Input type"),
    }
}

/// `emit_nvtx` writes the shapes into the name, before the ids of the inputs.
fn sizes_in_name(name: &str) -> Option<String> {
    let (_, rest) = name.split_once(", sizes = ")?;
    let sizes = rest.split(", input_op_ids").next()?;
    Some(sizes.to_owned())
}
