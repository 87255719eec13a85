//! What an agent sends the recorder. Both come from one binary and run on one host, so this needs no version.
//!
//! A message is a tag byte, a `u32` length and a payload.

use std::io::{self, Read};

pub const SOCKET_VARIABLE: &str = "GPULANES_AGENT_SOCKET";
pub const CUPTI_VARIABLE: &str = "GPULANES_AGENT_CUPTI";
/// The newest major CUDA version that the driver runs.
pub const DRIVER_VARIABLE: &str = "GPULANES_AGENT_DRIVER";
/// Holds `calls`, `nvtx`, both or neither.
pub const EXTRAS_VARIABLE: &str = "GPULANES_AGENT_EXTRAS";

/// The only variables that are ever read from a process. Others may hold secrets.
pub const MPS_VARIABLES: [&str; 5] = [
    "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE",
    "CUDA_MPS_CLIENT_PRIORITY",
    "CUDA_MPS_PINNED_DEVICE_MEM_LIMIT",
    "CUDA_MPS_SM_PARTITION",
    "CUDA_MPS_PIPE_DIRECTORY",
];
/// The first that is set counts.
pub const RANK_VARIABLES: [&str; 5] = [
    "RANK",
    "OMPI_COMM_WORLD_RANK",
    "PMIX_RANK",
    "PMI_RANK",
    "SLURM_PROCID",
];

/// Entries with the process's `stat`, `cmdline` and environment, each as /proc gives it.
pub const HELLO: u8 = 1;
/// Entries with records, labelled with the number of their name, and with those names, labelled [`NAME`].
pub const BATCH: u8 = 2;
/// A [`Progress`].
pub const PROGRESS: u8 = 3;
/// Why there will be no kernels, as text.
pub const REFUSAL: u8 = 4;
/// Everything has been sent.
pub const GOODBYE: u8 = 5;

pub const NAME: u32 = u32::MAX;
pub const UNNAMED: u32 = u32::MAX - 1;
const HEADER_BYTES: usize = 5;
const LONGEST_PAYLOAD: u32 = 256 << 20;

pub struct Message(Vec<u8>);

impl Message {
    pub fn new(tag: u8, payload: &[u8]) -> Self {
        Self([&[tag, 0, 0, 0, 0], payload].concat())
    }

    /// Returns false where memory has run out, which must not abort the traced program.
    pub fn reserve(&mut self, bytes: usize) -> bool {
        self.0.try_reserve(bytes).is_ok()
    }

    pub fn add_entry(&mut self, label: u32, bytes: &[u8]) -> bool {
        let has_room = self.reserve(8 + bytes.len());
        if has_room {
            self.0.extend(label.to_ne_bytes());
            self.0.extend((bytes.len() as u32).to_ne_bytes());
            self.0.extend(bytes);
        }
        has_room
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        let length = (self.0.len() - HEADER_BYTES) as u32;
        self.0[1..HEADER_BYTES].copy_from_slice(&length.to_ne_bytes());
        self.0
    }
}

/// The next tag and payload.
pub fn receive(stream: &mut impl Read) -> io::Result<(u8, Vec<u8>)> {
    let mut header = [0; HEADER_BYTES];
    stream.read_exact(&mut header)?;
    let [tag, length @ ..] = header;
    let length = Some(u32::from_ne_bytes(length)).filter(|&length| length <= LONGEST_PAYLOAD);
    let mut payload = vec![0; length.ok_or(io::ErrorKind::InvalidData)? as usize];
    stream.read_exact(&mut payload)?;
    Ok((tag, payload))
}

pub fn entries(mut payload: &[u8]) -> impl Iterator<Item = (u32, &[u8])> {
    std::iter::from_fn(move || {
        let mut number = || Some(u32::from_ne_bytes(payload.split_off(..4)?.try_into().ok()?));
        let (label, length) = (number()?, number()?);
        Some((label, payload.split_off(..length as usize)?))
    })
}

/// Times are nanoseconds of `CLOCK_BOOTTIME`, which no one sets.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    pub now: i64,
    /// What CUPTI's clock showed then, and how far that may be off.
    pub cupti_now: i64,
    pub cupti_error: i64,
    /// All that was launched before this has been sent or counted as dropped.
    pub complete_until: i64,
    /// Since the last such message.
    pub dropped: i64,
}

impl Progress {
    pub fn message(self) -> Message {
        let fields = [
            self.now,
            self.cupti_now,
            self.cupti_error,
            self.complete_until,
            self.dropped,
        ];
        Message::new(PROGRESS, fields.map(i64::to_ne_bytes).as_flattened())
    }

    pub fn parse(payload: &[u8]) -> Option<Self> {
        let fields: [[u8; 8]; 5] = payload.as_chunks().0.try_into().ok()?;
        let [now, cupti_now, cupti_error, complete_until, dropped] = fields.map(i64::from_ne_bytes);
        Some(Self {
            now,
            cupti_now,
            cupti_error,
            complete_until,
            dropped,
        })
    }
}
