//! Everything that C code calls. No panic leaves these functions, and a forked child touches no lock in them.

#![allow(unsafe_code)]

use std::env;
use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Once, OnceLock};

use super::cupti::Cupti;
use super::outbox::Outbox;
use super::system;
use super::tracer::Tracer;
use super::wire::{self, OutgoingMessage};

/// With the pid of the process that it belongs to.
static OUTBOX: OnceLock<(u32, Arc<Outbox>)> = OnceLock::new();
static TRACER: OnceLock<Tracer> = OnceLock::new();

fn guarded<T: Default>(work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_default()
}

fn own_outbox() -> Option<&'static Outbox> {
    OUTBOX
        .get()
        .filter(|(pid, _)| *pid == std::process::id())
        .map(|(_, outbox)| &**outbox)
}

fn own_tracer() -> Option<&'static Tracer> {
    own_outbox().and(TRACER.get())
}

/// The driver calls this as CUDA starts. It reports success whatever happens, since the program must run on.
#[unsafe(no_mangle)]
extern "C" fn InitializeInjection() -> c_int {
    static ONCE: Once = Once::new();
    guarded(|| ONCE.call_once(attach));
    1
}

/// NVTX calls this at its first use, which may be before CUDA starts. CUPTI turns the ranges into records.
#[unsafe(no_mangle)]
unsafe extern "C" fn InitializeInjectionNvtx2(export_table: *mut c_void) -> c_int {
    // SAFETY: NVTX's argument is passed on to a function of the same name and type.
    guarded(|| {
        Cupti::get()
            .as_ref()
            .ok()?
            .initialize_nvtx
            .map(|initialize| unsafe { initialize(export_table) })
    })
    .unwrap_or(0)
}

fn attach() {
    let own = |file| std::fs::read(format!("/proc/self/{file}")).unwrap_or_default();
    // An MPS server that the command starts inherits the agent, and its failure would take down every client.
    if own("comm").starts_with(b"nvidia-cuda-mps") {
        return;
    }
    // This `std` is the agent's own, and the program's stderr is not.
    std::panic::set_hook(Box::new(|_| {}));
    let Some(outbox) =
        env::var_os(wire::SOCKET_VARIABLE).and_then(|path| Outbox::connect(path.into()))
    else {
        return;
    };
    OUTBOX.get_or_init(|| (std::process::id(), outbox.clone()));
    system::pthread_atfork(Some(before_fork), Some(after_fork), Some(in_forked_child));
    let mut hello = OutgoingMessage::new(wire::HELLO, &[]);
    for part in [own("stat"), own("cmdline"), environment()] {
        hello.add_entry(0, &part);
    }
    outbox.post(hello);
    if let Err(reason) = start_tracing(&outbox) {
        TRACER.get().into_iter().for_each(Tracer::stop);
        outbox.post(OutgoingMessage::new(wire::REFUSAL, reason.as_bytes()));
    }
    // Last, so that it runs before any exit handler that CUPTI has registered.
    system::atexit(at_exit);
}

/// As it is now. /proc shows it as it was at `exec`, before a script could set a cap.
fn environment() -> Vec<u8> {
    let entry = |name: &str| {
        Some(
            [
                name.as_bytes(),
                b"=",
                env::var_os(name)?.as_encoded_bytes(),
                b"\0",
            ]
            .concat(),
        )
    };
    wire::MPS_VARIABLES
        .into_iter()
        .chain(wire::RANK_VARIABLES)
        .filter_map(entry)
        .flatten()
        .collect()
}

fn start_tracing(outbox: &Arc<Outbox>) -> Result<(), String> {
    let cupti = Cupti::get().as_ref()?;
    let extras = env::var(wire::EXTRAS_VARIABLE).unwrap_or_default();
    let tracer = Tracer::new(cupti, outbox.clone(), extras.contains("calls"))
        .map_err(|status| cupti.explain(status))?;
    let tracer = TRACER.get_or_init(|| tracer);
    tracer
        .start(
            (buffer_requested, buffer_completed),
            extras.contains("nvtx"),
        )
        .map_err(|status| cupti.explain(status))?;
    system::spawn(|| tracer.flush_periodically())
        .map_err(|error| format!("the agent cannot start a thread ({error}). Raise `ulimit -u`"))
}

extern "C" fn at_exit() {
    guarded(|| {
        own_tracer().into_iter().for_each(Tracer::finish);
        own_outbox().into_iter().for_each(Outbox::drain);
    });
}

extern "C" fn before_fork() {
    guarded(|| own_tracer().map(Tracer::begin_fork));
}

extern "C" fn after_fork() {
    guarded(|| own_tracer().map(Tracer::end_fork));
}

/// Otherwise the recorder would not see the parent end while a child lives.
extern "C" fn in_forked_child() {
    guarded(|| OUTBOX.get().map(|(_, outbox)| outbox.socket.close()));
}

unsafe extern "C" fn buffer_requested(
    buffer: *mut *mut u8,
    size: *mut usize,
    most_records: *mut usize,
) {
    let lent = guarded(|| own_tracer()?.lend_buffer()).unwrap_or((std::ptr::null_mut(), 0));
    // SAFETY: CUPTI passes three places to write to.
    unsafe { (*buffer, *size, *most_records) = (lent.0, lent.1, 0) };
}

unsafe extern "C" fn buffer_completed(
    _context: *mut c_void,
    _stream: u32,
    buffer: *mut u8,
    _size: usize,
    valid: usize,
) {
    // SAFETY: this is CUPTI's call for a completed buffer.
    guarded(|| own_tracer().map(|tracer| unsafe { tracer.take_back(buffer, valid) }));
}
