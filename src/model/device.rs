//! What one source knows about a GPU or a process.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::SeenProcess;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GpuInfo {
    /// The number the source uses. Each process may count differently.
    pub index: Option<u32>,
    pub name: Option<String>,
    /// As [`normalize_uuid`] writes it.
    pub uuid: Option<String>,
    /// Where a tool shortens it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub uuid_start: Option<String>,
    pub bus: Option<BusAddress>,
    pub sm_count: Option<u32>,
    /// The compute capability, as major and minor.
    pub capability: Option<(u32, u32)>,
    /// Its number among the MIG instances of its card.
    pub instance: Option<u32>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_simulated: bool,
}

impl GpuInfo {
    /// Such as `2g.12gb`. Only the name shows that a device is a MIG instance.
    pub fn mig_profile(&self) -> Option<&str> {
        self.name
            .as_deref()?
            .split_once(" MIG ")
            .map(|(_, profile)| profile)
    }

    /// What the vendor calls its multiprocessors.
    pub fn sm_noun(&self) -> &'static str {
        if self
            .name
            .as_deref()
            .is_some_and(|name| name.starts_with("AMD"))
        {
            "CUs"
        } else {
            "SMs"
        }
    }

    /// Takes over whatever `other` knows and this does not.
    pub fn complete_from(&mut self, other: &Self) {
        self.index = self.index.or(other.index);
        self.name = self.name.take().or_else(|| other.name.clone());
        self.uuid = self.uuid.take().or_else(|| other.uuid.clone());
        self.uuid_start = self.uuid_start.take().or_else(|| other.uuid_start.clone());
        self.bus = self.bus.or(other.bus);
        self.sm_count = self.sm_count.or(other.sm_count);
        self.capability = self.capability.or(other.capability);
        self.instance = self.instance.or(other.instance);
    }
}

/// Writes any spelling of a UUID as lower-case `8-4-4-4-12`. All zeros identifies nothing.
pub fn normalize_uuid(text: &str) -> Option<String> {
    let text = text
        .trim()
        .trim_start_matches("GPU-")
        .trim_start_matches("MIG-")
        .to_ascii_lowercase();
    // MPS logs print four words and drop their leading zeros.
    let hex: String = text
        .split('-')
        .map(|part| {
            part.strip_prefix("0x")
                .map_or(part.to_owned(), |w| format!("{w:0>8}"))
        })
        .collect();
    let is_valid = hex.len() == 32
        && hex.bytes().all(|b| b.is_ascii_hexdigit())
        && hex.bytes().any(|b| b != b'0');
    is_valid.then(|| {
        format!(
            "{}-{}-{}-{}-{}",
            &hex[..8],
            &hex[8..12],
            &hex[12..16],
            &hex[16..20],
            &hex[20..]
        )
    })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BusAddress {
    pub bus: u32,
    /// Absent where a log gives the bus alone.
    pub domain_and_device: Option<(u32, u32)>,
}

impl BusAddress {
    /// Reads `00000000:C7:00.0` or `0xC7`.
    pub fn parse(text: &str) -> Option<Self> {
        let hex = |part: &str| u32::from_str_radix(part.trim_start_matches("0x"), 16).ok();
        match text.trim().split([':', '.']).collect::<Vec<_>>()[..] {
            [bus] => Some(Self {
                bus: hex(bus)?,
                domain_and_device: None,
            }),
            [domain, bus, device, ..] => Some(Self {
                bus: hex(bus)?,
                domain_and_device: Some((hex(domain)?, hex(device)?)),
            }),
            _ => None,
        }
    }

    pub fn agrees_with(self, other: Self) -> bool {
        self.bus == other.bus
            && self
                .domain_and_device
                .zip(other.domain_and_device)
                .is_none_or(|(a, b)| a == b)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProcessInfo {
    pub pid: Option<u32>,
    pub name: Option<String>,
    pub rank: Option<u32>,
    /// Stands for several processes that the file does not tell apart.
    pub is_mixed: bool,
    /// Present in a recording or a monitor's log.
    pub seen: Option<SeenProcess>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub thread_names: BTreeMap<i64, String>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_uuid_agree() {
        let plain = Some("0a1b2c3d-0000-0fff-8000-123456789abc".to_owned());
        assert_eq!(
            normalize_uuid("GPU-0A1B2C3D-0000-0FFF-8000-123456789ABC"),
            plain
        );
        assert_eq!(
            normalize_uuid("0xa1b2c3d-0xfff-0x80001234-0x56789abc"),
            plain
        );
        assert_eq!(normalize_uuid("00000000-0000-0000-0000-000000000000"), None);
    }
}
