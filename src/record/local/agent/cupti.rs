//! Loads libcupti, and wraps those of its functions that are not safe to call as they are.

#![allow(unsafe_code)]

use std::env;
use std::ffi::{CStr, c_char, c_void};
use std::path::{Path, PathBuf};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::layout::{self, CuptiRecord};
use super::system::SharedLibrary;
use super::{cupti_search, wire};

/// The `CUptiResult` that every function returns.
pub type CuptiStatus = u32;
pub const CUPTI_SUCCESS: CuptiStatus = 0;
/// The version of the CUPTI of CUDA 13.0 Update 1.
const FIRST_TO_TURN_KERNELS_OFF_SAFELY: u32 = 130_001;

pub type BufferRequested = unsafe extern "C" fn(*mut *mut u8, *mut usize, *mut usize);
pub type BufferCompleted = unsafe extern "C" fn(*mut c_void, u32, *mut u8, usize, usize);
/// Turns the records of one API function on (1) or off (0).
pub type CallSwitch = extern "C" fn(u32, u8) -> CuptiStatus;
type Callback = extern "C" fn(*mut c_void, u32, u32, *const c_void);

/// libcupti's functions. Those that take only numbers and references are safe to call.
pub struct Cupti {
    pub path: PathBuf,
    pub register_callbacks: extern "C" fn(BufferRequested, BufferCompleted) -> CuptiStatus,
    pub enable: extern "C" fn(u32) -> CuptiStatus,
    pub disable: extern "C" fn(u32) -> CuptiStatus,
    pub flush_all: extern "C" fn(u32) -> CuptiStatus,
    pub timestamp: extern "C" fn(&mut u64) -> CuptiStatus,
    pub set_thread_id_type: Option<extern "C" fn(u32) -> CuptiStatus>,
    pub enable_and_dump: Option<extern "C" fn(u32) -> CuptiStatus>,
    /// This and `enable_driver_call` are absent up to CUDA 12.4.
    pub enable_runtime_call: Option<CallSwitch>,
    pub enable_driver_call: Option<CallSwitch>,
    version: extern "C" fn(&mut u32) -> CuptiStatus,
    subscribe: unsafe extern "C" fn(&mut usize, Callback, *mut c_void) -> CuptiStatus,
    unsubscribe: unsafe extern "C" fn(usize) -> CuptiStatus,
    next_record: unsafe extern "C" fn(*const u8, usize, &mut *const u8) -> CuptiStatus,
    dropped_records: unsafe extern "C" fn(*mut c_void, u32, &mut usize) -> CuptiStatus,
    callback_name: unsafe extern "C" fn(u32, u32, &mut *const c_char) -> CuptiStatus,
}

impl Cupti {
    /// Loads the library at the first call. The error says what the user can do.
    pub fn get() -> &'static Result<Self, String> {
        static CUPTI: OnceLock<Result<Cupti, String>> = OnceLock::new();
        CUPTI.get_or_init(Self::load_first_candidate)
    }

    fn load_first_candidate() -> Result<Self, String> {
        let mut first_failure = None;
        for path in candidates()? {
            match Self::load(&path) {
                Ok(cupti) => return Ok(cupti),
                Err(failure) => first_failure = first_failure.or(Some(failure)),
            }
        }

        let cause = match first_failure {
            Some(failure) => format!("libcupti does not load ({failure})"),
            None => "no libcupti was found".into(),
        };
        Err(format!(
            "{cause}. `gpulanes doctor` says which to install; --cupti names one"
        ))
    }

    fn load(path: &Path) -> Result<Self, String> {
        let library = SharedLibrary::open(path)?;

        macro_rules! required {
            ($name:literal) => {
                library.function($name).ok_or_else(|| {
                    format!("{} has no {}", path.display(), $name.to_string_lossy())
                })?
            };
        }

        // SAFETY: each field's type is that function's in CUPTI's headers.
        unsafe {
            Ok(Self {
                path: path.to_owned(),
                register_callbacks: required!(c"cuptiActivityRegisterCallbacks"),
                enable: required!(c"cuptiActivityEnable"),
                disable: required!(c"cuptiActivityDisable"),
                flush_all: required!(c"cuptiActivityFlushAll"),
                timestamp: required!(c"cuptiGetTimestamp"),
                set_thread_id_type: library.function(c"cuptiSetThreadIdType"),
                enable_and_dump: library.function(c"cuptiActivityEnableAndDump"),
                enable_runtime_call: library.function(c"cuptiActivityEnableRuntimeApi"),
                enable_driver_call: library.function(c"cuptiActivityEnableDriverApi"),
                version: required!(c"cuptiGetVersion"),
                subscribe: required!(c"cuptiSubscribe"),
                unsubscribe: required!(c"cuptiUnsubscribe"),
                next_record: required!(c"cuptiActivityGetNextRecord"),
                dropped_records: required!(c"cuptiActivityGetNumDroppedRecords"),
                callback_name: required!(c"cuptiGetCallbackName"),
            })
        }
    }

    /// Fails with [`layout::HAS_SUBSCRIBER`] where another profiler holds CUPTI.
    ///
    /// CUPTI serves one subscriber. The agent needs none of its callbacks, and gives the place up at
    /// once, so that a profiler which the program starts later still works.
    pub fn check_is_free(&self) -> Result<(), CuptiStatus> {
        extern "C" fn ignore(_: *mut c_void, _: u32, _: u32, _: *const c_void) {}

        let mut handle = 0;
        // SAFETY: the callback uses none of its arguments.
        let status = unsafe { (self.subscribe)(&mut handle, ignore, null_mut()) };
        if status != CUPTI_SUCCESS {
            return Err(status);
        }

        // SAFETY: the handle is from the call above, and is used up here.
        unsafe { (self.unsubscribe)(handle) };
        Ok(())
    }

    /// Older versions can deadlock if kernel records are turned off while kernels are launched.
    pub fn can_turn_kernels_off(&self) -> bool {
        let mut version = 0;
        (self.version)(&mut version);
        version >= FIRST_TO_TURN_KERNELS_OFF_SAFELY
    }

    /// How many records CUPTI has dropped since the last call.
    pub fn dropped_records(&self) -> usize {
        let mut count = 0;
        // SAFETY: a null context means the global queue.
        unsafe { (self.dropped_records)(null_mut(), 0, &mut count) };
        count
    }

    /// The name of a function of the runtime API or the driver API, which `domain` chooses.
    pub fn call_name(&self, domain: u32, function: u32) -> Option<&'static CStr> {
        let mut name = null();
        // SAFETY: on success the name is a constant of the library, which is never unloaded.
        unsafe {
            let status = (self.callback_name)(domain, function, &mut name);
            if status != CUPTI_SUCCESS || name.is_null() {
                return None;
            }
            Some(CStr::from_ptr(name))
        }
    }

    /// Walks a buffer's records. Only CUPTI knows the records' sizes, so each one ends where the
    /// next begins.
    ///
    /// # Safety
    /// `buffer` must be the valid part of one that CUPTI has completed.
    pub unsafe fn records<'a>(
        &'a self,
        buffer: &'a [u8],
        dropped: &'a AtomicUsize,
    ) -> impl Iterator<Item = CuptiRecord<'a>> {
        let mut record = null();
        let mut next_offset = move || {
            // SAFETY: `record` is null or what the last call gave for this buffer.
            let status = unsafe { (self.next_record)(buffer.as_ptr(), buffer.len(), &mut record) };
            match status {
                CUPTI_SUCCESS => record.addr().checked_sub(buffer.as_ptr().addr()),
                layout::END_OF_BUFFER => None,
                _ => {
                    // How many records follow one that CUPTI cannot walk is not known.
                    dropped.fetch_add(1, Ordering::Relaxed);
                    None
                }
            }
        };

        let mut next_start = next_offset();
        std::iter::from_fn(move || {
            let start = next_start?;
            next_start = next_offset().filter(|&next| next > start);
            let end = next_start.unwrap_or(buffer.len());
            buffer.get(start..end).map(CuptiRecord)
        })
    }

    /// Tells the user why tracing did not start.
    pub fn explain(&self, status: CuptiStatus) -> String {
        match status {
            layout::HAS_SUBSCRIBER => {
                "another profiler holds CUPTI (nsys, ncu, cuda-gdb or torch.profiler). \
                 Run it without that one"
                    .into()
            }
            layout::NEEDS_PRIVILEGES => {
                "CUPTI needs root on this machine, as it does on Jetson".into()
            }
            layout::CMP_CARD => "CUPTI does not support CMP cards".into(),
            _ => format!(
                "{} failed with CUPTI error {status}, as it does when it does not fit the driver. \
                 Name another with --cupti",
                self.path.display()
            ),
        }
    }
}

/// Fails where there are only libraries that are too new, since those do not refuse by themselves.
fn candidates() -> Result<Vec<PathBuf>, String> {
    if let Some(chosen) = env::var_os(wire::CUPTI_VARIABLE) {
        return Ok(vec![chosen.into()]);
    }

    let maps = std::fs::read("/proc/self/maps").unwrap_or_default();
    let loaded = cupti_search::mapped_files(&String::from_utf8_lossy(&maps));
    let newest = env::var(wire::NEWEST_CUPTI_VARIABLE).unwrap_or_default();
    let newest = newest.parse().ok();
    let mut found = cupti_search::candidates(&loaded, |name| env::var_os(name), newest);

    let Some(newest) = newest else {
        return Ok(found);
    };
    let is_usable = |library: &PathBuf| {
        loaded.contains(library) || cupti_search::major_of(library) <= Some(newest)
    };
    if let Some(best) = found.first()
        && !is_usable(best)
    {
        return Err(format!(
            "{} is too new for this driver or GPU, which needs that of CUDA {newest} or older. \
             `gpulanes doctor` says which to install; --cupti names one",
            best.display()
        ));
    }

    found.retain(is_usable);
    Ok(found)
}
