//! Unpacks a compressed frame, and refuses one that would take far more memory than a real one.

use prost::bytes::Bytes;
use prost::encoding::{DecodeContext, decode_key, skip_field};

use super::fault::{LayoutFault, ReportFault, require};

/// A record that differs from the others takes over a byte when packed. Repeats take far less, but
/// as much memory, so a frame may have only this many more records than packed bytes.
const MOST_REPEATED_RECORDS: usize = 1 << 16;

/// An LZ4 block that holds one plain frame.
pub struct PackedFrame {
    pub bytes: Bytes,
    pub unpacked_size: u64,
}

impl PackedFrame {
    /// Gives the frame's message.
    pub fn unpack(&self) -> Result<Bytes, ReportFault> {
        let mut buffer = vec![0; self.unpacked_size as usize];
        let written = lz4_flex::block::decompress_into(&self.bytes, &mut buffer);
        let is_filled = written.is_ok_and(|size| size == buffer.len());
        require(is_filled, LayoutFault::WrongBlockSize)?;

        let mut frame = Bytes::from(buffer);
        let message_size = prost::decode_length_delimiter(&mut frame)?;
        require(message_size == frame.len(), LayoutFault::BlockNotOneFrame)?;

        let most_records = self.bytes.len() + MOST_REPEATED_RECORDS;
        require(
            field_count(&frame)? <= most_records,
            LayoutFault::BlockTooDense,
        )?;
        Ok(frame)
    }
}

/// Counts a message's fields, with the unknown ones that decoding passes over.
pub fn field_count(mut message: &[u8]) -> Result<usize, ReportFault> {
    let mut count = 0;
    while !message.is_empty() {
        let (number, wire_type) = decode_key(&mut message)?;
        skip_field(wire_type, number, &mut message, DecodeContext::default())?;
        count += 1;
    }
    Ok(count)
}
