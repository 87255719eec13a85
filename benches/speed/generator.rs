//! Invents kernels, the same ones every time.
//!
//! A kernel is launched every 16 µs on average, lasts about as long, and has one of 200 long names.

use gpulanes::internal::BulkKernel;

// Times are in nanoseconds.
pub const LAUNCH_PERIOD: i64 = 16_000;
const START_TIME: i64 = 1_000_000;
const CALL_DURATION: i64 = 4_000;
const MEDIAN_KERNEL_DURATION: f64 = 12_000.0;
const LEAST_WAIT_AFTER_LAUNCH: i64 = 7_000;
const LEAST_GAP_IN_STREAM: i64 = 800;

const FIRST_STREAM_ID: i64 = 7;
pub const NAME_COUNT: usize = 200;

/// How many kernels there are, and over what they are spread.
#[derive(Clone, Copy)]
pub struct Workload {
    pub kernel_count: usize,
    pub gpus: usize,
    pub processes_per_gpu: usize,
    pub streams_per_process: usize,
}

impl Workload {
    /// In the order of their launches.
    pub fn kernels(self) -> impl Iterator<Item = BulkKernel> {
        let stream_count = self.gpus * self.processes_per_gpu * self.streams_per_process;
        let mut launcher = Launcher {
            workload: self,
            random: Random::new(),
            now: START_TIME,
            stream_free_at: vec![0; stream_count],
        };
        (1..=self.kernel_count as u32).map(move |correlation| launcher.launch(correlation))
    }

    /// The durations of all the kernels, added up.
    pub fn kernel_sum_ns(self) -> i64 {
        let mut sum = 0;
        for kernel in self.kernels() {
            let [start, end] = kernel.run;
            sum += end - start;
        }
        sum
    }
}

struct Launcher {
    workload: Workload,
    random: Random,
    now: i64,
    /// When the last kernel ends, for every stream of every process.
    stream_free_at: Vec<i64>,
}

impl Launcher {
    fn launch(&mut self, correlation: u32) -> BulkKernel {
        let random = &mut self.random;
        let stream = (random.fraction() * self.stream_free_at.len() as f64) as usize;
        let name = (random.fraction().powi(2) * NAME_COUNT as f64) as usize;
        let pause = (LAUNCH_PERIOD as f64 * (0.4 + 1.2 * random.fraction())) as i64;
        let duration = (MEDIAN_KERNEL_DURATION * random.normal().exp()) as i64;

        self.now += pause;
        let stream_ready = self.stream_free_at[stream] + LEAST_GAP_IN_STREAM;
        let start = stream_ready.max(self.now + LEAST_WAIT_AFTER_LAUNCH);
        let end = start + duration;
        self.stream_free_at[stream] = end;

        let process = stream / self.workload.streams_per_process;
        let stream_in_process = stream % self.workload.streams_per_process;
        BulkKernel {
            gpu: process / self.workload.processes_per_gpu,
            process,
            stream: FIRST_STREAM_ID + stream_in_process as i64,
            name,
            blocks: 1 << (name % 11),
            correlation,
            call: [self.now, self.now + CALL_DURATION],
            run: [start, end],
        }
    }
}

/// A linear congruential generator with a fixed seed.
pub struct Random {
    state: u64,
}

impl Random {
    const MULTIPLIER: u64 = 6_364_136_223_846_793_005;
    const INCREMENT: u64 = 1_442_695_040_888_963_407;

    pub fn new() -> Self {
        Self { state: 1 }
    }

    /// A number from 0 to 1.
    pub fn fraction(&mut self) -> f64 {
        self.state = self.state.wrapping_mul(Self::MULTIPLIER);
        self.state = self.state.wrapping_add(Self::INCREMENT);
        (self.state >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A number with mean 0 and deviation 1. A sum of three is near enough to normal.
    fn normal(&mut self) -> f64 {
        2.0 * (self.fraction() + self.fraction() + self.fraction()) - 3.0
    }
}

pub fn kernel_names() -> Vec<String> {
    (0..NAME_COUNT).map(kernel_name).collect()
}

fn kernel_name(number: usize) -> String {
    let element = ["float", "__half", "__nv_bfloat16"][number % 3];
    let tile = format!("bench::Tile<{element}, {number}, 128, 32>");
    match number % 4 {
        0 => format!(
            "void bench::attention_step<{tile}, bench::CausalMask<true>, 4>\
             (bench::AttentionArguments<{element}>)"
        ),
        1 => format!(
            "sm80_dense_matrix_product_{element}_tile_{number}x128x32\
             _stages_4_warps_2x2x1_row_major_column_major"
        ),
        2 => format!(
            "void bench::map_elements<8, bench::Scale<{tile}>, bench::Pointers<{element}, 3> >\
             (int, bench::Scale<{tile}>)"
        ),
        _ => format!(
            "void bench::fold_rows<256, bench::Sum<{tile}, float>, unsigned int>\
             (bench::Sum<{tile}, float>, {element} const*, float*)"
        ),
    }
}
