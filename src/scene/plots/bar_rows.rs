//! Shares bars out among rows, so that none overlap.

use crate::model::Span;

/// A bar that begins after another has ended takes that one's row.
pub fn into_rows<Bar>(bars: Vec<Bar>, span_of: impl Fn(&Bar) -> Span) -> Vec<Vec<Bar>> {
    let mut rows: Vec<Vec<Bar>> = Vec::new();

    for bar in bars {
        let span = span_of(&bar);
        let has_room = |row: &[Bar]| row.iter().all(|other| !span_of(other).meets(span));
        match rows.iter_mut().find(|row| has_room(row)) {
            Some(row) => row.push(bar),
            None => rows.push(vec![bar]),
        }
    }
    rows
}
