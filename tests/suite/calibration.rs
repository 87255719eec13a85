//! The simulator beside published measurements. docs/simulator.md credits them, and must hold these very rows.

use crate::fixtures::*;

fn process(settings: &str, phases: &[(u32, String)]) -> String {
    let phases = phases.iter().map(|(repeat, kernels)| {
        format!("[[process.phase]]\nrepeat = {repeat}\nkernels = [{kernels}]\n")
    });
    format!(
        "[[process]]\nname = 'p'\n{settings}\n{}",
        phases.collect::<String>()
    )
}

fn simulated(top: &str, processes: &[String]) -> (Folder, Vec<f64>) {
    let folder = Folder::new();
    let table = folder
        .write("s", format!("{top}\n{}", processes.concat()))
        .stdout("simulate s -o out");
    let rate = |line: &str| {
        line.split_whitespace()
            .nth(1)
            .unwrap()
            .replace(',', "")
            .parse()
            .unwrap()
    };
    let rates = table.lines().skip(1).map(rate).collect();
    (folder, rates)
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

#[track_caller]
fn assert_documented(rows: &[(String, f64, f64)]) {
    let manual = include_str!("../../docs/simulator.md")
        .replace(',', "")
        .replace('−', "-");
    let row = |(name, measured, model): &(String, f64, f64)| {
        let error = format!("{:+.0}", 100.0 * (model / measured - 1.0))
            .replace("+0", "0")
            .replace("-0", "0");
        format!("| {name} | {measured:.0} | {model:.0} | {error} % |")
    };
    let missing: Vec<_> = rows
        .iter()
        .map(row)
        .filter(|row| !manual.contains(row))
        .collect();
    assert!(
        missing.is_empty(),
        "the manual lacks\n{}",
        missing.join("\n")
    );
}

#[test]
fn two_small_kernel_processes_on_an_a5000() {
    let rates = |mode: &str, shares: &[u32]| {
        let one = |share| {
            process(
                &format!("share = {share}"),
                &[(1, "{ name = 'k', blocks = 8, time = '4.59us' }".into())],
            )
        };
        simulated(
            &format!("gpu = 'a5000'\nmode = '{mode}'\nduration = '20ms'"),
            &shares.iter().map(one).collect::<Vec<_>>(),
        )
        .1
    };
    let uneven = rates("mps-caps", &[70, 30]);
    assert_documented(&[
        ("Alone".into(), 53_792.0, rates("time-sliced", &[100])[0]),
        (
            "Time-sliced".into(),
            6_122.0,
            mean(&rates("time-sliced", &[100, 100])),
        ),
        ("MPS".into(), 48_972.0, mean(&rates("mps", &[100, 100]))),
        (
            "MPS at 50/50".into(),
            48_584.0,
            mean(&rates("mps-caps", &[50, 50])),
        ),
        ("The 70 of 70/30".into(), 48_224.0, uneven[0]),
        ("The 30 of 70/30".into(), 37_078.0, uneven[1]),
    ]);
}

#[test]
fn pre_empted_kernels_on_an_rtx_4090() {
    let durations = |length: f64, away: f64| {
        let kernel = |name, time| format!("{{ name = '{name}', blocks = 128, time = '{time}us' }}");
        // The other context is back for more after about a quantum.
        let both = [
            process("", &[(20, kernel("measured", length))]),
            process(
                "pause = '1ms'\nsync = '1ns'",
                &[(1, kernel("desktop", away - 2.0))],
            ),
        ];
        let (folder, _) = simulated(
            "gpu = 'rtx4090'\nmode = 'time-sliced'\nduration = '60ms'\njitter = 0",
            &both,
        );
        let rows = csv_rows(&folder.stdout("kernels out --csv --to 60ms"));
        let row = rows.iter().find(|row| row["name"] == "measured").unwrap();
        ["median_ns", "max_ns"].map(|column| row[column].parse::<f64>().unwrap() / 1e3)
    };
    assert_documented(&[
        (
            "443 µs switched out once for 139 µs".into(),
            833.6,
            durations(443.1, 138.9)[1],
        ),
        (
            "3164 µs switched out once for 241 µs".into(),
            3_518.1,
            durations(3_164.4, 241.3)[0],
        ),
        (
            "3164 µs switched out twice for 431 µs in all".into(),
            3_802.2,
            durations(3_164.4, 215.55)[1],
        ),
    ]);
}

/// The network's four stages. Each bottleneck has three convolutions in tiles of 128 × 128, each followed by two
/// passes over its output in 32-bit floats. `ns_per_input` is a tile's time for each input that an output sums.
/// Where there are fewer tiles than SMs, those sums are split.
fn resnet_50(batch: u32, launch_ns: u32, ns_per_input: f64) -> String {
    let stage = |(repeat, side, width): (u32, u32, u32)| {
        let layer = |(inputs, outputs): (u32, u32)| {
            let pixels = batch * side * side;
            let (tiles, blocks) = (
                pixels.div_ceil(128) * outputs.div_ceil(128),
                (pixels * outputs).div_ceil(4_096),
            );
            let split = 98_u32.div_ceil(tiles);
            let (tiles, time) = (
                tiles * split,
                (f64::from(inputs) * ns_per_input / f64::from(split)).round(),
            );
            let pass =
                format!("{{ name = 'pass', blocks = {blocks}, time = '3us', bytes = 32768 }}");
            format!(
                "{{ name = 'conv', blocks = {tiles}, registers = 128, time = '{time}ns' }}, {pass}, {pass}"
            )
        };
        (
            repeat,
            [(4 * width, width), (9 * width, width), (width, 4 * width)]
                .map(layer)
                .join(", "),
        )
    };
    process(
        &format!("launch = '{launch_ns}ns'"),
        &[(3, 56, 64), (4, 28, 128), (6, 14, 256), (3, 7, 512)].map(stage),
    )
}

#[test]
fn resnet_50_with_one_to_five_mps_clients_on_an_a100() {
    let mut rows = Vec::new();
    for (batch, measured) in [
        (1, [195.8, 196.4, 201.8, 204.7, 202.8]),
        (32, [2_396.4, 1_335.7, 894.6, 669.0, 552.6]),
    ] {
        for (count, measured) in (1..).zip(measured) {
            let top = format!(
                "gpu = 'a100'\nsms = 98\nmode = 'mps'\nduration = '{}ms'",
                30 + batch * count
            );
            let rates = simulated(&top, &vec![resnet_50(batch, 35_400, 194.0); count as usize]).1;
            rows.push((
                format!("{batch} | {count}"),
                measured,
                f64::from(batch) * mean(&rates),
            ));
        }
    }
    assert_documented(&rows);
}

#[test]
fn two_half_sm_kernels_take_half_the_time_and_two_full_ones_gain_nothing() {
    let gain = |blocks| {
        let one = process(
            "",
            &[(
                1,
                format!("{{ name = 'k', blocks = {blocks}, threads = 1024, time = '1ms' }}"),
            )],
        );
        let total = |count| {
            simulated(
                "gpu = 'h100'\nmode = 'mps'\nduration = '40ms'",
                &vec![one.clone(); count],
            )
            .1
            .iter()
            .sum::<f64>()
        };
        format!("{:.1}", total(2) / total(1))
    };
    assert_eq!([gain(132), gain(264)], ["2.0", "1.0"]);
}
