//! The model's invariants on random scenarios, checked from the history alone.

use std::collections::{BTreeMap, BTreeSet};

use proptest::prelude::*;
use typed_index_collections::TiVec;

use super::document::parse;
use super::gpus::GPUS;
use super::history::Wave;
use super::ids::{JobId, KernelId, SmId};
use super::samples::workloads;
use super::scenario::{ComputeMode, Mode, Scenario, Time};
use super::simulation::Simulation;
use crate::model::{Ns, SmResources, Span, sms_under_cap};
use crate::testing::seeded;

/// Those of the toy GPU, which the random scenarios use.
const SMS: u32 = 8;
/// The whole, with some room for rounding.
const JUST_OVER_ONE: f32 = 1.0001;

prop_compose! {
    fn kernel_text()(
        blocks in 1..150_u32,
        threads in prop::sample::select(&[32, 96, 256, 1024][..]),
        registers in 16..64_u32,
        shared in prop::sample::select(&[0, 9_000, 40_000][..]),
        time in 5..300_u32,
        bytes in 0..3_000_000_u32,
        compute in 0..=100_u32,
        stream in 0..3_i32,
    ) -> String {
        let priority = -(stream % 2);
        format!(
            "{{ name = 'k', blocks = {blocks}, threads = {threads}, registers = {registers}, \
             shared = {shared}, time = '{time}us', bytes = {bytes}, stream = {stream}, \
             priority = {priority}, compute = {compute} }}"
        )
    }
}

#[derive(Debug)]
struct RandomProcess {
    share: u32,
    /// The rest of its table, with its phase.
    other_keys: String,
}

prop_compose! {
    fn process()(
        kernels in prop::collection::vec(kernel_text(), 1..4),
        share in 5..100_u32,
        missed_daemon in prop::bool::weighted(0.2),
        start in 0..500_u32,
    ) -> RandomProcess {
        let kernels = kernels.join(", ");
        let other_keys = format!(
            "name = 'p'\nmissed_daemon = {missed_daemon}\nstart = '{start}us'\n\
             [[process.phase]]\nkernels = [{kernels}]\n"
        );
        RandomProcess { share, other_keys }
    }
}

prop_compose! {
    fn scenario()(
        processes in prop::collection::vec(process(), 1..4),
        mode in prop::sample::select(&Mode::ALL[..]),
        quantum in 50..900_u32,
        cost in 0..40_u32,
    ) -> Scenario {
        let mut text = format!(
            "gpu = 'toy'\nmode = 'mps'\nduration = '2ms'\n\
             quantum = '{quantum}us'\nswitch_cost = '{cost}us'\n"
        );

        // Exclusive shares have to fit side by side.
        let divisor = if mode.is_exclusive() { processes.len() as u32 } else { 1 };
        for process in &processes {
            let share = process.share / divisor;
            text += &format!("[[process]]\nshare = {share}\n{}", process.other_keys);
        }
        Scenario { mode, ..parse(&text).unwrap() }
    }
}

type BlockCounts = TiVec<JobId, TiVec<SmId, u32>>;

/// Each job's blocks on each SM, including those that are switched out.
fn blocks_at(Simulation { plan, history }: &Simulation, time: Ns) -> BlockCounts {
    let mut blocks: BlockCounts = vec![plan.per_sm(0); plan.jobs.len()].into();
    for wave in history.waves_at(time) {
        let job = history.kernels[wave.kernel].job;
        for place in &wave.places {
            blocks[job][place.sm] += u32::from(place.count);
        }
    }
    blocks
}

fn assert_sms_within_limits(Simulation { plan, history }: &Simulation, time: Ns) {
    let mut used_by_context_and_sm: BTreeMap<_, SmResources> = BTreeMap::new();
    for wave in history.waves_at(time) {
        let kernel = &history.kernels[wave.kernel];
        let context = plan.context_of(kernel.job);
        for place in &wave.places {
            let used = used_by_context_and_sm
                .entry((context, place.sm))
                .or_default();
            *used = used.plus(kernel.launch(plan).block, place.count.into());
        }
    }

    for used in used_by_context_and_sm.values() {
        assert!(used.blocks <= 32);
        assert!(used.warps <= 64);
        assert!(used.registers <= 65_536);
        assert!(used.shared_bytes <= 164 << 10);
    }
}

fn assert_clients_within_caps(scenario: &Scenario, blocks: &BlockCounts) {
    for (process, blocks) in scenario.processes.iter().zip(blocks) {
        if scenario.mode == Mode::MpsCaps && !process.missed_daemon {
            let sms_used = blocks.iter().filter(|&&count| count > 0).count() as u32;
            assert!(sms_used <= sms_under_cap(SMS, process.share.unwrap()));
        }
    }
}

fn assert_sm_map_agrees(simulation: &Simulation, time: Ns, blocks: &BlockCounts) {
    let plan = &simulation.plan;
    let mode = plan.scenario.mode;

    let mut running_contexts = BTreeSet::new();
    for (sm, sm_use) in plan.all_sms().iter().zip(simulation.sms_at(time)) {
        let mut total_share = 0.0;
        for occupant in &sm_use.occupants {
            let job = JobId::new(occupant.user.process);
            running_contexts.insert(plan.context_of(job));
            total_share += occupant.share;

            let occupants = sm_use.occupants.iter();
            let of_job = occupants.filter(|other| other.user.process == job.index());
            assert_eq!(of_job.map(|it| it.blocks).sum::<u32>(), blocks[job][sm]);
            if mode == Mode::Mig || (mode == Mode::Partitions && plan.jobs[job].is_client) {
                assert_eq!(sm_use.owner, Some(job.index()));
            }
        }
        assert!(total_share < JUST_OVER_ONE);
    }

    if mode != Mode::Mig {
        assert_eq!(running_contexts.len(), 1);
    }
}

/// How long a wave ran, which leaves out the time that it was switched out.
fn time_on_gpu(Simulation { plan, history }: &Simulation, wave: &Wave) -> Ns {
    if history.turns.is_empty() {
        return wave.span.duration();
    }

    let context = plan.context_of(history.kernels[wave.kernel].job);
    let turns = history.turns.iter().filter(|turn| turn.context == context);
    turns
        .map(|turn| turn.span.clipped(wave.span).duration())
        .sum()
}

fn assert_all_blocks_ran(simulation: &Simulation, id: KernelId) {
    let Simulation { plan, history } = simulation;
    let kernel = &history.kernels[id];
    let waves: Vec<&Wave> = history
        .waves
        .iter()
        .filter(|wave| wave.kernel == id)
        .collect();

    let places = waves.iter().flat_map(|wave| &wave.places);
    let blocks: u64 = places.map(|place| u64::from(place.count)).sum();
    assert_eq!(blocks, kernel.launch(plan).shape.blocks());

    let first_to_last = Span::hull_of(waves.iter().map(|wave| wave.span));
    assert_eq!(first_to_last, Some(kernel.span));

    for wave in waves {
        assert!(time_on_gpu(simulation, wave) as f64 >= kernel.block_time.floor());
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_sm_is_over_its_limits_and_no_client_over_its_share(scenario in scenario()) {
        let simulation = Simulation::run(&scenario).unwrap();

        for wave in &simulation.history.waves {
            let time = wave.span.start;
            let blocks = blocks_at(&simulation, time);
            assert_sms_within_limits(&simulation, time);
            assert_clients_within_caps(&scenario, &blocks);
            assert_sm_map_agrees(&simulation, time, &blocks);
        }

        for load in &simulation.history.loads {
            prop_assert!(load.share_of_bandwidth < JUST_OVER_ONE);
            prop_assert!(load.share_of_sms > 0.0);
            prop_assert!(load.share_of_sms <= 1.0);
        }
    }

    #[test]
    fn streams_keep_their_order_and_all_work_finishes(scenario in scenario()) {
        let simulation = Simulation::run(&scenario).unwrap();
        let Simulation { plan, history } = &simulation;

        let mut stream_ends = BTreeMap::new();
        for (id, kernel) in history.kernels.iter_enumerated() {
            assert_all_blocks_ran(&simulation, id);
            prop_assert!(kernel.span.start > kernel.call.end);

            let stream = (kernel.job, kernel.launch(plan).stream);
            if let Some(earlier_end) = stream_ends.insert(stream, kernel.span.end) {
                prop_assert!(earlier_end < kernel.span.start);
            }
        }

        for pair in history.turns.windows(2) {
            prop_assert_eq!(pair[1].span.start - pair[0].span.end, plan.switch_cost);
        }
    }

    #[test]
    fn a_scenario_is_read_as_it_was_written(scenario in scenario()) {
        prop_assert_eq!(parse::<Scenario>(&scenario.to_toml()).unwrap(), scenario);
    }
}

#[test]
fn every_workload_runs_on_every_gpu() {
    assert_eq!(workloads().len(), 7);

    for gpu in &GPUS {
        for workload in workloads() {
            let text = format!(
                "gpu = '{}'\nmode = 'mps'\nduration = '200ms'\n\
                 [[process]]\nname = 'p'\nworkload = '{}'",
                gpu.key, workload.name
            );
            let simulation = Simulation::run(&parse(&text).unwrap()).unwrap();
            assert!(
                simulation.paces()[0].steady.unwrap().steps_per_second > 10.0,
                "{text}"
            );
        }
    }
}

/// The scenario inside a trace that was saved before the model had contention.
const SAVED_WITHOUT_CONTENTION: &str = "
gpu = 'a100'
mode = 'mps-caps'
duration = '120 ms'
process = [
  { name = 'train.py', workload = 'training', share = 70.0 },
  { name = 'serve.py', workload = 'inference', share = 30.0 },
]";

fn kernel_sum(scenario: &Scenario) -> Ns {
    let kernels = Simulation::run(scenario).unwrap().history.kernels;
    kernels.iter().map(|kernel| kernel.span.duration()).sum()
}

#[test]
fn a_saved_simulation_runs_again_under_the_rules_that_made_it() {
    let old = Scenario::from_saved(SAVED_WITHOUT_CONTENTION).unwrap();
    assert_eq!(kernel_sum(&old), 181_304_468);

    let written: Scenario = parse(SAVED_WITHOUT_CONTENTION).unwrap();
    let new = Scenario::from_saved(&written.to_saved()).unwrap();
    assert_eq!(kernel_sum(&new), kernel_sum(&written));
    assert_ne!(kernel_sum(&new), kernel_sum(&old));
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn nothing_of_a_process_runs_after_it_has_failed(
        mut scenario in scenario(),
        fault_at in 0..2_000_000_i64,
        growth in 0..4_u32,
        is_exclusive in prop::bool::weighted(0.2),
    ) {
        scenario.processes[0].fault_at = Some(Time(fault_at));
        scenario.compute_mode = is_exclusive.then_some(ComputeMode::ExclusiveProcess);
        for process in &mut scenario.processes {
            process.growth_gib = Some(growth.into());
        }

        let simulation = Simulation::run(&scenario).unwrap();

        for kernel in &simulation.history.kernels {
            match simulation.history.failures.get(&kernel.job) {
                Some(failure) => prop_assert!(kernel.span.end <= failure.time),
                None => prop_assert!(kernel.span.duration() > 0),
            }
        }
        prop_assert_eq!(simulation.source().processes.len(), scenario.processes.len());
        prop_assert_eq!(simulation.paces().len(), scenario.processes.len());
    }
}
