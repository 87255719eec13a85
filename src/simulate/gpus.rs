//! The GPUs that a scenario can name, with figures from their data sheets.

pub struct Preset {
    /// What a scenario calls it.
    pub key: &'static str,
    pub name: &'static str,
    pub sms: u32,
    pub capability: (u32, u32),
    /// In GB/s, which is bytes per nanosecond.
    pub bandwidth: f64,
    pub memory_gib: f64,
    pub watts: f64,
    /// Static partitions are made of chunks of this many SMs, where the GPU has them.
    pub chunk: Option<u32>,
    /// The SMs of a MIG instance of each of [`MIG_SIZES`], where the GPU has MIG.
    pub mig_sms: Option<[u32; 5]>,
    /// Built-in workloads get this many times fewer blocks.
    pub shrink: u32,
}

/// The slices of a GPU that a MIG instance takes.
#[derive(Clone, Copy)]
pub struct MigSize {
    pub compute: u32,
    pub memory: u32,
}

impl MigSize {
    pub const WHOLE: Self = Self::new(7, 8);

    const fn new(compute: u32, memory: u32) -> Self {
        Self { compute, memory }
    }
}

pub const MIG_SIZES: [MigSize; 5] = [
    MigSize::new(1, 1),
    MigSize::new(2, 2),
    MigSize::new(3, 4),
    MigSize::new(4, 4),
    MigSize::WHOLE,
];

pub static GPUS: [Preset; 7] = [
    Preset {
        key: "v100",
        name: "V100",
        sms: 80,
        capability: (7, 0),
        bandwidth: 900.0,
        memory_gib: 32.0,
        watts: 300.0,
        chunk: None,
        mig_sms: None,
        shrink: 1,
    },
    Preset {
        key: "a100",
        name: "A100",
        sms: 108,
        capability: (8, 0),
        bandwidth: 2_039.0,
        memory_gib: 80.0,
        watts: 400.0,
        chunk: Some(4),
        mig_sms: Some([14, 28, 42, 56, 98]),
        shrink: 1,
    },
    Preset {
        key: "a10g",
        name: "A10G",
        sms: 80,
        capability: (8, 6),
        bandwidth: 600.0,
        memory_gib: 24.0,
        watts: 300.0,
        chunk: Some(4),
        mig_sms: None,
        shrink: 1,
    },
    Preset {
        key: "a5000",
        name: "RTX A5000",
        sms: 64,
        capability: (8, 6),
        bandwidth: 768.0,
        memory_gib: 24.0,
        watts: 230.0,
        chunk: Some(4),
        mig_sms: None,
        shrink: 1,
    },
    Preset {
        key: "rtx4090",
        name: "RTX 4090",
        sms: 128,
        capability: (8, 9),
        bandwidth: 1_008.0,
        memory_gib: 24.0,
        watts: 450.0,
        chunk: Some(4),
        mig_sms: None,
        shrink: 1,
    },
    Preset {
        key: "h100",
        name: "H100",
        sms: 132,
        capability: (9, 0),
        bandwidth: 3_350.0,
        memory_gib: 80.0,
        watts: 700.0,
        chunk: Some(8),
        mig_sms: Some([16, 32, 60, 64, 132]),
        shrink: 1,
    },
    Preset {
        key: "toy",
        name: "Toy",
        sms: 8,
        capability: (8, 0),
        bandwidth: 150.0,
        memory_gib: 8.0,
        watts: 30.0,
        chunk: Some(1),
        mig_sms: Some([1, 2, 3, 4, 7]),
        shrink: 14,
    },
];

/// The keys of the chosen GPUs, as a list for a message.
pub fn gpu_keys(is_chosen: impl Fn(&Preset) -> bool) -> String {
    let chosen = GPUS.iter().filter(|gpu| is_chosen(gpu));
    let keys: Vec<&str> = chosen.map(|gpu| gpu.key).collect();
    keys.join(", ")
}
