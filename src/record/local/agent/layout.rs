//! Where the fields lie in CUPTI's activity records, and the values of its constants.
//!
//! The offsets hold from CUDA 11.7 to 13.x, wherever the field exists. A record that lacks a field
//! ends before it. Each stands beside its name in CUPTI's headers, so that a test can check every
//! one against the real headers.

/// Defines a module for each kind of record, with its `KIND` and the byte offset of each field.
///
/// ```text
/// module: "struct in the header", "kind in the header" = kind {
///     CONSTANT: "field in the header" @ offset,
/// }
/// ```
macro_rules! records {
    ($(
        $module:ident: $record:literal, $header_kind:literal = $kind:literal {
            $($name:ident: $field:literal @ $offset:literal,)*
        }
    )*) => {
        $(pub mod $module {
            pub const KIND: u32 = $kind;
            $(pub const $name: usize = $offset;)*
        })*

        /// Each record's struct less its version, its kind's name and number, and its fields.
        #[cfg(test)]
        pub const ALL: &[(&str, &str, u32, &[(&str, usize)])] = &[
            $(($record, $header_kind, $kind, &[$(($field, $offset)),*])),*
        ];
    };
}

records! {
    kernel: "Kernel", "CONCURRENT_KERNEL" = 10 {
        REGISTERS: "registersPerThread" @ 6,
        START: "start" @ 16,
        END: "end" @ 24,
        DEVICE: "deviceId" @ 40,
        CONTEXT: "contextId" @ 44,
        STREAM: "streamId" @ 48,
        GRID_X: "gridX" @ 52,
        GRID_Y: "gridY" @ 56,
        GRID_Z: "gridZ" @ 60,
        BLOCK_X: "blockX" @ 64,
        BLOCK_Y: "blockY" @ 68,
        BLOCK_Z: "blockZ" @ 72,
        STATIC_SHARED: "staticSharedMemory" @ 76,
        DYNAMIC_SHARED: "dynamicSharedMemory" @ 80,
        CORRELATION: "correlationId" @ 92,
        NAME: "name" @ 104,
        PRIORITY: "priority" @ 216,
    }

    copy: "Memcpy", "MEMCPY" = 1 {
        DIRECTION: "copyKind" @ 4,
        SOURCE_MEMORY: "srcKind" @ 5,
        DESTINATION_MEMORY: "dstKind" @ 6,
        BYTES: "bytes" @ 8,
        START: "start" @ 16,
        END: "end" @ 24,
        DEVICE: "deviceId" @ 32,
        CONTEXT: "contextId" @ 36,
        STREAM: "streamId" @ 40,
        CORRELATION: "correlationId" @ 44,
    }

    memset: "Memset", "MEMSET" = 2 {
        BYTES: "bytes" @ 8,
        START: "start" @ 16,
        END: "end" @ 24,
        DEVICE: "deviceId" @ 32,
        CONTEXT: "contextId" @ 36,
        STREAM: "streamId" @ 40,
        CORRELATION: "correlationId" @ 44,
    }

    peer_copy: "MemcpyPtoP", "MEMCPY2" = 22 {
        DIRECTION: "copyKind" @ 4,
        SOURCE_MEMORY: "srcKind" @ 5,
        DESTINATION_MEMORY: "dstKind" @ 6,
        BYTES: "bytes" @ 8,
        START: "start" @ 16,
        END: "end" @ 24,
        DEVICE: "deviceId" @ 32,
        CONTEXT: "contextId" @ 36,
        STREAM: "streamId" @ 40,
        CORRELATION: "correlationId" @ 60,
    }

    runtime_call: "API", "RUNTIME" = 5 {
        FUNCTION: "cbid" @ 4,
        START: "start" @ 8,
        END: "end" @ 16,
        THREAD: "threadId" @ 28,
        CORRELATION: "correlationId" @ 32,
    }

    // Its fields lie where those of `runtime_call` do.
    driver_call: "API", "DRIVER" = 4 {}

    device: "Device", "DEVICE" = 8 {
        SM_COUNT: "numMultiprocessors" @ 44,
        MAJOR: "computeCapabilityMajor" @ 104,
        MINOR: "computeCapabilityMinor" @ 108,
        ID: "id" @ 112,
        UUID: "uuid" @ 120,
        NAME: "name" @ 136,
        IS_VISIBLE: "isCudaVisible" @ 144,
        IS_MIG: "isMigEnabled" @ 145,
        MIG_UUID: "migUuid" @ 160,
    }

    context: "Context", "CONTEXT" = 9 {
        ID: "contextId" @ 4,
        DEVICE: "deviceId" @ 8,
        API: "computeApiKind" @ 12,
        IS_GREEN: "isGreenContext" @ 20,
        SM_COUNT: "numMultiprocessors" @ 22,
    }

    switch: "ComputeEngineCtxSwitch", "COMPUTE_ENGINE_CTX_SWITCH" = 57 {
        CONTEXT: "contextId" @ 4,
        TIME: "timestamp" @ 8,
        OPERATION: "operationType" @ 16,
    }

    green_context: "GreenContext", "GREEN_CONTEXT" = 59 {
        ID: "contextId" @ 4,
        DEVICE: "deviceId" @ 12,
        SM_COUNT: "numMultiprocessors" @ 20,
    }
}

/// Defines constants, each written as `CONSTANT: "name in the header" = value`.
macro_rules! values {
    ($($name:ident: $header_name:literal = $value:literal),*) => {
        $(pub const $name: u32 = $value;)*

        #[cfg(test)]
        pub const VALUES: &[(&str, u32)] = &[$(($header_name, $value)),*];
    };
}

values! {
    API_CUDA: "CUPTI_ACTIVITY_COMPUTE_API_CUDA" = 1,
    API_MPS: "CUPTI_ACTIVITY_COMPUTE_API_CUDA_MPS" = 2,
    SWITCH_START: "CUPTI_COMPUTE_ENGINE_CTX_SWITCH_OPERATION_START" = 1,
    SWITCH_END: "CUPTI_COMPUTE_ENGINE_CTX_SWITCH_OPERATION_END" = 2,
    DRIVER_DOMAIN: "CUPTI_CB_DOMAIN_DRIVER_API" = 1,
    RUNTIME_DOMAIN: "CUPTI_CB_DOMAIN_RUNTIME_API" = 2,
    SYSTEM_THREAD_IDS: "CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM" = 1,
    FORCED_FLUSH: "CUPTI_ACTIVITY_FLAG_FLUSH_FORCED" = 1,
    END_OF_BUFFER: "CUPTI_ERROR_MAX_LIMIT_REACHED" = 12,
    NEEDS_PRIVILEGES: "CUPTI_ERROR_INSUFFICIENT_PRIVILEGES" = 35,
    HAS_SUBSCRIBER: "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED" = 39,
    CMP_CARD: "CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED" = 42
}

/// One record's bytes. A field past its end is `None`.
#[derive(Clone, Copy)]
pub struct CuptiRecord<'a>(pub &'a [u8]);

impl CuptiRecord<'_> {
    pub fn bytes<const N: usize>(self, offset: usize) -> Option<[u8; N]> {
        self.0.get(offset..)?.first_chunk().copied()
    }

    pub fn kind(self) -> Option<u32> {
        self.u32(0)
    }

    pub fn u8(self, offset: usize) -> Option<u8> {
        self.0.get(offset).copied()
    }

    /// Whether the one-byte flag at `offset` is there and is on.
    pub fn is_set(self, offset: usize) -> bool {
        self.u8(offset) == Some(1)
    }

    pub fn u16(self, offset: usize) -> Option<u16> {
        self.bytes(offset).map(u16::from_ne_bytes)
    }

    pub fn u32(self, offset: usize) -> Option<u32> {
        self.bytes(offset).map(u32::from_ne_bytes)
    }

    pub fn u64(self, offset: usize) -> Option<u64> {
        self.bytes(offset).map(u64::from_ne_bytes)
    }
}
