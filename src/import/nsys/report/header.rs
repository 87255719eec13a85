//! The first line of a report, by which it is recognised.

use super::version::NsysVersion;

const MAGIC: &[u8] = b"NVIDIA Tegra Profiler Report";
const MOST_STRAY_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub struct ReportHeader {
    /// A download may have put a few bytes before the header.
    pub stray_bytes: u64,
    /// Present from nsys 2023.3.3.
    pub version: Option<NsysVersion>,
}

impl ReportHeader {
    pub fn find(head: &[u8]) -> Option<Self> {
        let searched = &head[..head.len().min(MOST_STRAY_BYTES + MAGIC.len())];
        let start = memchr::memmem::find(searched, MAGIC)?;

        Some(Self {
            stray_bytes: start as u64,
            version: NsysVersion::parse(&head[start + MAGIC.len()..]),
        })
    }
}
