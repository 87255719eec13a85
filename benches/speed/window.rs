//! The whole window at 1920 × 1080, from input to triangles.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use egui::{
    Context, Event, Key, Modifiers, MouseWheelUnit, RawInput, Rect, TouchPhase, pos2, vec2,
};
use gpulanes::internal::App;

use crate::inputs::LAUNCH_PERIOD;
use crate::programs::{Cost, measure};

/// About what holding W does in one frame at 60 Hz.
const ZOOM_STEP: f32 = 1.05;
pub const DIVES: usize = 12;
const FRAME_PERIOD: Duration = Duration::from_millis(16);

pub struct Window {
    ctx: Context,
    app: App,
    frames: Vec<Duration>,
}

/// The time until the timeline is drawn, and the peak until every tab has its figures, in a process of its own.
pub fn opening(path: &Path) -> Cost {
    alone(path, &[]).0
}

pub fn opening_and_panning(path: &Path) -> (Cost, String) {
    alone(path, &["pan"])
}

fn alone(path: &Path, more: &[&str]) -> (Cost, String) {
    let (cost, text) = measure(
        Command::new(std::env::current_exe().unwrap())
            .arg("--window")
            .arg(path)
            .args(more),
    );
    let (seconds, frames) = text.split_once('\n').unwrap();
    (
        Cost {
            seconds: seconds.parse().unwrap(),
            ..cost
        },
        frames.trim().into(),
    )
}

pub fn run_alone(path: &Path, pans: bool) {
    let start = Instant::now();
    let window = Window::open(path);
    println!("{}", start.elapsed().as_secs_f64());
    let mut window = window.settled();
    if pans {
        (0..DIVES).for_each(|dive| window.dive(dive));
        println!("{}", window.frame_times());
    }
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

impl Window {
    pub fn open(path: &Path) -> Self {
        let ctx = Context::default();
        let mut window = Self {
            app: App::new(&ctx, None),
            ctx,
            frames: Vec::new(),
        };
        window.app.open(vec![path.into()]);
        window.run_while(|app| app.is_working() && !app.shows_trace());
        assert!(window.app.shows_trace(), "{} opens", path.display());
        window
    }

    pub fn settled(mut self) -> Self {
        self.run_while(App::is_working);
        self.frames.clear();
        self
    }

    fn frame(&mut self, events: Vec<Event>) {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(1_920.0, 1_080.0))),
            events,
            ..RawInput::default()
        };
        let start = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| self.app.show(ui));
        std::hint::black_box(
            self.ctx
                .tessellate(std::mem::take(&mut output.shapes), output.pixels_per_point),
        );
        output.textures_delta.clear();
        self.frames.push(start.elapsed());
    }

    fn run_while(&mut self, goes_on: impl Fn(&App) -> bool) {
        self.frame(Vec::new());
        while goes_on(&self.app) {
            std::thread::sleep(FRAME_PERIOD);
            self.frame(Vec::new());
        }
    }

    /// A dive ends a little aside, and later ones would miss the kernels. These frames do not count.
    fn fit(&mut self) {
        let counted = self.frames.len();
        let home = |pressed| Event::Key {
            key: Key::Home,
            physical_key: None,
            pressed,
            repeat: false,
            modifiers: Modifiers::NONE,
        };
        self.frame(vec![home(true), home(false)]);
        (0..30).for_each(|_| self.frame(Vec::new()));
        self.frames.truncate(counted);
    }

    /// From the whole trace in to about ten kernels and out again, panning to and fro.
    pub fn dive(&mut self, number: usize) {
        self.fit();
        let (view, pointer) = (
            self.app.visible_time(),
            pos2(400.0 + (number * 137 % 1_000) as f32, 300.0),
        );
        let steps =
            ((view.end - view.start) as f32 / (10 * LAUNCH_PERIOD) as f32).log(ZOOM_STEP) as usize;
        for step in 0..2 * steps {
            let delta = vec2(if step / 8 % 2 == 0 { 6.0 } else { -6.0 }, 0.0);
            let pan = Event::MouseWheel {
                unit: MouseWheelUnit::Point,
                delta,
                phase: TouchPhase::Move,
                source: egui::MouseWheelSource::Trackpad,
                modifiers: Modifiers::NONE,
            };
            self.frame(vec![
                Event::PointerMoved(pointer),
                Event::Zoom(if step < steps {
                    ZOOM_STEP
                } else {
                    1.0 / ZOOM_STEP
                }),
                pan,
            ]);
        }
    }

    /// The quickest of each step over the dives leaves out what other users of the machine cost.
    pub fn frame_times(self) -> String {
        let steps = self.frames.len() / DIVES;
        let quickest = (0..steps)
            .filter_map(|step| self.frames[step..].iter().step_by(steps).min().copied())
            .collect();
        let [all, quickest] = [self.frames, quickest].map(|mut times: Vec<_>| {
            times.sort_unstable();
            let [median, p99] =
                [50, 99].map(|percent| milliseconds(times[times.len() * percent / 100]));
            format!("median {median}, p99 {p99}")
        });
        format!("{all}; at each step's quickest, {quickest}")
    }

    pub fn range_times(&mut self) -> String {
        let view = self.app.visible_time();
        let margin = (view.end - view.start) / 10;
        self.app
            .select_range(&self.ctx, view.start + margin..view.end - margin);
        let all = self.answer_times();
        format!(
            "time busy and overlap in {}, all in {all}",
            milliseconds(self.frames[0])
        )
    }

    pub fn search_times(&mut self, query: &str) -> String {
        self.app.search(&self.ctx, query);
        self.answer_times()
    }

    fn answer_times(&mut self) -> String {
        let start = Instant::now();
        self.frames.clear();
        self.run_while(App::is_working);
        format!(
            "{:.0} ms; longest frame {}",
            start.elapsed().as_secs_f64() * 1e3,
            milliseconds(*self.frames.iter().max().unwrap())
        )
    }
}
