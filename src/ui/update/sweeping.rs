//! Starting, opening and closing a sweep, and putting its runs on the timeline.

use std::path::PathBuf;

use egui::{Context, ViewportCommand};

use crate::export::{sweep_csv, tab_separated};
use crate::import::Opened;
use crate::model::RunKey;
use crate::record::SweepEnding;
use crate::store::SweepFolder;
use crate::text::printable;
use crate::ui::action::{Action, Dialog, ExportAction, FileAction};
use crate::ui::background::take_finished;
use crate::ui::jobs::{MeasureSweepJob, MeasuredSweep, OpenRunJob};
use crate::ui::state::{OutcomeNotice, RunningSweep, ShownRun, Sweeps, WindowState};
use crate::ui::sweep_action::SweepAction;
use crate::ui::tab::Tab;
use crate::workspace::{Options, SweepOrigin};

impl WindowState {
    /// Some actions mean something else where a sweep is involved.
    pub(super) fn in_view_of_sweep(&self, action: Action) -> Action {
        let is_running = self.sweeps.running.is_some();
        let is_in_tab = self.sweeps.on_timeline().is_some() && self.tabs.open == Tab::Compare;

        match action {
            Action::Open { ref paths, .. } if let Some(origin) = sweep_at(paths) => {
                Action::Sweep(SweepAction::Open(origin))
            }
            Action::File(FileAction::Quit) if is_running => {
                Action::ShowDialog(Some(Dialog::QuitSweep))
            }
            Action::ShowDialog(Some(Dialog::SweepSetup)) if is_running => {
                Action::Sweep(SweepAction::ShowResult)
            }
            Action::Export(ExportAction::CopyTable) if is_in_tab => {
                Action::Sweep(SweepAction::Copy)
            }
            other => other,
        }
    }

    /// Says whether the command line's paths are a sweep, which is then being opened.
    pub fn open_if_sweep(&mut self, paths: &[PathBuf], options: &Options) -> bool {
        let Some(origin) = sweep_at(paths) else {
            return false;
        };
        self.open_sweep(origin, options.step_name.clone());
        true
    }

    pub(super) fn control_sweep(&mut self, ctx: &Context, action: SweepAction) {
        match (action, &mut self.sweeps.running) {
            (SweepAction::Start(..) | SweepAction::Open(_), Some(_)) => {
                self.document.problems = vec!["A sweep is running. Stop it first.".into()];
            }
            (SweepAction::Start(request, path), None) => {
                self.clear_for_sweep(ctx);
                self.sweeps = Sweeps {
                    running: Some(RunningSweep::start(ctx, &self.background, *request, path)),
                    ..Sweeps::default()
                };
            }
            (SweepAction::Open(origin), None) => self.open_sweep(origin, None),

            (SweepAction::Stop, Some(running)) => running.stop(),
            (SweepAction::StopAndQuit, Some(running)) => {
                running.quits_after = true;
                running.stop();
            }
            (SweepAction::StopAndQuit, None) => self.apply(ctx, Action::File(FileAction::Quit)),
            (SweepAction::Stop, None) => self.sweeps.measuring = None,

            (SweepAction::ShowRun(key), _) => self.begin_opening_run(key),
            (SweepAction::ShowResult, _) => self.clear_for_sweep(ctx),
            (SweepAction::Copy, _) => self.copy_sweep(ctx),
            (SweepAction::Close, Some(_)) => {}
            (SweepAction::Close, None) => {
                self.sweeps = Sweeps::default();
                self.apply(ctx, Action::File(FileAction::CloseAll));
            }
        }
    }

    fn clear_for_sweep(&mut self, ctx: &Context) {
        self.close_all();
        self.notices.outcome = None;
        ctx.send_viewport_cmd(ViewportCommand::Title("Sweep – gpulanes".into()));
    }

    fn open_sweep(&mut self, origin: SweepOrigin, step_name: Option<String>) {
        self.close_all();
        self.notices.outcome = None;

        let measuring = self.background.start_job(MeasureSweepJob {
            origin,
            step_name: step_name.clone(),
        });
        self.sweeps = Sweeps {
            measuring: Some(measuring),
            step_name,
            ..Sweeps::default()
        };
    }

    fn begin_opening_run(&mut self, key: RunKey) {
        let Some(open) = &self.sweeps.open else {
            return;
        };

        self.sweeps.opening_run = Some(self.background.start_job(OpenRunJob {
            origin: open.origin.clone(),
            plan: open.result.sweep.plan.clone(),
            key,
        }));
    }

    fn copy_sweep(&mut self, ctx: &Context) {
        let Some(open) = &self.sweeps.open else {
            return;
        };

        self.notices.outcome = Some(match sweep_csv(&open.result) {
            Ok(csv) => {
                ctx.copy_text(tab_separated(&csv));
                OutcomeNotice::success("Copied the figures of every run.".into())
            }
            Err(error) => OutcomeNotice::failure(format!("Nothing was copied: {error}.")),
        });
    }

    /// Takes in what the sweep's tasks have finished.
    pub(super) fn follow_sweep(&mut self, ctx: &Context) {
        self.follow_running_sweep(ctx);

        match take_finished(&mut self.sweeps.measuring) {
            Some(Ok(Ok(measured))) => {
                ctx.send_viewport_cmd(ViewportCommand::Title("Sweep – gpulanes".into()));
                self.receive_sweep(measured);
            }
            Some(Ok(Err(problem))) => self.document.problems = vec![problem],
            _ => {}
        }

        // A recording that has begun meanwhile stays.
        if let Some(Ok((key, opened))) = take_finished(&mut self.sweeps.opening_run)
            && self.recording.is_none()
        {
            self.show_run(key, opened);
        }

        let document = &self.document;
        let is_closed = |run: &mut ShownRun| !run.sources.iter().any(|&id| document.has(id));
        self.sweeps.shown_run.take_if(is_closed);

        let shows_other_trace = self.sweeps.shown_run.is_none() && !document.sources().is_empty();
        if shows_other_trace && self.sweeps.running.is_none() {
            self.sweeps = Sweeps::default();
        }
    }

    fn follow_running_sweep(&mut self, ctx: &Context) {
        let Some(running) = &mut self.sweeps.running else {
            return;
        };

        let ending = running.poll_ending();
        if let Some(measured) = running.poll_result() {
            self.receive_sweep(measured);
        }

        if let Some(ending) = ending
            && let Some(ended) = self.sweeps.running.take()
        {
            let has_begun = self.sweeps.open.is_some();
            self.notices.outcome = describe_ending(&ended, ending, has_begun);
            if ended.quits_after {
                self.apply(ctx, Action::File(FileAction::Quit));
            }
        }
    }

    fn receive_sweep(&mut self, measured: MeasuredSweep) {
        if let SweepOrigin::Folder(folder) = &measured.origin {
            self.settings.remember(folder.path());
        }
        self.sweeps.open = Some(measured);
    }

    /// The stretch that was compared becomes the selected range.
    fn show_run(&mut self, key: RunKey, opened: Opened) {
        if opened.sources.is_empty() {
            self.document.problems = opened.failures.iter().map(ToString::to_string).collect();
            return;
        }

        let open = self.sweeps.open.as_ref();
        let stretch = open.and_then(|open| open.result.stretch_of(&key));
        let options = Options {
            from: stretch.map(|stretch| stretch.start),
            to: stretch.map(|stretch| stretch.end),
            step_name: self.sweeps.step_name.clone(),
            ..Options::default()
        };

        self.close_all();
        self.notices.outcome = None;
        let lanes = self.view.settings_for_next_analysis();
        self.document.add(opened, &[], options, lanes);
        self.show_tab(Tab::Compare);

        let sources = self.document.sources().keys().copied().collect();
        self.sweeps.shown_run = Some(ShownRun { key, sources });
    }
}

fn sweep_at(paths: &[PathBuf]) -> Option<SweepOrigin> {
    let [path] = paths else {
        return None;
    };
    SweepFolder::at(path).map(SweepOrigin::Folder)
}

fn describe_ending(
    ended: &RunningSweep,
    ending: Result<SweepEnding, String>,
    has_begun: bool,
) -> Option<OutcomeNotice> {
    let path = ended.path.to_string_lossy();
    let path = printable(&path);

    Some(match ending {
        Ok(SweepEnding::Complete) => {
            OutcomeNotice::success(format!("The sweep has ended. It is in {path}."))
        }
        Ok(SweepEnding::Interrupted(_)) if has_begun => OutcomeNotice::success(format!(
            "The sweep was stopped. Its finished runs are in {path}."
        )),
        Ok(SweepEnding::Interrupted(_)) => return None,
        Err(cause) if has_begun => OutcomeNotice::failure(format!("The sweep broke off: {cause}.")),
        Err(cause) => OutcomeNotice::failure(format!("The sweep did not start: {cause}.")),
    })
}
