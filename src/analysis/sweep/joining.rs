//! Checks from a run's recordings that it was what its setting says.
//!
//! A client that cannot reach the daemon runs uncapped and time-sliced without a word, and its
//! figures would then pass for those of MPS.

use super::measured::{Caveat, Rejection};
use crate::analysis::indexes::Analysis;
use crate::analysis::programs::Place;
use crate::harmonize::{GpuId, Process};
use crate::model::Setting;

const NO_CAP: f64 = 100.0;

/// The processes with GPU work of each command of the sweep.
pub type Attribution = [Vec<Place>];

/// Gives a caveat for each command of which the recording cannot tell.
pub fn check_joining(
    analysis: &Analysis,
    attribution: &Attribution,
    setting: &Setting,
) -> Result<Vec<Caveat>, Rejection> {
    let mut untraced = untraced_processes(analysis, |_| true);
    let mut caveats = Vec::new();

    for (command, places) in attribution.iter().enumerate() {
        for &place in places {
            check_process(analysis.process(place), command, setting)?;
        }

        // Without kernels its process is not known, but one with its cap must be among the clients.
        if places.is_empty() && setting.uses_mps() {
            let fits = |process: &&Process| check_process(process, command, setting).is_ok();
            match untraced.iter().position(fits) {
                Some(position) => {
                    untraced.swap_remove(position);
                }
                None => caveats.push(Caveat::JoiningUnchecked { command }),
            }
        }
    }

    // A process that is left over then is most likely that command's.
    if let Some(&Caveat::JoiningUnchecked { command }) = caveats.first()
        && let Some(process) = untraced.first()
    {
        check_process(process, command, setting)?;
    }
    Ok(caveats)
}

fn check_process(process: &Process, command: usize, setting: &Setting) -> Result<(), Rejection> {
    let Some(client) = process.membership.client() else {
        if setting.uses_mps() {
            return Err(Rejection::NotJoined { command });
        }
        return Ok(());
    };
    if !setting.uses_mps() {
        return Err(Rejection::JoinedOtherDaemon { command });
    }

    let found = client.cap.map_or(NO_CAP, |cap| cap.percent);
    if found != setting.cap_of(command).unwrap_or(NO_CAP) {
        return Err(Rejection::OtherCap { command, found });
    }
    Ok(())
}

/// Those that the driver listed as computing, and whose kernels no recorder has.
pub fn untraced_processes(analysis: &Analysis, is_wanted: impl Fn(GpuId) -> bool) -> Vec<&Process> {
    let mut untraced = Vec::new();
    for (id, gpu) in analysis.timeline.gpus.iter_enumerated() {
        if is_wanted(id) {
            untraced.extend(&gpu.processes);
        }
    }

    untraced.retain(|it: &&Process| it.lifetime.is_some() && !it.is_traced && !it.is_graphics_only);
    untraced
}
