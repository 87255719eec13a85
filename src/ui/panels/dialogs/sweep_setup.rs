//! The dialog that sets up a sweep, and the question before the window closes on a running one.

use std::path::PathBuf;

use egui::{Id, Ui};

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, error_ui, main_button_ui, set_dialog_width};
use super::record_setup::{field_ui, fields_ui};
use crate::model::{
    DEFAULT_REPEATS, MOST_SWEPT_COMMANDS, SweepPlan, cap_sets_text, command_letter, default_caps,
    parse_cap_sets, parse_duration,
};
use crate::record::{Remote, SweepRequest};
use crate::store::SweepFolder;
use crate::text::{counted, with_capital};
use crate::ui::action::Action;
use crate::ui::paths::{new_recording_path, typed_path};
use crate::ui::sweep_action::SweepAction;
use crate::ui::text_size;
use crate::ui::widgets::{is_submitted, main_button, plain, strong, weak};

const WIDTH: f32 = 640.0;
const QUESTION_WIDTH: f32 = 460.0;

const COMMAND_HINTS: [&str; 2] = ["python train.py", "python serve.py"];

/// The fields as typed. They last as long as the window, so that a sweep is easy to repeat.
#[derive(Clone, Default)]
struct SweepForm {
    commands: Vec<String>,
    caps: String,
    repeats: String,
    duration: String,
    step: String,
    host: String,
    gpu: String,
    folder: String,
    cupti: String,
    allows_busy: bool,
}

impl SweepForm {
    fn filled_commands(&self) -> Vec<String> {
        let lines = self.commands.iter().map(|line| line.trim().to_owned());
        lines.filter(|line| !line.is_empty()).collect()
    }

    /// There is always an empty field for one more command.
    fn offer_next_command(&mut self) {
        let last_filled = self.commands.iter().rposition(|line| !line.is_empty());
        let wanted = last_filled.map_or(0, |position| position + 2);
        let count = wanted.clamp(COMMAND_HINTS.len(), MOST_SWEPT_COMMANDS);
        self.commands.resize(count, String::new());
    }

    /// An empty field leaves its part of the plan at the default. The error says what is wrong.
    fn plan(&self) -> Result<SweepPlan, String> {
        let commands = self.filled_commands();
        let caps = match self.caps.trim() {
            "" => default_caps(commands.len()),
            text => parse_cap_sets(text).map_err(|why| format!("Caps: {why}"))?,
        };
        let repeats = match self.repeats.trim() {
            "" => DEFAULT_REPEATS,
            text => text.parse().map_err(|_| "Repeats: give a whole number")?,
        };
        let duration = match self.duration.trim() {
            "" => None,
            text => Some(parse_duration(text).map_err(|why| format!("End after: {why}"))?),
        };

        let step = self.step.trim();
        let plan = SweepPlan {
            commands,
            caps,
            repeats,
            duration,
            step: (!step.is_empty()).then(|| step.into()),
        };
        plan.check().map_err(|why| with_capital(&why.to_string()))?;
        Ok(plan)
    }

    fn request(&self) -> Result<SweepRequest, String> {
        let plan = self.plan()?;
        if let Some(folder) = typed_path(&self.folder) {
            SweepFolder::check_vacant(&folder).map_err(|why| why.to_string())?;
        }

        let gpu = match self.gpu.trim() {
            "" => None,
            text => Some(
                text.parse()
                    .map_err(|_| "GPU: give its number, such as 0")?,
            ),
        };

        let host = self.host.trim();
        Ok(SweepRequest {
            plan,
            gpu,
            allows_busy: self.allows_busy,
            cupti: typed_path(&self.cupti),
            remote: (!host.is_empty()).then(|| Remote {
                host: host.into(),
                program: None,
            }),
        })
    }
}

/// A folder among the recordings, named after the present time.
fn new_sweep_path() -> PathBuf {
    let mut name = new_recording_path().with_extension("").into_os_string();
    name.push("_sweep");
    name.into()
}

pub fn sweep_setup_ui(ui: &mut Ui) -> DialogAnswer {
    let id = Id::unique("sweep form");
    let mut form: SweepForm = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    form.offer_next_command();

    set_dialog_width(ui, WIDTH);
    ui.label(strong(
        "Sweep: will MPS help, and with what split?",
        text_size::TITLE,
    ));
    ui.label(weak(
        "Runs the commands each alone, then together: time-sliced, under MPS, and at each set of \
         caps. It starts and stops an MPS daemon of its own, and changes no setting of the card.",
    ));
    fields_ui(ui, id, |ui| form_ui(ui, &mut form));

    let request = form.request();
    match &request {
        Ok(SweepRequest { plan, .. }) => {
            let run_count = plan.settings().len() * plan.repeats as usize;
            ui.label(weak(&format!("That makes {}.", counted(run_count, "run"))));
        }
        // A form that is still being filled in is not wrong.
        Err(_) if form.filled_commands().len() < COMMAND_HINTS.len() => {
            ui.label(weak("Give two or more commands."));
        }
        Err(complaint) => error_ui(ui, complaint),
    }

    let answer = button_row_ui(ui, |ui| buttons_ui(ui, request.ok(), &form));
    ui.data_mut(|data| data.insert_temp(id, form));
    answer
}

fn form_ui(ui: &mut Ui, form: &mut SweepForm) {
    let command_count = form.filled_commands().len().max(COMMAND_HINTS.len());
    let caps_hint = cap_sets_text(&default_caps(command_count));
    let recordings = new_recording_path().with_file_name("");
    let folder_hint = format!("A new one in {}", recordings.display());

    for (command, line) in form.commands.iter_mut().enumerate() {
        let name = format!("Command {}", command_letter(command));
        let hint = COMMAND_HINTS
            .get(command)
            .unwrap_or(&"Another, if you like");
        field_ui(ui, &name, line, hint);
    }

    field_ui(ui, "Caps", &mut form.caps, &caps_hint);
    field_ui(
        ui,
        "Repeats",
        &mut form.repeats,
        &DEFAULT_REPEATS.to_string(),
    );
    field_ui(
        ui,
        "End after",
        &mut form.duration,
        "Such as 30s, if they do not end by themselves",
    );
    field_ui(
        ui,
        "Step",
        &mut form.step,
        "The NVTX range of a step, if not found by itself",
    );
    field_ui(
        ui,
        "Host",
        &mut form.host,
        "This machine, or a name for ssh",
    );
    field_ui(
        ui,
        "GPU",
        &mut form.gpu,
        "Its number, on a machine with several",
    );
    field_ui(ui, "Folder", &mut form.folder, &folder_hint);
    field_ui(ui, "libcupti", &mut form.cupti, "Found by itself");

    ui.label("Allow busy");
    ui.checkbox(
        &mut form.allows_busy,
        "Go ahead although others are using the GPU",
    );
}

/// There is no `request` while a field is wrong.
fn buttons_ui(ui: &mut Ui, request: Option<SweepRequest>, form: &SweepForm) -> DialogAnswer {
    let is_entered = is_submitted(ui);

    let start_button = main_button(ui, "Start the sweep", text_size::BODY);
    let start = ui.add_enabled(request.is_some(), start_button);
    if ui.button("Cancel").clicked() {
        return DialogAnswer::Dismissed;
    }

    match request {
        Some(request) if start.clicked() || is_entered => {
            let folder = typed_path(&form.folder).unwrap_or_else(new_sweep_path);
            DialogAnswer::action(Action::Sweep(SweepAction::Start(Box::new(request), folder)))
        }
        _ => DialogAnswer::Pending,
    }
}

pub fn quit_sweep_ui(ui: &mut Ui) -> DialogAnswer {
    set_dialog_width(ui, QUESTION_WIDTH);
    ui.label(strong("Stop the sweep?", text_size::TITLE));
    ui.label(plain(
        "Its commands and its MPS daemon are ended, and its finished runs are kept.",
    ));
    ui.add_space(8.0);

    button_row_ui(ui, |ui| {
        let stops = main_button_ui(ui, "Stop and quit");
        let cancel = ui.button("Cancel");

        if stops {
            DialogAnswer::action(Action::Sweep(SweepAction::StopAndQuit))
        } else if cancel.clicked() {
            DialogAnswer::Dismissed
        } else {
            DialogAnswer::Pending
        }
    })
}
