//! The claims of the lessons on caps, partitions and MIG.

use super::run::{Run, milliseconds};
use super::walk::{Walk, assert_near};

/// Steady steps differ by no more than the simulator's jitter.
const STEADY_SPREAD: f64 = 1.05;
const WIDE_SPREAD: f64 = 1.4;

#[test]
fn caps_of_70_and_30() {
    let mut lesson = Walk::begin("06-caps-70-30");
    let uncapped = lesson.run();
    let alone = lesson.scenario().with_only("serve.py").run();
    lesson.cites_step_times(&uncapped, "serve.py");
    lesson.cites_rate(&uncapped, "train.py");
    assert!(uncapped.pace("serve.py").spread > WIDE_SPREAD);
    assert!(alone.pace("serve.py").spread < STEADY_SPREAD);

    lesson.next();
    lesson.says("70 for train.py and to 30");
    lesson.answer_is("Always slower");

    lesson.next();
    let capped = lesson.run();
    lesson.says("74 SMs");
    lesson.shows("train.py: 148 blocks on 74 SMs");
    lesson.says("70 % of 108 SMs");
    lesson.shows("serve.py: 0 blocks");
    lesson.shows("cap 70 %");
    lesson.shows("cap 30 %");

    let capped_alone = lesson.scenario().with_only("train.py").run();
    assert_near(
        capped_alone.pace("train.py").rate,
        capped.pace("train.py").rate,
    );

    lesson.next();
    lesson.says("32 SMs");
    lesson.shows("blocks on 32 SMs");
    lesson.cites_step_times(&capped, "serve.py");
    assert!(capped.pace("serve.py").spread < STEADY_SPREAD);
    assert!(capped.pace("train.py").rate < 0.9 * uncapped.pace("train.py").rate);
    lesson.cites_rate(&capped, "train.py");

    lesson.next();
    let held = &capped.summary()["gpus"][0]["processes"][0]["held_by_cap_ns"];
    assert!(held.as_i64() > Some(0));

    lesson.next();
    let in_turns = lesson.scenario().with("mode", "time-sliced").run();
    let gain = |process| capped.pace(process).rate / in_turns.pace(process).rate;
    let ratio = format!("{:.2}×", gain("serve.py"));
    assert!(gain("train.py") > 1.0 && gain("serve.py") < 1.0);
    lesson.says(&ratio);
    lesson.shows(&ratio);
    lesson.says(&format!("takes {}", capped.pace("serve.py").median_text));
    lesson.says("its 32 SMs");
    lesson.says(&format!("took {}", in_turns.pace("serve.py").median_text));

    let eager = lesson.scenario().with_key_of("serve.py", "pause", "0.2ms");

    lesson.next();
    let median = |run: &Run| milliseconds(&run.pace("serve.py").median_text);
    let eager_in_turns = eager.clone().with("mode", "time-sliced").run();
    assert_near(median(&lesson.run()), median(&in_turns));
    assert!(median(&in_turns) < 1.25 * median(&alone));
    assert!(median(&eager_in_turns) > median(&in_turns) + 1.5);
    assert!(median(&eager.run()) < median(&eager_in_turns));
    lesson.end();
}

#[test]
fn caps_of_70_and_70() {
    let mut lesson = Walk::begin("07-caps-70-70");
    let fitting = lesson.run();
    let fitting_alone = lesson.scenario().with_only("serve.py").run();
    lesson.says("caps of 70 % and 30 %");
    lesson.shows("cap 30 %");
    lesson.says("to 70 %");
    lesson.answer_is("It accepts both caps as they are");
    lesson.hides("not reservations");

    lesson.next();
    lesson.says("its own 74 SMs");
    lesson.shows("train.py: 108 blocks on 74 SMs");
    lesson.shows("serve.py: 96 blocks on 74 SMs");

    lesson.next();
    let run = lesson.run();
    lesson.says("filled 74 SMs");
    lesson.shows("train.py: 148 blocks on 74 SMs");
    lesson.says("only 34 SMs");
    lesson.shows("serve.py: 68 blocks on 34 SMs");

    let first = &run.kernels("serve.py")[0];
    let squeezed = run.kernel_at("serve.py", lesson.instant()).unwrap();
    assert_eq!(squeezed.name, first.name);
    lesson.assert_span("mark", &squeezed.span);
    lesson.says(&format!("takes {:.2} ms", squeezed.length()));
    lesson.cites_selection(&first.span);

    lesson.next();
    lesson.cites_step_times(&run, "serve.py");
    let alone = lesson.scenario().with_only("serve.py").run();
    let median = |run: &Run| run.pace("serve.py").median_text;
    lesson.says(&format!(
        "falls from {} to {}",
        median(&fitting),
        median(&run)
    ));
    lesson.says(&format!("{} alone", median(&alone)));
    assert_eq!(median(&fitting_alone), median(&fitting));
    assert!(run.pace("serve.py").spread > WIDE_SPREAD);
    assert!(alone.pace("serve.py").spread < STEADY_SPREAD);
    lesson.end();
}

#[test]
fn utilization() {
    let mut lesson = Walk::begin("09-utilization");
    let run = lesson.run();
    lesson.says("cap of 30 %");
    lesson.shows("cap 30 %");
    lesson.cites_idle_sms("76 of 108 SMs");
    let uncapped = lesson.scenario().with("mode", "mps").run();
    let ratio = run.pace("solver").rate / uncapped.pace("solver").rate;
    lesson.says(&format!("{ratio:.2}×"));
    lesson.shows(&format!("{ratio:.2}×"));
    lesson.answer_is("About 100 %");
    lesson.hides("Time busy");

    lesson.next();
    let utilization = run.counter("GPU-Util", lesson.span("view"));
    lesson.says(&format!("reads {utilization:.0} %"));

    let one_block = "phase = [{ kernels = [{ name = 'k', blocks = 1, time = '10ms' }] }]";
    let process: toml::Table = format!("name = 'p'\n{one_block}").parse().unwrap();
    let tiny = lesson.scenario().with("process", vec![process]).run();
    assert_near(tiny.counter("GPU-Util", lesson.span("view")), utilization);

    lesson.next();
    let active = run.counter("SMs active", lesson.span("view"));
    lesson.says(&format!("reads {active:.0} %"));
    lesson.says("32 SMs");
    lesson.shows("blocks on 32 SMs");
    lesson.end();
}

#[test]
fn partitions() {
    let mut lesson = Walk::begin("11-partitions");
    let crowded = lesson.run();
    lesson.says("cap of 70 %");
    assert_eq!(lesson.scenario().value_of("batch.py", "share"), 70.into());
    lesson.cites_step_times(&crowded, "serve.py");
    assert!(crowded.pace("serve.py").spread > WIDE_SPREAD);
    let too_large = lesson.scenario().with("mode", "partitions");

    lesson.next();
    let partitioned = lesson.run();
    assert!(too_large.complaint().contains("does not fit"));
    lesson.says("the 32 SMs");
    lesson.shows("partition of 32 SMs");
    lesson.shows("serve.py: 0 blocks");
    lesson.cites_step_times(&partitioned, "serve.py");
    assert!(partitioned.pace("serve.py").spread < STEADY_SPREAD);
    lesson.says("On 36 SMs");
    lesson.shows("partition of 36 SMs");
    lesson.cites_rate(&partitioned, "train.py");

    lesson.next();
    let capped = lesson.run();
    lesson.shows("≈ 36 SMs");
    lesson.shows("≈ 32 SMs");
    lesson.cites_rate(&capped, "train.py");
    assert_near(
        capped.pace("train.py").rate,
        partitioned.pace("train.py").rate,
    );
    assert!(capped.pace("serve.py").spread < STEADY_SPREAD);

    lesson.next();
    lesson.answer_is("Yes, through memory");

    lesson.next();
    let shared = lesson.run();
    let kernel_time = |run: &Run, at| run.kernel_at("stencil-a", at).unwrap().length();
    lesson.says("52 SMs each");
    lesson.shows("stencil-b: 400 blocks on 52 SMs");
    assert_near(shared.counter("Memory bandwidth", 16.0..20.0), 100.0);
    lesson.says("twice as long");
    assert_near(kernel_time(&shared, 22.0), 2.0 * kernel_time(&shared, 17.0));

    let modest = lesson.scenario();
    let modest = modest
        .with_key_of("stencil-b", "workload", "launch-bound")
        .run();
    assert_near(kernel_time(&modest, 22.0), kernel_time(&shared, 17.0));

    lesson.next();
    let divided = lesson.run();
    assert_near(kernel_time(&divided, 22.0), kernel_time(&divided, 17.0));
    assert!(kernel_time(&divided, 17.0) > 2.0 * kernel_time(&shared, 17.0));
    lesson.cites_idle_sms("24 of 108 SMs");
    lesson.end();
}
