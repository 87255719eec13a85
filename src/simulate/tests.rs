//! The model's invariants, checked from its history alone.

use proptest::prelude::*;

use super::*;
use crate::model::{SmResources, Span, sms_under_cap};
use crate::testing::seeded;

fn kernel() -> impl Strategy<Value = String> {
    let shape = (
        prop::sample::select(&[32, 96, 256, 1024][..]),
        16..64_u32,
        prop::sample::select(&[0, 9_000, 40_000][..]),
    );
    (1..150_u32, shape, 5..300_u32, 0..3_000_000_u32, 0..3_i32).prop_map(
        |(blocks, (threads, registers, shared), time, bytes, stream)| {
            format!(
                "{{ name = 'k', blocks = {blocks}, threads = {threads}, registers = {registers}, shared = {shared}, \
             time = '{time}us', bytes = {bytes}, stream = {stream}, priority = {} }}",
                -(stream % 2)
            )
        },
    )
}

fn scenario() -> impl Strategy<Value = Scenario> {
    let process = (
        prop::collection::vec(kernel(), 1..4),
        5..100_u32,
        prop::bool::weighted(0.2),
        0..500_u32,
    );
    (prop::collection::vec(process, 1..4), prop::sample::select(&Mode::ALL[..]), 50..900_u32, 0..40_u32).prop_map(
        |(processes, mode, quantum, cost)| {
            let mut text = format!(
                "gpu = 'toy'\nmode = 'mps'\nduration = '2ms'\nquantum = '{quantum}us'\nswitch_cost = '{cost}us'\n"
            );
            for (kernels, share, is_outside, start) in &processes {
                let share = if mode.is_exclusive() { share / processes.len() as u32 } else { *share };
                text += &format!(
                    "[[process]]\nname = 'p'\nshare = {share}\nmissed_daemon = {is_outside}\nstart = '{start}us'\n"
                );
                text += &format!("[[process.phase]]\nkernels = [{}]\n", kernels.join(", "));
            }
            Scenario { mode, ..parse(&text).unwrap() }
        },
    )
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_sm_is_over_its_limits_and_no_client_over_its_share(scenario in scenario()) {
        let simulation = Simulation::run(&scenario).unwrap();
        let Simulation { plan, history } = &simulation;
        for time in history.waves.iter().map(|wave| wave.span.start) {
            let mut used = vec![vec![SmResources::default(); 8]; plan.jobs.len()];
            let mut held = vec![[0; 8]; plan.jobs.len()];
            for wave in history.waves.iter().filter(|wave| wave.span.contains(time)) {
                let kernel = &history.kernels[wave.kernel];
                for &(sm, count) in &wave.places {
                    let used = &mut used[plan.context_of(kernel.job)][usize::from(sm)];
                    *used = used.plus(kernel.launch(plan).block, count.into());
                    held[kernel.job][usize::from(sm)] += u32::from(count);
                }
            }
            for sm in used.iter().flatten() {
                prop_assert!(sm.blocks <= 32 && sm.warps <= 64 && sm.registers <= 65_536 && sm.shared_bytes <= 164 << 10);
            }
            for (process, held) in scenario.processes.iter().zip(&held).filter(|(process, _)| !process.missed_daemon) {
                let most = if scenario.mode == Mode::MpsCaps { sms_under_cap(8, process.share.unwrap()) } else { 8 };
                prop_assert!(held.iter().filter(|&&blocks| blocks > 0).count() as u32 <= most);
            }
            let map = simulation.sms_at(time);
            let contexts: std::collections::BTreeSet<_> = map.iter().flat_map(|sm| &sm.users).map(|user| plan.context_of(user.0)).collect();
            prop_assert!(contexts.len() == 1 || scenario.mode == Mode::Mig);
            for (index, sm) in map.iter().enumerate() {
                for &(job, blocks, _) in &sm.users {
                    let is_confined = scenario.mode == Mode::Mig || (scenario.mode == Mode::Partitions && plan.jobs[job].is_client);
                    prop_assert!(blocks == held[job][index] && (!is_confined || sm.owner == Some(job)));
                }
                prop_assert!(sm.users.iter().map(|user| user.2).sum::<f32>() < 1.0001);
            }
        }
        prop_assert!(history.loads.iter().all(|load| load.bandwidth < 1.0001 && load.sms > 0.0 && load.sms <= 1.0));
    }

    #[test]
    fn streams_keep_their_order_and_all_work_finishes(scenario in scenario()) {
        let Simulation { plan, history } = Simulation::run(&scenario).unwrap();
        let mut stream_ends = std::collections::BTreeMap::new();
        for (index, kernel) in history.kernels.iter().enumerate() {
            let (launch, waves) = (kernel.launch(&plan), history.waves.iter().filter(|wave| wave.kernel == index));
            let blocks = waves.clone().flat_map(|wave| &wave.places).map(|place| u64::from(place.1)).sum::<u64>();
            prop_assert_eq!((blocks, Span::hull_of(waves.clone().map(|wave| wave.span))), (launch.shape.blocks(), Some(kernel.span)));
            let earlier_end = stream_ends.insert((kernel.job, launch.stream), kernel.span.end);
            prop_assert!(kernel.span.start > kernel.call.end && earlier_end.is_none_or(|end| end < kernel.span.start));
            for wave in waves {
                let turns = history.turns.iter().filter(|turn| turn.0 == plan.context_of(kernel.job));
                let on_gpu = turns.map(|turn| turn.1.clipped(wave.span).duration()).sum();
                let on_gpu = if history.turns.is_empty() { wave.span.duration() } else { on_gpu };
                prop_assert!(on_gpu as f64 >= kernel.block_time.floor());
            }
        }
        prop_assert!(history.turns.windows(2).all(|pair| pair[1].1.start - pair[0].1.end == plan.switch_cost));
        prop_assert_eq!(parse::<Scenario>(&scenario.to_toml()).unwrap(), scenario);
    }

    #[test]
    fn blocks_go_where_placing_them_one_by_one_would_put_them(launches in prop::collection::vec((1..33_u32, 1..40_u32), 1..8)) {
        let plan = plan::Plan::new(&Scenario { gpu: "toy".into(), ..sample("time-sliced").unwrap() }).unwrap();
        let (mut sms, mut free) = (sms::Sms::new(&plan), [plan.sm; 8]);
        for (warps, wanted) in launches {
            let (block, mut expected) = (SmResources { blocks: 1, warps, registers: 0, shared_bytes: 0 }, [0; 8]);
            for _ in 0..wanted {
                if let Some(sm) = (0..8).rev().filter(|&sm| free[sm].room_for(block) > 0).max_by_key(|&sm| free[sm].room_for(block)) {
                    (free[sm], expected[sm]) = (free[sm].plus(block, -1), expected[sm] + 1);
                }
            }
            let expected: Vec<_> = (0..).zip(expected).filter(|place| place.1 > 0).collect();
            prop_assert_eq!(sms.place((0, &plan.jobs[0]), block, wanted, &[false; 8]), expected);
        }
    }
}

#[test]
fn every_workload_runs_on_every_gpu() {
    assert_eq!(workloads().len(), 7);
    for (gpu, workload) in GPUS
        .iter()
        .flat_map(|gpu| workloads().iter().map(move |workload| (gpu, workload)))
    {
        let text = format!(
            "gpu = '{}'\nmode = 'mps'\nduration = '1ms'\n[[process]]\nname = 'p'\nworkload = '{}'",
            gpu.key, workload.name
        );
        assert!(
            Simulation::run(&parse(&text).unwrap()).unwrap().paces()[0].steps_per_second > 10.0,
            "{text}"
        );
    }
}
