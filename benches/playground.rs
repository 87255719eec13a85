//! The time from a change in the playground to the frame that shows all its results.

use std::time::{Duration, Instant};

use egui::{Context, RawInput, Rect, pos2};
use gpulanes::internal::App;

/// The GPU and the number of processes of each measured scenario.
const CASES: [(&str, usize); 3] = [("a100", 2), ("a100", 4), ("a100", 8)];

/// That of the sample with which the playground opens.
const DURATION: &str = "900ms";
const WORKLOADS: [&str; 4] = ["training", "inference", "small-kernels", "large-kernels"];

/// The share in percent of every process but the first, whose share is what changes.
const FIXED_SHARE: u32 = 30;
const FRAME_PERIOD: Duration = Duration::from_micros(16_667);

fn main() -> Result<(), String> {
    let ctx = Context::default();
    let mut app = App::new(&ctx, None);

    for (gpu, process_count) in CASES {
        let mut milliseconds = Vec::new();
        for first_share in 1..=100 {
            let scenario = scenario_text(gpu, process_count, first_share);

            let start = Instant::now();
            app.edit_scenario(&scenario)?;
            run_until_idle(&ctx, &mut app);
            milliseconds.push(start.elapsed().as_secs_f64() * 1e3);
        }

        milliseconds.sort_by(f64::total_cmp);
        let median = milliseconds[49];
        let p99 = milliseconds[98];
        println!("{gpu}, {process_count} processes: median {median:.0} ms, p99 {p99:.0} ms");
    }
    Ok(())
}

fn scenario_text(gpu: &str, process_count: usize, first_share: u32) -> String {
    let mut text = format!("gpu = '{gpu}'\nmode = 'mps-caps'\nduration = '{DURATION}'\n");
    for index in 0..process_count {
        let workload = WORKLOADS[index % WORKLOADS.len()];
        let share = if index == 0 { first_share } else { FIXED_SHARE };
        text += &format!(
            "[[process]]\nname = 'job-{index}'\nworkload = '{workload}'\nshare = {share}\n"
        );
    }
    text
}

/// Frames come at most 60 times a second, and each stage of the work waits for one.
fn run_until_idle(ctx: &Context, app: &mut App) {
    let mut next_frame = Instant::now();
    while app.is_working() {
        std::thread::sleep(next_frame.saturating_duration_since(Instant::now()));
        next_frame = Instant::now() + FRAME_PERIOD;
        draw_frame(ctx, app);
    }
}

fn draw_frame(ctx: &Context, app: &mut App) {
    let input = RawInput {
        screen_rect: Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1920.0, 1080.0))),
        ..RawInput::default()
    };
    let mut output = ctx.run_ui(input, |ui| app.show(ui));
    output.textures_delta.clear();
    ctx.tessellate(output.shapes, output.pixels_per_point);
}
