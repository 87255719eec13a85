//! `nvidia-smi --query-gpu … --format=csv`, with its own header or a user's.

mod header;
mod rounds;

use rustc_hash::FxHashMap;

use super::lines::{Line, for_each_line};
use super::stamp::{self, DateOrder, Stamp};
use super::{Cause, Format, Input};
use crate::model::{
    BusAddress, Clock, CounterInfo, CounterKind, GpuInfo, MINUTE, Ns, SECOND, SourceBuilder, WarningKind,
    normalize_uuid,
};
use header::{Column, Header};

pub const FORMAT: Format = Format { key: "nvidia-smi-query", recognise, read };

const MOST_GPUS: usize = 1_024;

fn recognise(head: &[u8]) -> bool {
    let text = String::from_utf8_lossy(head);
    text.split(['\n', '\r']).take(1_000).any(|line| line.len() < 1 << 16 && Header::parse(line.trim()).is_some())
}

struct Row {
    line: u64,
    /// Read day first and month first, since only the whole log can show which is meant.
    stamps: [Option<Stamp>; 2],
    /// An index into the log's GPU descriptions.
    gpu: usize,
    /// With indexes into the log's measures.
    values: Vec<(usize, Option<f64>)>,
}

#[derive(Default)]
struct Log {
    header: Option<Header>,
    gpus: Vec<GpuInfo>,
    measures: Vec<Column>,
    rows: Vec<Row>,
    /// The last cell of the last row, which shows what a whole one looks like.
    previous_ending: String,
    /// With its line.
    first_bad_time: Option<(u64, String)>,
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let mut log = Log::default();
    for_each_line(input, builder, |line, builder| log.add_line(&line, builder))?;
    if let Some((line, text)) = log.first_bad_time.as_ref().filter(|_| log.rows.is_empty()) {
        return Err(Cause::Other(format!(
            "line {line} has the time \"{text}\", which is not a full date and time. Write it as 2024/03/20 14:00:00.250"
        )));
    }
    let times = log.times(builder)?;
    let gpus = log.gpus_of_rows(times.as_deref(), builder);
    let (mut counters, mut rows_seen) = (FxHashMap::default(), vec![0; builder.source.gpus.len()]);
    for (index, (row, gpu)) in log.rows.iter().zip(gpus).enumerate() {
        let Some(gpu) = gpu else {
            builder.warn(WarningKind::UnknownGpu, || {
                format!("Line {} is in a round with a row missing, so its GPU is not known and it is skipped", row.line)
            });
            continue;
        };
        let time = times.as_ref().map_or(rows_seen[gpu] * SECOND, |times| times[index]);
        rows_seen[gpu] += 1;
        for &(measure, value) in &row.values {
            let Column::Measure { kind, name, unit, .. } = &log.measures[measure] else { continue };
            let info = || CounterInfo { gpu, process: None, kind: *kind, name: name.clone(), unit: unit.clone() };
            let counter = *counters.entry((gpu, measure)).or_insert_with(|| builder.add_counter(info()));
            builder.add_sample(counter, time, value);
        }
    }
    Ok(())
}

impl Log {
    fn add_line(&mut self, line: &Line, builder: &mut SourceBuilder) -> Result<(), Cause> {
        let number = line.number;
        if let Some(row) = self.parse_row(line, builder)? {
            self.rows.push(row);
        } else if let Some(header) = Header::parse(line.text) {
            self.header = Some(header);
        } else if !line.is_terminated && !self.rows.is_empty() {
            builder.warn(WarningKind::Truncated, || format!("Line {number}, the last, is cut off and is skipped"));
        } else if line.text.contains(char::is_alphanumeric) {
            builder.warn(WarningKind::UnknownLine, || format!("Line {number} does not fit the header and is skipped"));
        }
        Ok(())
    }

    fn parse_row(&mut self, line: &Line, builder: &mut SourceBuilder) -> Result<Option<Row>, Cause> {
        let Some(header) = &self.header else { return Ok(None) };
        let mut cells = header::split(line.text, header.delimiter);
        while cells.len() > header.columns.len() && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let ending = cells.last().cloned().unwrap_or_default();
        let unit_of = |cell: &str| cell.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.').len();
        let is_cut = !line.is_terminated && !ending.contains(']') && unit_of(&ending) < unit_of(&self.previous_ending);
        let has_data = cells.iter().any(|cell| cell.starts_with(|c: char| c.is_ascii_digit() || c == '['));
        if cells.len() != header.columns.len() || is_cut || !has_data {
            return Ok(None);
        }
        let (mut gpu, mut row) =
            (GpuInfo::default(), Row { line: line.number, stamps: [None; 2], gpu: 0, values: Vec::new() });
        if let Some(column) = header.columns.iter().position(|column| *column == Column::Time) {
            row.stamps = [DateOrder::DayFirst, DateOrder::MonthFirst].map(|order| stamp::parse(&cells[column], order));
            if row.stamps == [None; 2] {
                self.first_bad_time.get_or_insert((line.number, cells[column].clone()));
                return Ok(None);
            }
        }
        for (column, cell) in header.columns.iter().zip(cells) {
            match column {
                Column::Time | Column::Label => {}
                Column::Index => gpu.index = cell.trim_end_matches(".0").parse().ok(),
                Column::Name => gpu.name = Some(cell).filter(|name| !name.is_empty()),
                Column::Uuid => gpu.uuid = normalize_uuid(&cell),
                Column::Bus => gpu.bus = BusAddress::parse(&cell),
                Column::Measure { kind, name, unit, is_known } => {
                    let value = parse_value(&cell, unit == "MiB" && header.delimiter == b';')
                        .filter(|&value| *kind != CounterKind::GpuUtil || (0.0..=100.0).contains(&value));
                    if value.is_none() && (*is_known || cell.starts_with('[')) {
                        builder.warn(WarningKind::MissingValue, || {
                            format!("{name} reads \"{cell}\" in line {}, and is left as a gap", line.number)
                        });
                    }
                    row.values.push((index_in(&mut self.measures, column, |known| known == column), value));
                }
            }
        }
        // Where a number identifies the GPU, a garbled name does not make it another.
        let is_same = |known: &GpuInfo| {
            (known.index, known.bus, &known.uuid) == (gpu.index, gpu.bus, &gpu.uuid)
                && (is_identified(&gpu) || known.name == gpu.name)
        };
        row.gpu = index_in(&mut self.gpus, &gpu, is_same);
        if self.gpus.len() > MOST_GPUS {
            return Err(Cause::Other(format!(
                "names over {MOST_GPUS} GPUs by line {}. Check that its header fits its rows",
                line.number
            )));
        }
        self.previous_ending = ending;
        Ok(Some(row))
    }

    /// Each row's time, or nothing where the log has none.
    fn times(&mut self, builder: &mut SourceBuilder) -> Result<Option<Vec<Ns>>, Cause> {
        if self.rows.iter().all(|row| row.stamps == [None; 2]) {
            (builder.source.clock, builder.source.resolution) = (Clock::Unanchored, SECOND);
            builder.warn(WarningKind::AssumedInterval, || {
                "It has no times, so its rows are taken as 1 s apart, and as one GPU unless numbered. Add `timestamp,index` to the query".into()
            });
            return Ok(None);
        }
        let readable = |order: usize| self.rows.iter().filter(|row| row.stamps[order].is_some()).count();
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
        builder.source.clock = if stamps().all(|stamp| stamp.is_utc) { Clock::Utc { anchor: 0 } } else { Clock::Local };
        builder.source.resolution = stamps().map(|stamp| stamp.resolution).min().unwrap_or(SECOND);
        let times: Vec<_> = stamps().map(|stamp| stamp.time).collect();
        for (_, row) in
            times.windows(2).zip(&self.rows[1..]).filter(|(pair, _)| pair[1] < pair[0].saturating_sub(20 * MINUTE))
        {
            builder.warn(WarningKind::ClockChange, || {
                format!(
                    "Its clock steps back at line {}, so samples from before and after are mixed. Split it there",
                    row.line
                )
            });
        }
        Ok(Some(times))
    }

    /// Each row's index into the source's GPUs.
    fn gpus_of_rows(&self, times: Option<&[Ns]>, builder: &mut SourceBuilder) -> Vec<Option<usize>> {
        let is_identified = self.gpus.iter().any(is_identified);
        let places = times.filter(|_| !is_identified).map_or_else(|| vec![Some(0); self.rows.len()], rounds::places);
        if let Some(last @ 1..) = places.iter().flatten().max() {
            builder.warn(WarningKind::GpusByRowOrder, || {
                format!("Its {} GPUs are told apart by row order alone. Add `index,uuid` to the query", last + 1)
            });
        }
        let mut known = FxHashMap::default();
        let mut gpu_at =
            |place, gpu: usize| *known.entry((gpu, place)).or_insert_with(|| builder.add_gpu(self.gpus[gpu].clone()));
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
        self.rows.iter().zip(places).map(|(row, place)| Some(gpu_at(place?, row.gpu))).collect()
    }
}

fn is_identified(gpu: &GpuInfo) -> bool {
    gpu.index.is_some() || gpu.uuid.is_some() || gpu.bus.is_some()
}

fn index_in<T: Clone>(list: &mut Vec<T>, item: &T, is_same: impl Fn(&T) -> bool) -> usize {
    list.iter().position(is_same).unwrap_or_else(|| {
        list.push(item.clone());
        list.len() - 1
    })
}

/// Reads `22.89 W`, `22,89`, `P0`, and the `Active` of a throttle reason.
fn parse_value(cell: &str, point_may_group: bool) -> Option<f64> {
    match cell {
        "Active" => return Some(1.0),
        "Not Active" => return Some(0.0),
        _ if cell.starts_with("0x") => return None,
        _ => {}
    }
    let digits = cell
        .trim_start_matches(['P', '\''])
        .trim_end_matches(|c: char| c.is_alphabetic() || " %°".contains(c))
        .replace([' ', '\u{202f}', '\''], "");
    let last_mark = digits.rfind([',', '.']).map_or(0, |mark| digits.len() - mark);
    // nvidia-smi never prints three decimals, so a comma before three digits groups thousands. So does a point, in
    // the MiB of a spreadsheet that parts its cells with semicolons.
    let is_grouping = last_mark == 4 && (point_may_group || !digits.contains('.')) && !digits.starts_with('0');
    let (whole, fraction) = digits.split_at(digits.len() - if is_grouping { 0 } else { last_mark });
    let groups: Vec<_> = whole.split([',', '.']).collect();
    let is_number = groups[1..].iter().all(|group| group.len() == 3);
    format!("{}{}", groups.concat(), fraction.replace(',', ".")).parse().ok().filter(|_| is_number)
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_read_with_either_decimal_mark() {
        let read =
            ["22.89 W", "22,89", "1,410 MHz", "1.410,5", "1,410.5", "812.125", "P2", "-3", "[N/A]", "", "550.54.15"]
                .map(|cell| super::parse_value(cell, false));
        assert_eq!(
            read,
            [
                Some(22.89),
                Some(22.89),
                Some(1410.0),
                Some(1410.5),
                Some(1410.5),
                Some(812.125),
                Some(2.0),
                Some(-3.0),
                None,
                None,
                None
            ]
        );
    }
}
