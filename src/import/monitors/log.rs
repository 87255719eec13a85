//! A monitor's readings, gathered until the whole log can say when and on which GPU each was taken.

use rustc_hash::FxHashMap;

use super::processes::{Roster, Sighting};
use super::rounds;
use crate::import::Cause;
use crate::import::stamp::Stamp;
use crate::model::{
    Clock, CounterInfo, CounterKind, GpuInfo, MINUTE, MOST_GPUS, Ns, SECOND, SourceBuilder,
    SourceGpuId, Span, WarningKind,
};

const MOST_MEASURES: usize = 1_024;
/// The year 2000. An earlier time is a time of day alone, or from a clock that was never set.
const EARLIEST_DATE: Ns = 946_684_800 * SECOND;

#[derive(Clone, Debug, PartialEq)]
pub struct Measure {
    pub kind: CounterKind,
    pub name: String,
    pub unit: String,
}

impl Measure {
    pub fn new(kind: CounterKind, name: &str, unit: &str) -> Self {
        Self {
            kind,
            name: name.into(),
            unit: unit.into(),
        }
    }
}

#[derive(Default)]
pub struct Reading {
    pub line: u64,
    /// Read day first and month first, since only the whole log can show which is meant.
    pub stamps: [Option<Stamp>; 2],
    pub gpu: GpuInfo,
    /// Whose values they are, if not the GPU's.
    pub process: Option<Sighting>,
    pub values: Vec<(Measure, Option<f64>)>,
}

/// A reading, with indexes into the log's GPU descriptions and measures.
struct Row {
    line: u64,
    stamps: [Option<Stamp>; 2],
    gpu: usize,
    process: Option<Box<Sighting>>,
    values: Vec<(usize, Option<f64>)>,
}

#[derive(Default)]
pub struct Log {
    /// When a log without times began, if it says.
    pub start: Option<Stamp>,
    gpus: Vec<GpuInfo>,
    measures: Vec<Measure>,
    rows: Vec<Row>,
}

/// Counts a value that a tool could not give.
pub fn warn_of_gap(builder: &mut SourceBuilder, name: &str, text: &str, line: u64) {
    builder.warn_in_words(WarningKind::MissingValue, || {
        format!("{name} reads \"{text}\" in line {line}, and is left as a gap")
    });
}

impl Log {
    pub fn is_empty(&self) -> bool {
        self.rows.is_empty()
    }

    pub fn add(
        &mut self,
        Reading {
            line,
            stamps,
            gpu,
            process,
            values,
        }: Reading,
    ) -> Result<(), Cause> {
        // Where a number identifies the GPU, a garbled name does not make it another.
        let is_same = |known: &GpuInfo| {
            (
                known.index,
                known.instance,
                known.bus,
                &known.uuid,
                &known.uuid_start,
            ) == (gpu.index, gpu.instance, gpu.bus, &gpu.uuid, &gpu.uuid_start)
                && (is_identified(&gpu) || known.name == gpu.name)
        };
        let gpu = index_in(&mut self.gpus, &gpu, is_same);
        let values = values.iter().map(|(measure, value)| {
            let is_possible =
                |value: &f64| measure.kind != CounterKind::GpuUtil || (0.0..=100.0).contains(value);
            (
                index_in(&mut self.measures, measure, |known| known == measure),
                value.filter(is_possible),
            )
        });
        let values = values.take(MOST_MEASURES + 1).collect();
        self.rows.push(Row {
            line,
            stamps,
            gpu,
            process: process.map(Box::new),
            values,
        });
        if self.gpus.len() > MOST_GPUS || self.measures.len() > MOST_MEASURES {
            return Err(Cause::Other(format!(
                "names over {MOST_GPUS} GPUs or series by line {line}. Check that its header fits its rows"
            )));
        }
        Ok(())
    }

    pub fn finish(mut self, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let times = self.times(builder)?;
        let gpus = self.gpus_of_rows(times.as_deref(), builder);
        let times = match times {
            Some(times) => self.spread(times, &gpus, builder),
            None => self.assumed_times(builder),
        };
        let mut roster = Roster::new(&times, self.rows.iter().all(|row| row.process.is_some()));
        let mut counters = FxHashMap::default();
        for ((row, gpu), &time) in self.rows.iter().zip(gpus).zip(&times) {
            let Some(gpu) = gpu else {
                builder.warn_in_words(WarningKind::UnknownGpu, || {
                    format!(
                        "Line {} is in a round with a row missing, so its GPU is not known and it is skipped",
                        row.line
                    )
                });
                continue;
            };
            if !builder.note_time(time) {
                continue;
            }
            let process = row
                .process
                .as_ref()
                .map(|sighting| roster.see(sighting, gpu, time, &mut builder.source));
            // An MPS server has no lane for values.
            for &(measure, value) in row.values.iter().filter(|_| process != Some(None)) {
                let (Measure { kind, name, unit }, process) =
                    (&self.measures[measure], process.flatten());
                let info = || CounterInfo {
                    gpu,
                    process,
                    kind: *kind,
                    name: name.clone(),
                    unit: unit.clone(),
                };
                let counter = *counters
                    .entry((gpu, process, measure))
                    .or_insert_with(|| builder.add_counter(info()));
                match value.filter(|_| roster.is_snapshot()) {
                    // A lone sample has no next one to be shown until.
                    Some(value) => {
                        builder.add_held_value(counter, Span::new(time, time + SECOND), value)
                    }
                    None => builder.add_sample(counter, time, value),
                }
            }
        }
        if roster.is_snapshot() {
            times
                .first()
                .into_iter()
                .for_each(|time| _ = builder.note_time(time.saturating_add(SECOND)));
        }
        roster.finish(builder);
        Ok(())
    }

    /// A round ends where something is reported for the second time.
    fn assumed_times(&self, builder: &mut SourceBuilder) -> Vec<Ns> {
        let (mut seen, mut round) = (rustc_hash::FxHashSet::default(), 0);
        let start = self.start.map_or(0, |start| start.time);
        let time = |row: &Row| {
            if !seen.insert(row.subject(row.gpu)) {
                (seen, round) = ([row.subject(row.gpu)].into_iter().collect(), round + 1);
            }
            start.saturating_add(round * SECOND)
        };
        let times = self.rows.iter().map(time).collect();
        (builder.source.resolution, builder.source.assumed_interval) = (SECOND, Some(SECOND));
        builder.source.clock = self.start.map_or(Clock::Unanchored, Stamp::clock);
        let unnumbered = if self.gpus.iter().any(is_identified) {
            ""
        } else {
            ", and as one GPU's"
        };
        builder.warn_in_words(WarningKind::AssumedInterval, || match round {
            0 => "It is one snapshot with no time. Set its start in Sources, or with --start".into(),
            _ => format!("Its rows have no times, so they are taken as 1 s apart{unnumbered}. Set its interval and start in Sources, or with --interval and --start"),
        });
        times
    }

    /// Rounds that come faster than their stamps can show share the second evenly.
    fn spread(
        &self,
        mut times: Vec<Ns>,
        gpus: &[Option<SourceGpuId>],
        builder: &mut SourceBuilder,
    ) -> Vec<Ns> {
        let (step, mut first) = (builder.source.resolution, 0);
        for same in times.chunk_by_mut(|a, b| a == b).filter(|_| step >= SECOND) {
            let mut counts = FxHashMap::<_, Ns>::default();
            let rank = |index: usize| {
                let count = counts
                    .entry(self.rows[index].subject(gpus[index]))
                    .or_default();
                std::mem::replace(count, *count + 1)
            };
            let ranks: Vec<_> = (first..first + same.len()).map(rank).collect();
            let (rounds, moved) = (
                ranks.iter().max().map_or(1, |last| last + 1),
                ranks.iter().filter(|&&rank| rank > 0).count(),
            );
            builder.source.warnings.add_many(WarningKind::RepairedValue, moved as u64, || {
                format!(
                    "Rounds with the same time stamp, as from line {}, are spread evenly up to the next one",
                    self.rows[first].line
                )
            });
            same.iter_mut()
                .zip(ranks)
                .for_each(|(time, rank)| *time = time.saturating_add(rank * (step / rounds)));
            first += same.len();
        }
        times
    }

    /// Each row's time, or nothing where the log has none.
    fn times(&mut self, builder: &mut SourceBuilder) -> Result<Option<Vec<Ns>>, Cause> {
        if self.rows.iter().all(|row| row.stamps == [None; 2]) {
            return Ok(None);
        }
        let readable = |order: usize| {
            self.rows
                .iter()
                .filter(|row| row.stamps[order].is_some())
                .count()
        };
        let order = usize::from(readable(1) > readable(0));
        if readable(0) == readable(1)
            && let Some(row) = self.rows.iter().find(|row| row.stamps[0] != row.stamps[1])
        {
            return Err(Cause::Other(format!(
                "the date in line {} could be day first or month first. Write dates as 2024/03/20",
                row.line
            )));
        }
        builder.count_untimed((self.rows.len() - readable(order)) as u64);
        self.rows.retain(|row| row.stamps[order].is_some());
        let stamps = || self.rows.iter().filter_map(|row| row.stamps[order]);
        builder.source.clock = if stamps().all(|stamp| stamp.is_utc) {
            Clock::Utc { anchor: 0 }
        } else {
            Clock::Local
        };
        if stamps().all(|stamp| stamp.time < EARLIEST_DATE) {
            builder.source.clock = Clock::Unanchored;
            builder.warn_in_words(WarningKind::NoAnchor, || "Its times have no date, or are from a clock that was never set. Set its start in Sources, or with --start".into());
        }
        builder.source.resolution = stamps()
            .map(|stamp| stamp.resolution)
            .min()
            .unwrap_or(SECOND);
        let times: Vec<_> = stamps().map(|stamp| stamp.time).collect();
        for (_, row) in times
            .windows(2)
            .zip(&self.rows[1..])
            .filter(|(pair, _)| pair[1] < pair[0].saturating_sub(20 * MINUTE))
        {
            builder.warn_in_words(WarningKind::ClockChange, || {
                format!(
                    "Its clock steps back at line {}, so samples from before and after are mixed. Split it there",
                    row.line
                )
            });
        }
        Ok(Some(times))
    }

    /// Each row's index into the source's GPUs.
    fn gpus_of_rows(
        &self,
        times: Option<&[Ns]>,
        builder: &mut SourceBuilder,
    ) -> Vec<Option<SourceGpuId>> {
        let is_identified = self.gpus.iter().any(is_identified)
            || self.rows.iter().any(|row| row.process.is_some());
        let places = times
            .filter(|_| !is_identified)
            .map_or_else(|| vec![Some(0); self.rows.len()], rounds::places);
        if let Some(last @ 1..) = places.iter().flatten().max() {
            builder.warn_in_words(WarningKind::GpusByRowOrder, || {
                format!(
                    "Its {} GPUs are told apart by row order alone. Add `index,uuid` to the query",
                    last + 1
                )
            });
        }
        let mut known = FxHashMap::default();
        let mut gpu_at = |place, gpu: usize| {
            *known
                .entry((gpu, place))
                .or_insert_with(|| builder.add_gpu(self.gpus[gpu].clone()))
        };
        // The log may begin in mid-round, and GPUs keep the order of a whole one.
        let mut firsts: Vec<_> = self
            .rows
            .iter()
            .zip(&places)
            .take(MOST_GPUS)
            .filter_map(|(row, place)| Some(((*place)?, row.gpu)))
            .collect();
        firsts.sort_unstable();
        for (place, gpu) in firsts {
            gpu_at(place, gpu);
        }
        self.rows
            .iter()
            .zip(places)
            .map(|(row, place)| Some(gpu_at(place?, row.gpu)))
            .collect()
    }
}

fn is_identified(gpu: &GpuInfo) -> bool {
    gpu.index.is_some()
        || gpu.uuid.is_some()
        || gpu.bus.is_some()
        || gpu.instance.is_some()
        || gpu.uuid_start.is_some()
}

fn index_in<T: Clone>(list: &mut Vec<T>, item: &T, is_same: impl Fn(&T) -> bool) -> usize {
    list.iter().position(is_same).unwrap_or_else(|| {
        list.push(item.clone());
        list.len() - 1
    })
}

impl Row {
    fn subject<G>(&self, gpu: G) -> (G, Option<u32>) {
        (gpu, self.process.as_ref().map(|process| process.pid))
    }
}
