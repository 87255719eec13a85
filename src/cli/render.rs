//! `gpulanes render`, and the picture that `compare` can add.

use std::path::Path;

use super::arguments::RenderArguments;
use super::failure::CommandFailure;
use super::load::{Loaded, open, take_in};
use super::output::report;
use super::picture_arguments::{ColorByName, PictureArguments, ThemeName};
use crate::export::{self, FileKind};
use crate::model::{ColorBy, LaneSettings, Viewport};
use crate::scene::{FigureOptions, Theme};
use crate::store::PartLimits;
use crate::text::counted;
use crate::workspace::{Options, most_records_in_view};

pub fn render(arguments: RenderArguments) -> Result<(), CommandFailure> {
    let paths = &arguments.inputs.paths;
    let options = arguments.inputs.reading.into_options()?;
    let opened = open(paths, &options, limits(&options));
    let mut loaded = take_in(opened, paths, options)?;

    if let Some(large) = loaded.large_sources() {
        let options = figure_options(&loaded, &arguments.picture, &arguments.output);
        let view = options.viewport.span();
        let timeline = &loaded.analysis.timeline;
        let reading = large.reading_for_picture(timeline, view, options.pixel_width());
        loaded.read(&large, reading);
    }

    write_picture(&loaded, &arguments.picture, &arguments.output)?;
    loaded.finish()
}

/// A picture has little use for millions of events, so it draws them only if the user asks.
fn limits(options: &Options) -> PartLimits {
    let mut limits = options.usual_limits();
    if options.most_records.is_none() && !options.aligns_ranks {
        limits.most_read_whole = most_records_in_view(limits.most_records);
    }
    limits
}

pub fn write_picture(
    loaded: &Loaded,
    picture: &PictureArguments,
    path: &Path,
) -> anyhow::Result<()> {
    export::refuse_input(path, loaded.workspace.sources())?;
    if loaded.analysis.timeline.has_only_ncu_reports() {
        let list_kernels = loaded.analysis.timeline.command_on_ncu_reports("kernels");
        anyhow::bail!(
            "a report of Nsight Compute has no timeline to draw. Give a trace of the same \
             program too, or list the report with {list_kernels}"
        );
    }

    let options = figure_options(loaded, picture, path);
    let figure = export::figure_as(FileKind::of(path), &loaded.analysis, &options)?;
    if figure.lanes_cut > 0 {
        let lanes = counted(figure.lanes_cut, "lane");
        let message = format!(
            "the picture has no room for {lanes}. Leave out --height, or use --collapse or --lane"
        );
        report("warning", message);
    }

    export::write_figure(path, &figure, picture.scale.into())
}

fn figure_options(loaded: &Loaded, picture: &PictureArguments, path: &Path) -> FigureOptions {
    let theme = match picture.theme {
        ThemeName::Light => &Theme::LIGHT,
        ThemeName::Dark => &Theme::DARK,
    };

    let options = FigureOptions {
        viewport: viewport(loaded),
        theme,
        width: picture.width.into(),
        height: picture.height.map(f32::from),
        pixels_per_point: picture.scale.into(),
        shows_wall_clock: picture.wall_clock,
        starts_at: Vec::new(),
        settings: lane_settings(loaded, picture),
        choices: picture.choices(),
    };
    export::options_for(FileKind::of(path), options)
}

/// A chosen range fills the picture exactly. The default view has a margin.
fn viewport(loaded: &Loaded) -> Viewport {
    let first_view = loaded.analysis.timeline.first_view();

    if loaded.options.has_range() {
        Viewport::new(loaded.options.range_or(first_view))
    } else {
        Viewport::fitted(first_view)
    }
}

/// `--expand` and `--collapse` override what was saved for single lanes.
fn lane_settings(loaded: &Loaded, picture: &PictureArguments) -> LaneSettings {
    let mut settings = loaded.lanes.clone();

    if picture.expand || picture.collapse {
        settings.all_collapsed = Some(picture.collapse);
        settings.collapsed.clear();
    }

    if let Some(chosen) = picture.color_by {
        settings.color_by = Some(match chosen {
            ColorByName::Process => ColorBy::Process,
            ColorByName::Category => ColorBy::Category,
            ColorByName::Name => ColorBy::Name,
            ColorByName::Stream => ColorBy::Stream,
        });
    }

    settings
}
