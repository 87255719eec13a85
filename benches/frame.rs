//! Times whole frames of the window, from input to triangles, while it zooms over traces of several sizes.
//!
//! `cargo bench --bench frame -- 100000 10000000` chooses the numbers of kernels.

#![allow(clippy::unwrap_used)]

#[allow(dead_code)]
#[path = "../tests/suite/fixtures/nsys.rs"]
mod nsys;

use std::path::Path;
use std::time::{Duration, Instant};

use eframe::egui::{Context, Event, RawInput, Rect, pos2, vec2};
use gpulanes::internal::App;

const DIVES: usize = 12;
/// About what holding W does in one frame at 60 Hz.
const ZOOM_STEP: f32 = 1.05;
const LAUNCH_PERIOD: i64 = 16_000;

/// Four processes with two streams each, and a launch call for every kernel.
fn write_trace(path: &Path, kernels: i64) {
    let (trace, mut noise, mut free_at) = (nsys::Nsys::create(path), 1_u64, [0; 8]);
    for launch in (1..=kernels).map(|number| number * LAUNCH_PERIOD) {
        noise = noise.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        let (lane, name, length) = (noise >> 61, (noise >> 40) % 200, 2_000 << ((noise >> 20) % 6));
        let (pid, start) = (100 + lane as i64 / 2, (launch + 6_000).max(free_at[lane as usize]));
        free_at[lane as usize] = start + length + 1_000;
        trace
            .kernel(pid, 7 + lane as i64 % 2, &format!("void kernel_{name}<float>(float*)"), start, start + length)
            .launch(pid, launch, launch + 4_500);
    }
}

fn frame(ctx: &Context, app: &mut App, events: Vec<Event>) -> Duration {
    let input = RawInput {
        screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(1_920.0, 1_080.0))),
        events,
        ..RawInput::default()
    };
    let start = Instant::now();
    let mut output = ctx.run_ui(input, |ui| app.show(ui));
    std::hint::black_box(ctx.tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point));
    output.textures_delta.clear();
    start.elapsed()
}

struct Case {
    kernels: i64,
    ctx: Context,
    app: App,
    /// With the number of kernels in view.
    frames: Vec<(i64, Duration)>,
}

impl Case {
    fn open(kernels: i64) -> Self {
        let (folder, ctx) = (tempfile::tempdir().unwrap(), Context::default());
        write_trace(&folder.path().join("trace"), kernels);
        let mut app = App::new(&ctx, None);
        app.open(vec![folder.path().join("trace")]);
        while app.is_working() {
            frame(&ctx, &mut app, Vec::new());
            std::thread::sleep(Duration::from_millis(20));
        }
        Self { kernels, ctx, app, frames: Vec::new() }
    }

    /// From the whole trace in to about ten kernels, and out again.
    fn dive(&mut self, x: f32) {
        let steps = (self.kernels as f32 / 10.0).log(ZOOM_STEP) as usize;
        for zoom in [ZOOM_STEP, 1.0 / ZOOM_STEP].into_iter().flat_map(|zoom| std::iter::repeat_n(zoom, steps)) {
            let view = self.app.visible_time();
            let time = frame(&self.ctx, &mut self.app, vec![Event::PointerMoved(pos2(x, 300.0)), Event::Zoom(zoom)]);
            self.frames.push(((view.end - view.start) / LAUNCH_PERIOD, time));
        }
    }

    fn report(&self, in_view: std::ops::Range<i64>) -> String {
        let mut times: Vec<_> =
            self.frames.iter().filter(|frame| in_view.contains(&frame.0)).map(|frame| frame.1).collect();
        times.sort_unstable();
        let percentile = |percent: usize| times[times.len() * percent / 100].as_secs_f64() * 1e3;
        if times.is_empty() { "-".into() } else { format!("{:.1} / {:.1}", percentile(50), percentile(99)) }
    }
}

fn main() {
    let sizes: Vec<i64> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    let mut cases: Vec<_> =
        if sizes.is_empty() { vec![100_000, 1_000_000] } else { sizes }.into_iter().map(Case::open).collect();
    // In turns, so that a busy machine slows all sizes alike.
    for dive in 0..DIVES {
        cases.iter_mut().for_each(|case| case.dive(400.0 + (dive * 137 % 1_000) as f32));
    }
    println!("Median / p99 in ms, by kernels in view");
    println!("{:>12} {:>14} {:>14} {:>14} {:>14}", "in the trace", "under 1,000", "to 100,000", "more", "all frames");
    for case in &cases {
        let [few, many, more, all] =
            [0..1_000, 1_000..110_000, 110_000..i64::MAX, 0..i64::MAX].map(|in_view| case.report(in_view));
        println!("{:>12} {few:>14} {many:>14} {more:>14} {all:>14}", case.kernels);
    }
}
