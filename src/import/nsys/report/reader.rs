//! Reads a report into a source, from its frames to the last of its checks.

use prost::Message;
use prost::bytes::Bytes;
use rustc_hash::FxHashMap;

use super::checks::SelfChecks;
use super::container::{Container, ReportFrames};
use super::failure::ReportFailure;
use super::fault::{LayoutFault, ReportFault, require};
use super::header::ReportHeader;
use super::messages::{
    CaptureFrame, StringFrame, TargetFrame, ThreadNameFrame, TimeConversions, UiData, text_of,
};
use super::version::NsysVersion;
use super::{events, setup};
use crate::import::byte_source::ByteSource;
use crate::import::nsys::capture::Capture;
use crate::import::nsys::records::{GlobalId, StringTable};
use crate::import::profiler_warning::ProfilerWarning;
use crate::import::progress::FileProgress;
use crate::model::SourceBuilder;

pub struct ReportFile {
    pub bytes: ByteSource,
    pub header: ReportHeader,
    /// From the header, or else from a section.
    pub version: Option<NsysVersion>,
}

impl ReportFile {
    pub fn new(bytes: ByteSource, header: ReportHeader) -> Self {
        Self {
            version: header
                .version
                .or_else(|| version_in_section(&bytes, header)),
            bytes,
            header,
        }
    }

    pub fn is_of_verified_version(&self) -> bool {
        self.version.is_some_and(NsysVersion::is_verified)
    }

    /// After a failure, `builder` holds records that cannot be trusted.
    pub fn read(
        &self,
        builder: &mut SourceBuilder,
        progress: &FileProgress,
    ) -> Result<(), ReportFailure> {
        let mut container = Container::open(&self.bytes, self.header.stray_bytes)?;
        let mut frames = container.frames()?;
        let string_count = frames.counts.strings;

        // The frame of strings can be large, so it is freed as soon as it is decoded.
        let strings = decode_strings(std::mem::take(&mut frames.strings), string_count)?;
        let capture_frame = CaptureFrame::decode(&frames.capture[..])?;
        let target_frame = TargetFrame::decode(&frames.target[..])?;
        let conversions: Option<TimeConversions> = container.section("Time Conversion Data")?;
        self.warn_if_unverified(builder, &capture_frame);

        let setup = setup::setup_of(&capture_frame, &target_frame, conversions.as_ref());
        let mut capture = Capture::new(builder, &strings, &setup);
        setup::add_launch_texts(&capture_frame, &mut capture);
        add_thread_names(&frames, &mut capture)?;

        let mut checks = SelfChecks::new(&strings, string_count, &capture_frame, &target_frame);
        events::read(&mut container, &frames, &mut capture, &mut checks, progress)?;
        if checks.has_uncounted_process() {
            let warning = ProfilerWarning::ProcessWithoutStatedCount;
            capture.builder.warn(warning);
        }
        checks.finish(&capture.names)?;

        capture.finish();
        Ok(())
    }

    fn warn_if_unverified(&self, builder: &mut SourceBuilder, capture: &CaptureFrame) {
        if !self.is_of_verified_version() {
            builder.warn(ProfilerWarning::UnverifiedVersion(self.version));
        }
        if capture.hosts.len() > 1 {
            builder.warn(ProfilerWarning::ReportOfSeveralMachines);
        }
    }
}

/// A report that fails here has an unknown version. Reading it meets any real fault again.
fn version_in_section(bytes: &ByteSource, header: ReportHeader) -> Option<NsysVersion> {
    let mut container = Container::open(bytes, header.stray_bytes).ok()?;
    let section: UiData = container.section("UI Data").ok()??;
    NsysVersion::parse(&section.version)
}

fn decode_strings(frame: Bytes, stated_count: u64) -> Result<StringTable, ReportFault> {
    let list = StringFrame::decode(frame)?.list;
    require(
        list.len() as u64 == stated_count,
        LayoutFault::WrongStringCount,
    )?;

    let mut strings = FxHashMap::default();
    for (id, bytes) in (0..).zip(&list) {
        if let Some(string) = text_of(bytes) {
            strings.insert(id, string);
        }
    }
    Ok(StringTable::new(strings))
}

fn add_thread_names(frames: &ReportFrames, capture: &mut Capture) -> Result<(), ReportFault> {
    let list = ThreadNameFrame::decode(&frames.thread_names[..])?.list;
    let has_all = list.len() as u64 == frames.counts.thread_names;
    require(has_all, LayoutFault::WrongThreadNameCount)?;

    for entry in list {
        if let (Some(thread), Some(name)) = (entry.thread, entry.name) {
            capture.add_thread_name(GlobalId(thread), name);
        }
    }
    Ok(())
}
