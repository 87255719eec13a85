//! The functions that the agent puts in NVTX's tables, which the traced program then calls.
//!
//! NVTX is a header, so each library of a program has tables of its own. They are not handed to
//! CUPTI: that would hang forked children on its locks, lose the default domain, and keep every
//! name for good.

#![allow(unsafe_code)]

use std::borrow::Cow;
use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::hash::{DefaultHasher, Hasher};
use std::ptr::{null_mut, with_exposed_provenance};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::guard::guarded;
use super::ranges::{self, DEFAULT_DOMAIN, Domain};
use super::wire::{LONGEST_NAME, RangeId, RangeName};

/// The export table that gives the tables of functions.
const CALLBACKS_EXPORT: u32 = 1;
const CORE_MODULE: c_int = 1;
const DOMAIN_MODULE: c_int = 5;

// How an event gives its name.
const NARROW_NAME: i32 = 1;
const WIDE_NAME: i32 = 2;
const REGISTERED_NAME: i32 = 3;

/// How much memory registered names may take. Python registers every name that it is given.
const MOST_KEPT_BYTES: usize = 1 << 20;
/// About what the allocator needs for a kept name, besides its text.
const BYTES_AROUND_KEPT_NAME: usize = 64;

pub type GetExportTable = unsafe extern "C" fn(u32) -> *const CallbacksExport;
/// The places in which NVTX looks for each function of a module.
type Slots = *mut *mut *const c_void;

#[repr(C)]
pub struct CallbacksExport {
    size: usize,
    get_slots: unsafe extern "C" fn(c_int, &mut Slots, &mut c_uint) -> c_int,
}

/// An `nvtxEventAttributes_t`.
#[repr(C)]
struct Attributes {
    version: u16,
    size: u16,
    category_colour_and_payload: [u32; 7],
    name_kind: i32,
    name: *const c_void,
}

/// A `wchar_t`, as Linux has it.
type WideChar = u32;

/// Returns whether NVTX took the core functions. Its first version has no domains.
///
/// # Safety
/// The argument must be NVTX's.
pub unsafe fn fill_tables(get_export_table: GetExportTable) -> bool {
    // SAFETY: NVTX gives null or a table that lasts as long as its library.
    let Some(export) = (unsafe { get_export_table(CALLBACKS_EXPORT).as_ref() }) else {
        return false;
    };

    // The numbers are those of `NvtxCallbackIdCore` and `NvtxCallbackIdCore2`.
    let core_functions = [
        (1, mark::<*const Attributes> as *const c_void),
        (2, mark::<*const c_char> as _),
        (3, mark::<*const WideChar> as _),
        (4, start::<*const Attributes> as _),
        (5, start::<*const c_char> as _),
        (6, start::<*const WideChar> as _),
        (7, end as _),
        (8, push::<*const Attributes> as _),
        (9, push::<*const c_char> as _),
        (10, push::<*const WideChar> as _),
        (11, pop as _),
    ];
    let domain_functions = [
        (1, mark_in_domain as *const c_void),
        (2, start_in_domain as _),
        (3, end_in_domain as _),
        (4, push_in_domain as _),
        (5, pop_in_domain as _),
        (10, register::<*const c_char> as _),
        (11, register::<*const WideChar> as _),
        (12, create_domain::<*const c_char> as _),
        (13, create_domain::<*const WideChar> as _),
    ];

    // SAFETY: each function has the type that nvtxTypes.h gives for its number.
    unsafe {
        fill_module(export, DOMAIN_MODULE, &domain_functions);
        fill_module(export, CORE_MODULE, &core_functions)
    }
}

/// # Safety
/// Each function must have the type of its slot.
unsafe fn fill_module(
    export: &CallbacksExport,
    module: c_int,
    functions: &[(usize, *const c_void)],
) -> bool {
    let mut slots: Slots = null_mut();
    let mut slot_count = 0;
    // SAFETY: the call writes to its two references.
    let has_module = unsafe { (export.get_slots)(module, &mut slots, &mut slot_count) } != 0;
    if !has_module || slots.is_null() {
        return false;
    }

    // SAFETY: NVTX has just given the table and its length.
    let slots = unsafe { std::slice::from_raw_parts(slots, slot_count as usize) };
    for &(number, function) in functions {
        if let Some(&slot) = slots.get(number)
            && !slot.is_null()
        {
            // SAFETY: a slot points to one of NVTX's variables, which waits for this value.
            unsafe { *slot = function };
        }
    }
    true
}

/// One of the ways in which NVTX's functions take a name.
trait NameArgument: Copy {
    /// # Safety
    /// The argument must be null, or valid as NVTX asks of its callers.
    unsafe fn read_name<'a>(self) -> RangeName<'a>;
}

impl NameArgument for *const c_char {
    unsafe fn read_name<'a>(self) -> RangeName<'a> {
        if self.is_null() {
            return RangeName::NONE;
        }

        // SAFETY: the caller vouches for a C string.
        let text = unsafe { CStr::from_ptr(self) }.to_bytes();
        RangeName::Text(Cow::Borrowed(&text[..text.len().min(LONGEST_NAME)]))
    }
}

impl NameArgument for *const WideChar {
    unsafe fn read_name<'a>(self) -> RangeName<'a> {
        if self.is_null() {
            return RangeName::NONE;
        }

        let mut text = String::new();
        for index in 0..LONGEST_NAME {
            // SAFETY: the caller vouches for a string, and the loop ends at its NUL.
            let code = unsafe { *self.add(index) };
            if code == 0 {
                break;
            }
            text.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
        }
        RangeName::Text(Cow::Owned(text.into_bytes()))
    }
}

impl NameArgument for *const Attributes {
    unsafe fn read_name<'a>(self) -> RangeName<'a> {
        // SAFETY: every version of the struct begins with its version and its size.
        if self.is_null() || usize::from(unsafe { (*self).size }) < size_of::<Attributes>() {
            return RangeName::NONE;
        }

        // SAFETY: the struct is whole, and its kind says what its name is.
        unsafe {
            let name = (*self).name;
            match (*self).name_kind {
                NARROW_NAME => name.cast::<c_char>().read_name(),
                WIDE_NAME => name.cast::<WideChar>().read_name(),
                REGISTERED_NAME => NameHandle(name.addr()).read_name(),
                _ => RangeName::NONE,
            }
        }
    }
}

/// What the program gets for a name that it registers.
///
/// An even one is the address of the name, which is kept, so that it also holds in a forked child.
/// Once too many are kept, names go to the recorder, and an odd handle holds their number.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
struct NameHandle(usize);

impl NameHandle {
    fn new(text: &[u8]) -> Self {
        static KEPT_BYTES: AtomicUsize = AtomicUsize::new(0);

        if KEPT_BYTES.load(Ordering::Relaxed) > MOST_KEPT_BYTES {
            let number = ranges::send_name(text) as usize;
            return Self(2 * number + 1);
        }

        KEPT_BYTES.fetch_add(BYTES_AROUND_KEPT_NAME + text.len(), Ordering::Relaxed);
        let kept: *const Vec<u8> = Box::leak(Box::new(text.to_vec()));
        Self(kept.expose_provenance())
    }
}

impl NameArgument for NameHandle {
    unsafe fn read_name<'a>(self) -> RangeName<'a> {
        if self.0 % 2 == 1 {
            return RangeName::Number((self.0 / 2) as u64);
        }

        // SAFETY: an even handle is null or from `new`, whose names are never freed.
        match unsafe { with_exposed_provenance::<Vec<u8>>(self.0).as_ref() } {
            Some(text) => RangeName::Text(Cow::Borrowed(text)),
            None => RangeName::NONE,
        }
    }
}

// The program calls the functions from here on, and so vouches for their arguments.

unsafe extern "C" fn mark<N: NameArgument>(name: N) {
    // SAFETY: the name is the program's.
    guarded(|| ranges::mark(unsafe { name.read_name() }));
}

unsafe extern "C" fn start<N: NameArgument>(name: N) -> RangeId {
    // SAFETY: the name is the program's.
    guarded(|| ranges::start(unsafe { name.read_name() }))
}

extern "C" fn end(id: RangeId) {
    guarded(|| ranges::end(id));
}

unsafe extern "C" fn push<N: NameArgument>(name: N) -> c_int {
    // SAFETY: the name is the program's.
    guarded(|| ranges::push(DEFAULT_DOMAIN, unsafe { name.read_name() }))
}

extern "C" fn pop() -> c_int {
    pop_in_domain(DEFAULT_DOMAIN)
}

unsafe extern "C" fn mark_in_domain(_: Domain, attributes: *const Attributes) {
    // SAFETY: the attributes are the program's.
    unsafe { mark(attributes) }
}

unsafe extern "C" fn start_in_domain(_: Domain, attributes: *const Attributes) -> RangeId {
    // SAFETY: the attributes are the program's.
    unsafe { start(attributes) }
}

extern "C" fn end_in_domain(_: Domain, id: RangeId) {
    end(id);
}

unsafe extern "C" fn push_in_domain(domain: Domain, attributes: *const Attributes) -> c_int {
    // SAFETY: the attributes are the program's.
    guarded(|| ranges::push(domain, unsafe { attributes.read_name() }))
}

extern "C" fn pop_in_domain(domain: Domain) -> c_int {
    guarded(|| ranges::pop(domain))
}

unsafe extern "C" fn register<N: NameArgument>(_: Domain, name: N) -> NameHandle {
    // SAFETY: the name is the program's.
    guarded(|| NameHandle::new(unsafe { name.read_name() }.text()))
}

/// A domain only needs telling from others, so its handle is a hash of its name.
unsafe extern "C" fn create_domain<N: NameArgument>(name: N) -> Domain {
    guarded(|| {
        let mut hasher = DefaultHasher::new();
        // SAFETY: the name is the program's.
        hasher.write(unsafe { name.read_name() }.text());
        (hasher.finish() as Domain).max(DEFAULT_DOMAIN + 1)
    })
}
