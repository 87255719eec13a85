//! Chrome JSON that gpulanes wrote.

use super::event::{Event, integer};
use crate::model::{
    ChromeMetadata, CounterId, EventType, LossScope, ProcessInfo, SourceBuilder, SourceProcessId,
    TrackKey, is_plausible,
};

pub struct Exported {
    lanes: Vec<(TrackKey, Option<i32>)>,
    counters: Vec<CounterId>,
}

impl Exported {
    /// Gives nothing for an outline that points at what it does not have.
    pub fn new(json: &[u8], builder: &mut SourceBuilder) -> Option<Self> {
        let ChromeMetadata {
            gpus,
            processes,
            mut lanes,
            mut counters,
            holder_names,
            losses,
        } = serde_json::from_slice(json).ok()?;
        let mut places = lanes
            .iter()
            .map(|(key, _)| (key.gpu, key.process))
            .chain(counters.iter().map(|info| (Some(info.gpu), info.process)));
        let is_sound = places.all(|(gpu, process)| {
            gpu < Some(gpus.next_key()) && process < Some(processes.next_key())
        });
        let (first_gpu, first) = (builder.source.gpus.len(), builder.source.processes.len());
        (is_sound && first_gpu == 0).then_some(())?;
        let owners = lanes
            .iter_mut()
            .map(|(key, _)| &mut key.process)
            .chain(counters.iter_mut().map(|info| &mut info.process));
        owners
            .flatten()
            .for_each(|process| *process = SourceProcessId::new(process.index() + first));
        (builder.source.gpus, builder.source.counts_from_start) = (gpus, true);
        builder
            .source
            .processes
            .extend(processes.into_iter().map(|process| ProcessInfo {
                seen: None,
                ..process
            }));
        builder.source.holder_names = holder_names;

        for mut loss in losses {
            match &mut loss.scope {
                LossScope::Track(key) => {
                    key.process = key
                        .process
                        .map(|process| SourceProcessId::new(process.index().saturating_add(first)))
                }
                LossScope::OtherSourceOn(_) => {}
                // No export has these.
                LossScope::Everything | LossScope::Process(_) => continue,
            }
            if is_plausible(loss.span.start) && is_plausible(loss.span.end) {
                builder.source.coverage.losses.push(loss);
            }
        }
        Some(Self {
            lanes,
            counters: counters
                .into_iter()
                .map(|info| builder.add_counter(info))
                .collect(),
        })
    }

    pub fn add(
        &self,
        event: &Event,
        event_type: Option<EventType>,
        builder: &mut SourceBuilder,
    ) -> Option<()> {
        let (lane, span) = (integer::<usize>(event.lane)?, event.span()?);
        if event.phase == b"C" {
            builder.add_held_value(
                *self.counters.get(lane)?,
                span,
                std::str::from_utf8(event.value).ok()?.parse().ok()?,
            );
            return Some(());
        }
        let &(key, priority) = self.lanes.get(lane)?;
        let (track, type_id) = (builder.track(key), builder.event_type(event_type?));
        builder.describe_track(track, priority, None);
        builder.add_event(
            track,
            span,
            type_id,
            integer(event.correlation).unwrap_or(0),
        );
        Some(())
    }
}
