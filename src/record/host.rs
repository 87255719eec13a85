//! The name and the wall clock of this machine.

use crate::model::Ns;

pub fn host_name() -> String {
    crate::platform::host_name().to_string_lossy().into_owned()
}

/// Nanoseconds since 1970.
pub fn wall_clock() -> Ns {
    jiff::Timestamp::now().as_nanosecond() as Ns
}
