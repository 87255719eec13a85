//! The dialog that sets up a recording of a command, of another host, or of both.

use egui::{Checkbox, Grid, Id, Margin, TextEdit, Ui};

use super::answer::DialogAnswer;
use super::controls::{button_row_ui, error_ui, set_dialog_width};
use crate::record::{RecordingPlan, Remote, parse_interval};
use crate::ui::action::{Action, RecordAction};
use crate::ui::paths::{new_recording_path, typed_path, with_gpulanes_extension};
use crate::ui::text_size;
use crate::ui::widgets::{is_submitted, main_button, plain, strong, weak};

const WIDTH: f32 = 620.0;

/// The fields as typed. They last as long as the window, so that a recording is easy to repeat.
#[derive(Clone, Default)]
struct RecordingForm {
    command: String,
    host: String,
    interval: String,
    file: String,
    cupti: String,
    skips_calls: bool,
    skips_nvtx: bool,
    only_watches: bool,
}

impl RecordingForm {
    /// The action that starts the recording. The error says which field is wrong.
    fn start_action(&self) -> Result<Action, String> {
        let plan = self.plan()?;
        if self.only_watches && self.can_only_watch() {
            return Ok(Action::Record(RecordAction::Watch(Box::new(plan))));
        }

        let file = typed_path(&self.file).map(with_gpulanes_extension);
        if let Some(file) = &file
            && file.exists()
        {
            let path = file.display();
            return Err(format!("{path} exists already. Choose another name"));
        }

        Ok(Action::Record(RecordAction::Start(Box::new(plan), file)))
    }

    /// A command's kernels would soon be more than the live view holds, and its output needs a file.
    fn can_only_watch(&self) -> bool {
        self.command.trim().is_empty() && self.file.trim().is_empty()
    }

    /// An empty field leaves its part of the plan at the default.
    fn plan(&self) -> Result<RecordingPlan, String> {
        let mut plan = RecordingPlan {
            traces_calls: !self.skips_calls,
            traces_nvtx: !self.skips_nvtx,
            cupti: typed_path(&self.cupti),
            ..RecordingPlan::default()
        };

        let interval = self.interval.trim();
        if !interval.is_empty() {
            plan.interval = parse_interval(interval).map_err(|why| format!("Interval: {why}"))?;
        }

        let command = self.command.trim();
        if !command.is_empty() {
            plan.command = vec!["sh".into(), "-c".into(), command.into()];
        }

        let host = self.host.trim();
        if !host.is_empty() {
            plan.remote = Some(Remote {
                host: host.into(),
                program: None,
            });
        }
        Ok(plan)
    }
}

pub fn record_setup_ui(ui: &mut Ui) -> DialogAnswer {
    let id = Id::unique("record form");
    let mut form: RecordingForm = ui.data(|data| data.get_temp(id)).unwrap_or_default();

    set_dialog_width(ui, WIDTH);
    ui.label(strong(
        "Run a command, or record a server",
        text_size::TITLE,
    ));
    ui.label(weak(
        "Kernel lanes come from the command and all that it starts. Other processes are sampled.",
    ));
    fields_ui(ui, id, |ui| form_ui(ui, &mut form));

    let start_action = form.start_action();
    ui.data_mut(|data| data.insert_temp(id, form));
    if let Err(complaint) = &start_action {
        error_ui(ui, complaint);
    }

    button_row_ui(ui, |ui| buttons_ui(ui, start_action.ok()))
}

fn form_ui(ui: &mut Ui, form: &mut RecordingForm) {
    let command_hint = "python train.py & python serve.py; wait";
    let host_hint = "This machine, or a name for ssh";
    let folder = new_recording_path().with_file_name("");
    let file_hint = format!("A new one in {}", folder.display());

    field_ui(ui, "Command", &mut form.command, command_hint);
    field_ui(ui, "Host", &mut form.host, host_hint);
    field_ui(ui, "Interval", &mut form.interval, "100ms");
    field_ui(ui, "File", &mut form.file, &file_hint);
    field_ui(ui, "libcupti", &mut form.cupti, "Found by itself");

    let can_only_watch = form.can_only_watch();
    ui.label("Leave out");
    ui.horizontal(|ui| {
        ui.checkbox(&mut form.skips_calls, "Launch calls");
        ui.checkbox(&mut form.skips_nvtx, "NVTX ranges");

        let no_file = Checkbox::new(&mut form.only_watches, "The file: only watch");
        ui.add_enabled(can_only_watch, no_file)
            .on_disabled_hover_text(
                "This needs the fields for the command and the file to be empty.",
            );
    });
}

pub(super) fn field_ui(ui: &mut Ui, name: &str, text: &mut String, hint: &str) {
    ui.label(name);

    let field = TextEdit::singleline(text)
        .hint_text(plain(hint))
        .desired_width(f32::INFINITY)
        .margin(Margin::symmetric(8, 5))
        .return_key(None);
    let response = ui.add(field).accessible_name(format!("{name} field"));

    // While nothing has the focus, the first field takes it.
    if ui.memory(|memory| memory.focused().is_none()) {
        response.request_focus();
    }
    ui.end_row();
}

/// There is no `start_action` while a field is wrong.
fn buttons_ui(ui: &mut Ui, start_action: Option<Action>) -> DialogAnswer {
    let is_entered = is_submitted(ui);

    let start_button = main_button(ui, "Start recording", text_size::BODY);
    let start = ui.add_enabled(start_action.is_some(), start_button);
    if ui.button("Cancel").clicked() {
        return DialogAnswer::Dismissed;
    }

    match start_action {
        Some(action) if start.clicked() || is_entered => DialogAnswer::action(action),
        _ => DialogAnswer::Pending,
    }
}

/// Lays out a form's rows, each a name and its field.
pub(super) fn fields_ui(ui: &mut Ui, id: Id, add_rows: impl FnOnce(&mut Ui)) {
    ui.add_space(6.0);
    Grid::new(id)
        .num_columns(2)
        .spacing([14.0, 6.0])
        .show(ui, add_rows);
    ui.add_space(6.0);
}
