//! Recognises a Perfetto trace, and walks its packets. A packet may hold more, compressed.

use std::io::{BufReader, Read};

use flate2::bufread::ZlibDecoder;
use prost::Message;

use super::messages::Packet;
use super::trace::Trace;
use crate::import::decode_budget::{DecodeBudget, EVENT_BYTES, Growth};
use crate::import::error::Cause;
use crate::import::final_checks::{check_limits, finish_source};
use crate::import::format::{BinaryFormat, FileContents, ReadContext, builder_for};
use crate::import::input::Input;
use crate::import::progress::FileProgress;
use crate::import::protobuf::{Field, FieldStream};
use crate::import::protobuf_warning::ProtobufWarning;
use crate::model::WarningKind;

pub const FORMAT: BinaryFormat = BinaryFormat { recognise, read };

/// The only field of the file itself.
const PACKET_FIELD: u64 = 1;

/// Perfetto itself writes no longer packet.
const LONGEST_PACKET: u64 = 256 << 20;

/// The largest field is an annotation, in a list with room for more.
const GROWTH: Growth = Growth {
    most_ratio: 200,
    field_bytes: 512,
};

/// The file starts with packets, and one of them has something that only a trace would have.
fn recognise(head: &[u8]) -> bool {
    let mut fields = FieldStream::new(head, LONGEST_PACKET);
    while let Ok(Some(field)) = fields.next_field() {
        // Text that starts with a line feed can be valid protobuf by chance.
        let is_binary = field
            .bytes
            .iter()
            .any(|byte| !byte.is_ascii_graphic() && !byte.is_ascii_whitespace());

        if field.number != PACKET_FIELD {
            return false;
        }
        let Ok(packet) = Packet::decode(field.bytes) else {
            return false;
        };

        let has_sign = packet.track_descriptor.is_some()
            || packet.track_event.is_some()
            || packet.clock_snapshot.is_some()
            || packet.render_stage.is_some()
            || packet.deflated_packets.is_some()
            || packet.zstd_packets.is_some()
            || packet.sequence_id != 0;
        if has_sign && is_binary {
            return true;
        }
    }
    false
}

fn read(input: &mut Input, _: ReadContext) -> Result<FileContents, Cause> {
    let budget = DecodeBudget::new(GROWTH, input.progress());
    let mut reader = PacketReader {
        trace: Trace::new(builder_for(input, "perfetto"), budget),
        progress: input.progress().clone(),
    };

    let mut fields = FieldStream::new(BufReader::new(&mut *input), LONGEST_PACKET);
    while let Some(field) = fields.next_field()? {
        reader.read_packet(field)?;
    }
    if let Some(early_end) = fields.early_end("packet") {
        reader.trace.note_loss(early_end);
    }

    let builder = reader.trace.finish();
    let is_whole = !builder.source.warnings.has(WarningKind::Truncated);
    match finish_source(builder, input) {
        Err(Cause::NoRecords) if is_whole => Err(Cause::Unsupported {
            what: "a Perfetto trace without track events",
            remedy: "Record one with `rocprofv3 --kernel-trace -- PROGRAM` or PyTorch's profiler, or with \
                Perfetto's `track_event` data source",
        }),
        outcome => Ok(outcome?.into()),
    }
}

struct PacketReader {
    trace: Trace,
    progress: FileProgress,
}

impl PacketReader {
    fn read_packet(&mut self, field: Field) -> Result<(), Cause> {
        self.trace.budget.note_read(&field);

        let offset = field.offset;
        let Some(packet) = self.decode(field, offset)? else {
            return Ok(());
        };

        if let Some(packed) = &packet.deflated_packets {
            self.read_packed(ZlibDecoder::new(&packed[..]), offset)
        } else if let Some(packed) = &packet.zstd_packets {
            self.read_packed(zstd::Decoder::with_buffer(&packed[..])?, offset)
        } else {
            self.trace.add(packet)?;
            check_limits(&self.trace.builder)
        }
    }

    /// `offset` is that of the packet that holds them.
    fn read_packed(&mut self, unpacked: impl Read, offset: u64) -> Result<(), Cause> {
        let mut fields = FieldStream::new(BufReader::new(unpacked), LONGEST_PACKET);
        loop {
            self.progress.check_cancelled()?;
            check_limits(&self.trace.builder)?;

            match fields.next_field() {
                Ok(Some(field)) => {
                    if let Some(packet) = self.decode(field, offset)? {
                        self.trace.add(packet)?;
                    }
                }
                Ok(None) if fields.early_end("packet").is_none() => return Ok(()),
                Ok(None) | Err(_) => {
                    self.trace.note_loss(damaged_packet(offset));
                    return Ok(());
                }
            }
        }
    }

    fn decode(&mut self, field: Field, offset: u64) -> Result<Option<Packet>, Cause> {
        let budget = &mut self.trace.budget;
        budget.spend(EVENT_BYTES + field.bytes.len() as u64)?;
        budget.check_room_for(&field.bytes)?;

        let packet = Packet::decode(field.bytes).ok();
        if field.number != PACKET_FIELD || packet.is_none() {
            self.trace.builder.warn(damaged_packet(offset));
            return Ok(None);
        }
        Ok(packet)
    }
}

fn damaged_packet(offset: u64) -> ProtobufWarning {
    ProtobufWarning::DamagedPart {
        part: "packet",
        offset,
    }
}
