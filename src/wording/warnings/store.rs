//! The words for a counted warning, and for the causes that the model and the store raise.

use std::fmt::{self, Display, Formatter};

use crate::model::{ModelWarning, Warning};
use crate::text::{count, printable};

impl Display for Warning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&printable(&self.message))?;
        if self.count > 1 {
            write!(f, " ({} cases)", count(self.count))?;
        }
        Ok(())
    }
}

impl Display for ModelWarning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::UntimedRecords => {
                "Records with no usable time (zero, impossible, or ending before the start) are \
                 left out"
            }
            Self::ImpossibleAnchor => "Its wall-clock anchor is impossible and is ignored",
            Self::UnlistedCauses(_) => {
                "Further warnings of the same kind have other causes, which are not listed"
            }
            Self::Anonymized(_) => "The details were removed for anonymity",
        })
    }
}
