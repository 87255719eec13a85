//! The keys that nearly every event of PyTorch's profiler has. Written out, they would be most of the
//! bytes that a load has to copy and pack, so each is kept as one byte.

/// Files store the positions, so keys are only ever added at the end.
const COMMON_KEYS: [&str; 16] = [
    "External id",
    "cbid",
    "queued",
    "Ev Idx",
    "Record function id",
    "Sequence number",
    "Fwd thread id",
    "Input Dims",
    "Input type",
    "Input Strides",
    "Concrete Inputs",
    "blocks per SM",
    "warps per SM",
    "est. achieved occupancy %",
    "Python id",
    "Python parent id",
];

/// No text is a single byte from this one up, so a code is never taken for a key.
const FIRST_CODE: u8 = 0x80;

#[derive(Clone, Copy)]
pub struct CommonKey {
    pub(super) code: u8,
}

impl CommonKey {
    #[inline(always)]
    pub fn of(key: &[u8]) -> Option<Self> {
        let position = COMMON_KEYS
            .iter()
            .position(|common| common.as_bytes() == key)?;
        Some(Self {
            code: FIRST_CODE + position as u8,
        })
    }
}

/// The key that a code stands for. Any other key is given back as it is.
pub fn spelled_out(stored: &[u8]) -> &[u8] {
    if let &[code @ FIRST_CODE..=u8::MAX] = stored
        && let Some(key) = COMMON_KEYS.get(usize::from(code - FIRST_CODE))
    {
        return key.as_bytes();
    }
    stored
}
