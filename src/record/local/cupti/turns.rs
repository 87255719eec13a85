//! Joins context switches into turns: the times from a context's entering the GPU to its leaving.

use rustc_hash::FxHashMap;

use crate::model::{Ns, Span};

/// The order of the fields is the order in which switches are paired.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct CuptiSwitch {
    pub time: Ns,
    pub direction: SwitchDirection,
    pub context: u32,
}

/// Leaving sorts first, so that a turn ends before the next one starts at the same time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SwitchDirection {
    Leaves,
    Enters,
}

pub struct PairedTurn {
    pub context: u32,
    pub span: Span,
}

#[derive(Default)]
pub struct PairedSwitches {
    pub turns: Vec<PairedTurn>,
    /// How many switches are known to have no partner.
    pub unpaired_count: u64,
}

/// The turns that have begun and not ended. A turn may end in a later batch.
#[derive(Default)]
pub struct OpenTurns {
    start_by_context: FxHashMap<u32, Ns>,
}

impl OpenTurns {
    pub fn pair(&mut self, mut switches: Vec<CuptiSwitch>) -> PairedSwitches {
        switches.sort_unstable();

        let mut paired = PairedSwitches::default();
        for CuptiSwitch {
            time,
            direction,
            context,
        } in switches
        {
            if direction == SwitchDirection::Enters {
                let unended_start = self.start_by_context.insert(context, time);
                if unended_start.is_some() {
                    paired.unpaired_count += 1;
                }
                continue;
            }

            match self.start_by_context.remove(&context) {
                Some(start) if start <= time => {
                    let span = Span::new(start, time);
                    paired.turns.push(PairedTurn { context, span });
                }
                // The start is later than this end, so neither is the other's partner.
                Some(_) => paired.unpaired_count += 2,
                None => paired.unpaired_count += 1,
            }
        }
        paired
    }
}
