//! The looks that a picture has used. Whatever draws one notes it, and the legend lists just those.

use std::collections::BTreeSet;

use super::coloring::Kind;
use super::paint::Color;
use crate::model::{CounterRef, ProcessKey};

pub type Looks = BTreeSet<Look>;

/// In the order of the legend.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    Kernels(Kind),
    Process(ProcessKey),
    AnyKernel,
    Color(NamedColor),
    /// The driver's samples of how busy the GPU was.
    DriverLine(CounterRef, Color),
    Mark(Mark),
}

/// A colour with a fixed meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedColor {
    pub color: Color,
    pub name: &'static str,
    pub meaning: &'static str,
}

/// A look that is told by its shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Unknown,
    SwitchedOut,
    AboveCap,
    MayHaveLeft,
    Fault,
    Cap,
    Partition,
    Client,
    Demand,
    Graph,
    NarrowEvents,
}

impl Mark {
    /// Whether it says that something happened, rather than how its lane is drawn.
    pub fn is_state(self) -> bool {
        matches!(
            self,
            Self::Unknown | Self::SwitchedOut | Self::AboveCap | Self::MayHaveLeft | Self::Fault
        )
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "not known",
            Self::SwitchedOut => "switched out",
            Self::AboveCap => "above the cap",
            Self::MayHaveLeft => "may have left",
            Self::Fault => "fault",
            Self::Cap => "cap",
            Self::Partition => "exclusive SMs",
            Self::Client => "MPS client",
            Self::Demand => "SM demand",
            Self::Graph => "whole graph",
            Self::NarrowEvents => "narrow events",
        }
    }

    pub fn meaning(self) -> &'static str {
        match self {
            Self::Unknown => "Data is missing here, which is not the same as idle.",
            Self::SwitchedOut => {
                "The kernel had started, but stood still while another context held the GPU."
            }
            Self::AboveCap => "The kernels could have used more SMs than their limit allows.",
            Self::MayHaveLeft => "The logs do not say whether the client was still connected here.",
            Self::Fault => "The MPS server logged a fault.",
            Self::Cap => "The most that a process may use. It reserves nothing.",
            Self::Partition => "No other process can use these SMs, even while they idle.",
            Self::Client => "The tint lasts while the process was connected to its server.",
            Self::Demand => {
                "An estimate. Solid is with every SM packed full, and faint with one block on each."
            }
            Self::Graph => "A CUDA graph whose kernels were not traced one by one.",
            Self::NarrowEvents => {
                "They are too narrow for bars. The height is the share of the time that they fill."
            }
        }
    }
}

/// What a tooltip says of the look under the pointer.
pub struct Explanation {
    pub name: &'static str,
    pub meaning: &'static str,
}

impl From<Mark> for Explanation {
    fn from(mark: Mark) -> Self {
        Self {
            name: mark.name(),
            meaning: mark.meaning(),
        }
    }
}
