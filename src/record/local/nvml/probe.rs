//! Asks NVML's queries of one device, so that each can fail alone, and collects the samples.
//!
//! A query that can never work is turned off. One that fails for the moment leaves a gap, with one
//! warning for each unbroken series of failures.

use nvml_wrapper::error::NvmlError;
use rustc_hash::FxHashSet;

use crate::model::Ns;
use crate::record::labels::{NvmlQuery, SampledDevice};
use crate::record::local::messages::{LoopMessage, LoopSender};
use crate::record::local::series::{SampledSeries, SeriesSample};
use crate::record::reasons::{SeriesOff, SeriesOffReason};
use crate::record::warnings::RecordWarning;

pub struct Probe<'a> {
    pub device: SampledDevice,
    pub sender: &'a LoopSender,
    /// The queries that are never asked again.
    off: FxHashSet<NvmlQuery>,
    /// The queries whose last answer was an error.
    failing: FxHashSet<NvmlQuery>,
    is_device_lost: bool,
    samples: Vec<SeriesSample>,
}

impl<'a> Probe<'a> {
    pub fn new(device: SampledDevice, sender: &'a LoopSender) -> Self {
        Self {
            device,
            sender,
            off: FxHashSet::default(),
            failing: FxHashSet::default(),
            is_device_lost: false,
            samples: Vec::new(),
        }
    }

    pub fn now(&self) -> Ns {
        self.sender.clock.now()
    }

    pub fn is_off(&self, query: NvmlQuery) -> bool {
        self.off.contains(&query)
    }

    /// Gives nothing if the query is off, has failed, or has no news.
    pub fn ask<T>(
        &mut self,
        query: NvmlQuery,
        call: impl FnOnce() -> Result<T, NvmlError>,
    ) -> Option<T> {
        if self.is_off(query) {
            return None;
        }

        match call() {
            Ok(answer) => {
                self.failing.remove(&query);
                Some(answer)
            }
            Err(NvmlError::NotFound | NvmlError::NoData) => None,
            Err(error) => {
                self.note_failure(query, error);
                None
            }
        }
    }

    fn note_failure(&mut self, query: NvmlQuery, error: NvmlError) {
        let device = self.device;

        if let Some(reason) = lasting_reason(&error) {
            self.off.insert(query);
            self.sender.send(LoopMessage::SeriesOff(SeriesOff {
                device,
                query,
                reason,
            }));
        } else if matches!(error, NvmlError::GpuLost | NvmlError::ResetRequired) {
            if !self.is_device_lost {
                self.is_device_lost = true;
                self.sender.warn(RecordWarning::GpuFellOffBus(device));
            }
        } else if self.failing.insert(query) {
            self.sender.warn(RecordWarning::QueryFailed {
                device,
                query,
                error: error.into(),
            });
        }
    }

    /// Asks for the present value of a series, and adds it, or a gap if the query is failing.
    pub fn sample_gauge(
        &mut self,
        series: SampledSeries,
        call: impl FnOnce() -> Result<f64, NvmlError>,
    ) {
        let query = NvmlQuery::Series(series.name);
        match self.ask(query, call) {
            Some(value) => self.add_sample(series, self.now(), value),
            None if self.failing.contains(&query) => self.add_sample(series, self.now(), f64::NAN),
            None => {}
        }
    }

    pub fn add_sample(&mut self, series: SampledSeries, time: Ns, value: f64) {
        self.samples.push(series.sample(time, value));
    }

    pub fn take_samples(&mut self) -> Vec<SeriesSample> {
        std::mem::take(&mut self.samples)
    }
}

/// Why asking again is pointless, if it is.
pub fn lasting_reason(error: &NvmlError) -> Option<SeriesOffReason> {
    match error {
        NvmlError::NotSupported | NvmlError::InvalidArg => Some(SeriesOffReason::NotSupported),
        NvmlError::FailedToLoadSymbol(_) | NvmlError::FunctionNotFound => {
            Some(SeriesOffReason::MissingFunction)
        }
        NvmlError::NoPermission => Some(SeriesOffReason::NoPermission),
        _ => None,
    }
}
