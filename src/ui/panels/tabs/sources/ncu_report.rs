//! A report of Nsight Compute in the Sources tab. It has no clock to align.

use egui::Ui;

use crate::harmonize::NcuReport;
use crate::model::SourceId;
use crate::text::counted;
use crate::ui::action::{Action, FileAction};
use crate::ui::text_size;
use crate::ui::widgets::{plain, strong, warning_text, weak};

pub fn ncu_report_ui(ui: &mut Ui, id: SourceId, report: &NcuReport, actions: &mut Vec<Action>) {
    let source = &report.source;
    let name = source.file_name();
    let kernels = counted(report.kernels().len(), "profiled kernel");

    ui.horizontal_wrapped(|ui| {
        ui.label(strong(&name, text_size::BODY))
            .on_hover_text(plain(&source.path.to_string_lossy()));
        ui.label(weak(&format!("{} · {kernels}", source.metadata.format)));

        let close = ui.link("Close").accessible_name(format!("Close {name}"));
        if close.clicked() {
            actions.push(Action::File(FileAction::Close(id)));
        }
    });

    let origin = format!(
        "Measured on {}. It has no times.",
        report.kernels()[0].launch.gpu
    );
    ui.horizontal_wrapped(|ui| ui.label(weak(&origin)));

    for warning in source.warnings.all() {
        let text = warning_text(ui, &format!("{warning}."));
        ui.horizontal_wrapped(|ui| ui.label(text));
    }
}
