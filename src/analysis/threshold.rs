//! Tests a time against a threshold in percent, without rounding or overflow.

use crate::model::Ns;

/// Whether `part` is at least `percent` of `whole`. Nothing is a share of an empty whole.
pub fn is_at_least(part: Ns, percent: Ns, whole: Ns) -> bool {
    whole > 0 && i128::from(part) * 100 >= i128::from(percent) * i128::from(whole)
}
