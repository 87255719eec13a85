//! The simulator beside published measurements. docs/simulator.md credits them, and must hold these
//! very rows.

use crate::fixtures::*;

/// A phase of a scenario's process, in TOML.
fn phase(repeat: u32, kernels: &str) -> String {
    format!("[[process.phase]]\nrepeat = {repeat}\nkernels = [{kernels}]\n")
}

/// A process of a scenario, in TOML.
fn process(settings: &str, phases: &str) -> String {
    format!("[[process]]\nname = 'p'\n{settings}\n{phases}")
}

struct Simulation {
    /// Holds the simulated trace as the file `out`.
    folder: Folder,
    /// What `simulate` printed.
    table: String,
}

fn simulate(settings: &str, processes: &[String]) -> Simulation {
    let folder = Folder::new();
    folder.write("s", format!("{settings}\n{}", processes.concat()));
    let table = folder.stdout("simulate s -o out");

    Simulation { folder, table }
}

impl Simulation {
    /// The iterations per second of each process.
    fn rates(&self) -> Vec<f64> {
        let mut rates = Vec::new();
        for line in self.table.lines().skip(1) {
            let rate = line.split_whitespace().nth(1).unwrap();
            rates.push(rate.replace(',', "").parse().unwrap());
        }
        rates
    }
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// A row of a table in the manual, which ends with the model's error.
fn row(name: &str, measured: f64, model: f64) -> String {
    let error = format!("{:+.0}", 100.0 * (model / measured - 1.0));
    let error = error.replace("+0", "0").replace("-0", "0");
    format!("| {name} | {measured:.0} | {model:.0} | {error} % |")
}

#[track_caller]
fn assert_documented(rows: &[String]) {
    let manual = include_str!("../../docs/simulator.md");
    let manual = manual.replace(',', "").replace('−', "-");

    let mut missing = rows.to_vec();
    missing.retain(|row| !manual.contains(row));
    assert!(
        missing.is_empty(),
        "the manual lacks\n{}",
        missing.join("\n")
    );
}

/// The rates of processes that repeat one small kernel, one process for each of `shares`.
fn small_kernel_rates(mode: &str, shares: &[u32]) -> Vec<f64> {
    let settings = format!("gpu = 'a5000'\nmode = '{mode}'\nduration = '20ms'");
    let work = phase(1, "{ name = 'k', blocks = 8, time = '4.59us' }");
    let with_share = |share| process(&format!("share = {share}"), &work);
    let processes: Vec<_> = shares.iter().map(with_share).collect();

    simulate(&settings, &processes).rates()
}

#[test]
fn two_small_kernel_processes_on_an_a5000() {
    let alone = small_kernel_rates("time-sliced", &[100]);
    let time_sliced = small_kernel_rates("time-sliced", &[100, 100]);
    let uncapped = small_kernel_rates("mps", &[100, 100]);
    let even = small_kernel_rates("mps-caps", &[50, 50]);
    let uneven = small_kernel_rates("mps-caps", &[70, 30]);

    assert_documented(&[
        row("Alone", 53_792.0, alone[0]),
        row("Time-sliced", 6_122.0, mean(&time_sliced)),
        row("MPS", 48_972.0, mean(&uncapped)),
        row("MPS at 50/50", 48_584.0, mean(&even)),
        row("The 70 of 70/30", 48_224.0, uneven[0]),
        row("The 30 of 70/30", 37_078.0, uneven[1]),
    ]);
}

struct Durations {
    median_us: f64,
    max_us: f64,
}

/// How long a kernel of `length_us` takes when a desktop switches it out for `away_us` at a time.
fn pre_empted_durations(length_us: f64, away_us: f64) -> Durations {
    let kernel = |name, time| format!("{{ name = '{name}', blocks = 128, time = '{time}us' }}");
    let measured = process("", &phase(20, &kernel("measured", length_us)));
    // The desktop is back for more after about a quantum.
    let desktop_work = phase(1, &kernel("desktop", away_us - 2.0));
    let desktop = process("pause = '1ms'\nsync = '1ns'", &desktop_work);
    let settings = "gpu = 'rtx4090'\nmode = 'time-sliced'\nduration = '60ms'\njitter = 0";

    let folder = simulate(settings, &[measured, desktop]).folder;

    let rows = csv_rows(&folder.stdout("kernels out --csv --to 60ms"));
    let row = rows.iter().find(|row| row["name"] == "measured").unwrap();
    let microseconds = |column: &str| row[column].parse::<f64>().unwrap() / 1e3;
    Durations {
        median_us: microseconds("median_ns"),
        max_us: microseconds("max_ns"),
    }
}

#[test]
fn pre_empted_kernels_on_an_rtx_4090() {
    let short = pre_empted_durations(443.1, 138.9).max_us;
    let once = pre_empted_durations(3_164.4, 241.3).median_us;
    let twice = pre_empted_durations(3_164.4, 215.55).max_us;

    assert_documented(&[
        row("443 µs switched out once for 139 µs", 833.6, short),
        row("3164 µs switched out once for 241 µs", 3_518.1, once),
        row(
            "3164 µs switched out twice for 431 µs in all",
            3_802.2,
            twice,
        ),
    ]);
}

/// The SMs of the A100 on which ResNet-50 was measured.
const RESNET_SMS: u32 = 98;
const RESNET_LAUNCH_NS: u32 = 35_400;
/// A tile's time for each input that an output sums.
const RESNET_NS_PER_INPUT: f64 = 146.0;
/// The percentages of an SM's arithmetic that a tile, and a block of a pass, keep busy.
const RESNET_TILE_COMPUTE: u32 = 85;
const RESNET_PASS_COMPUTE: u32 = 50;

/// A convolution in tiles of 128 × 128, followed by two passes over its output in 32-bit floats.
fn convolution(pixels: u32, inputs: u32, outputs: u32) -> String {
    let tiles = pixels.div_ceil(128) * outputs.div_ceil(128);
    // Where there are fewer tiles than SMs, the sums are split.
    let split = RESNET_SMS.div_ceil(tiles);
    let blocks = tiles * split;
    let time = (f64::from(inputs) * RESNET_NS_PER_INPUT / f64::from(split)).round();
    let kernel = format!(
        "{{ name = 'conv', blocks = {blocks}, registers = 128, time = '{time}ns', \
         compute = {RESNET_TILE_COMPUTE} }}"
    );

    let pass_blocks = (pixels * outputs).div_ceil(4_096);
    let pass = format!(
        "{{ name = 'pass', blocks = {pass_blocks}, time = '3us', bytes = 32768, \
         compute = {RESNET_PASS_COMPUTE} }}"
    );

    format!("{kernel}, {pass}, {pass}")
}

/// The network's four stages, each of which repeats a bottleneck of three convolutions.
fn resnet_50(batch: u32) -> String {
    let mut stages = String::new();
    for (repeat, side, width) in [(3, 56, 64), (4, 28, 128), (6, 14, 256), (3, 7, 512)] {
        let pixels = batch * side * side;
        let bottleneck = [
            convolution(pixels, 4 * width, width),
            convolution(pixels, 9 * width, width),
            convolution(pixels, width, 4 * width),
        ];
        stages += &phase(repeat, &bottleneck.join(", "));
    }
    process(&format!("launch = '{RESNET_LAUNCH_NS}ns'"), &stages)
}

fn images_per_second_of_each_client(batch: u32, clients: u32) -> f64 {
    // This is time for about seven steps, of which a rate needs six.
    let duration_ms = (batch * clients * 7 / 2).max(40);
    let settings =
        format!("gpu = 'a100'\nsms = {RESNET_SMS}\nmode = 'mps'\nduration = '{duration_ms}ms'");
    let processes = vec![resnet_50(batch); clients as usize];

    f64::from(batch) * mean(&simulate(&settings, &processes).rates())
}

/// Each measurement is a batch size, a number of clients, and the images a second of each.
#[track_caller]
fn assert_resnet_rows(measurements: &[(u32, u32, f64)], fitted: &str) {
    let mut rows = Vec::new();
    for &(batch, clients, measured) in measurements {
        let model = images_per_second_of_each_client(batch, clients);
        assert!((model / measured - 1.0).abs() < 0.05, "{batch}, {clients}");

        let figures = row(&format!("{batch} | {clients}"), measured, model);
        rows.push(format!("{figures} {fitted} |"));
    }

    assert_documented(&rows);
}

#[test]
fn resnet_50_in_the_cases_that_it_was_fitted_to() {
    let measurements = [
        (1, 1, 195.8),
        (8, 1, 1_600.0),
        (8, 3, 832.2),
        (16, 1, 2_211.1),
        (16, 3, 877.8),
        (64, 1, 2_482.6),
        (64, 3, 921.6),
    ];

    assert_resnet_rows(&measurements, "yes");
}

#[test]
fn resnet_50_in_cases_that_it_was_not_fitted_to() {
    let measurements = [
        (1, 2, 196.4),
        (1, 3, 201.8),
        (1, 4, 204.7),
        (1, 5, 202.8),
        (32, 1, 2_396.4),
        (32, 2, 1_335.7),
        (32, 3, 894.6),
        (32, 4, 669.0),
        (32, 5, 552.6),
    ];

    assert_resnet_rows(&measurements, "no");
}

/// The total rate of two MPS clients over the rate of one, to one decimal.
fn gain_from_a_second_client(blocks: u32, compute: u32) -> String {
    let settings = "gpu = 'h100'\nmode = 'mps'\nduration = '40ms'";
    let kernel = format!(
        "{{ name = 'k', blocks = {blocks}, threads = 1024, time = '1ms', compute = {compute} }}"
    );
    let client = process("", &phase(1, &kernel));

    let total_rate = |clients| {
        let rates = simulate(settings, &vec![client.clone(); clients]).rates();
        rates.iter().sum::<f64>()
    };
    format!("{:.1}", total_rate(2) / total_rate(1))
}

#[test]
fn two_half_sm_kernels_take_half_the_time_and_two_full_ones_gain_nothing() {
    assert_eq!(gain_from_a_second_client(132, 0), "2.0");
    assert_eq!(gain_from_a_second_client(264, 0), "1.0");
}

#[test]
fn half_sm_kernels_gain_only_as_much_as_their_sms_have_arithmetic_to_spare() {
    assert_eq!(gain_from_a_second_client(132, 50), "2.0");
    assert_eq!(gain_from_a_second_client(132, 63), "1.6");
    assert_eq!(gain_from_a_second_client(132, 100), "1.0");
}
