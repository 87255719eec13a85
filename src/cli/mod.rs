//! The command line. Results go to stdout; warnings, errors and progress go to stderr.

mod arguments;
mod load;
mod record;
mod setup;
mod signals;
mod simulate;
mod tables;

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, anyhow};
use clap::Parser;

use crate::analysis::Summary;
use crate::export;
use crate::model::text::{counted, duration, printable};
use crate::model::{Comparison, LaneSettings, Options, Span, Viewport};
use crate::scene::{Figure, FigureOptions, Theme};
use arguments::{Arguments, Command, Inputs, Picture, ThemeName};
use load::Loaded;

enum Failure {
    Usage(String),
    Reported,
    Other(anyhow::Error),
}

impl From<anyhow::Error> for Failure {
    fn from(error: anyhow::Error) -> Self {
        Self::Other(error)
    }
}

/// Runs the `gpulanes` program with this process's arguments.
pub fn run() -> ExitCode {
    match dispatch(Arguments::parse()) {
        Ok(status) => status,
        Err(Failure::Reported) => ExitCode::FAILURE,
        Err(Failure::Usage(complaint)) => {
            report("error", complaint);
            ExitCode::from(2)
        }
        Err(Failure::Other(error)) => {
            report("error", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(arguments: Arguments) -> Result<ExitCode, Failure> {
    let outcome = match arguments.command {
        None => {
            let options = arguments.reading.into_options().map_err(Failure::Usage)?;
            Ok(open_window(
                arguments.paths,
                options,
                arguments.server.into_remote(),
            )?)
        }
        Some(Command::Record(recording)) => return record::record(recording),
        Some(Command::Simulate {
            scenario,
            output,
            force,
        }) => Ok(simulate::simulate(&scenario, &output, force)?),
        Some(Command::Setup { into, remove }) => Ok(setup::setup(into, remove)?),
        Some(Command::Completions { shell }) => Ok(print(&setup::completions(shell))?),
        Some(Command::Doctor { cupti }) => record::doctor(cupti.as_deref()),
        Some(Command::Summary { inputs, json }) => {
            with_analysis(inputs, None, |Loaded { analysis, .. }, options| {
                let window = options.window(Span::ALL);
                print(
                    if json {
                        as_json(&Summary::new(analysis, window))?
                    } else {
                        export::summary_text(analysis, window)
                    }
                    .as_bytes(),
                )
            })
        }
        Some(Command::Kernels {
            inputs,
            csv,
            neighbours,
            at,
        }) => with_analysis(inputs, None, |Loaded { analysis, .. }, options| match at {
            Some(time) => tables::instant(analysis, time, csv),
            None if neighbours => tables::neighbours(analysis, options, csv),
            None => tables::kernels(analysis, options, csv),
        }),
        Some(Command::Compare { inputs, .. }) if inputs.paths.len() < 2 => Err(Failure::Usage(
            "compare needs two or more runs, each a file or a folder".into(),
        )),
        Some(Command::Compare {
            inputs,
            align_at,
            csv,
            output,
            picture,
        }) => with_analysis(
            inputs,
            Some(Comparison { marker: align_at }),
            |loaded, options| {
                tables::comparison(&loaded.analysis, options, csv)?;
                output.map_or(Ok(()), |path| render(loaded, options, &picture, &path))
            },
        ),
        Some(Command::Export {
            output,
            force: false,
            ..
        }) if output.exists() => Err(anyhow!(
            "{} exists. Choose another name, or use --force",
            output.display()
        )
        .into()),
        Some(Command::Export {
            inputs,
            output,
            anonymize,
            ..
        }) => with_analysis(inputs, None, |loaded, options| {
            send(loaded, options, &output, anonymize)
        }),
        Some(Command::Render {
            inputs,
            picture,
            output,
        }) => with_analysis(inputs, None, |loaded, options| {
            render(loaded, options, &picture, &output)
        }),
    };
    outcome.map(|()| ExitCode::SUCCESS)
}

/// Gives the result for the files that opened, and fails afterwards if any did not.
fn with_analysis(
    inputs: Inputs,
    comparison: Option<Comparison>,
    command: impl FnOnce(&Loaded, &Options) -> anyhow::Result<()>,
) -> Result<(), Failure> {
    let options = Options {
        comparison,
        ..inputs.reading.into_options().map_err(Failure::Usage)?
    };
    let loaded = load::load(&inputs.paths, &options)?;
    let bounds = loaded.analysis.timeline.bounds;
    if !options.window(Span::ALL).meets(bounds) {
        report(
            "warning",
            format_args!(
                "the range holds nothing: the data runs from {} to {}",
                duration(bounds.start),
                duration(bounds.end)
            ),
        );
    }
    command(&loaded, &options)?;
    if loaded.is_complete {
        Ok(())
    } else {
        Err(Failure::Reported)
    }
}

/// JSON lets some control characters through that a terminal would obey.
fn as_json(summary: &Summary) -> serde_json::Result<String> {
    let escape = |c: char| {
        if c.is_control() && c != '\n' {
            format!("\\u{:04x}", u32::from(c))
        } else {
            c.to_string()
        }
    };
    Ok(serde_json::to_string_pretty(summary)?
        .chars()
        .map(escape)
        .collect::<String>()
        + "\n")
}

fn render(
    Loaded {
        analysis, parcel, ..
    }: &Loaded,
    options: &Options,
    picture: &Picture,
    path: &Path,
) -> anyhow::Result<()> {
    let timeline = &analysis.timeline;
    export::refuse_input(path, &parcel.sources)?;
    let figure = Figure::new(
        analysis,
        FigureOptions {
            viewport: if options.has_window() {
                Viewport::new(options.window(timeline.first_view()))
            } else {
                Viewport::fitted(timeline.first_view())
            },
            theme: if picture.theme == ThemeName::Dark {
                &Theme::DARK
            } else {
                &Theme::LIGHT
            },
            width: picture.width.into(),
            height: picture.height.map(f32::from),
            pixels_per_point: picture.scale.into(),
            shows_wall_clock: picture.wall_clock,
            scroll: 0.0,
            settings: match picture.expand || picture.collapse {
                true => LaneSettings {
                    all_collapsed: Some(picture.collapse),
                    collapsed: Default::default(),
                    ..parcel.lanes.clone()
                },
                false => parcel.lanes.clone(),
            },
        },
    );
    if figure.lanes_cut > 0 {
        report(
            "warning",
            format_args!(
                "the picture has no room for {}. Leave out --height, or use --collapse",
                counted(figure.lanes_cut, "lane")
            ),
        );
    }
    export::write_figure(path, &figure, picture.scale.into())
}

fn send(
    Loaded {
        analysis, parcel, ..
    }: &Loaded,
    options: &Options,
    path: &Path,
    anonymizes: bool,
) -> anyhow::Result<()> {
    export::refuse_input(path, &parcel.sources)?;
    let kind = export::FileKind::of(path).unwrap_or(export::FileKind::Gpulanes);

    let mut parcel = parcel.clone();
    if options.has_window() {
        parcel.cut_to(options.window(Span::ALL), &analysis.timeline, kind);
    }
    if anonymizes {
        parcel.anonymize();
    }
    parcel.write(path, kind)
}

#[cfg(feature = "gui")]
use crate::ui::open_window;

#[cfg(not(feature = "gui"))]
fn open_window(
    _paths: Vec<std::path::PathBuf>,
    _options: Options,
    _remote: Option<crate::record::Remote>,
) -> anyhow::Result<()> {
    Err(anyhow!(
        "this build has no window. Use `gpulanes summary PATH` or `gpulanes render PATH -o timeline.png`, or build with the `gui` feature"
    ))
}

/// A reader that stops early, as `head` does, is no failure.
fn print(bytes: &[u8]) -> anyhow::Result<()> {
    match io::stdout()
        .write_all(bytes)
        .and_then(|()| io::stdout().flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("the result cannot be written"),
    }
}

fn report(level: &str, message: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{level}: {message}");
}
