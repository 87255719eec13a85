//! Declarations as the command line and the library take them: by file name and pid, before anything is loaded.

use super::{Comparison, Ns, Span, Start, Zone};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub from: Option<Ns>,
    pub to: Option<Ns>,
    pub same_gpu: bool,
    pub offsets: Vec<(std::path::PathBuf, Ns)>,
    pub zone: Option<Zone>,
    pub mps_caps: Vec<(u32, f64)>,
    pub comparison: Option<Comparison>,
    /// For logs without times: the named ones, or with no name all.
    pub intervals: Vec<(Option<std::path::PathBuf>, Ns)>,
    pub starts: Vec<(Option<std::path::PathBuf>, Start)>,
    pub nsys: Option<std::path::PathBuf>,
}

impl Options {
    /// The chosen range, with `default` for an end that is not given.
    pub fn window(&self, default: Span) -> Span {
        let start = self
            .from
            .unwrap_or(default.start.min(self.to.map_or(Ns::MAX, |to| to - 1)));
        Span::new(start, self.to.unwrap_or(default.end.max(start + 1)))
    }

    pub fn has_window(&self) -> bool {
        self.from.is_some() || self.to.is_some()
    }
}

/// Reads `50` or `33.3%`.
pub fn parse_cap(text: &str) -> Result<f64, String> {
    let cap = text
        .trim()
        .trim_end_matches('%')
        .trim_end()
        .parse::<f64>()
        .ok();
    cap.filter(|&cap| cap > 0.0 && cap <= 100.0)
        .ok_or_else(|| format!("{text:?} is not a cap; give a percentage above 0 and up to 100"))
}
