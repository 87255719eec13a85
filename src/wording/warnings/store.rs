//! The words for a counted warning, and for the causes that the model and the store raise.

use std::fmt::{self, Display, Formatter};

use crate::model::{ModelWarning, Warning};
use crate::store::{MissingChunks, StoreWarning};
use crate::text::{count, counted, duration, printable};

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

impl Display for StoreWarning {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match *self {
            Self::UnwrittenChunks(missing) => write!(
                f,
                "The recorder could not write {}, as on a full disk, so {}. They are missing from \
                 every copy",
                counted(missing.count, "chunk"),
                effect_of(missing)
            ),
            Self::DamagedChunks(missing) => write!(
                f,
                "The file has {} damaged or missing, so {}. Copy it again if the original is whole",
                counted(missing.count, "chunk"),
                effect_of(missing)
            ),
            Self::UnclosedRecording { kept } => write!(
                f,
                "The file ends early: its recorder was killed, ran out of disk or still runs, or \
                 the copy is cut off. Its whole chunks, {}, are kept",
                duration(kept)
            ),
            Self::UnclosedSavedFile => f.write_str(
                "The saved file's end is damaged or cut off, so events or whole sources that were \
                 saved there are absent. Copy it again if the original is whole",
            ),
            Self::ValuesOfNewerRelease => f.write_str(
                "A newer gpulanes wrote this, and what this one does not know is simplified or \
                 left out. Install a newer gpulanes to see all of the original file",
            ),
        }
    }
}

fn effect_of(missing: MissingChunks) -> String {
    let mut effects = Vec::new();
    if missing.lost_sources > 0 {
        let sources = counted(missing.lost_sources, "whole source");
        effects.push(format!(
            "it has lost {sources} that it held beside this one"
        ));
    }
    if missing.lost_time > 0 {
        let time = duration(missing.lost_time);
        effects.push(format!(
            "one or more lanes lack events for {time}, which is not counted as idle"
        ));
    }

    if !effects.is_empty() {
        effects.join(", and ")
    } else if missing.may_be_of_other_sources {
        "parts of this source or of another in it are absent".to_owned()
    } else {
        "parts of it are absent".to_owned()
    }
}
