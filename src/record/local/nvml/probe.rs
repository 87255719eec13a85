//! Lets each query fail alone.

use nvml_wrapper::error::NvmlError;
use rustc_hash::FxHashSet;

use crate::model::{Ns, WarningKind};
use crate::record::local::report::{Reading, Report, Reporter, Series, Slot};

pub struct Probe<'a> {
    pub slot: Slot,
    pub reporter: &'a Reporter,
    off: FxHashSet<&'static str>,
    /// Those whose last answer was an error, which is reported once for each stretch.
    failing: FxHashSet<&'static str>,
    is_lost: bool,
    readings: Vec<Reading>,
}

/// Whether asking again is pointless.
pub fn lasting_reason(error: &NvmlError) -> Option<&'static str> {
    match error {
        NvmlError::NotSupported | NvmlError::InvalidArg => Some("this GPU does not support it"),
        NvmlError::FailedToLoadSymbol(_) | NvmlError::FunctionNotFound => {
            Some("this driver lacks the function")
        }
        NvmlError::NoPermission => Some("this user may not read it"),
        _ => None,
    }
}

impl<'a> Probe<'a> {
    pub fn new(slot: Slot, reporter: &'a Reporter) -> Self {
        let (off, failing) = Default::default();
        Self {
            slot,
            reporter,
            off,
            failing,
            is_lost: false,
            readings: Vec::new(),
        }
    }

    pub fn now(&self) -> Ns {
        self.reporter.epoch.elapsed()
    }

    fn title(&self) -> String {
        format!(
            "GPU {}{}",
            self.slot.index,
            self.slot
                .instance
                .map_or(String::new(), |number| format!(" MIG {number}"))
        )
    }

    pub fn is_off(&self, what: &str) -> bool {
        self.off.contains(what)
    }

    /// Gives nothing if the query is off, has failed, or has no news.
    pub fn ask<T>(
        &mut self,
        what: &'static str,
        query: impl FnOnce() -> Result<T, NvmlError>,
    ) -> Option<T> {
        if self.is_off(what) {
            return None;
        }
        let error = match query() {
            Ok(answer) => {
                self.failing.remove(what);
                return Some(answer);
            }
            Err(NvmlError::NotFound | NvmlError::NoData) => return None,
            Err(error) => error,
        };
        let title = self.title();
        let report = match (lasting_reason(&error), &error) {
            (Some(reason), _) => self.off.insert(what).then(|| Report::SeriesOff(format!("{title}, {what}: {reason}"))),
            (_, NvmlError::GpuLost | NvmlError::ResetRequired) => (!std::mem::replace(&mut self.is_lost, true)).then(|| {
                let text = format!("{title} has fallen off the bus or needs a reset, so its samples end. `dmesg` shows the Xid error");
                Report::Warning(WarningKind::GpuLost, text)
            }),
            _ => self.failing.insert(what).then(|| {
                Report::Warning(WarningKind::QueryFailed, format!("{title}, {what}: the query failed ({error}), which leaves a gap"))
            }),
        };
        report.map(|report| self.reporter.send(report));
        None
    }

    pub fn warn_once(&mut self, about: &'static str, kind: WarningKind, text: &str) {
        if self.failing.insert(about) {
            self.reporter
                .send(Report::Warning(kind, format!("{}: {text}", self.title())));
        }
    }

    pub fn put(&mut self, series: Series, time: Ns, value: f64) {
        self.readings.push((series, time, value));
    }

    /// Asks for one value.
    pub fn gauge(&mut self, series: Series, query: impl FnOnce() -> Result<f64, NvmlError>) {
        let value = self.ask(series.name, query);
        if value.is_some() || self.failing.contains(series.name) {
            self.put(series, self.now(), value.unwrap_or(f64::NAN));
        }
    }

    /// Even without readings, as a sign of life.
    pub fn send(&mut self) {
        self.reporter.send(Report::Samples(
            self.slot,
            std::mem::take(&mut self.readings),
        ));
    }

    /// From the slow thread, which says nothing about whether the quick one is stuck.
    pub fn send_aside(&mut self) {
        self.reporter.send(Report::SlowSamples(
            self.slot,
            std::mem::take(&mut self.readings),
        ));
    }
}
