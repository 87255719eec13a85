//! Goes through a sweep's runs on this machine, and lists each in the folder as it ends.

use std::path::Path;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use anyhow::{Result, bail};

use super::gpu_choice::GpuChoice;
use super::one_run::{RunSite, run_once};
use super::request::{SweepEnding, SweepRequest, SweepWatcher, await_interruption};
use crate::model::Sweep;
use crate::record::control::Control;
use crate::record::local::{find_control_program, other_users};
use crate::record::plan::check_cupti_path;
use crate::store::SweepFolder;

pub fn run(
    request: &SweepRequest,
    path: &Path,
    controls: &Receiver<Control>,
    watch: SweepWatcher,
) -> Result<SweepEnding> {
    if path.to_str().is_none() {
        bail!(
            "the path {} is not UTF-8. Name another folder",
            path.display()
        );
    }
    let gpus = GpuChoice::new(request.gpu)?;
    check_machine(request, &gpus)?;

    let folder = SweepFolder::create(path)?;
    let control_program = find_control_program();
    let site = RunSite {
        request,
        folder: &folder,
        gpus: &gpus,
        control_program: control_program.as_deref(),
        controls,
    };
    let mut sweep = Sweep {
        plan: request.plan.clone(),
        has_mps: control_program.is_some(),
        runs: Vec::new(),
    };

    loop {
        folder.write(&sweep)?;
        watch(&folder, &sweep)?;

        let Some(key) = sweep.next_run() else {
            return Ok(SweepEnding::Complete);
        };
        if let Some(control) = await_interruption(controls, Duration::ZERO) {
            return Ok(SweepEnding::Interrupted(control));
        }

        match run_once(&site, key) {
            Ok(run) => sweep.runs.push(run),
            Err(control) => return Ok(SweepEnding::Interrupted(control)),
        }
    }
}

fn check_machine(request: &SweepRequest, gpus: &GpuChoice) -> Result<()> {
    if let Some(cupti) = &request.cupti {
        check_cupti_path(cupti).map_err(anyhow::Error::msg)?;
    }

    // This also fails where there is no GPU.
    let users = other_users(gpus.names())?;
    if !users.is_empty() && !request.allows_busy {
        bail!(
            "{}. A sweep would slow that work, and its own figures would be off. Wait for it to \
             end, choose a free GPU (--gpu), or allow a busy one (--allow-busy)",
            users.join("; ")
        );
    }
    Ok(())
}
