//! Reads `.nsys-rep` and `.qdrep` reports directly. They are one format, which NVIDIA does not document.
//!
//! `container` finds the frames, `setup` and `batch` turn their messages into records, and `checks` refuses a report
//! whose records cannot be true. docs/reports.md says what has been verified.

mod batch;
mod checks;
mod container;
mod event_messages;
mod events;
mod failure;
mod messages;
mod metrics;
mod setup;
mod version;

use std::path::Path;

use prost::Message;

pub use failure::Failure;
pub use version::Version;

use super::capture::Capture;
use super::records::{GlobalId, Strings};
use crate::import::progress::Share;
use crate::model::{SourceBuilder, WarningKind};
use checks::Checks;
use container::{Container, Frames};
use failure::require;
use messages::{
    CaptureFrame, StringFrame, TargetFrame, ThreadNames, TimeConversions, UiData, text,
};

const MAGIC: &[u8] = b"NVIDIA Tegra Profiler Report";
const MOST_STRAY_BYTES: usize = 16;

/// The first line of a report.
#[derive(Clone, Copy)]
pub struct Header {
    /// A download may have put a few bytes before it.
    pub stray_bytes: u64,
    /// Present from nsys 2023.3.3.
    pub version: Option<Version>,
}

impl Header {
    pub fn find(head: &[u8]) -> Option<Self> {
        let start = memchr::memmem::find(
            &head[..head.len().min(MAGIC.len() + MOST_STRAY_BYTES)],
            MAGIC,
        )?;
        Some(Self {
            stray_bytes: start as u64,
            version: Version::parse(&head[start + MAGIC.len()..]),
        })
    }
}

/// A report on disk.
pub struct Report<'a> {
    pub file: &'a Path,
    pub header: Header,
    /// From the header, or else from a section.
    pub version: Option<Version>,
}

impl<'a> Report<'a> {
    pub fn new(file: &'a Path, header: Header) -> Self {
        let version_in_section = || {
            let mut container = Container::open(file, header.stray_bytes).ok()?;
            let section: UiData = container.section("UI Data").ok()??;
            Version::parse(&section.version)
        };
        Self {
            file,
            header,
            version: header.version.or_else(version_in_section),
        }
    }

    pub fn is_of_verified_version(&self) -> bool {
        self.version.is_some_and(Version::is_verified)
    }

    /// After a failure, `builder` holds records that cannot be trusted.
    pub fn read(&self, builder: &mut SourceBuilder, share: &Share) -> Result<(), Failure> {
        let mut container = Container::open(self.file, self.header.stray_bytes)?;
        let mut frames = container.frames()?;
        let strings = take_strings(&mut frames)?;
        let capture_frame = CaptureFrame::decode(&frames.capture[..])?;
        let target_frame = TargetFrame::decode(&frames.target[..])?;
        let conversions: Option<TimeConversions> = container.section("Time Conversion Data")?;

        self.warn_if_unverified(builder, &capture_frame);
        let setup = setup::setup_of(&capture_frame, &target_frame, conversions.as_ref());
        let mut capture = Capture::new(builder, &strings, setup);
        setup::add_launch_texts(&capture_frame, &mut capture);
        add_thread_names(&frames, &mut capture)?;

        let mut checks = Checks::new(
            &strings,
            frames.counts.strings,
            &capture_frame,
            &target_frame,
        );
        events::read(&mut container, &frames, &mut capture, &mut checks, share)?;
        if checks.has_uncounted_process() {
            capture.builder.warn_in_words(WarningKind::Unverified, || {
                "It lacks the profiler's own count of a process's CUDA events, so it is unverified that all were read".into()
            });
        }
        checks.finish(|id| capture.is_event_name(id))?;

        capture.finish();
        Ok(())
    }

    fn warn_if_unverified(&self, builder: &mut SourceBuilder, capture: &CaptureFrame) {
        const ADVICE: &str =
            "If a figure matters, compare it with the result of `nsys export --type sqlite`";

        if !self.is_of_verified_version() {
            let version = self
                .version
                .map_or("of an unknown version".into(), |version| {
                    version.to_string()
                });
            builder.warn_in_words(WarningKind::Unverified, || {
                format!(
                    "It passes every self-check, but Nsight Systems {version} is unverified: reading is known to be exact from {} to {}. {ADVICE}",
                    Version::OLDEST_VERIFIED.release(),
                    Version::NEWEST_VERIFIED
                )
            });
        }
        if capture.hosts.len() > 1 {
            builder.warn_in_words(WarningKind::Unverified, || {
                format!("Reports of several machines are unverified, and their GPUs may be mixed up. {ADVICE}")
            });
        }
    }
}

fn take_strings(frames: &mut Frames) -> Result<Strings, Failure> {
    let list = StringFrame::decode(std::mem::take(&mut frames.strings))?.list;
    require(
        list.len() as u64 == frames.counts.strings,
        "it does not hold as many strings as it says",
    )?;

    let mut strings = Strings::default();
    for (id, bytes) in (0..).zip(&list) {
        if let Some(string) = text(bytes) {
            strings.insert(id, string);
        }
    }
    Ok(strings)
}

fn add_thread_names(frames: &Frames, capture: &mut Capture) -> Result<(), Failure> {
    let list = ThreadNames::decode(&frames.thread_names[..])?.list;
    require(
        list.len() as u64 == frames.counts.thread_names,
        "it does not hold as many thread names as it says",
    )?;

    for entry in list {
        if let (Some(thread), Some(name)) = (entry.thread, entry.name) {
            capture.add_thread_name(GlobalId(thread), name);
        }
    }
    Ok(())
}
