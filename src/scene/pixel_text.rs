//! Says in a tooltip how the time of one pixel column divides.

use crate::model::{Ns, Span};
use crate::text::percent;

/// `60 % compute, 40 % hidden copies in this pixel`
pub fn shares_in_pixel<'a>(times: impl IntoIterator<Item = (Ns, &'a str)>, column: Span) -> String {
    let mut shares = Vec::new();
    for (time, noun) in times {
        if time > 0 {
            shares.push(format!("{} {noun}", percent(time, column.duration())));
        }
    }

    if shares.is_empty() {
        return "No kernel in this pixel".into();
    }
    format!("{} in this pixel", shares.join(", "))
}
