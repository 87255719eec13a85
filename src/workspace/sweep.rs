//! Opens the runs of a sweep, one at a time, and measures them.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::analysis::{Analysis, RecordedRun, SweepMeter, SweepResult};
use crate::harmonize::{Process, Sources};
use crate::import::{Opened, Opener};
use crate::model::{Declarations, RunKey, SourceId, Sweep, SweepPlan};
use crate::simulate::{sample_sweep, simulate_sample_run};
use crate::store::SweepFolder;

/// Where the runs of a sweep are.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum SweepOrigin {
    Folder(SweepFolder),
    /// The runs of the sample are simulated whenever they are opened.
    Sample,
}

impl SweepOrigin {
    /// `step_name` names the ranges that are the steps, in place of those that the sweep was given.
    pub fn measure(&self, step_name: Option<&str>) -> Result<SweepResult> {
        let sweep = match self {
            Self::Folder(folder) => folder.read()?,
            Self::Sample => sample_sweep(),
        };

        let mut meter = SweepMeter::new(&sweep.plan);
        Ok(self.measure_new_runs(&mut meter, &sweep, step_name))
    }

    /// For a sweep that still runs: reads only the runs that `meter` has not seen.
    pub fn measure_new_runs(
        &self,
        meter: &mut SweepMeter,
        sweep: &Sweep,
        step_name: Option<&str>,
    ) -> SweepResult {
        meter.add(&sweep.runs, |run| {
            self.analyse_run(&sweep.plan, &run.key, step_name)
        });
        SweepResult::new(sweep, meter)
    }

    /// A folder gives a source for each command of the run, in their order.
    pub fn open_run(&self, plan: &SweepPlan, key: &RunKey) -> Opened {
        let Self::Folder(folder) = self else {
            return Opened {
                sources: Vec::from_iter(simulate_sample_run(key, plan.run_title(key))),
                ..Opened::default()
            };
        };

        let commands = plan.commands_in(&key.setting);
        let paths: Vec<_> = commands.map(|it| folder.recording(key, it)).collect();
        Opener::default().open(&paths)
    }

    fn analyse_run(
        &self,
        plan: &SweepPlan,
        key: &RunKey,
        step_name: Option<&str>,
    ) -> Result<RecordedRun, String> {
        let opened = self.open_run(plan, key);
        if let Some(failure) = opened.failures.first() {
            return Err(failure.to_string());
        }

        // Each source gets the number of its command.
        let mut sources = Sources::new();
        for (command, source) in plan.commands_in(&key.setting).zip(opened.sources) {
            sources.insert(SourceId(command as u32), source.into());
        }

        let declarations = Declarations {
            step_name: step_name.or(plan.step.as_deref()).map(str::to_owned),
            ..Declarations::default()
        };
        let analysis = Analysis::new(&sources, &declarations);
        Ok(RecordedRun::new(analysis, plan, |process| {
            self.command_of(process, plan)
        }))
    }

    fn command_of(&self, process: &Process, plan: &SweepPlan) -> Option<usize> {
        match self {
            // All that a recorder traced belongs to its command.
            Self::Folder(_) => Some(process.source().0 as usize),
            Self::Sample => {
                let name = process.name.as_ref()?;
                plan.commands.iter().position(|command| command == name)
            }
        }
    }
}
