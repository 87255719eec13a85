//! Checks the lengths of time in a scenario.

use crate::model::{MINUTE, Ns};
use crate::simulate::fault::{Fault, KeyPath};
use crate::simulate::scenario::Time;
use crate::text::duration;

/// The value of `key`, which must be from `least` to a minute.
pub fn checked_time(
    place: &KeyPath,
    key: &'static str,
    time: Time,
    least: Ns,
) -> Result<Ns, Fault> {
    let Time(length) = time;
    let rule = format!("from {} to 60 s", duration(least));

    place.require(key, (least..=MINUTE).contains(&length), &rule)?;
    Ok(length)
}
