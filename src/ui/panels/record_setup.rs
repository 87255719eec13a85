//! The dialog that records a command, another host, or both.

use egui::{Grid, Id, Margin, TextEdit, Ui};

use crate::record::{Plan, Remote, parse_interval};
use crate::ui::action::{Action, RecordAction};
use crate::ui::paths::{new_recording_path, typed_path, with_gpulanes_extension};
use crate::ui::widgets::{is_submitted, main_button, plain, right_aligned, strong, weak};

/// It lasts as long as the window, so that a run is easy to repeat.
#[derive(Clone, Default)]
struct Form {
    command: String,
    host: String,
    interval: String,
    file: String,
    cupti: String,
    skips_calls: bool,
    skips_nvtx: bool,
}

impl Form {
    fn action(&self) -> Result<Action, String> {
        let (command, host, defaults) = (self.command.trim(), self.host.trim(), Plan::default());
        let interval = Some(self.interval.trim())
            .filter(|text| !text.is_empty())
            .map(parse_interval)
            .transpose();
        let plan = Plan {
            interval: interval
                .map_err(|complaint| format!("Interval: {complaint}"))?
                .unwrap_or(defaults.interval),
            command: if command.is_empty() {
                Vec::new()
            } else {
                ["sh", "-c", command].map(Into::into).into()
            },
            traces_calls: !self.skips_calls,
            traces_nvtx: !self.skips_nvtx,
            cupti: typed_path(&self.cupti),
            remote: (!host.is_empty()).then(|| Remote {
                host: host.into(),
                program: None,
            }),
            ..defaults
        };
        match typed_path(&self.file).map(with_gpulanes_extension) {
            Some(file) if file.exists() => Err(format!(
                "{} exists already. Choose another name",
                file.display()
            )),
            file => Ok(Action::Record(RecordAction::Start(Box::new(plan), file))),
        }
    }
}

pub fn record_setup_ui(ui: &mut Ui) -> Option<Vec<Action>> {
    let id = Id::unique("record form");
    let mut form: Form = ui.data(|data| data.get_temp(id)).unwrap_or_default();
    ui.set_width(620.0_f32.min(ui.ctx().content_rect().width() - 60.0));
    ui.label(strong("Run a command, or record a server", 17.0));
    ui.label(weak(
        "Kernel lanes come from the command and all that it starts. Other processes are sampled.",
    ));
    ui.add_space(6.0);
    let folder = new_recording_path()
        .with_file_name("")
        .display()
        .to_string();
    let fields = [
        (
            "Command",
            &mut form.command,
            "python train.py & python serve.py; wait".to_owned(),
        ),
        (
            "Host",
            &mut form.host,
            "This machine, or a name for ssh".into(),
        ),
        ("Interval", &mut form.interval, "100ms".into()),
        ("File", &mut form.file, format!("A new one in {folder}")),
        ("libcupti", &mut form.cupti, "Found by itself".into()),
    ];
    Grid::new(id)
        .num_columns(2)
        .spacing([14.0, 6.0])
        .show(ui, |ui| {
            for (name, text, hint) in fields {
                ui.label(name);
                let field = TextEdit::singleline(text)
                    .hint_text(plain(&hint))
                    .desired_width(f32::INFINITY)
                    .margin(Margin::symmetric(8, 5));
                let response = ui
                    .add(field.return_key(None))
                    .accessible_name(format!("{name} field"));
                if ui.memory(|memory| memory.focused().is_none()) {
                    response.request_focus();
                }
                ui.end_row();
            }
            ui.label("Leave out");
            ui.horizontal(|ui| {
                (
                    ui.checkbox(&mut form.skips_calls, "Launch calls"),
                    ui.checkbox(&mut form.skips_nvtx, "NVTX ranges"),
                )
            });
        });
    ui.add_space(6.0);
    let action = form.action();
    ui.data_mut(|data| data.insert_temp(id, form));
    if let Err(complaint) = &action {
        ui.colored_label(ui.visuals().error_fg_color, plain(&format!("{complaint}.")));
    }
    let buttons_ui = |ui: &mut Ui| {
        let is_entered = is_submitted(ui);
        let starts = ui
            .add_enabled(action.is_ok(), main_button(ui, "Start recording", 13.0))
            .clicked()
            || is_entered;
        ui.button("Cancel")
            .clicked()
            .then(Vec::new)
            .or(action.ok().filter(|_| starts).map(|action| vec![action]))
    };
    ui.horizontal(|ui| right_aligned(ui, buttons_ui)).inner
}
