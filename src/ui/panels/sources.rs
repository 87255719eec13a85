//! The Sources tab: how each file is placed, what was wrong with it, and what only the user can say.

use egui::{CollapsingHeader, ComboBox, DragValue, Grid, ScrollArea, TextEdit, Ui};

use crate::harmonize::{Gpu, Method, Placed, Process, Timeline, could_be_same};
use crate::import::parse_start;
use crate::model::{
    Evidence, MpsDeclaration, Ns, Source, SourceId, TIME_LIMIT, Timing, Zone, parse_duration,
};
use crate::text::{counted, duration, exact_duration};
use crate::ui::action::{Action, Declaration, FileAction, Move};
use crate::ui::state::Document;
use crate::ui::state::ShownTrace;
use crate::ui::style::theme;
use crate::ui::widgets::{plain, strong, tinted, weak};

pub fn sources_ui(ui: &mut Ui, trace: ShownTrace, document: &Document, actions: &mut Vec<Action>) {
    let timeline = &trace.analysis.timeline;
    ScrollArea::vertical()
        .id_salt("sources")
        .auto_shrink(false)
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing.y = 3.0;
            ui.columns_const(|[files, gpus]| {
                for (&id, placed) in &timeline.sources {
                    files.push_id(id, |ui| source_ui(ui, trace, document, id, placed, actions));
                    files.add_space(10.0);
                }
                if files
                    .horizontal(|ui| ui.button("Add files…").clicked())
                    .inner
                {
                    actions.push(Action::File(FileAction::Choose {
                        folders: false,
                        replaces: false,
                    }));
                }
                if !document.skipped().is_empty() {
                    files.collapsing(
                        format!(
                            "Skipped in folders: {}",
                            counted(document.skipped().len(), "file")
                        ),
                        |ui| {
                            document
                                .skipped()
                                .iter()
                                .take(200)
                                .for_each(|message| drop(ui.label(weak(message).small())));
                        },
                    );
                }
                for (index, gpu) in timeline.gpus.iter().enumerate() {
                    gpus.push_id(index, |ui| {
                        gpu_ui(ui, trace, document, timeline, gpu, actions)
                    });
                    gpus.add_space(10.0);
                }
            });
        });
}

fn source_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    document: &Document,
    id: SourceId,
    placed: &Placed,
    actions: &mut Vec<Action>,
) {
    let (source, alignment, name) = (&placed.source, &placed.alignment, placed.source.file_name());
    ui.horizontal_wrapped(|ui| {
        ui.label(strong(&name, 13.0))
            .on_hover_text(plain(&source.path.to_string_lossy()));
        ui.label(weak(&format!(
            "{} · {}",
            source.format,
            duration(source.bounds.duration())
        )));
        actions.extend(
            ui.link("Show")
                .clicked()
                .then(|| Action::Move(Move::ToSource(id, placed.bounds()))),
        );
        actions.extend(
            ui.link("Close")
                .accessible_name(format!("Close {name}"))
                .clicked()
                .then_some(Action::File(FileAction::Close(id))),
        );
    });
    let uncertainty = alignment
        .uncertainty
        .map_or("uncertainty not known".into(), |error| {
            format!("±{}", duration(error))
        });
    ui.horizontal_wrapped(|ui| {
        ui.label(weak(&format!("Aligned {}; {uncertainty}.", alignment.description())))
            .on_hover_text("On one host, the uncertainty is the step of the file's time stamps. No file says how far the clocks of two hosts differ.");
    });
    ui.horizontal_wrapped(|ui| {
        offset_ui(ui, trace, document, id, &name, actions);
        if matches!(alignment.method, Method::Zoned { .. }) {
            let zone = |text: &str| (!text.is_empty()).then(|| Zone::parse(text)).transpose();
            let entered = entry_ui(ui, ["Time zone", &name, "+02:00, Asia/Tokyo"], zone);
            actions.extend(entered.map(|zone| Action::Declare(Declaration::Zone(vec![id], zone))));
        }
    });
    if let Some(original) = document
        .sources()
        .get(&id)
        .filter(|source| source.takes_timing())
    {
        ui.horizontal_wrapped(|ui| timing_ui(ui, document, id, original, actions));
    }
    let observed = &source.observed;
    let clock = observed.remote_clock.as_ref().map(|clock| {
        format!(
            "Its host's clock was {} ahead of {}'s, ±{}.",
            duration(clock.ahead),
            clock.watcher,
            duration(clock.error)
        )
    });
    for line in observed
        .command
        .iter()
        .map(|command| format!("Command: {command}"))
        .chain(clock)
    {
        ui.horizontal_wrapped(|ui| ui.label(weak(&line)));
    }
    if !observed.series_off.is_empty() {
        CollapsingHeader::new(format!("Not sampled: {} series", observed.series_off.len()))
            .id_salt("off")
            .show(ui, |ui| {
                observed
                    .series_off
                    .iter()
                    .for_each(|line| drop(ui.label(weak(line).small())));
            });
    }
    for warning in placed.warnings() {
        ui.horizontal_wrapped(|ui| {
            ui.label(plain(&format!("{warning}.")).color(ui.visuals().warn_fg_color))
        });
    }
}

fn offset_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    document: &Document,
    id: SourceId,
    name: &str,
    actions: &mut Vec<Action>,
) {
    let before = document
        .declarations()
        .shifts
        .get(&id)
        .copied()
        .unwrap_or(0);
    let mut shift = before;
    ui.label("Offset");
    // Dragging moves the source about as far as the pointer.
    let field = DragValue::new(&mut shift)
        .speed(trace.view.viewport().length_ns() / 1_000.0)
        .range(-TIME_LIMIT..=TIME_LIMIT)
        .update_while_editing(false);
    let field = field
        .custom_formatter(|value, _| exact_duration(value as Ns))
        .custom_parser(|text| parse_duration(text).ok().map(|value| value as f64));
    let response = ui
        .add_sized([110.0, 22.0], field)
        .accessible_name(format!("Offset of {name}"))
        .on_hover_text("Drag it, or click and type a time with its unit, such as -13.7 ms or 2h.");
    if response.changed() && shift != before {
        actions.push(Action::Declare(Declaration::Shift(id, shift)));
    }
    if before != 0 && ui.link("Reset").clicked() {
        actions.push(Action::Declare(Declaration::Shift(id, 0)));
    }
}

fn timing_ui(
    ui: &mut Ui,
    document: &Document,
    id: SourceId,
    log: &Source,
    actions: &mut Vec<Action>,
) {
    let (timing, name) = (
        document
            .declarations()
            .timings
            .get(&id)
            .copied()
            .unwrap_or_default(),
        log.file_name(),
    );
    let declare = |timing| Action::Declare(Declaration::Timing(id, timing));
    if log.assumed_interval.is_some() {
        let positive = |text: &str| {
            parse_duration(text).and_then(|step| {
                if step > 0 {
                    Ok(step)
                } else {
                    Err("it must be above zero".into())
                }
            })
        };
        let hint = exact_duration(timing.interval.or(log.assumed_interval).unwrap_or(0));
        let entered = entry_ui(ui, ["Interval", &name, &hint], |text| {
            (!text.is_empty()).then(|| positive(text)).transpose()
        });
        actions.extend(entered.map(|interval| declare(Timing { interval, ..timing })));
    }
    let entered = entry_ui(ui, ["Start", &name, "2026-03-20 14:00:00"], |text| {
        (!text.is_empty()).then(|| parse_start(text)).transpose()
    });
    actions.extend(entered.map(|start| declare(Timing { start, ..timing })));
}

/// A field whose value counts once Enter is pressed.
fn entry_ui<T>(
    ui: &mut Ui,
    [label, file, hint]: [&str; 3],
    parse: impl Fn(&str) -> Result<T, String>,
) -> Option<T> {
    let key = ui.scope_id().with(label);
    let mut text: String = ui.data(|data| data.get_temp(key)).unwrap_or_default();
    ui.label(label);
    let field = TextEdit::singleline(&mut text)
        .hint_text(hint)
        .desired_width(if hint.len() > 10 { 150.0 } else { 70.0 });
    let (response, value) = (
        ui.add(field).accessible_name(format!("{label} of {file}")),
        parse(text.trim()),
    );
    match &value {
        Ok(_) if response.has_focus() && !text.is_empty() => {
            drop(ui.label(weak("Enter applies it")))
        }
        Err(complaint) if !response.has_focus() => {
            drop(ui.colored_label(ui.visuals().error_fg_color, plain(complaint)))
        }
        _ => {}
    }
    ui.data_mut(|data| data.insert_temp(key, text));
    value
        .ok()
        .filter(|_| response.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter)))
}

fn gpu_ui(
    ui: &mut Ui,
    trace: ShownTrace,
    document: &Document,
    timeline: &Timeline,
    gpu: &Gpu,
    actions: &mut Vec<Action>,
) {
    ui.horizontal_wrapped(|ui| {
        ui.label(strong(&gpu.title, 13.0));
        if let Some(name) = &gpu.info.name {
            ui.label(weak(name));
        }
        let others: Vec<_> = timeline
            .gpus
            .iter()
            .filter(|other| could_be_same(gpu, other))
            .collect();
        if !others.is_empty() {
            ui.menu_button("Same GPU as…", |ui| {
                let chosen = others.iter().filter(|other| {
                    ui.button(plain(&format!("{}  {}", other.title, other.description())))
                        .clicked()
                });
                actions.extend(chosen.filter_map(|other| {
                    Some(Action::Declare(Declaration::SameGpu(
                        gpu.key()?,
                        other.key()?,
                    )))
                }));
            });
        }
    });
    if let Some(evidence) = gpu.identity {
        ui.horizontal_wrapped(|ui| {
            let how = match evidence {
                Evidence::Recorded => "by UUID, or host and bus address",
                Evidence::Declared => "as you declared",
                _ => "likely: it is the only one that fits",
            };
            ui.label(weak(&format!(
                "One GPU in {}, {how}.",
                counted(gpu.members.len(), "source")
            )));
            if evidence != Evidence::Recorded && ui.link("Separate").clicked() {
                actions.push(Action::Declare(Declaration::SeparateGpus(
                    gpu.members.clone(),
                )));
            }
        });
    }
    Grid::new("processes").show(ui, |ui| {
        for (index, process) in gpu.processes.iter().enumerate().filter(|(_, process)| {
            process.gpu_bounds.is_some() || process.membership.client().is_some()
        }) {
            ui.label(tinted(
                ui,
                &process.title,
                theme(ui.ctx()).process(trace.lane_settings(), process.key),
            ));
            ui.push_id(index, |ui| {
                ui.horizontal(|ui| membership_ui(ui, document, process, actions))
            });
            ui.end_row();
        }
    });
}

fn membership_ui(ui: &mut Ui, document: &Document, process: &Process, actions: &mut Vec<Action>) {
    let before = document.declarations().mps.get(&process.key).copied();
    let (mut declared, known_cap) = (
        before,
        process
            .membership
            .client()
            .and_then(|client| client.cap)
            .map(|cap| cap.percent),
    );
    let name = |choice| match choice {
        None => "MPS as the files say",
        Some(MpsDeclaration::Client { cap_percent: None }) => "MPS client",
        Some(MpsDeclaration::Client { .. }) => "MPS client with a cap",
        Some(MpsDeclaration::NotClient) => "Not an MPS client",
    };
    let clients = [None, known_cap.or(Some(50.0))]
        .map(|cap_percent| Some(MpsDeclaration::Client { cap_percent }));
    let menu = ComboBox::from_id_salt("membership")
        .width(170.0)
        .selected_text(name(before))
        .show_ui(ui, |ui| {
            for choice in [None]
                .into_iter()
                .chain(clients)
                .chain([Some(MpsDeclaration::NotClient)])
            {
                ui.selectable_value(&mut declared, choice, name(choice));
            }
        });
    menu.response
        .accessible_name(format!("MPS membership of {}", process.title));
    if let Some(MpsDeclaration::Client {
        cap_percent: Some(cap),
    }) = &mut declared
    {
        ui.add(
            DragValue::new(cap)
                .range(1.0..=100.0)
                .clamp_existing_to_range(false)
                .max_decimals(1)
                .speed(1.0)
                .suffix(" %"),
        )
        .accessible_name(format!("Cap of {}", process.title));
    }
    if declared != before {
        actions.push(Action::Declare(Declaration::Mps(process.key, declared)));
    }
}
