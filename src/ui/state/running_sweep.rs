//! A sweep that the window has started, and that runs in a task.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Instant;

use egui::Context;

use crate::analysis::SweepMeter;
use crate::record::{self, Control, SweepEnding, SweepRequest};
use crate::ui::background::{Background, Task};
use crate::ui::jobs::MeasuredSweep;
use crate::workspace::SweepOrigin;

pub struct RunningSweep {
    pub path: PathBuf,
    pub host: Option<String>,
    /// When the present run began.
    pub run_began: Instant,
    pub is_stopping: bool,
    /// Whether the window closes when it has stopped.
    pub quits_after: bool,
    /// Dropping this stops the sweep too.
    controls: Sender<Control>,
    results: Receiver<MeasuredSweep>,
    task: Task<Result<SweepEnding, String>>,
}

impl RunningSweep {
    pub fn start(
        ctx: &Context,
        background: &Background,
        request: SweepRequest,
        path: PathBuf,
    ) -> Self {
        let (controls, received_controls) = channel();
        let (result_sender, results) = channel();
        let host = request.remote.as_ref().map(|remote| remote.host.clone());

        let ctx = ctx.clone();
        let folder_path = path.clone();
        let task = background.start("Sweeping", move || {
            let mut meter = SweepMeter::new(&request.plan);

            // Each run is measured before the next begins, so that measuring slows none.
            let ending = record::sweep(
                &request,
                &folder_path,
                received_controls,
                &mut |folder, sweep| {
                    let origin = SweepOrigin::Folder(folder.clone());
                    let result = origin.measure_new_runs(&mut meter, sweep, None);

                    // This fails only once the window has gone, which also stops the sweep.
                    let _ = result_sender.send(MeasuredSweep { origin, result });
                    ctx.request_repaint();
                    Ok(())
                },
            );
            ending.map_err(|error| format!("{error:#}"))
        });

        Self {
            path,
            host,
            run_began: Instant::now(),
            is_stopping: false,
            quits_after: false,
            controls,
            results,
            task,
        }
    }

    pub fn stop(&mut self) {
        self.is_stopping = true;

        // This fails only if the sweep has just ended.
        let _ = self.controls.send(Control::Stop);
    }

    /// Gives the ending once. Ask for it before the result, so that the last result is not missed.
    pub fn poll_ending(&mut self) -> Option<Result<SweepEnding, String>> {
        let outcome = self.task.poll()?;
        Some(outcome.unwrap_or_else(|_| Err("it broke off".into())))
    }

    /// The latest result that has come since the last call.
    pub fn poll_result(&mut self) -> Option<MeasuredSweep> {
        let latest = self.results.try_iter().last()?;
        self.run_began = Instant::now();
        Some(latest)
    }
}
