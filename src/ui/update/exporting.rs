//! Exporting to a file, and copying to the clipboard. The work is done in the background.

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail, ensure};
use egui::{ColorImage, Context};

use super::tab_text::TabContents;
use crate::analysis::Analysis;
use crate::export::{self, Export, ExportFormat, FileExport, FileKind, LessonExport};
use crate::import::Progress;
use crate::lesson::Gathered;
use crate::model::{SavedView, Viewport};
use crate::platform;
use crate::scene::{FigureOptions, Theme, lanes_by_name};
use crate::ui::action::{Dialog, ExportAction};
use crate::ui::export_plan::{ExportRange, LessonChoice};
use crate::ui::jobs::{FileContents, WriteJob};
use crate::ui::state::{NowTable, OutcomeNotice, WindowState};
use crate::ui::style;

impl WindowState {
    pub(super) fn show_export_dialog(&mut self) {
        let Some(analysis) = self.document.shared_analysis() else {
            return;
        };
        self.exports.plan.is_partial = analysis.timeline.is_partial();
        self.offer_lanes(&analysis);

        let beside = self.document.suggested_save_path();
        let has_selected_range = self.selection.range().is_some();
        let lesson = self.lesson_under_way().map(|lesson| lesson.path.clone());
        self.exports
            .suggest(&beside, has_selected_range, lesson.as_deref());
        self.dialogs.show(Some(Dialog::Export));
    }

    fn offer_lanes(&mut self, analysis: &Analysis) {
        let lanes = lanes_by_name(analysis, self.view.lane_settings());
        self.exports.plan.offer_lanes(lanes);
    }

    pub(super) fn export(&mut self, ctx: &Context, action: ExportAction) {
        let Some(analysis) = self.document.shared_analysis() else {
            return;
        };

        match action {
            ExportAction::Plan(plan) => self.exports.plan = plan,
            ExportAction::ChoosePath => {
                let plan = self.exports.plan.clone();
                self.file_chooser.choose_export_path(&self.background, plan);
            }
            ExportAction::WriteFile => self.write_file(ctx, analysis),
            ExportAction::CopyPicture => self.copy_picture(ctx, analysis),
            ExportAction::CopyTable => self.copy_table(ctx, analysis),
        }
    }

    pub(super) fn receive_finished_exports(&mut self, ctx: &Context) {
        let Some(outcome) = self.exports.poll() else {
            return;
        };
        let has_failed = outcome.is_bad;
        self.notices.outcome = Some(outcome);

        // Quitting may have waited for the exports.
        if self.is_writing() || self.dialogs.dialog.is_some() {
            return;
        }
        if has_failed {
            self.dialogs.held_action = None;
        } else {
            self.retry_held_action(ctx);
        }
    }

    pub(super) fn export_of_everything(&self) -> Export {
        let view = SavedView {
            visible: self.view.viewport().span(),
            range: self.selection.range(),
            scroll: self.view.scroll,
        };

        Export {
            sources: self.document.sources().clone(),
            declarations: self.document.declarations().clone(),
            lanes: self.view.lane_settings().clone(),
            view: Some(view),
        }
    }

    fn write_file(&mut self, ctx: &Context, analysis: Arc<Analysis>) {
        let Some(path) = self.exports.plan.file() else {
            return;
        };

        match self.planned_contents(ctx, &path, &analysis) {
            Ok(contents) => {
                let job = WriteJob {
                    path,
                    contents,
                    analysis: Some(analysis),
                };
                self.exports.start_writing(&self.background, job);
            }
            Err(error) => {
                let text = format!("Not done: {error:#}.");
                self.notices.outcome = Some(OutcomeNotice::failure(text));
            }
        }
    }

    fn planned_contents(
        &self,
        ctx: &Context,
        path: &Path,
        analysis: &Analysis,
    ) -> Result<FileContents> {
        if self.exports.plan.lesson == LessonChoice::Lesson {
            return Ok(FileContents::Lesson(self.planned_lesson_export()?));
        }

        export::refuse_input(path, self.document.sources())?;
        // The view may have come to forget its start while the dialog was open.
        ensure!(
            self.exports.plan.kind.is_picture() || !analysis.timeline.is_partial(),
            "only the latest part of the recording is in view. Press Stop first"
        );
        Ok(FileContents::Trace(Box::new(self.planned_export(ctx)?)))
    }

    fn lesson_under_way(&self) -> Option<&Gathered> {
        let active = self.teaching.lesson.as_ref()?;
        Some(&active.lesson().gathered)
    }

    fn planned_lesson_export(&self) -> Result<LessonExport> {
        let lesson = self.lesson_under_way().context("the lesson has ended")?;

        Ok(LessonExport {
            lesson: lesson.clone(),
            anonymizes: self.exports.plan.anonymizes,
            viewer: self.exports.viewer()?,
            nsys: self.settings.nsys.clone(),
        })
    }

    fn planned_export(&self, ctx: &Context) -> Result<FileExport> {
        let plan = &self.exports.plan;
        let figure = || export::options_for(Some(plan.kind), self.figure_options(ctx, plan.range));

        let format = match plan.kind {
            FileKind::Gpulanes => ExportFormat::Gpulanes,
            FileKind::Html => ExportFormat::Html(self.exports.viewer()?),
            FileKind::Json => ExportFormat::Json,
            FileKind::Csv => ExportFormat::Csv,
            FileKind::Parquet => ExportFormat::Parquet,
            FileKind::Pdf => ExportFormat::Pdf(figure()),
            FileKind::Svg => ExportFormat::Svg(figure()),
            FileKind::Png => ExportFormat::Png(figure()),
        };
        let range = match plan.range {
            ExportRange::Everything => None,
            ExportRange::Selection => self.selection.range(),
            ExportRange::View => Some(self.view.viewport().span()),
        };

        Ok(FileExport {
            contents: self.export_of_everything(),
            format,
            range,
            anonymizes: plan.anonymizes,
            progress: Progress::default(),
        })
    }

    fn copy_picture(&mut self, ctx: &Context, analysis: Arc<Analysis>) {
        self.offer_lanes(&analysis);
        let options = self.figure_options(ctx, ExportRange::View);
        let ctx = ctx.clone();

        let copy = move || {
            if !platform::can_copy_pictures() {
                bail!("a page that comes over plain HTTP may not copy pictures. Export a PNG");
            }

            let scale = options.pixels_per_point;
            let svg = export::svg(&export::figure_as(
                Some(FileKind::Png),
                &analysis,
                &options,
            )?);
            let pixels = export::pixels(&svg, scale)?;

            let size = [pixels.width() as usize, pixels.height() as usize];
            ctx.copy_image(ColorImage::from_rgba_premultiplied(size, pixels.data()));
            Ok(())
        };
        self.exports
            .start_copying(&self.background, "The picture", copy);
    }

    fn copy_table(&mut self, ctx: &Context, analysis: Arc<Analysis>) {
        if analysis.timeline.is_overview() && self.tabs.open.needs_events() {
            let text = "Not done: an overview has no tables. Zoom in first.";
            self.notices.outcome = Some(OutcomeNotice::failure(text.into()));
            return;
        }

        let simulation = self.shown_simulation();
        let contents = TabContents {
            tabs: self.tabs.clone(),
            span: self.selection.range_or_all(&analysis.timeline),
            analysis,
            query: self.selection.query().to_owned(),
            launcher: self.selection.launcher,
            query_answer: self.console.answer().cloned(),
            notes: self.view.lane_settings().notes.clone(),
            now_table: self.process_table_text(),
            simulated: simulation.map(|shown| shown.simulated.clone()),
        };
        let ctx = ctx.clone();

        let copy = move || {
            ctx.copy_text(contents.text()?);
            Ok(())
        };
        self.exports
            .start_copying(&self.background, "The table", copy);
    }

    /// The table of the Now tab, while a recording runs.
    fn process_table_text(&self) -> Option<String> {
        let shown = self.shown_present()?;
        let table = NowTable::new(shown, self.selection.query(), self.tabs.process_sort);
        Some(table.tab_separated())
    }

    fn figure_options(&self, ctx: &Context, range: ExportRange) -> FigureOptions {
        let plan = &self.exports.plan;

        let viewport = match self.selection.range() {
            Some(selected) if range == ExportRange::Selection => Viewport::new(selected),
            _ => self.view.viewport(),
        };
        let theme = if plan.is_light {
            &Theme::LIGHT
        } else {
            style::theme(ctx)
        };
        // A figure that is as tall as its lanes shows them from the top.
        let starts_at = match plan.height {
            Some(_) => self.view.lanes_from_anchor(),
            None => Vec::new(),
        };

        FigureOptions {
            viewport,
            theme,
            width: plan.width.into(),
            height: plan.height.map(f32::from),
            pixels_per_point: plan.scale.into(),
            shows_wall_clock: self.settings.shows_wall_clock,
            settings: self.view.lane_settings().clone(),
            starts_at,
            choices: plan.figure_choices(),
        }
    }
}
