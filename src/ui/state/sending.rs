//! Exporting, and copying to the clipboard. The work is done off the UI thread.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::TryRecvError;

use anyhow::Result;
use egui::{ColorImage, Context};

use super::{Outcome, State};
use crate::analysis::Analysis;
use crate::export::{self, Export, FileKind};
use crate::model::{SavedView, Viewport};
use crate::scene::{Figure, FigureOptions, Theme};
use crate::ui::action::{ExportPlan, Extent, SendAction};
use crate::ui::clipboard::table_text;
use crate::ui::style::theme;
use crate::ui::task::spawn;
use crate::ui::widgets::typed_path;

impl Default for ExportPlan {
    fn default() -> Self {
        Self {
            kind: FileKind::Gpulanes,
            path: String::new(),
            extent: Extent::Everything,
            anonymizes: false,
            is_light: true,
            width: 1_200,
            height: None,
            scale: 2,
        }
    }
}

impl ExportPlan {
    pub fn file(&self) -> Option<PathBuf> {
        let path = typed_path(&self.path)?;
        Some(if FileKind::of(&path) == Some(self.kind) {
            path
        } else {
            path.with_added_extension(self.kind.extension())
        })
    }
}

impl State {
    /// Suggests what is likely meant: the selection, under a name beside the first source's.
    pub(super) fn begin_export(&mut self) {
        let mut name = self
            .suggested_save_path()
            .with_extension("")
            .into_os_string();
        name.push(format!(
            "-{}.{}",
            if self.range.is_some() {
                "extract"
            } else {
                "export"
            },
            self.export.kind.extension()
        ));
        self.export.path = name.to_string_lossy().into_owned();
        self.export.extent = if self.range.is_some() {
            Extent::Selection
        } else {
            Extent::Everything
        };
    }

    pub(super) fn parcel(&self) -> Export {
        let view = Some(SavedView {
            visible: self.navigation.viewport.span(),
            range: self.range,
            scroll: self.scroll,
        });
        Export {
            sources: self.document.sources().clone(),
            declarations: self.document.workspace.declarations.clone(),
            lanes: self.lane_settings.clone(),
            view,
        }
    }

    fn figure_options(&self, ctx: &Context, plan: &ExportPlan) -> FigureOptions {
        FigureOptions {
            viewport: self
                .range
                .filter(|_| plan.extent == Extent::Selection)
                .map_or(self.navigation.viewport, Viewport::new),
            theme: if plan.is_light {
                &Theme::LIGHT
            } else {
                theme(ctx)
            },
            width: plan.width.into(),
            height: plan.height.map(f32::from),
            pixels_per_point: plan.scale.into(),
            shows_wall_clock: self.settings.shows_wall_clock,
            settings: self.lane_settings.clone(),
            scroll: plan.height.map_or(0.0, |_| self.scroll),
        }
    }

    pub(super) fn send(&mut self, ctx: &Context, action: SendAction) {
        let (plan, own_ctx) = (self.export.clone(), ctx.clone());
        let Some(analysis) = self.analysis.clone() else {
            return;
        };
        let work: Box<dyn FnOnce() -> Result<String> + Send> = match action {
            SendAction::Plan(plan) => return self.export = plan,
            SendAction::ChoosePath => return self.loader.show_export_dialog(ctx, plan),
            SendAction::Export => {
                let Some(path) = plan.file() else { return };
                let range = if plan.extent == Extent::View {
                    Some(self.navigation.viewport.span())
                } else {
                    self.range
                };
                let (mut parcel, options) = (self.parcel(), self.figure_options(ctx, &plan));
                let is_partial = analysis.timeline.is_partial() && !plan.kind.is_picture();
                Box::new(move || {
                    export::refuse_input(&path, &parcel.sources)?;
                    anyhow::ensure!(
                        !is_partial,
                        "only the latest part of the recording is in view. Stop it first, or run `gpulanes export` on its file"
                    );
                    if let Some(range) = range
                        .filter(|_| plan.extent != Extent::Everything && !plan.kind.is_picture())
                    {
                        parcel.cut_to(range, &analysis.timeline, plan.kind);
                    }
                    write(parcel, analysis, options, &plan, &path)
                        .map(|()| format!("Exported to {}.", path.display()))
                })
            }
            SendAction::CopyPicture => {
                let options = self.figure_options(
                    ctx,
                    &ExportPlan {
                        extent: Extent::View,
                        ..plan
                    },
                );
                Box::new(move || {
                    let scale = options.pixels_per_point;
                    let pixels =
                        export::pixels(&export::svg(&Figure::new(&analysis, options)), scale)?;
                    own_ctx.copy_image(ColorImage::from_rgba_premultiplied(
                        [pixels.width() as usize, pixels.height() as usize],
                        pixels.data(),
                    ));
                    Ok("The picture is on the clipboard.".into())
                })
            }
            SendAction::CopyTable => {
                let text = table_text(self, analysis);
                Box::new(move || {
                    own_ctx.copy_text(text()?);
                    Ok("The table is on the clipboard.".into())
                })
            }
        };
        self.sending.push(spawn(ctx, work));
    }

    pub(super) fn take_sent(&mut self, ctx: &Context) {
        let (mut outcome, was_sending) = (None, !self.sending.is_empty());
        self.sending.retain(|result| match result.try_recv() {
            Err(TryRecvError::Empty) => true,
            done => {
                let done = done.map_err(anyhow::Error::from).flatten();
                outcome = Some(Outcome {
                    is_bad: done.is_err(),
                    text: done.unwrap_or_else(|error| format!("Not done: {error:#}.")),
                    output: String::new(),
                });
                false
            }
        });
        let has_failed = outcome.as_ref().is_some_and(|outcome| outcome.is_bad);
        self.outcome = outcome.or(self.outcome.take());
        if was_sending && self.sending.is_empty() && self.overlay.is_none() && self.saving.is_none()
        {
            if has_failed {
                self.pending = None
            } else {
                self.proceed(ctx)
            }
        }
    }
}

fn write(
    mut parcel: Export,
    mut analysis: Arc<Analysis>,
    mut options: FigureOptions,
    plan: &ExportPlan,
    path: &std::path::Path,
) -> Result<()> {
    if plan.anonymizes {
        parcel.anonymize();
    }
    if !plan.kind.is_picture() {
        return parcel.write(path, plan.kind);
    }
    if plan.anonymizes {
        (analysis, options.settings) = (
            Arc::new(Analysis::new(&parcel.sources, &parcel.declarations)),
            parcel.lanes,
        );
    }
    export::write_figure(path, &Figure::new(&analysis, options), plan.scale.into())
}
