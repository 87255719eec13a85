//! The grammar of `gpulanes sweep`. Like the rest it is a promise, and its comments are `--help`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;

use super::reading::parse_length;
use crate::model::{DEFAULT_REPEATS, Ns, SweepPlan, default_caps, parse_cap_sets};
use crate::record::{Remote, SweepRequest};

#[derive(Args)]
pub struct SweepArguments {
    /// The folder for the recordings, which must be new or empty
    #[arg(short, long, value_name = "FOLDER", required_unless_present = "stream")]
    pub output: Option<PathBuf>,
    /// A line for sh. Give two or more
    #[arg(long, value_name = "COMMAND", required = true)]
    run: Vec<String>,
    /// The MPS caps to try, in percent and in the order of the commands, or none [default: 70/30,50/50,30/70]
    #[arg(long, value_name = "CAPS")]
    caps: Option<String>,
    /// How often to run each setting
    #[arg(long, value_name = "N", default_value_t = DEFAULT_REPEATS)]
    repeat: u32,
    /// End each run after this long, such as 30s, for commands that do not end by themselves
    #[arg(long, value_name = "TIME", value_parser = parse_length)]
    duration: Option<Duration>,
    /// The GPU to use, as nvidia-smi numbers them [default: those of CUDA_VISIBLE_DEVICES, or all]
    #[arg(long, value_name = "N")]
    gpu: Option<u32>,
    /// Go ahead although others are using the GPU
    #[arg(long)]
    allow_busy: bool,
    /// The ranges that are the steps [default: ranges that repeat and launch most of the work]
    #[arg(long, value_name = "RANGE")]
    step: Option<String>,
    /// The libcupti to trace with [default: the program's own, a pip wheel's or the toolkit's]
    #[arg(long, value_name = "LIB")]
    cupti: Option<PathBuf>,
    /// Run the sweep on this host, through your own ssh. The folder is written here
    #[arg(long, value_name = "HOST")]
    remote: Option<String>,
    /// Where gpulanes is on that host, if not on its PATH or in ~/.cargo/bin
    #[arg(long, value_name = "PATH", requires = "remote")]
    remote_program: Option<String>,
    /// The far end of --remote
    #[arg(long, hide = true, conflicts_with_all = ["output", "remote"])]
    stream: bool,
}

impl SweepArguments {
    pub fn request(&self) -> Result<SweepRequest, String> {
        let caps = match &self.caps {
            Some(text) => parse_cap_sets(text).map_err(|error| format!("--caps: {error}"))?,
            None => default_caps(self.run.len()),
        };
        let plan = SweepPlan {
            commands: self.run.clone(),
            caps,
            repeats: self.repeat,
            duration: self.duration.map(|duration| duration.as_nanos() as Ns),
            step: self.step.clone(),
        };
        plan.check().map_err(|error| error.to_string())?;

        Ok(SweepRequest {
            plan,
            gpu: self.gpu,
            allows_busy: self.allow_busy,
            cupti: self.cupti.clone(),
            remote: self.remote.clone().map(|host| Remote {
                host,
                program: self.remote_program.clone(),
            }),
        })
    }
}
