//! Joins the names of ranges that differ only in a number.
//!
//! ```text
//! step 7 of 90, step 8 of 90           step * of 90
//! aten::mm, op_id = 318133, ...        aten::mm
//! aten::conv1d, aten::conv2d           stay apart, since those digits are part of a word
//! ```

use std::ops::Range;

use rustc_hash::FxHashMap;
use typed_index_collections::TiVec;

use crate::analysis::meanings::is_operator;
use crate::model::{EventTypeId, NameId, RangeKind, Source, Track, define_id};

/// PyTorch's `emit_nvtx` writes an operator's name, and then these fields.
const OPERATOR_FIELDS: [&str; 3] = [", op_id = ", ", seq = ", ", sizes = "];

/// What stands in a group's label for a number that varies.
const WILDCARD: &str = "*";

define_id! {
    /// One of the groups of a program's names.
    GroupId(u32)
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Grouping {
    #[default]
    SimilarNames,
    ExactNames,
}

pub struct NameGroups {
    grouping: Grouping,
    groups: TiVec<GroupId, NameGroup>,
    by_pattern: FxHashMap<String, GroupId>,
    by_name: FxHashMap<NameId, GroupId>,
    by_type: TiVec<EventTypeId, Option<GroupId>>,
}

struct NameGroup {
    kind: RangeKind,
    first_name: String,
    /// Where the first name has its numbers, and whether another name has another number there.
    numbers: Vec<(Range<usize>, bool)>,
}

impl NameGroups {
    pub(super) fn new(grouping: Grouping) -> Self {
        Self {
            grouping,
            groups: TiVec::new(),
            by_pattern: FxHashMap::default(),
            by_name: FxHashMap::default(),
            by_type: TiVec::new(),
        }
    }

    pub(super) fn add_track(&mut self, source: &Source, track: &Track, kind: RangeKind) {
        self.by_type.resize(source.event_types.len(), None);

        for type_id in track.rows().iter().flat_map(|row| row.type_ids()) {
            if self.by_type[type_id].is_some() {
                continue;
            }

            let name = source.event_type(type_id).name;
            let group = match self.by_name.get(&name) {
                Some(&group) => group,
                None => self.add_name(source.names.full(name), kind),
            };
            self.by_name.insert(name, group);
            self.by_type[type_id] = Some(group);
        }
    }

    fn add_name(&mut self, full_name: &str, kind: RangeKind) -> GroupId {
        let mut name = full_name;
        let mut numbers = Vec::new();
        if self.grouping == Grouping::SimilarNames {
            name = without_operator_fields(name);
            numbers = numbers_in(name, kind);
        }

        // No name from a trace has this character where another has a number.
        let pattern = with_replaced(name, numbers.iter().cloned(), "\0");
        let next_id = self.groups.next_key();
        let id = *self.by_pattern.entry(pattern).or_insert(next_id);

        if id == next_id {
            self.groups.push(NameGroup {
                kind,
                first_name: name.to_owned(),
                numbers: numbers.into_iter().map(|place| (place, false)).collect(),
            });
            return id;
        }

        let group = &mut self.groups[id];
        for ((first_place, varies), place) in group.numbers.iter_mut().zip(numbers) {
            *varies |= group.first_name[first_place.clone()] != name[place];
        }
        id
    }

    /// The type must be that of one of the program's ranges.
    #[inline]
    pub fn of_type(&self, type_id: EventTypeId) -> GroupId {
        self.by_type[type_id].unwrap_or_default()
    }

    pub fn kind(&self, group: GroupId) -> RangeKind {
        self.groups[group].kind
    }

    pub fn label(&self, group: GroupId) -> String {
        let group = &self.groups[group];
        let varying = group.numbers.iter().filter(|(_, varies)| *varies);
        let places = varying.map(|(place, _)| place.clone());
        with_replaced(&group.first_name, places, WILDCARD)
    }
}

fn without_operator_fields(name: &str) -> &str {
    let starts = OPERATOR_FIELDS.iter().filter_map(|field| name.find(field));
    &name[..starts.min().unwrap_or(name.len())]
}

/// The runs of digits that count something, and are not part of a word.
fn numbers_in(name: &str, kind: RangeKind) -> Vec<Range<usize>> {
    let bytes = name.as_bytes();
    let is_made_by_code = kind == RangeKind::Python || is_operator(kind, name);

    let mut numbers = Vec::new();
    let mut start = 0;
    for run in bytes.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
        let place = start..start + run.len();
        start = place.end;

        // `aten::log2` is not `aten::log10`, and `train.py(80)` is not `train.py(95)`.
        let before = bytes[..place.start].last();
        let stands_apart = before.is_none_or(|byte| b" #_=:-".contains(byte));
        let ends_word = !bytes.get(place.end).is_some_and(u8::is_ascii_alphabetic);

        if run[0].is_ascii_digit() && ends_word && (stands_apart || !is_made_by_code) {
            numbers.push(place);
        }
    }
    numbers
}

fn with_replaced(name: &str, places: impl Iterator<Item = Range<usize>>, filler: &str) -> String {
    let mut text = String::new();
    let mut copied = 0;
    for place in places {
        text += &name[copied..place.start];
        text += filler;
        copied = place.end;
    }
    text + &name[copied..]
}

#[cfg(test)]
mod tests {
    use super::{Grouping, NameGroups};
    use crate::model::RangeKind;

    fn labels(kind: RangeKind, names: &[&str]) -> Vec<String> {
        let mut groups = NameGroups::new(Grouping::SimilarNames);
        for name in names {
            groups.add_name(name, kind);
        }
        groups.groups.keys().map(|id| groups.label(id)).collect()
    }

    #[test]
    fn only_the_numbers_that_vary_become_wildcards() {
        let names = ["step 7 of 90", "step 18 of 90", "iter3", "iter4", "once 1"];
        let expected = ["step * of 90", "iter*", "once 1"];
        assert_eq!(labels(RangeKind::Nvtx, &names), expected);
    }

    #[test]
    fn different_operators_and_functions_stay_apart() {
        let names = ["aten::conv1d", "aten::conv2d", "aten::log2", "aten::log10"];
        assert_eq!(labels(RangeKind::Operator, &names), names);

        let names = ["a.py(80): run", "a.py(95): run"];
        assert_eq!(labels(RangeKind::Python, &names), names);
    }

    #[test]
    fn the_fields_of_emit_nvtx_are_no_part_of_a_name() {
        let names = ["aten::mm, op_id = 3", "aten::mm, seq = 1, op_id = 4"];
        assert_eq!(labels(RangeKind::Nvtx, &names), ["aten::mm"]);
    }
}
