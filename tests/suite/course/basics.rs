//! The claims of the lessons on kernels, turns and switching MPS on.

use super::walk::{Walk, assert_near};

#[test]
fn first_look() {
    let mut lesson = Walk::begin("01-first-look");
    let alone = lesson.run();
    let kernels = alone.kernels("photo.py");
    lesson.says("8 SMs, and at this instant all are idle");
    lesson.shows("8 of 8 SMs idle");

    lesson.next();
    lesson.assert_span("mark", &kernels[0].span);
    lesson.says(&format!(
        "`{}`, and then `{}`",
        kernels[0].name, kernels[1].name
    ));

    lesson.next();
    lesson.says("Only 16 blocks");
    lesson.shows("photo.py: 16 blocks on 8 SMs");
    assert!(kernels[0].blocks > Some(16));

    lesson.next();
    assert!(kernels[0].span.end <= kernels[1].span.start);
    lesson.says(&format!("only {} blocks", kernels[1].blocks.unwrap()));
    lesson.cites_idle_sms("5 of 8 SMs");

    lesson.next();
    lesson.cites_selection(&alone.events("photo.py", "range")[0].span);
    lesson.shows(&format!(
        "Each step: {}",
        alone.pace("photo.py").median_text
    ));
    let pause = kernels[2].span.start - kernels[1].span.end;
    lesson.says(&format!("pauses for {pause:.0} ms"));
    lesson.cites_rate(&alone, "photo.py");

    lesson.next();
    lesson.answer_is("When the turn of photo.py ends");
    lesson.hides("sound.py");

    lesson.next();
    let in_turns = lesson.run();
    let launched = in_turns.events("sound.py", "call")[0].span.end;
    let started = in_turns.kernels("sound.py")[0].span.start;
    assert!(started > in_turns.events("photo.py", "turn")[0].span.end);
    assert!(started < in_turns.kernels("photo.py")[2].span.start);
    lesson.assert_span("mark", &(launched..started));
    assert_eq!(
        in_turns.summary()["gpus"][0]["sharing"]["verdict"],
        "sequential"
    );

    let short_turns = lesson.scenario().with("quantum", "1.5ms").run();
    let first_step_ends = short_turns.kernels("photo.py")[1].span.end;
    assert!(short_turns.kernels("sound.py")[0].span.start < first_step_ends);
    lesson.cites_idle_sms("5 of 8 SMs");

    lesson.next();
    assert_near(lesson.run().kernels("sound.py")[0].span.start, launched);
    lesson.says("cap of 100 %");
    lesson.shows("cap 100 %");
    lesson.says("the 4 blocks of sound.py");
    lesson.shows("sound.py: 4 blocks on 4 SMs");
    lesson.shows("1 of 8 SMs idle");
    lesson.end();
}

#[test]
fn launch_time() {
    let mut lesson = Walk::begin("02-launch-time");
    let run = lesson.run();
    let calls = run.events("train.py", "call");
    let is_sync = |name: &str| name == "cudaDeviceSynchronize";
    let launch_count = calls.iter().position(|it| is_sync(&it.name)).unwrap();
    let last_launch = calls[launch_count - 1].span.end;
    let kernels = run.kernels("train.py");
    let last_kernel = &kernels[launch_count - 1];
    lesson.cites_selection(&(kernels[0].span.start..last_kernel.span.end));
    lesson.answer_is(&format!("About {last_launch:.1} ms"));
    lesson.hides("API calls");

    lesson.next();
    lesson.assert_span("mark", &(0.0..last_launch));
    lesson.cites_selection(&(0.0..last_launch));
    assert_eq!(calls[0].name, "cudaLaunchKernel");
    assert!(calls[..launch_count].iter().all(|it| it.length() < 0.02));
    assert!(last_launch < kernels[0].span.end);

    lesson.next();
    lesson.assert_span("mark", &last_kernel.span);
    lesson.cites_selection(&(last_launch..last_kernel.span.end));

    lesson.next();
    lesson.assert_span("mark", &calls[launch_count].span);
    assert_near(calls[launch_count].span.end, last_kernel.span.end);
    lesson.end();
}

#[test]
fn time_slicing() {
    let mut lesson = Walk::begin("03-time-slicing");
    let run = lesson.run();
    let full_turn = &run.events("train.py", "turn")[1];
    lesson.cites_selection(&full_turn.span);

    lesson.next();
    let long = run.kernel_at("train.py", 4.7).unwrap();
    let request = &run.events("serve.py", "turn")[1];
    lesson.assert_span("mark", &(long.span.start..lesson.span("view").end));
    lesson.hides("switched out");
    assert!(long.span.start < request.span.start && request.span.end < long.span.end);
    lesson.answer_is("One bar that overlaps those of serve.py");

    lesson.next();
    assert!(long.span.contains(&lesson.instant()));
    assert!(long.span.contains(&full_turn.span.end));
    lesson.shows("train.py: 0 blocks");
    lesson.shows("serve.py: 96 blocks");

    lesson.next();
    let earlier = run.kernel_at("train.py", 3.1).unwrap();
    assert!(lesson.span("view").contains(&earlier.span.start));
    lesson.says("at 3 ms");
    assert_eq!(earlier.name, long.name);
    assert!(long.length() > 10.0 * earlier.length());
    lesson.says("over ten times");
    lesson.cites_selection(&long.span);

    let alone = lesson.scenario().with_only("train.py").run();
    let mut same_kernels = alone.kernels("train.py");
    same_kernels.retain(|kernel| kernel.name == long.name);
    assert!(same_kernels.iter().all(|it| it.length() < 0.2));

    lesson.next();
    lesson.shows("train.py and serve.py took turns");
    lesson.end();
}

#[test]
fn small_kernels() {
    let mut lesson = Walk::begin("04-small-kernels");
    let in_turns = lesson.run();
    let kernels = in_turns.kernels("replica-1");
    let most_blocks = kernels.iter().filter_map(|it| it.blocks).max().unwrap();
    lesson.says(&format!("{most_blocks} blocks"));
    lesson.cites_idle_sms("84 of 108 SMs");

    lesson.next();
    lesson.cites_rate(&in_turns, "replica-1");
    lesson.answer_is("It about triples");

    lesson.next();
    let together = lesson.run();
    let alone = lesson.scenario().with_only("replica-1").run();
    lesson.cites_rate(&together, "replica-1");
    for replica in ["replica-1", "replica-2", "replica-3"] {
        let rate = together.pace(replica).rate;
        assert_near(rate, 3.0 * in_turns.pace(replica).rate);
        assert_near(rate, alone.pace("replica-1").rate);
    }

    lesson.next();
    lesson.shows("36 of 108 SMs idle");
    lesson.end();
}

#[test]
fn starting_the_daemon() {
    let mut lesson = Walk::begin("05-starting-the-daemon");

    lesson.next();
    lesson.answer_is("Only the two new ones");

    lesson.next();
    let late = lesson.run();
    let summary = late.summary();
    let clients = summary["mps_servers"][0]["clients"].as_array().unwrap();
    lesson.says(&format!("{} clients", clients.len()));
    assert!(summary["gpus"][0]["processes"][0]["mps"].is_null());
    lesson.cites_rate(&late, "replica-1");
    assert_near(late.pace("replica-3").rate, late.pace("replica-1").rate);

    let in_time = lesson.scenario();
    let in_time = in_time.with_key_of("replica-1", "missed_daemon", false);

    lesson.next();
    let run = lesson.run();
    lesson.cites_rate(&run, "replica-1");
    assert_near(
        in_time.run().pace("replica-1").rate,
        run.pace("replica-1").rate,
    );
    lesson.end();
}

#[test]
fn large_kernels() {
    let mut lesson = Walk::begin("08-large-kernels");
    let in_turns = lesson.run();
    let free_switching = lesson.scenario().with("switch_cost", "0ns").run();
    lesson.answer_is("It adds a few percent");

    lesson.next();
    let together = lesson.run();
    for solver in ["solver-a", "solver-b"] {
        let before = in_turns.pace(solver).rate;
        assert!((1.02..1.06).contains(&(together.pace(solver).rate / before)));
    }
    lesson.cites_rate(&together, "solver-a");
    assert_near(
        free_switching.pace("solver-a").rate,
        together.pace("solver-a").rate,
    );

    let alone = lesson.scenario().with_only("solver-a").run();
    assert!(alone.counter("SMs active", 0.0..100.0) > 95.0);

    lesson.next();
    let second_starts = together.kernels("solver-b")[0].span.start;
    let first_ends = together.kernels("solver-a")[0].span.end;
    lesson.assert_span("mark", &(second_starts..first_ends));
    let gpu = &together.summary()["gpus"][0];
    assert!(4 * gpu["overlap_ns"].as_i64().unwrap() < gpu["busy_ns"].as_i64().unwrap());

    lesson.next();
    lesson.shows("each fill the GPU alone");
    lesson.shows("of the time one or another of them can take all");
    lesson.end();
}

#[test]
fn streams() {
    let mut lesson = Walk::begin("10-streams");
    let run = lesson.run();
    let kernels = run.kernels("pipeline");
    let launches = run.events("pipeline", "call");
    let [bulk, urgent, routine] = &kernels[..3] else {
        unreachable!()
    };
    lesson.shows("Stream 13: 216 blocks on 108 SMs");
    assert_eq!(bulk.blocks, Some(6 * 216));

    lesson.next();
    lesson.answer_is("When some running blocks end");
    assert!(lesson.span("view").end < urgent.span.start);

    lesson.next();
    assert_eq!(urgent.name, "urgent_detect");
    lesson.assert_span("mark", &(launches[1].span.end..urgent.span.start));
    lesson.shows("Stream 13: 108 blocks on 108 SMs");
    lesson.shows("Stream 14: 108 blocks on 108 SMs");

    // The routine kernel is the control: it differs from the urgent one only in its priority.
    lesson.next();
    assert_eq!(routine.blocks, urgent.blocks);
    assert!(routine.span.start > bulk.span.start + bulk.length() * 5.0 / 6.0);
    lesson.assert_span("mark", &routine.span);
    lesson.cites_selection(&(launches[2].span.end..routine.span.start));
    lesson.end();
}
