//! The agent in a program that uses NVTX, forks and starts a profiler: tests/fakes/annotated.c.
//!
//! Each check runs on the fakes, and on NVIDIA's own libcuda, CUPTI and NVTX over a mock of the
//! kernel module.

use std::path::PathBuf;

use super::nvidia::fetched;
use super::*;

const REAL_CUPTI_VERSIONS: [&str; 4] = ["11.8", "12.9", "13.1", "13.5"];
const REAL_DRIVER_VERSION: &str = "595.45.04";

/// The libraries that the program runs on.
struct Stack {
    /// What stands before a command, to give it those libraries.
    environment: String,
    program: PathBuf,
    cupti: PathBuf,
}

impl Stack {
    fn fake() -> Self {
        Self {
            environment: String::new(),
            program: fakes::BUILT.join("bin/annotated"),
            cupti: fakes::BUILT.join("cuda/extras/CUPTI/lib64/libcupti.so.12"),
        }
    }

    /// Builds the program in `folder`, and gives a stack for each version of CUPTI.
    fn real_ones(folder: &Folder) -> [Self; 4] {
        let program = folder.path("annotated");
        let headers = format!("-I{}", fetched("nvtx/nvidia/cu13/include").display());
        let driver = fetched("driver/libcuda.so.1").display().to_string();
        fakes::compile("annotated.c", &program, &["-DREAL_NVTX", &headers, &driver]);

        let environment = format!(
            "MOCK_MODULE_VERSION={REAL_DRIVER_VERSION} LD_PRELOAD={:?} LD_LIBRARY_PATH={:?}",
            fakes::BUILT.join("lib/kernel_module.so"),
            fetched("driver"),
        );
        REAL_CUPTI_VERSIONS.map(|version| Self {
            environment: environment.clone(),
            program: program.clone(),
            cupti: fetched(version).join("libcupti.so"),
        })
    }

    fn options(&self) -> String {
        format!("--cupti {}", self.cupti.display())
    }

    fn script(&self, scenario: &str) -> String {
        format!("{} {:?} {scenario}", self.environment, self.program)
    }

    /// The program must succeed, and be traced to its end.
    #[track_caller]
    fn record(&self, scenario: &str) -> Machine {
        let machine = Machine::new();
        let summary = machine.record(&self.options(), &self.script(scenario));

        for kind in ["not-traced", "no-kernels", "incomplete"] {
            assert_eq!(warning(&summary, kind), "", "{:?}", self.cupti);
        }
        machine
    }
}

fn on_real_libraries(check: fn(&Stack)) {
    let folder = Folder::new();
    for stack in Stack::real_ones(&folder) {
        check(&stack);
    }
}

/// Each name with its count.
fn range_counts(machine: &Machine) -> Vec<String> {
    let sql = "SELECT name, count(*) FROM ranges GROUP BY name ORDER BY name";
    machine.folder.query(sql, FILE)
}

fn check_every_function(stack: &Stack) {
    let machine = stack.record("every-function");

    let expected = [
        "across the start 1",
        "attributes 3",
        "before CUDA 1",
        "default domain 2",
        "first 1",
        "narrow 3",
        "registered 2",
        "second 1",
        "wide µ 3",
    ];
    assert_eq!(range_counts(&machine), expected);
    assert_eq!(warnings(&machine.summary(), 0), []);

    let crossing = "SELECT name FROM ranges WHERE name IN ('first', 'second') ORDER BY end_ns";
    assert_eq!(machine.folder.query(crossing, FILE), ["first", "second"]);
}

/// Half are forked before CUDA starts, and half after.
fn check_forks(stack: &Stack) {
    let machine = stack.record("forks 1000");

    let names = "SELECT DISTINCT name FROM ranges ORDER BY name";
    let expected = ["parent", "tables are filled"];
    assert_eq!(machine.folder.query(names, FILE), expected);
}

fn check_fork_before_cuda(stack: &Stack) {
    let machine = stack.record("fork-before-cuda");

    let sql = "SELECT name, thread = pid FROM ranges";
    assert_eq!(machine.folder.query(sql, FILE), ["decorated 1"]);
    assert_eq!(warnings(&machine.summary(), 0), []);
}

/// The program itself fails if it grows.
fn check_distinct_names(stack: &Stack, count: usize) {
    let machine = Machine::new();
    let script = stack.script(&format!("names {count}"));
    assert_succeeded(&machine.try_record(&stack.options(), &script));

    let sql = "SELECT count(DISTINCT name) FROM ranges WHERE name LIKE 'step %'";
    assert_eq!(machine.folder.query(sql, FILE), [count.to_string()]);
}

fn check_start_in_constructor(stack: &Stack) {
    let library = fakes::BUILT.join("lib/eager.so");

    let machine = stack.record(&format!("load {library:?}"));

    assert_eq!(range_counts(&machine), ["loaded 1"]);
}

/// The program itself fails if its profiler is refused, or if the agent goes on flushing.
fn check_own_profiler(stack: &Stack) {
    let machine = Machine::new();

    let recorder = machine.start(&stack.options(), &stack.script("profiler"));
    machine.until_recorder_says("took CUPTI");
    let summary = machine.release(recorder);

    assert_eq!(warnings(&summary, 0), [("incomplete", 1)]);
    assert_eq!(range_counts(&machine), ["beside the profiler 1"]);
}

#[test]
fn every_function_of_nvtx_is_recorded() {
    check_every_function(&Stack::fake());
}

#[test]
fn no_forked_child_hangs() {
    check_forks(&Stack::fake());
}

#[test]
fn a_child_that_starts_cuda_after_its_parent_used_nvtx_is_recorded() {
    check_fork_before_cuda(&Stack::fake());
}

#[test]
fn distinct_names_do_not_grow_the_program() {
    check_distinct_names(&Stack::fake(), 150_000);
}

#[test]
fn ranges_past_the_room_before_cuda_are_counted_and_the_outer_one_stays_whole() {
    let machine = Stack::fake().record("names-before-cuda 100000");

    let summary = machine.summary();
    let [("not-drawn", dropped)] = warnings(&summary, 0)[..] else {
        panic!("{summary:#}");
    };
    let sql = "SELECT count(*), sum(name = 'main' AND duration_ns > 0) FROM ranges";
    let kept = 100_001 - dropped;
    assert_eq!(machine.folder.query(sql, FILE), [format!("{kept} 1")]);
}

#[test]
fn cuda_that_starts_while_a_library_loads_is_traced() {
    check_start_in_constructor(&Stack::fake());
}

#[test]
fn a_profiler_of_the_program_gets_cupti_and_is_warned_of() {
    check_own_profiler(&Stack::fake());
}

#[test]
#[ignore = "needs NVIDIA's libraries"]
fn on_real_libraries_every_function_of_nvtx_is_recorded() {
    on_real_libraries(check_every_function);
}

#[test]
#[ignore = "needs NVIDIA's libraries"]
fn on_real_libraries_no_child_hangs_or_loses_its_records() {
    on_real_libraries(check_forks);
    on_real_libraries(check_fork_before_cuda);
}

#[test]
#[ignore = "needs NVIDIA's libraries"]
fn on_real_libraries_a_million_distinct_names_do_not_grow_the_program() {
    let folder = Folder::new();
    let [older @ .., newest] = Stack::real_ones(&folder);

    check_distinct_names(&newest, 1_000_000);
    for stack in older {
        check_distinct_names(&stack, 100_000);
    }
}

#[test]
#[ignore = "needs NVIDIA's libraries"]
fn on_real_libraries_a_start_in_a_constructor_and_a_later_profiler_work() {
    on_real_libraries(check_start_in_constructor);
    on_real_libraries(check_own_profiler);
}

#[test]
#[ignore = "needs NVIDIA's libraries and Python"]
fn on_real_libraries_pythons_annotations_are_recorded_in_a_forked_worker() {
    const PROGRAM: &str = "
import ctypes, os, sys, nvtx

@nvtx.annotate()
def decorated():
    with nvtx.annotate('inner', domain='own'):
        nvtx.mark('tick')

if os.fork() == 0:
    ctypes.CDLL('libcuda.so.1').cuInit(0)
    decorated()
else:
    sys.exit(os.wait()[1])
";

    on_real_libraries(|stack| {
        let machine = Machine::new().with("PYTHONPATH", fetched("nvtx"));
        machine.folder.write("job.py", PROGRAM);

        let script = format!("{} python3 job.py", stack.environment);
        let summary = machine.record(&stack.options(), &script);

        assert_eq!(warnings(&summary, 0), []);
        assert_eq!(range_counts(&machine), ["decorated 1", "inner 1", "tick 1"]);
    });
}
