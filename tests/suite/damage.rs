//! Damaged files of every format are read or refused, and what is read can be drawn.

use std::sync::LazyLock;

use proptest::prelude::*;
use proptest::sample::Index;

use crate::fixtures::*;

static ORIGINALS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(originals);

fn originals() -> Vec<Vec<u8>> {
    let folder = Folder::new();
    folder
        .nsys("a")
        .overlapping_pair()
        .mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50")
        .copy(101, 5, 9)
        .range(101, "step", 1, 9);
    let json = kineto_trace(
        1,
        &[
            kineto_kernel("a", "1.5", "2"),
            kineto_kernel("b", "1700000000000000", "1e3"),
        ],
    );
    folder
        .write("log", others::PMON)
        .stdout("export a log -o out.json");
    let members = [("a", json.as_bytes()), ("b", others::DMON.as_bytes())];
    let texts = others::LOGS
        .into_iter()
        .chain(others::TEXT_TRACES)
        .chain([others::CHROME])
        .map(Vec::from);
    let [nsys, exported] = ["a", "out.json"].map(|name| std::fs::read(folder.path(name)).unwrap());
    [
        nsys,
        exported,
        gzip(&json),
        zstd::encode_all(json.as_bytes(), 1).unwrap(),
        others::zip(&members),
        others::tar(&members),
        others::nvprof_database(),
        others::rocpd_database(),
        crate::stored::VERSION_1.into(),
        json.into(),
        mps_log(crate::mps_logs::CONTROL).into(),
    ]
    .into_iter()
    .chain(texts)
    .collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn cut_and_mutated_files_never_crash(edits in prop::collection::vec((any::<Index>(), prop::sample::select(b"09-e., \"{}[]|@#\\\n\0\xff".to_vec())), 0..12), cut in any::<Option<Index>>()) {
        let folder = Folder::new();
        for mut bytes in ORIGINALS.clone() {
            for (place, byte) in &edits {
                *place.get_mut(&mut bytes) = *byte;
            }
            bytes.truncate(cut.map_or(usize::MAX, |cut| cut.index(bytes.len())));
            let output = folder.write("file", bytes).run("render file -o out.svg --wall-clock --width 400");
            let stderr = String::from_utf8_lossy(&output.stderr);
            prop_assert!(output.status.success() || (output.status.code() == Some(1) && stderr.contains("error: file")), "{}", stderr);
        }
    }
}

#[test]
fn extreme_times_and_offsets_do_not_overflow() {
    let folder = Folder::new();
    let far = 3_999_999_999 * SECOND;
    folder
        .nsys("a")
        .kernel(1, 7, "k", 1, far)
        .kernel(1, 7, "k", 2, far)
        .kernel(2, 7, "k", 3, far)
        .kernel(2, 7, "k", i64::MIN, i64::MAX);
    folder.nsys("b").overlapping_pair().mps_clues("");
    folder
        .write(
            "log",
            mps_log(crate::mps_logs::CONTROL).replace("2025", "2095"),
        )
        .write("csv", crate::smi::LOG.replacen("2025", "1970", 1));
    for options in [
        "",
        "--offset a=-46000d --offset b=46000d --offset log=46000d --offset csv=-46000d",
        "--from -46000d --to 46000d",
        "--from 46000d",
    ] {
        for command in [
            "summary",
            "summary --json",
            "kernels",
            "render -o out.svg",
            "render -o out.svg --wall-clock",
        ] {
            assert_eq!(
                folder
                    .run(&format!("{command} a b log csv {options}"))
                    .status
                    .code(),
                Some(0),
                "{command} {options}"
            );
        }
    }
}
