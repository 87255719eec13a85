//! Whatever is worked out from the parts of a file must equal what its whole gives.

mod recordings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde_json::Value;
use tempfile::TempDir;

use super::{Export, ExportFormat, FileExport};
use crate::analysis::{Analysis, Results, Verdict};
use crate::harmonize::GpuId;
use crate::import::Opener;
use crate::model::{LaneSettings, MILLISECOND, SECOND, SourceId, Span, WarningKind};
use crate::store::{PartLimits, ToSave, save_in_small_blocks};
use crate::summary::Summary;
use crate::testing::seeded;
use crate::workspace::{LargeSources, Options, Reading, Workspace};
use recordings::{BLOCK_RECORDS, LENGTH, Recording, recordings};

const NONE: [String; 0] = [];
const IN_PARTS: PartLimits = PartLimits {
    most_read_whole: 0,
    most_records: 60,
    first_steps: 1,
};

#[derive(Clone, Copy, Debug)]
enum Origin {
    Recorded,
    Killed,
    Saved,
}

struct TestFile {
    folder: TempDir,
    path: PathBuf,
}

impl TestFile {
    fn new(recording: &Recording, origin: Origin) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("large.gpulanes");
        recording.write(&path, matches!(origin, Origin::Killed));

        if matches!(origin, Origin::Saved) {
            let whole = open(&path, None);
            let contents = ToSave::only(&whole.sources()[&SourceId(0)]);
            std::fs::write(
                &path,
                save_in_small_blocks(contents, BLOCK_RECORDS).unwrap(),
            )
            .unwrap();
        }
        Self { folder, path }
    }

    fn whole(&self) -> Analysis {
        open(&self.path, None).analyse()
    }

    fn in_parts(&self) -> (Workspace, LargeSources) {
        let workspace = open(&self.path, Some(IN_PARTS));
        let large = LargeSources::of(&workspace.analyse().timeline).unwrap();
        (workspace, large)
    }

    fn summary_in_pieces(&self, range: Span) -> Summary {
        let (workspace, large) = self.in_parts();
        let progress = Opener::default().progress;
        let (overview, results) = workspace.summarise_in_pieces(&large, range, &progress);
        Summary::new(&overview, &results)
    }

    /// Spoils the row that has this many others of its kind before it.
    fn damage(&self, is_block: bool, earlier_count: usize) {
        let mut bytes = std::fs::read(&self.path).unwrap();
        let is_chosen = |&start: &usize| (bytes[start + 20] & 2 != 0) == is_block;
        let has_number = |&start: &usize| usize::from(bytes[start + 8]) == earlier_count;

        let starts = memchr::memmem::find_iter(&bytes, b"GLCK");
        let starts: Vec<_> = starts.filter(is_chosen).filter(has_number).collect();
        assert!(!starts.is_empty());
        for start in starts {
            bytes[start + 30] ^= 1;
        }
        std::fs::write(&self.path, bytes).unwrap();
    }
}

fn open(path: &Path, part_limits: Option<PartLimits>) -> Workspace {
    let mut opener = Opener::default();
    opener.part_limits = part_limits;
    let opened = opener.open(&[path.to_owned()]);
    assert!(opened.failures.is_empty(), "{:?}", opened.failures);

    let mut workspace = Workspace::default();
    let options = Options::default();
    workspace.add(opened, &[], &options, &mut LaneSettings::default());
    workspace
}

fn summary_of(analysis: &Analysis, range: Span) -> Summary {
    Summary::new(analysis, &Results::new(analysis, range))
}

/// The figures of the GPUs that differ, each under its path. Means are rounded, and medians are
/// left out.
fn differences(found: &Summary, expected: &Summary) -> Vec<String> {
    let [found, expected] = [found, expected].map(|summary| {
        let mut figures = BTreeSet::new();
        list_figures(
            "",
            &serde_json::to_value(&summary.gpus).unwrap(),
            &mut figures,
        );
        figures
    });
    found.symmetric_difference(&expected).cloned().collect()
}

fn list_figures(path: &str, value: &Value, figures: &mut BTreeSet<String>) {
    match value {
        Value::Object(fields) => {
            for (key, field) in fields.iter().filter(|(key, _)| *key != "slowdown") {
                list_figures(&format!("{path}/{key}"), field, figures);
            }
        }
        Value::Array(items) => {
            for (position, item) in items.iter().enumerate() {
                list_figures(&format!("{path}/{position}"), item, figures);
            }
        }
        Value::Number(number) => {
            figures.insert(format!("{path}: {:.6}", number.as_f64().unwrap()));
        }
        _ => {
            figures.insert(format!("{path}: {value}"));
        }
    }
}

fn exported(workspace: &Workspace, format: ExportFormat, range: Span) -> Vec<u8> {
    let contents = Export {
        sources: workspace.sources().clone(),
        declarations: workspace.declarations.clone(),
        lanes: LaneSettings::default(),
        view: None,
    };
    let export = FileExport {
        format,
        range: (range != Span::ALL).then_some(range),
        ..FileExport::saving(contents)
    };
    export.bytes().unwrap()
}

fn sorted_lines(csv: Vec<u8>) -> Vec<String> {
    let text = String::from_utf8(csv).unwrap();
    let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

fn origins() -> impl Strategy<Value = Origin> {
    prop_oneof![
        Just(Origin::Recorded),
        Just(Origin::Killed),
        Just(Origin::Saved)
    ]
}

fn ranges() -> impl Strategy<Value = Span> {
    let closed = (0..LENGTH / 2, 4 * SECOND..LENGTH / 2);
    prop_oneof![
        Just(Span::ALL),
        closed.prop_map(|(start, length)| Span::new(start, start + length)),
        (0..LENGTH / 2).prop_map(|start| Span::new(start, Span::ALL.end)),
    ]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn totals_in_pieces_are_exact(recording in recordings(), origin in origins(), range in ranges()) {
        let file = TestFile::new(&recording, origin);

        let expected = summary_of(&file.whole(), range);
        let found = file.summary_in_pieces(range);

        // These turns are so long that the one piece in which a pair meets may not show them.
        let mut wrong = differences(&found, &expected);
        if found.gpus[0].pairs.iter().any(|pair| pair.sharing.verdict == Verdict::Unknown) {
            wrong.retain(|it| !it.contains("verdict") && !it.contains("evidence"));
        }
        prop_assert_eq!(wrong, NONE);
        prop_assert_eq!(found.sources[0].warnings.len(), expected.sources[0].warnings.len());
    }

    #[test]
    fn the_detail_of_a_range_gives_its_figures(
        recording in recordings(),
        origin in origins(),
        start in 0..LENGTH,
        length in 1..2 * SECOND,
    ) {
        let file = TestFile::new(&recording, origin);
        let range = Span::new(start, start + length);

        let (workspace, large) = file.in_parts();
        let part = workspace.with_parts(&large, Reading::Detail(range)).analyse();

        // These turns are so long that a short part may have none of a process to judge it by.
        let mut wrong = differences(&summary_of(&part, range), &summary_of(&file.whole(), range));
        let verdict_words = ["verdict", "evidence", "together_ns", "switched_out_ns"];
        wrong.retain(|figure| !verdict_words.iter().any(|word| figure.contains(word)));
        prop_assert_eq!(wrong, NONE);
    }

    #[test]
    fn an_overview_is_as_busy_and_as_shared_in_each_step_as_the_events(
        recording in recordings(),
        origin in prop_oneof![Just(Origin::Recorded), Just(Origin::Saved)],
    ) {
        let file = TestFile::new(&recording, origin);
        let step = 1 << 28;

        let (workspace, large) = file.in_parts();
        let span = Span::ALL;
        let overview = workspace.with_parts(&large, Reading::Overview { span, step }).analyse();
        let whole = file.whole();

        for start in (0..LENGTH).step_by(step as usize) {
            let span = Span::new(start, start + step);
            let [found, expected] = [&overview, &whole].map(|analysis| {
                let activity = &analysis.activity[GpuId::FIRST];
                let mut sets = vec![&*activity.busy, &*activity.overlap, &*activity.all_turns];
                sets.extend(activity.processes.iter().map(AsRef::as_ref));
                sets.iter().map(|set| set.covered(span)).collect::<Vec<_>>()
            });

            // Only a process that holds back too much for too long makes a step inexact.
            for (found, expected) in found.into_iter().zip(expected) {
                prop_assert!((found - expected).abs() < MILLISECOND, "{found} {expected} {start}");
            }
        }
    }

    #[test]
    fn an_export_in_pieces_has_each_record_once(
        recording in recordings(),
        origin in origins(),
        range in ranges(),
    ) {
        let file = TestFile::new(&recording, origin);
        let whole = open(&file.path, None);
        let (in_parts, _) = file.in_parts();

        let [found, expected] = [&in_parts, &whole].map(|it| exported(it, ExportFormat::Csv, range));
        prop_assert_eq!(sorted_lines(found), sorted_lines(expected));

        let copy = file.folder.path().join("copy.gpulanes");
        std::fs::write(&copy, exported(&in_parts, ExportFormat::Gpulanes, range)).unwrap();
        let found = summary_of(&open(&copy, None).analyse(), range);
        prop_assert_eq!(differences(&found, &summary_of(&file.whole(), range)), NONE);
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn a_damaged_block_costs_nothing(
        recording in recordings(),
        origin in origins(),
        block in 0..3_usize,
    ) {
        let file = TestFile::new(&recording, origin);
        let expected = file.summary_in_pieces(Span::ALL);

        file.damage(true, block);
        let found = file.summary_in_pieces(Span::ALL);

        prop_assert_eq!(differences(&found, &expected), NONE);
        prop_assert_eq!(found.sources[0].warnings.len(), expected.sources[0].warnings.len());
    }

    #[test]
    fn a_damaged_chunk_is_lost_time_with_a_warning(recording in recordings()) {
        let file = TestFile::new(&recording, Origin::Recorded);

        file.damage(false, 5);
        let summary = file.summary_in_pieces(Span::ALL);

        prop_assert_eq!(&summary.sources[0].warnings[0].kind, WarningKind::Malformed.key());
        prop_assert!(summary.gpus[0].lost_ns >= SECOND);
    }

    #[test]
    fn damage_among_chunks_without_a_block_is_not_blamed_on_the_recorder(recording in recordings()) {
        let file = TestFile::new(&recording, Origin::Killed);

        file.damage(true, 0);
        file.damage(false, 5);

        let messages = |summary: Summary| {
            let warnings = summary.sources[0].warnings.iter();
            warnings.map(|it| it.message.contains("could not write")).collect::<Vec<_>>()
        };
        prop_assert_eq!(messages(file.summary_in_pieces(Span::ALL)), [false, false]);
    }

    #[test]
    fn a_file_that_is_cut_off_gives_the_same_kernels_in_parts(recording in recordings()) {
        let file = TestFile::new(&recording, Origin::Recorded);
        let bytes = std::fs::read(&file.path).unwrap();
        std::fs::write(&file.path, &bytes[..bytes.len() * 3 / 4]).unwrap();

        let expected = summary_of(&file.whole(), Span::ALL);
        let found = file.summary_in_pieces(Span::ALL);

        prop_assert_eq!(found.gpus[0].work.kernel_count, expected.gpus[0].work.kernel_count);
        prop_assert!(!found.sources[0].warnings.is_empty());
    }
}
