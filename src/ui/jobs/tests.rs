//! A job that has travelled as bytes must give what it gives where it stands.

use std::path::{Path, PathBuf};

use super::worker::run_encoded;
use super::*;
use crate::export::{Export, ExportFormat, FileExport};
use crate::import::{Opened, Progress};
use crate::model::{LaneSettings, Span, Viewport, Zone};
use crate::platform::{Job, decode, encode};
use crate::scene::{FigureChoices, FigureOptions, Theme};
use crate::workspace::{Options, SweepOrigin, Workspace};

const SAMPLE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/sample-traces/mps-70-30.gpulanes"
);
const LOG: &str =
    "timestamp, utilization.gpu [%]\n2026/03/20 10:00:00, 5\n2026/03/20 10:00:01, 7\n";

fn through_bytes<J: Job>(job: &J) -> J::Output {
    let output = run_encoded(J::ACTIVITY, &encode(job).unwrap());
    decode(&output.unwrap()).unwrap()
}

fn load_job(paths: &[&Path]) -> LoadJob {
    LoadJob {
        part_limits: None,
        paths: paths.iter().map(PathBuf::from).collect(),
        carried: None,
        watched: None,
        columns: Vec::new(),
        nsys: None,
        kept_record_count: 0,
        progress: Progress::default(),
    }
}

fn sources_of(loaded: Loaded) -> Opened {
    let Loaded::Sources(opened) = loaded else {
        panic!("a lesson was found");
    };
    opened
}

/// The sample, and a log that a declared zone moves.
fn workspace_with_log(folder: &Path) -> Workspace {
    let log = folder.join("log.csv");
    std::fs::write(&log, LOG).unwrap();
    let opened = sources_of(load_job(&[Path::new(SAMPLE), &log]).run());

    let options = Options {
        zone: Some(Zone::parse("+02:00").unwrap()),
        ..Options::default()
    };
    let mut workspace = Workspace::default();
    workspace.add(opened, &[], &options, &mut LaneSettings::default());
    workspace
}

#[test]
fn sources_columns_and_failures_come_back_whole() {
    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("log.csv");
    std::fs::write(&log, LOG).unwrap();
    let job = load_job(&[Path::new(SAMPLE), &log, Path::new("missing")]);

    let travelled = sources_of(through_bytes(&job));
    let direct = sources_of(job.run());

    assert_eq!(travelled.sources.len(), 2);
    assert_eq!(travelled.sources[1].metadata.columns.len(), 2);
    for (first, second) in travelled.sources.iter().zip(&direct.sources) {
        let first = (&first.metadata, &first.tracks, &first.counters);
        let second = (&second.metadata, &second.tracks, &second.counters);
        assert_eq!(format!("{first:?}"), format!("{second:?}"));
    }
    assert_eq!(
        travelled.failures[0].to_string(),
        direct.failures[0].to_string()
    );
}

#[test]
fn a_query_gives_the_same_rows_and_leads_to_the_same_events() {
    let folder = tempfile::tempdir().unwrap();
    let job = QueryJob {
        analysed: Analysed::from(workspace_with_log(folder.path())),
        range: Span::ALL,
        sql: "SELECT id, name, start_ns FROM kernels".into(),
        cancelled: std::sync::Arc::default(),
    };

    let travelled = through_bytes(&job).unwrap();
    let direct = job.run().unwrap();

    assert!(direct.targets[0].is_some());
    assert_eq!(travelled.rows, direct.rows);
    assert_eq!(travelled.targets, direct.targets);
}

#[test]
fn a_figure_is_the_same_file() {
    let folder = tempfile::tempdir().unwrap();
    let workspace = workspace_with_log(folder.path());
    let figure = FigureOptions {
        viewport: Viewport::new(Span::new(2_000_000, 9_000_000)),
        theme: &Theme::DARK,
        width: 600.0,
        height: None,
        pixels_per_point: 1.0,
        shows_wall_clock: false,
        settings: LaneSettings::default(),
        starts_at: Vec::new(),
        choices: FigureChoices::default(),
    };
    let mut export = FileExport::saving(Export {
        sources: workspace.sources().clone(),
        declarations: workspace.declarations.clone(),
        lanes: LaneSettings::default(),
        view: None,
    });
    export.format = ExportFormat::Svg(figure);

    let path = folder.path().join("figure.svg");
    let job = WriteJob {
        path: path.clone(),
        contents: FileContents::Trace(Box::new(export)),
        analysis: None,
    };

    through_bytes(&job).unwrap();
    let travelled = std::fs::read_to_string(&path).unwrap();
    job.run().unwrap();

    assert_eq!(travelled, std::fs::read_to_string(&path).unwrap());
}

#[test]
fn a_sweep_has_the_same_result() {
    let job = MeasureSweepJob {
        origin: SweepOrigin::Sample,
        step_name: None,
    };

    let travelled = through_bytes(&job).unwrap().result;
    let direct = job.run().unwrap().result;

    assert_eq!(format!("{travelled:?}"), format!("{direct:?}"));
}
