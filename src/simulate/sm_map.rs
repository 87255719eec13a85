//! Whose blocks are on each SM at one instant, which only a simulation can show.

use std::collections::BTreeSet;

use typed_index_collections::TiVec;

use super::history::History;
use super::ids::{JobId, SmId};
use super::plan::{KernelLaunch, SimulationPlan};
use crate::model::{Ns, SmResources, Stream};

/// What is on one SM. Processes are named by their position in the scenario.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SmUse {
    pub occupants: Vec<SmOccupant>,
    /// The process whose partition or MIG instance the SM is in.
    pub owner: Option<usize>,
}

/// What the map tells apart: processes, or the streams of a process that has the GPU to itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SmUser {
    pub process: usize,
    pub stream: Option<Stream>,
}

/// A user with blocks on an SM.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SmOccupant {
    pub user: SmUser,
    pub blocks: u32,
    /// The share that its blocks take of the SM's scarcest resource.
    pub share: f32,
}

/// The blocks that one wave has on one SM.
#[derive(Clone, Copy)]
struct ResidentBlocks {
    user: SmUser,
    block: SmResources,
    count: u32,
}

/// Reads one of the resources of an SM or a block.
type SmResource = fn(SmResources) -> u32;

const RESOURCES: [SmResource; 4] = [
    |resources| resources.blocks,
    |resources| resources.warps,
    |resources| resources.registers,
    |resources| resources.shared_bytes,
];

/// All that may appear on the map, in the order of their lanes.
pub fn users(plan: &SimulationPlan) -> Vec<SmUser> {
    let mut users = BTreeSet::new();
    for (id, job) in plan.jobs.iter_enumerated() {
        for launch in &job.program.launches {
            users.insert(user_of(plan, id, launch));
        }
    }
    users.into_iter().collect()
}

fn user_of(plan: &SimulationPlan, job: JobId, launch: &KernelLaunch) -> SmUser {
    let mut launches = plan.jobs[job].program.launches.iter();
    let is_by_stream = plan.jobs.len() == 1 && launches.any(|other| other.stream != launch.stream);

    SmUser {
        process: job.index(),
        stream: is_by_stream.then(|| launch.traced_stream()),
    }
}

pub fn sms_at(plan: &SimulationPlan, history: &History, time: Ns) -> TiVec<SmId, SmUse> {
    let blocks_by_sm = running_blocks(plan, history, time).into_iter();
    let mut sms: TiVec<SmId, SmUse> = blocks_by_sm.map(|blocks| use_of(plan.sm, blocks)).collect();

    for (id, job) in plan.jobs.iter_enumerated() {
        let has_instance = plan.devices[job.device].mig_size.is_some();
        if plan.scenario.mode.is_exclusive() && (job.is_client || has_instance) {
            for sm in job.sms.iter() {
                sms[sm].owner = Some(id.index());
            }
        }
    }
    sms
}

/// The blocks on each SM, leaving out those of contexts that are switched out.
fn running_blocks(
    plan: &SimulationPlan,
    history: &History,
    time: Ns,
) -> TiVec<SmId, Vec<ResidentBlocks>> {
    let turn = history.turns.iter().find(|turn| turn.span.contains(time));
    let holder = turn.map(|turn| turn.context);

    let mut blocks_by_sm = plan.per_sm(Vec::new());
    for wave in history.waves_at(time) {
        let kernel = &history.kernels[wave.kernel];
        let is_running = history.turns.is_empty() || holder == Some(plan.context_of(kernel.job));
        if !is_running {
            continue;
        }

        let launch = kernel.launch(plan);
        let user = user_of(plan, kernel.job, launch);
        for place in &wave.places {
            blocks_by_sm[place.sm].push(ResidentBlocks {
                user,
                block: launch.block,
                count: place.count.into(),
            });
        }
    }
    blocks_by_sm
}

fn use_of(whole_sm: SmResources, mut blocks: Vec<ResidentBlocks>) -> SmUse {
    let share_taken = |blocks: &[ResidentBlocks], resource: SmResource| {
        let amounts = blocks.iter().map(|some| resource(some.block) * some.count);
        amounts.sum::<u32>() as f32 / resource(whole_sm) as f32
    };

    let mut scarcest = RESOURCES[0];
    for resource in RESOURCES {
        if share_taken(&blocks, resource) >= share_taken(&blocks, scarcest) {
            scarcest = resource;
        }
    }

    let mut sm = SmUse::default();
    blocks.sort_by_key(|some| some.user);
    for of_one_user in blocks.chunk_by(|one, next| one.user == next.user) {
        let count = of_one_user.iter().map(|some| some.count).sum();
        let share = share_taken(of_one_user, scarcest);
        sm.occupants.push(SmOccupant {
            user: of_one_user[0].user,
            blocks: count,
            share,
        });
    }
    sm
}
