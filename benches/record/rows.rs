//! The cases that are measured, each printed as one row.

use crate::recording::Recording;

/// Starts the fake MPS daemon, and lists two clients on GPU 0.
const START_MPS: &str = "nvidia-cuda-mps-control -d; \
    echo 0 M 512 a >$FAKE_PROCESSES/5000002; \
    echo 0 M 512 b >$FAKE_PROCESSES/5000003";

/// Whether the call that launches each kernel is recorded too.
#[derive(Clone, Copy)]
enum Calls {
    Recorded,
    LeftOut,
}

pub fn print_all(seconds: u64) {
    print_intake(Calls::LeftOut, 500_000, seconds);
    print_intake(Calls::Recorded, 500_000, seconds);
    print_intake(Calls::Recorded, 1_500_000, seconds);

    print_cost_of_range(seconds);

    let sampling_seconds = 3 * seconds;
    print_sampling("one idle GPU", "", sampling_seconds);
    print_sampling(
        "one GPU with an MPS server and two clients",
        START_MPS,
        sampling_seconds,
    );
}

fn print_intake(calls: Calls, kernels_per_second: u64, seconds: u64) {
    let (options, company) = match calls {
        Calls::Recorded => ("", "and as many calls"),
        Calls::LeftOut => ("--no-calls", "alone"),
    };
    let command = format!("program init length=100 rate={kernels_per_second},{seconds} sync");
    let recording = Recording::measure("", &format!("{options} -- {command}"));

    let reached_rate = recording.stdout.trim();
    let launched = kernels_per_second * seconds;
    let recorded = recording.summary.gpus[0].work.kernel_count.unwrap();
    let warnings = &recording.summary.sources[0].warnings;
    let drop_warning = warnings.iter().find(|warning| warning.kind == "dropped");
    let dropped = drop_warning.map_or(0, |warning| warning.count);
    println!(
        "{reached_rate} kernels/s {company}: {recorded} of {launched} recorded, \
         {dropped} records dropped; {}",
        recording.usage
    );
}

/// The program times its own thread, and makes about 400,000 ranges a second.
fn print_cost_of_range(seconds: u64) {
    let count = 400_000 * seconds;
    let untraced = Recording::measure("", &format!("--no-nvtx -- annotated cost {count}"));
    let traced = Recording::measure("", &format!("-- annotated cost {count}"));

    println!(
        "an NVTX range costs the program {} ns, and {} ns with --no-nvtx; {} warnings; {}",
        traced.stdout.trim(),
        untraced.stdout.trim(),
        traced.summary.sources[0].warnings.len(),
        traced.usage
    );
}

fn print_sampling(title: &str, setup: &str, seconds: u64) {
    let recording = Recording::measure(setup, &format!("--duration {seconds}s"));
    println!("sampling at 10 Hz, {title}: {}", recording.usage);
}
