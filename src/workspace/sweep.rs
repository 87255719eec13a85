//! Opens the runs of a sweep's folder, one at a time, and measures them.

use anyhow::Result;

use crate::analysis::{Analysis, RecordedRun, SweepMeter, SweepResult};
use crate::harmonize::Sources;
use crate::import::Opener;
use crate::model::{Declarations, RunKey, SourceId, Sweep, SweepPlan};
use crate::store::SweepFolder;

/// `step_name` names the ranges that are the steps, where they are not to be looked for.
pub fn measure_sweep(folder: &SweepFolder, step_name: Option<&str>) -> Result<SweepResult> {
    let sweep = folder.read()?;
    let mut meter = SweepMeter::new(&sweep.plan);
    Ok(measure_new_runs(&mut meter, folder, &sweep, step_name))
}

/// For a sweep that still runs: reads only the runs that `meter` has not seen.
pub fn measure_new_runs(
    meter: &mut SweepMeter,
    folder: &SweepFolder,
    sweep: &Sweep,
    step_name: Option<&str>,
) -> SweepResult {
    meter.add(&sweep.runs, |run| {
        open_run(folder, &sweep.plan, &run.key, step_name)
    });
    SweepResult::new(sweep, meter)
}

/// Each source gets the number of its command, since all that it traced belongs to that command.
fn open_run(
    folder: &SweepFolder,
    plan: &SweepPlan,
    key: &RunKey,
    step_name: Option<&str>,
) -> Result<RecordedRun, String> {
    let mut sources = Sources::new();
    for command in plan.commands_in(&key.setting) {
        let opened = Opener::default().open(&[folder.recording(key, command)]);
        if let Some(failure) = opened.failures.first() {
            return Err(failure.to_string());
        }

        if let Some(source) = opened.sources.into_iter().next() {
            sources.insert(SourceId(command as u32), source.into());
        }
    }

    let declarations = Declarations {
        step_name: step_name.map(str::to_owned),
        ..Declarations::default()
    };
    let analysis = Analysis::new(&sources, &declarations);
    Ok(RecordedRun::new(analysis, plan, |process| {
        Some(process.source().0 as usize)
    }))
}
