//! Times whole frames of the window, from input to triangles, while it zooms and pans over traces of several sizes.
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

const FRAMES: usize = 2_000;

/// Four processes with two streams each, and a launch call for every kernel.
fn write_trace(path: &Path, kernels: i64) {
    let (trace, mut noise, mut free_at) = (nsys::Nsys::create(path), 1_u64, [0; 8]);
    for launch in (1..=kernels).map(|number| number * 16_000) {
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

fn main() {
    let sizes: Vec<i64> = std::env::args().filter_map(|argument| argument.parse().ok()).collect();
    for kernels in if sizes.is_empty() { vec![100_000, 1_000_000] } else { sizes } {
        let folder = tempfile::tempdir().unwrap();
        write_trace(&folder.path().join("trace"), kernels);
        let ctx = Context::default();
        let mut app = App::new(&ctx, None);
        app.open(vec![folder.path().join("trace")]);
        let opening = Instant::now();
        while app.is_working() {
            frame(&ctx, &mut app, Vec::new());
            std::thread::sleep(Duration::from_millis(20));
        }
        let opening = opening.elapsed();
        // In by a factor of about a million and out again, each time somewhere else.
        let mut times: Vec<_> = (0..FRAMES)
            .map(|number| {
                let pointer = pos2(400.0 + (number / 100 * 137 % 1_000) as f32, 300.0);
                frame(
                    &ctx,
                    &mut app,
                    vec![
                        Event::PointerMoved(pointer),
                        Event::Zoom(if number / 100 % 2 == 0 { 1.15 } else { 1.0 / 1.15 }),
                    ],
                )
            })
            .collect();
        times.sort_unstable();
        println!(
            "{kernels:>10} kernels: opens in {opening:.2?}; frame median {:.2?}, p99 {:.2?}",
            times[FRAMES / 2],
            times[FRAMES * 99 / 100]
        );
    }
}
