//! The caps of one GPU's MPS clients, stacked. They are ceilings, so the stack may pass 100 %.

use crate::harmonize::Gpu;
use crate::harmonize::ProcessId;
use crate::model::{Ns, Span};

#[derive(Debug, Default)]
pub struct CapStack {
    pub blocks: Vec<CapBlock>,
    /// The largest total at any time, in percent.
    pub peak: f64,
}

/// A stretch in which one client's cap sits at one height.
#[derive(Debug, PartialEq)]
pub struct CapBlock {
    pub span: Span,
    /// An index into the GPU's processes.
    pub process: ProcessId,
    pub base: f64,
    pub percent: f64,
}

impl CapStack {
    pub(super) fn new(gpu: &Gpu) -> Self {
        // A client that may have left is not stacked, or runs in a row would look oversubscribed.
        let capped = gpu
            .processes
            .iter_enumerated()
            .filter_map(|(index, process)| {
                let client = process.membership.client()?;
                Some((index, client.connection.sure, client.cap?.percent))
            });
        let mut edges: Vec<(Ns, ProcessId, Option<f64>)> = capped
            .filter(|(_, stay, _)| stay.duration() > 0)
            .flat_map(|(process, stay, cap)| {
                [(stay.start, process, Some(cap)), (stay.end, process, None)]
            })
            .collect();
        edges.sort_by_key(|&(time, process, _)| (time, process));
        let (mut stack, mut present) = (
            Self::default(),
            Vec::<(ProcessId, f64, Option<usize>)>::new(),
        );
        for (position, &(time, process, cap)) in edges.iter().enumerate() {
            match cap {
                Some(cap) => present.push((process, cap, None)),
                None => present.retain(|client| client.0 != process),
            }
            let Some(until) = edges
                .get(position + 1)
                .map(|edge| edge.0)
                .filter(|&next| next > time)
            else {
                continue;
            };
            let mut base = 0.0;
            for (process, percent, block) in &mut present {
                match block
                    .map(|block| &mut stack.blocks[block])
                    .filter(|block| block.base == base)
                {
                    Some(block) => block.span.end = until,
                    None => {
                        *block = Some(stack.blocks.len());
                        stack.blocks.push(CapBlock {
                            span: Span::new(time, until),
                            process: *process,
                            base,
                            percent: *percent,
                        });
                    }
                }
                base += *percent;
            }
            stack.peak = stack.peak.max(base);
        }
        stack
    }
}
