//! Serialises a long list of numbers as the bytes that it has in memory, which takes no time.
//!
//! That suits only a reader that is this same program, as a browser's worker is. No file holds
//! such bytes.

use bytemuck::Pod;
use serde::{Deserialize, Deserializer, Serializer};

pub fn serialize<T: Pod, S: Serializer>(list: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(list))
}

pub fn deserialize<'de, T: Pod, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<T>, D::Error> {
    let bytes = <&[u8]>::deserialize(deserializer)?;
    Ok(bytemuck::pod_collect_to_vec(bytes))
}
