//! The wall-clock time at which a capture began, and the host's time zone.
//!
//! A report relates clocks by their kinds, which are numbers, and in one of two ways. Up to nsys
//! 2025.6, the capture frame has a chain of offsets. Later, a section has pairs of readings that
//! were taken at one moment. Where a report has both, the offsets are what its export gives.

use super::messages::{CaptureFrame, TimeConversions, text_of};
use crate::model::{MINUTE, Ns};

/// The kinds of two clocks.
#[derive(Clone, Copy)]
struct ClockPair {
    first: u32,
    second: u32,
}

const fn pair(first: u32, second: u32) -> ClockPair {
    ClockPair { first, second }
}

// Pairs that have offsets.
const STEPS_FROM_CAPTURE_TO_UTC: [ClockPair; 3] = [pair(7, 1), pair(1, 3), pair(3, 9)];
const STEP_FROM_UTC_TO_LOCAL_TIME: ClockPair = pair(9, 10);

// Pairs that have readings.
const UTC_AND_HOST_CLOCK: ClockPair = pair(11, 7);
const LOCAL_TIME_AND_UTC: ClockPair = pair(12, 11);

/// The UTC time of the capture's start.
pub fn anchor(capture: &CaptureFrame, conversions: Option<&TimeConversions>) -> Option<Ns> {
    if let Some(anchor) = anchor_by_offsets(capture) {
        return Some(anchor);
    }

    let utc_lead = lead_by_readings(conversions?, UTC_AND_HOST_CLOCK)?;
    Some(capture.start.wrapping_add(utc_lead))
}

/// How many minutes local time was ahead of UTC.
pub fn zone_minutes(capture: &CaptureFrame, conversions: Option<&TimeConversions>) -> Option<i64> {
    let local_lead = match offset(capture, STEP_FROM_UTC_TO_LOCAL_TIME) {
        Some(offset) => offset.wrapping_neg(),
        None => lead_by_readings(conversions?, LOCAL_TIME_AND_UTC)?,
    };
    Some((local_lead as f64 / MINUTE as f64).round() as i64)
}

fn anchor_by_offsets(capture: &CaptureFrame) -> Option<Ns> {
    let mut anchor: Ns = 0;
    for step in STEPS_FROM_CAPTURE_TO_UTC {
        anchor = anchor.wrapping_sub(offset(capture, step)?);
    }
    Some(anchor)
}

/// How far the first clock is ahead of the second, by the capture frame's offsets.
fn offset(capture: &CaptureFrame, clocks: ClockPair) -> Option<Ns> {
    let offsets = &capture.clock_offsets.as_ref()?.list;
    let offset = offsets
        .iter()
        .find(|offset| offset.first_kind == clocks.first && offset.second_kind == clocks.second)?;

    // A negative offset is written with a sign, or as its unsigned two's complement.
    let number: i128 = text_of(&offset.nanoseconds)?.parse().ok()?;
    Some(number as Ns)
}

/// How far the first clock is ahead of the second, by their first readings.
fn lead_by_readings(conversions: &TimeConversions, clocks: ClockPair) -> Option<Ns> {
    let listed = &conversions.clocks.as_ref()?.list;
    let is_of_kind = |id: &[u8], kind: u32| {
        listed
            .iter()
            .any(|clock| clock.id == id && clock.kind == kind)
    };

    let relations = &conversions.relations.as_ref()?.list;
    let relation = relations.iter().find(|relation| {
        is_of_kind(&relation.first_clock, clocks.first)
            && is_of_kind(&relation.second_clock, clocks.second)
    })?;

    let readings = relation.samples.first()?.readings.as_ref()?;
    Some(readings.first.wrapping_sub(readings.second))
}
