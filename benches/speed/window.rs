//! Drives the whole window at 1920 × 1080, and times each frame from input to triangles.

use std::path::Path;
use std::time::{Duration, Instant};

use egui::{
    Context, Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, RawInput, Rect, TouchPhase,
    pos2, vec2,
};
use gpulanes::internal::App;

use crate::generator::LAUNCH_PERIOD;

/// How often the view zooms in and out again for one measurement.
pub const DIVES: usize = 12;
/// About what holding W does in one frame at 60 Hz.
const ZOOM_STEP: f32 = 1.05;
/// The nanoseconds in view at the bottom of a dive, which hold about ten kernels.
const DEEPEST_VIEW: i64 = 10 * LAUNCH_PERIOD;
/// The kernels in each view whose detail is waited for.
const KERNELS_IN_DETAIL: [i64; 4] = [10, 10_000, 300_000, 1_200_000];
const SEARCH_ROUNDS: usize = 5;
const PAN_STEP: f32 = 6.0;
const FRAMES_PER_PAN: usize = 8;
const FRAMES_TO_FIT: usize = 30;
const FRAME_PERIOD: Duration = Duration::from_millis(16);

pub struct Window {
    ctx: Context,
    app: App,
    /// How long each counted frame took.
    frames: Vec<Duration>,
}

impl Window {
    /// Returns as soon as the timeline is drawn.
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

    /// Waits until every tab has its figures, and forgets the frames so far.
    pub fn settled(mut self) -> Self {
        self.run_while(App::is_working);
        self.frames.clear();
        self
    }

    /// Zooms from the whole trace in to about ten kernels and out again, panning to and fro.
    /// Each `number` aims at another place.
    pub fn dive(&mut self, number: usize) {
        self.show_whole_trace();

        let pointer = pos2(400.0 + (number * 137 % 1_000) as f32, 300.0);
        let view = self.app.visible_time();
        let magnification = (view.end - view.start) as f32 / DEEPEST_VIEW as f32;
        let steps_in = magnification.log(ZOOM_STEP) as usize;

        for step in 0..2 * steps_in {
            let zoom = if step < steps_in {
                ZOOM_STEP
            } else {
                1.0 / ZOOM_STEP
            };
            self.frame(vec![
                Event::PointerMoved(pointer),
                Event::Zoom(zoom),
                pan_event(step),
            ]);
        }
    }

    /// Jumps to places all over a large file, and times how long each takes to show in detail.
    pub fn detail_times(&mut self) -> String {
        let whole = self.app.visible_time();
        let place_count = 3 * KERNELS_IN_DETAIL.len();
        let spacing = (whole.end - whole.start) / (place_count as i64 + 2);

        let mut times = Vec::new();
        for (place, kernel_count) in (1..).zip(KERNELS_IN_DETAIL.iter().cycle().take(place_count)) {
            let length = kernel_count * LAUNCH_PERIOD;
            let start = whole.start + place * spacing;
            let has_arrived = |app: &App| {
                let view = app.visible_time();
                view.contains(&start) && view.end - view.start < 3 * length / 2
            };

            let began = Instant::now();
            self.app.go_to(&self.ctx, start..start + length);
            self.run_while(|app| app.lacks_detail() || !has_arrived(app));
            times.push(began.elapsed());

            self.run_while(App::is_working);
        }

        self.frames.clear();
        times.sort_unstable();
        let [median, longest] =
            [place_count / 2, place_count - 1].map(|at| milliseconds(times[at]));
        format!("median {median}, longest {longest}")
    }

    /// The frame times of all the dives.
    pub fn frame_times(self) -> String {
        let quickest = median_and_p99(self.quickest_of_each_step());
        let all = median_and_p99(self.frames);
        format!("{all}; at each step's quickest, {quickest}")
    }

    /// Selects all but a tenth at each end of the view, and times the statistics.
    pub fn range_times(&mut self) -> String {
        let view = self.app.visible_time();
        let margin = (view.end - view.start) / 10;
        let range = view.start + margin..view.end - margin;
        self.app.select_range(&self.ctx, range);

        let all = self.answer_times();
        let first_frame = milliseconds(self.frames[0]);
        format!("time busy and overlap in {first_frame}, all in {all}")
    }

    /// The median time until the matches are counted, and until they are also highlighted.
    pub fn search_times(&mut self, query: &str) -> String {
        let mut first_answers = Vec::new();
        let mut whole_answers = Vec::new();

        for _ in 0..SEARCH_ROUNDS {
            self.app.search(&self.ctx, "");
            self.run_while(App::is_working);

            let start = Instant::now();
            self.app.search(&self.ctx, query);
            self.run_while(|app| !app.has_found(query));
            first_answers.push(start.elapsed());
            self.run_while(App::is_working);
            whole_answers.push(start.elapsed());
        }

        let [first, whole] = [first_answers, whole_answers].map(|mut times| {
            times.sort_unstable();
            milliseconds(times[SEARCH_ROUNDS / 2])
        });
        format!("first answer in {first}, highlighted in {whole}")
    }

    /// The time until the work in progress is done, and the longest frame meanwhile.
    fn answer_times(&mut self) -> String {
        let start = Instant::now();
        self.frames.clear();
        self.run_while(App::is_working);
        let total_ms = start.elapsed().as_secs_f64() * 1e3;

        let longest = milliseconds(*self.frames.iter().max().unwrap());
        format!("{total_ms:.0} ms; longest frame {longest}")
    }

    /// The quickest of each step over the dives leaves out what other users of the machine cost.
    fn quickest_of_each_step(&self) -> Vec<Duration> {
        let steps = self.frames.len() / DIVES;
        let mut quickest = Vec::new();
        for step in 0..steps {
            let in_each_dive = self.frames[step..].iter().step_by(steps);
            quickest.push(*in_each_dive.min().unwrap());
        }
        quickest
    }

    /// A dive ends a little aside, and later ones would miss the kernels. The frames that bring the
    /// view back do not count.
    fn show_whole_trace(&mut self) {
        let counted = self.frames.len();

        self.frame(press_and_release(Key::Home));
        for _ in 0..FRAMES_TO_FIT {
            self.frame(Vec::new());
        }

        self.frames.truncate(counted);
    }

    fn run_while(&mut self, goes_on: impl Fn(&App) -> bool) {
        self.frame(Vec::new());
        while goes_on(&self.app) {
            std::thread::sleep(FRAME_PERIOD);
            self.frame(Vec::new());
        }
    }

    fn frame(&mut self, events: Vec<Event>) {
        let input = RawInput {
            screen_rect: Some(Rect::from_min_size(pos2(0.0, 0.0), vec2(1_920.0, 1_080.0))),
            events,
            ..RawInput::default()
        };

        let start = Instant::now();
        let mut output = self.ctx.run_ui(input, |ui| self.app.show(ui));
        let shapes = std::mem::take(&mut output.shapes);
        std::hint::black_box(self.ctx.tessellate(shapes, output.pixels_per_point));
        output.textures_delta.clear();
        self.frames.push(start.elapsed());
    }
}

/// A sideways move on a trackpad, whose direction changes every few steps.
fn pan_event(step: usize) -> Event {
    let is_outward = (step / FRAMES_PER_PAN).is_multiple_of(2);
    let distance = if is_outward { PAN_STEP } else { -PAN_STEP };
    Event::MouseWheel {
        unit: MouseWheelUnit::Point,
        delta: vec2(distance, 0.0),
        phase: TouchPhase::Move,
        source: MouseWheelSource::Trackpad,
        modifiers: Modifiers::NONE,
    }
}

fn press_and_release(key: Key) -> Vec<Event> {
    let event = |pressed| Event::Key {
        key,
        physical_key: None,
        pressed,
        repeat: false,
        modifiers: Modifiers::NONE,
    };
    vec![event(true), event(false)]
}

fn median_and_p99(mut times: Vec<Duration>) -> String {
    times.sort_unstable();
    let percentile = |percent: usize| milliseconds(times[times.len() * percent / 100]);
    format!("median {}, p99 {}", percentile(50), percentile(99))
}

fn milliseconds(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}
