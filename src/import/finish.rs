//! The last steps for a file of any format, once its reader is done.

use super::{Cause, Input, oddities};
use crate::model::{Loss, LossScope, Source, SourceBuilder, Span, WarningKind};

/// The warnings that say why a file gave nothing.
const REASONS_FOR_NOTHING: [WarningKind; 3] = [
    WarningKind::UnknownLine,
    WarningKind::Malformed,
    WarningKind::Truncated,
];

pub fn finish(mut builder: SourceBuilder, input: &Input) -> Result<Source, Cause> {
    check_limits(&builder)?;

    // The reader may have met the same cut.
    if let Some(damage) = input.damage()
        && !builder.source.warnings.has(WarningKind::Truncated)
    {
        builder.warn_in_words(WarningKind::Truncated, || {
            format!(
                "The compressed data is cut off or damaged ({damage}); what came before is kept"
            )
        });
    }

    let first_loss = builder
        .source
        .warnings
        .all()
        .iter()
        .find(|warning| REASONS_FOR_NOTHING.contains(&warning.kind));
    let why_empty = first_loss.map_or(Cause::NoRecords, |warning| {
        Cause::NothingReadable(warning.to_string())
    });
    let mut source = builder.finish().ok_or(why_empty)?;

    oddities::point_out(&mut source);
    if source.warnings.has(WarningKind::Truncated) && !source.is_log() {
        lose_time_after_last_work(&mut source);
    }
    Ok(source)
}

/// The CPU's events of a cut trace can go on long after the last kernel that it has.
fn lose_time_after_last_work(source: &mut Source) {
    let work_end = source
        .work_bounds()
        .map_or(source.bounds.start, |work| work.end);
    if work_end < source.bounds.end {
        let span = Span::new(work_end, source.bounds.end);
        source.coverage.losses.push(Loss {
            span,
            scope: LossScope::Everything,
        });
    }
}

/// A reader of many records may ask along the way, so that a hopeless file is refused quickly.
pub fn check_limits(builder: &SourceBuilder) -> Result<(), Cause> {
    match builder.excess() {
        Some(excess) => Err(Cause::Other(format!(
            "has over {excess}, which is likely damage. If not, record less at a time"
        ))),
        None => Ok(()),
    }
}
