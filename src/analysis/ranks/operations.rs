//! Lists the collectives that one rank took part in, each with what identifies it on every rank.

use crate::analysis::activity::{FoundCall, GpuActivity, work_tracks};
use crate::analysis::meanings::{Role, Roles};
use crate::analysis::programs::{Place, Program, StackFinder};
use crate::analysis::steps::Steps;
use crate::harmonize::Timeline;
use crate::model::{ArgumentList, EventRef, Ns, RangeKind, Span};

/// In these no rank ends before all have joined. In a broadcast or a send, one may. NCCL runs an
/// all-to-all as a `SendRecv` kernel, so that counts where nothing says what it was.
const JOINT_OPERATIONS: [&str; 7] = [
    "allreduce",
    "allgather",
    "reducescatter",
    "alltoall",
    "barrier",
    "sendrecv",
    "crossdevicereduce",
];

const ONE_SIDED_OPERATIONS: [&str; 3] = ["send", "recv", "broadcast"];

/// What one collective has in common on all its ranks.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperationKey {
    operation: &'static str,
    is_mpi: bool,
    group: Option<String>,
    size: Option<String>,
    /// The name of the step that launched it, where each step has a name of its own.
    pub step_name: Option<String>,
}

/// One rank's part in a collective.
#[derive(Clone, Debug)]
pub struct Operation {
    pub key: OperationKey,
    pub event: EventRef,
    pub span: Span,
    /// Its position in the rank's steps.
    pub step: Option<usize>,
    /// When it was launched, or else when it began.
    issued: Ns,
}

/// In the order of their launches.
pub fn operations_of(
    timeline: &Timeline,
    activity: &GpuActivity,
    roles: &Roles,
    program: &Program,
    place: Place,
    steps: Option<&Steps>,
) -> Vec<Operation> {
    let mut operations = kernel_operations(timeline, activity, roles, program, place);
    if place == program.places[0] {
        operations.extend(mpi_operations(timeline, program));
    }
    operations.sort_by_key(|operation| (operation.issued, operation.span.start));

    let Some(steps) = steps else {
        return operations;
    };

    for operation in &mut operations {
        operation.step = steps.launched_at(operation.issued);

        if let Some(position) = operation.step
            && steps.steps[position].is_numbered
        {
            let name = timeline.event(steps.steps[position].range).full_name();
            operation.key.step_name = Some(name.to_owned());
        }
    }
    operations
}

fn kernel_operations(
    timeline: &Timeline,
    activity: &GpuActivity,
    roles: &Roles,
    program: &Program,
    place: Place,
) -> Vec<Operation> {
    let process = &timeline.gpus[place.gpu].processes[place.process];
    let mut calls = activity.launches[place.process].finder(timeline);
    let mut operations = Vec::new();

    for track in work_tracks(timeline, process) {
        let mut arguments = timeline.track(track).arguments().reader();

        timeline.for_each_event(track, Span::ALL, |found| {
            if roles[found.type_id()] != Role::COMMUNICATION {
                return;
            }

            let call = calls.find(found.correlation());
            let marked_name = call
                .as_ref()
                .and_then(|call| name_in_stack(timeline, roles, program, call));
            let name = marked_name.unwrap_or(timeline.event(found.reference).short_name());
            let Some(key) = key_of_kernel(name, arguments.list(found.arguments())) else {
                return;
            };

            operations.push(Operation {
                key,
                event: found.reference,
                span: found.span,
                step: None,
                issued: call.map_or(found.span, |call| call.span).start,
            });
        });
    }
    operations
}

/// The library's range around the launch that names an operation. Some versions of NCCL give the
/// kernels of all operations one name.
fn name_in_stack<'a>(
    timeline: &'a Timeline,
    roles: &'a Roles,
    program: &'a Program,
    call: &FoundCall,
) -> Option<&'a str> {
    let thread = program.thread_of(timeline, call.event.track)?;
    let mut stacks = StackFinder::new(timeline, roles, program, thread);

    for frame in stacks.at(call.span.start).iter().rev() {
        let name = timeline.event(frame.event).full_name();
        if roles[frame.type_id] == Role::Library && names_operation(name) {
            return Some(name);
        }
    }
    None
}

fn names_operation(name: &str) -> bool {
    let lower_case = name.to_lowercase();
    joint_operation(name).is_some()
        || ONE_SIDED_OPERATIONS
            .iter()
            .any(|word| lower_case.contains(word))
}

fn key_of_kernel(name: &str, arguments: ArgumentList) -> Option<OperationKey> {
    let stated_name = arguments.value_of("Collective name");
    let operation = joint_operation(stated_name.as_deref().unwrap_or(name))?;
    let value_of = |key| arguments.value_of(key).map(String::from);

    let group_parts = ["Process Group Name", "Process Group Ranks"].map(value_of);
    let group = group_parts.into_iter().flatten().reduce(|a, b| a + &b);

    // In the other operations each rank may send another amount.
    let size = match operation {
        "allreduce" => value_of("In msg nelems"),
        _ => None,
    };

    Some(OperationKey {
        operation,
        is_mpi: false,
        group,
        size,
        step_name: None,
    })
}

fn mpi_operations(timeline: &Timeline, program: &Program) -> Vec<Operation> {
    let tracks = program.threads.iter().flat_map(|it| &it.range_tracks);
    let mut operations = Vec::new();

    for ranges in tracks.filter(|ranges| ranges.kind == RangeKind::Mpi) {
        timeline.for_each_event(ranges.track, Span::ALL, |found| {
            // `MPI_Iallreduce` and its like return at once, and `MPI_Sendrecv` joins only two.
            let name = timeline.event(found.reference).full_name();
            if name.starts_with("MPI_I") || name.starts_with("MPI_Sendrecv") {
                return;
            }
            let Some(operation) = joint_operation(name) else {
                return;
            };

            operations.push(Operation {
                key: OperationKey {
                    operation,
                    is_mpi: true,
                    group: None,
                    size: None,
                    step_name: None,
                },
                event: found.reference,
                span: found.span,
                step: None,
                issued: found.span.start,
            });
        });
    }
    operations
}

fn joint_operation(name: &str) -> Option<&'static str> {
    let letters = name.to_lowercase().replace('_', "");
    JOINT_OPERATIONS
        .into_iter()
        .find(|operation| letters.contains(operation))
}
