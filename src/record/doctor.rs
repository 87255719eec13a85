//! What this machine can record, and how to mend the rest.

use std::path::Path;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
pub enum Health {
    Fine,
    /// Recording works, with less in it.
    Limited,
    /// Recording cannot start.
    Broken,
}

impl Health {
    pub fn label(self) -> &'static str {
        match self {
            Self::Fine => "ok",
            Self::Limited => "limited",
            Self::Broken => "problem",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Check {
    pub subject: &'static str,
    pub health: Health,
    pub finding: String,
    /// Empty where there is nothing to do.
    pub remedy: String,
}

#[cfg(target_os = "linux")]
pub fn examine(cupti: Option<&Path>) -> Vec<Check> {
    super::local::examine(cupti)
}

#[cfg(not(target_os = "linux"))]
pub fn examine(_cupti: Option<&Path>) -> Vec<Check> {
    vec![Check {
        subject: "System",
        health: Health::Broken,
        finding: "Recording needs Linux.".into(),
        remedy: "`gpulanes --remote HOST` shows a Linux server's GPU from here.".into(),
    }]
}
