//! What a sweep says besides its figures: how it measured, and what it left out and why.

use crate::analysis::{Basis, Caveat, Rejection, SweepResult};
use crate::model::{RunFailure, RunKey, Setting, Sweep, SweepPlan};
use crate::store::log_name;
use crate::text::{count, counted, listed, printable};

/// A note names this many runs, and counts the rest.
const MOST_NAMED_RUNS: usize = 3;
/// What `sh` exits with for a program that it does not find.
const NOT_FOUND_STATUS: i32 = 127;

impl Sweep {
    pub const NO_MPS_NOTE: &str = "nvidia-cuda-mps-control was not found, so the runs under MPS \
        are left out. Install it (Debian: nvidia-cuda-mps) or put it on the PATH.";
}

impl SweepResult {
    pub const LEGEND: &str = "A ratio is against running alone, with the standard deviation over \
        the repeats. Total is the sum of the throughput ratios: at 1.00× sharing gains nothing \
        over running one after the other. Latency is the median, and a p99 needs 30 steps or \
        kernels in each run. Stretch is the time that was compared, in which all ran \
        steadily.";

    /// `Sweep on NVIDIA H100, 3 repeats`
    pub fn title(&self) -> String {
        let kind = if self.is_simulated {
            "Simulated sweep"
        } else {
            "Sweep"
        };
        let mut repeats = counted(self.sweep.plan.repeats, "repeat");
        if self.sweep.next_run().is_some() {
            repeats += " planned";
        }

        match &self.gpu_name {
            Some(gpu) => format!("{kind} on {}, {repeats}", printable(gpu)),
            None => format!("{kind}, {repeats}"),
        }
    }

    /// How a command was measured.
    pub fn method_text(&self, command: usize) -> String {
        let Some(method) = &self.methods[command] else {
            return "not measured".into();
        };
        let warm_up = count(method.warm_up);

        match method.basis {
            Basis::Steps => {
                let names = method.step_names.join(", ");
                let names = printable(&names);
                format!("by its steps ({names}), leaving out the first {warm_up}")
            }
            Basis::Kernels => format!("by its kernels, leaving out the first {warm_up}"),
            Basis::WallTime => "by its wall time".into(),
        }
    }

    /// All that went wrong or is missing, and then what the figures should be read with.
    pub fn notes(&self) -> Vec<String> {
        let mut notes = self.run_notes();
        if !self.sweep.has_mps {
            notes.push(Sweep::NO_MPS_NOTE.into());
        }

        for command in 0..self.methods.len() {
            let name = self.sweep.plan.program_name(command);
            match self.basis_of(command) {
                Some(Basis::Kernels) => notes.push(format!(
                    "{name} has too few steps to go by, or none, so its latency is that of a \
                     kernel, without the wait for the GPU. To measure that too, let it run 10 or \
                     more steps, with an NVTX range around each."
                )),
                Some(Basis::WallTime) => notes.push(format!(
                    "{name} has too few traced kernels to go by. Its wall time includes its \
                     start-up, and any time in which the others did not run. So the totals are too \
                     high: compare them with one another, and not with 1.00×."
                )),
                _ => {}
            }
        }
        notes
    }

    /// What a sweep that is no longer running says if it has not come to its end.
    pub fn unfinished_note(&self) -> Option<String> {
        self.sweep.next_run()?;

        let ended = self.sweep.runs.len();
        let planned = self.sweep.schedule().len();
        Some(format!(
            "The sweep is unfinished: it has {ended} of its {planned} runs."
        ))
    }

    /// Runs of which the same is said share a note.
    fn run_notes(&self) -> Vec<String> {
        let plan = &self.sweep.plan;
        let mut runs_by_text = indexmap::IndexMap::<String, Vec<&RunKey>>::new();

        for run in &self.runs {
            let texts = match &run.outcome {
                Ok(figures) => figures.caveats.iter().map(|it| it.text(plan)).collect(),
                Err(rejection) => vec![format!("not counted, as {}", rejection.text(plan))],
            };
            for text in texts {
                runs_by_text.entry(text).or_default().push(&run.key);
            }
        }

        let mut notes = Vec::new();
        for (text, keys) in runs_by_text {
            let mut note = format!("{}: {text}.", runs_text(plan, &keys));
            if let Some(log) = self.log_of_failure(keys[0]) {
                note += &format!(" See {log}.");
            }
            notes.push(note);
        }
        notes
    }

    fn log_of_failure(&self, key: &RunKey) -> Option<String> {
        let run = self.sweep.runs.iter().find(|run| run.key == *key)?;
        let command = run.failure.as_ref()?.command();

        let has_log = command.is_some() || key.setting.uses_mps();
        has_log.then(|| log_name(key, command))
    }
}

/// `MPS 70/30 (repeats 1 and 2); MPS 50/50 (repeat 1)`
fn runs_text(plan: &SweepPlan, keys: &[&RunKey]) -> String {
    let mut parts = Vec::new();
    for setting in plan.settings() {
        let own = keys.iter().filter(|key| key.setting == setting);
        let repeats: Vec<String> = own.map(|key| key.repeat.to_string()).collect();
        if !repeats.is_empty() {
            parts.push(repeats_text(plan, &setting, &repeats));
        }
    }
    parts.join(", ")
}

fn repeats_text(plan: &SweepPlan, setting: &Setting, repeats: &[String]) -> String {
    let name = plan.setting_name(setting);
    let repeats: Vec<&str> = repeats.iter().map(String::as_str).collect();

    match repeats.len() {
        all if all == plan.repeats as usize => name,
        1 => format!("{name} (repeat {})", repeats[0]),
        ..=MOST_NAMED_RUNS => format!("{name} (repeats {})", listed(&repeats)),
        many => format!("{name} ({many} repeats)"),
    }
}

impl RunFailure {
    pub fn text(&self, plan: &SweepPlan) -> String {
        match self {
            Self::Exited { command, status } => {
                let name = plan.program_name(*command);
                if *status == NOT_FOUND_STATUS {
                    return format!("{name} exited with status {status} (command not found)");
                }
                format!("{name} exited with status {status}")
            }
            Self::Killed { command, signal } => {
                format!(
                    "{} was ended by signal {signal}",
                    plan.program_name(*command)
                )
            }
            Self::NotStarted { cause } => printable(cause).into_owned(),
        }
    }
}

impl Rejection {
    pub fn text(&self, plan: &SweepPlan) -> String {
        let name = |command: &usize| plan.program_name(*command);

        match self {
            Self::Failed(failure) => failure.text(plan),
            Self::Unreadable(cause) => printable(cause.trim_end_matches('.')).into_owned(),
            Self::NotJoined { command } => format!(
                "{} did not join the MPS daemon. Check that the command keeps \
                 CUDA_MPS_PIPE_DIRECTORY, and read the daemon's log",
                name(command)
            ),
            Self::OtherCap { command, found } => format!(
                "{} ran with a cap of {found} %, which is not the intended one. Check that the \
                 command leaves CUDA_MPS_ACTIVE_THREAD_PERCENTAGE alone",
                name(command)
            ),
            Self::JoinedOtherDaemon { command } => format!(
                "{} joined another MPS daemon. Check that the command leaves \
                 CUDA_MPS_PIPE_DIRECTORY alone",
                name(command)
            ),
            Self::NeverAlone { command } => {
                format!("{} has no run alone to be set against", name(command))
            }
            Self::SeparateGpus => "the commands ran on different GPUs, and so shared none. Choose \
                the GPU for the sweep, and not in a command"
                .into(),
            Self::NeverTogether => "one command had ended before another had warmed up. Let them \
                run for longer"
                .into(),
            Self::TooLittleWork {
                command,
                basis: Basis::WallTime,
            } => format!(
                "{} has too few traced kernels, and was ended before it had a wall time",
                name(command)
            ),
            Self::TooLittleWork { command, basis } => format!(
                "{} has too few {}s in the stretch in which all ran. Let them run for longer",
                name(command),
                basis.noun()
            ),
        }
    }
}

impl Caveat {
    fn text(self, plan: &SweepPlan) -> String {
        match self {
            Self::JoiningUnchecked { command } => format!(
                "no process of {} was seen on the GPU, so nothing shows that it joined MPS",
                plan.program_name(command)
            ),
            Self::OtherKernels { command } => format!(
                "{} ran other kernels than alone, so their number may not measure its work",
                plan.program_name(command)
            ),
            Self::OthersOnGpu => {
                "another process was on the GPU, and may have slowed the run".into()
            }
        }
    }
}
