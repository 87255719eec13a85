//! The few C library calls that `std` does not offer.
//!
//! The constants are those of Linux on x86-64 and Arm.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, c_char, c_int, c_long, c_void};
use std::fs::File;
use std::io;
use std::mem::ManuallyDrop;
use std::os::fd::{AsRawFd, FromRawFd, IntoRawFd};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::ptr::{NonNull, null_mut};

const RTLD_LAZY: c_int = 1;
const CLOCK_BOOTTIME: c_int = 7;
const MSG_NOSIGNAL: c_int = 0x4000;
const SIG_SETMASK: c_int = 2;
const AF_UNIX: u16 = 1;
const SOCK_STREAM: c_int = 1;
const SOCK_NONBLOCK: c_int = 0x800;
const SOCK_CLOEXEC: c_int = 0x8_0000;
const PROT_NONE: c_int = 0;
const MAP_PRIVATE: c_int = 2;
/// The C library has had a function for this call only since 2019.
const SYS_GETTID: c_long = if cfg!(target_arch = "x86_64") {
    186
} else {
    178
};

/// A `sigset_t`.
type SignalSet = [u64; 16];
type Handler = extern "C" fn();

/// A `sockaddr_un`.
#[repr(C)]
struct SocketAddress {
    family: u16,
    path: [u8; 108],
}

unsafe extern "C" {
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(library: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlerror() -> *const c_char;
    fn clock_gettime(clock: c_int, time: &mut [c_long; 2]) -> c_int;
    fn syscall(number: c_long, ...) -> c_long;
    fn mmap(
        address: *mut c_void,
        length: usize,
        protection: c_int,
        flags: c_int,
        descriptor: c_int,
        offset: c_long,
    ) -> *mut c_void;
    safe fn socket(family: c_int, kind: c_int, protocol: c_int) -> c_int;
    fn connect(socket: c_int, address: &SocketAddress, length: u32) -> c_int;
    fn send(socket: c_int, bytes: *const c_void, length: usize, flags: c_int) -> isize;
    fn close(descriptor: c_int) -> c_int;
    fn sigfillset(set: &mut SignalSet) -> c_int;
    fn pthread_sigmask(how: c_int, new: &SignalSet, old: Option<&mut SignalSet>) -> c_int;
    pub safe fn atexit(handler: Handler) -> c_int;
    pub safe fn pthread_atfork(
        before: Option<Handler>,
        in_parent: Option<Handler>,
        in_child: Option<Handler>,
    ) -> c_int;
}

/// Nanoseconds of `CLOCK_BOOTTIME`.
#[allow(clippy::unnecessary_cast)]
pub fn now() -> i64 {
    let mut time = [0; 2];
    // SAFETY: two longs are a `timespec`.
    unsafe { clock_gettime(CLOCK_BOOTTIME, &mut time) };

    let [seconds, nanoseconds] = time;
    seconds as i64 * 1_000_000_000 + nanoseconds as i64
}

/// The id that the system, and CUPTI, give the calling thread.
pub fn thread_id() -> u32 {
    // SAFETY: this call has no arguments and cannot fail.
    unsafe { syscall(SYS_GETTID) as u32 }
}

/// Makes the file show in /proc/PID/maps of this process and its forked children.
pub fn map_for_good(path: &Path) -> io::Result<()> {
    let file = File::open(path)?;
    // SAFETY: the system chooses a free address, and nothing can be read or written there.
    unsafe { mmap(null_mut(), 1, PROT_NONE, MAP_PRIVATE, file.as_raw_fd(), 0) };
    Ok(())
}

/// Starts a thread that takes no signals, since those are the traced program's.
///
/// A thread inherits its mask, so the caller's own is filled for a moment and then put back.
pub fn spawn(work: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let mut all = SignalSet::default();
    let mut own = SignalSet::default();
    // SAFETY: both sets are as large as a `sigset_t`.
    unsafe {
        sigfillset(&mut all);
        pthread_sigmask(SIG_SETMASK, &all, Some(&mut own));
    }

    let thread = std::thread::Builder::new()
        .name("gpulanes-agent".into())
        .spawn(work);

    // SAFETY: `own` was filled in above.
    unsafe { pthread_sigmask(SIG_SETMASK, &own, None) };

    // The thread is never joined.
    thread.map(|_handle| ())
}

/// A shared library, which is never unloaded.
pub struct SharedLibrary(NonNull<c_void>);

impl SharedLibrary {
    pub fn open(path: &Path) -> Result<Self, String> {
        let path =
            CString::new(path.as_os_str().as_encoded_bytes()).map_err(|error| error.to_string())?;

        // SAFETY: the path ends in a NUL, and `dlerror` gives null or a string that lasts until the
        // next such call.
        unsafe {
            if let Some(handle) = NonNull::new(dlopen(path.as_ptr(), RTLD_LAZY)) {
                return Ok(Self(handle));
            }

            let error = dlerror();
            if error.is_null() {
                return Err(String::new());
            }
            Err(CStr::from_ptr(error).to_string_lossy().into_owned())
        }
    }

    /// # Safety
    /// `F` must be the pointer type of the function with that name.
    pub unsafe fn function<F: Copy>(&self, name: &CStr) -> Option<F> {
        // SAFETY: the handle is open, and the caller vouches for the type.
        unsafe {
            let address = NonNull::new(dlsym(self.0.as_ptr(), name.as_ptr()))?;
            Some(std::mem::transmute_copy(&address))
        }
    }
}

/// The connection to the recorder.
///
/// A program may close descriptors that it does not know, and get the same number for a file of its
/// own. So every use first checks that the descriptor still is this socket.
#[derive(Clone, Copy)]
pub struct RecorderSocket {
    descriptor: c_int,
    identity: FileIdentity,
}

#[derive(Clone, Copy, PartialEq)]
struct FileIdentity {
    device: u64,
    inode: u64,
}

impl RecorderSocket {
    /// Fails where it would have to wait, as when a stopped recorder's queue is full.
    pub fn connect(path: &Path) -> Option<Self> {
        let descriptor = connect_at_once(path)?.into_raw_fd();
        Some(Self {
            descriptor,
            identity: identity_of(descriptor)?,
        })
    }

    fn is_ours(self) -> bool {
        identity_of(self.descriptor) == Some(self.identity)
    }

    /// Blocks while the recorder is slow. Returns false once it is gone, without raising SIGPIPE.
    pub fn send_all(self, mut bytes: &[u8]) -> bool {
        while !bytes.is_empty() && self.is_ours() {
            // SAFETY: pointer and length are of one slice.
            let outcome = unsafe {
                send(
                    self.descriptor,
                    bytes.as_ptr().cast(),
                    bytes.len(),
                    MSG_NOSIGNAL,
                )
            };

            match usize::try_from(outcome) {
                Ok(sent) => bytes = &bytes[sent..],
                Err(_) if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
                Err(_) => break,
            }
        }
        bytes.is_empty()
    }

    /// Takes no lock and allocates nothing, so a forked child may call it.
    pub fn close(self) {
        if self.is_ours() {
            // SAFETY: nothing else owns the descriptor, and later uses find it no longer ours.
            unsafe { close(self.descriptor) };
        }
    }
}

fn connect_at_once(path: &Path) -> Option<UnixStream> {
    let mut address = SocketAddress {
        family: AF_UNIX,
        path: [0; _],
    };
    let path = path.as_os_str().as_encoded_bytes();
    address.path.get_mut(..path.len())?.copy_from_slice(path);

    let kind = SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC;
    let descriptor = socket(AF_UNIX.into(), kind, 0);
    if descriptor < 0 {
        return None;
    }
    // SAFETY: the descriptor is new, and nothing else owns it.
    let stream = unsafe { UnixStream::from_raw_fd(descriptor) };

    // SAFETY: the length is that of the address.
    let status = unsafe { connect(descriptor, &address, size_of::<SocketAddress>() as u32) };
    if status != 0 {
        return None;
    }

    stream.set_nonblocking(false).ok()?;
    Some(stream)
}

fn identity_of(descriptor: c_int) -> Option<FileIdentity> {
    // SAFETY: the file is only asked for its metadata, and is never closed.
    let file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
    let metadata = file.metadata().ok()?;
    Some(FileIdentity {
        device: metadata.dev(),
        inode: metadata.ino(),
    })
}
