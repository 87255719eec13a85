//! The time from a change in the playground to the frame that shows all its results.

use std::time::Instant;

use egui::{Context, RawInput, Rect, pos2};
use gpulanes::internal::App;

fn main() -> Result<(), String> {
    let ctx = Context::default();
    let mut app = App::new(&ctx, None);
    for (gpu, count) in [("a100", 2), ("h100", 2), ("a100", 4), ("a100", 8)] {
        let mut times = Vec::new();
        for share in 1..=100 {
            let mut scenario = format!("gpu = '{gpu}'\nmode = 'mps-caps'\nduration = '120ms'\n");
            for (index, workload) in ["training", "inference", "small-kernels", "large-kernels"]
                .iter()
                .cycle()
                .take(count)
                .enumerate()
            {
                let share = if index == 0 { share } else { 30 };
                scenario += &format!(
                    "[[process]]\nname = 'job-{index}'\nworkload = '{workload}'\nshare = {share}\n"
                );
            }
            let start = Instant::now();
            app.edit_scenario(&scenario)?;
            let mut due = start;
            // Frames come at most 60 times a second, and each stage of the work waits for one.
            while app.is_working() {
                std::thread::sleep(due.saturating_duration_since(Instant::now()));
                due = Instant::now() + std::time::Duration::from_micros(16_667);
                let input = RawInput {
                    screen_rect: Some(Rect::from_min_max(pos2(0.0, 0.0), pos2(1920.0, 1080.0))),
                    ..RawInput::default()
                };
                let mut output = ctx.run_ui(input, |ui| app.show(ui));
                output.textures_delta.clear();
                ctx.tessellate(output.shapes, output.pixels_per_point);
            }
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
        times.sort_by(f64::total_cmp);
        println!(
            "{gpu}, {count} processes: median {:.0} ms, p99 {:.0} ms",
            times[49], times[98]
        );
    }
    Ok(())
}
