//! A chunk as bytes: a checksummed header, then zstd of its tables as JSON and its events as columns.

use std::io;

use super::{Chunk, StoredEvent};
use crate::model::{Ns, Span};

pub(super) const MAGIC: &[u8; 4] = b"GLCK";
const HEADER_BYTES: usize = 21;
const LARGEST_UNPACKED: usize = 1 << 30;
/// The fastest level, which costs a recorder least and packs these columns almost as well.
const ZSTD_LEVEL: i32 = 1;

/// An encoded chunk whose checksum holds.
#[derive(Clone)]
pub struct Sealed(Vec<u8>);

impl Sealed {
    pub fn check(bytes: Vec<u8>) -> Option<Self> {
        let is_whole = bytes.len() > HEADER_BYTES
            && bytes.starts_with(MAGIC)
            && bytes[4..8] == crc32fast::hash(&bytes[8..]).to_le_bytes();
        is_whole.then_some(Self(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Its place in the file, from 0. A gap shows that a chunk is lost.
    pub fn sequence(&self) -> u64 {
        u64::from_le_bytes(std::array::from_fn(|byte| self.0[8 + byte]))
    }

    pub fn unpacked_size(&self) -> usize {
        u32::from_le_bytes(std::array::from_fn(|byte| self.0[16 + byte])) as usize
    }

    pub fn is_last(&self) -> bool {
        self.0[20] & 1 != 0
    }

    pub(super) fn renumbered(mut self, sequence: u64) -> Self {
        self.0[8..16].copy_from_slice(&sequence.to_le_bytes());
        let checksum = crc32fast::hash(&self.0[8..]);
        self.0[4..8].copy_from_slice(&checksum.to_le_bytes());
        self
    }
}

pub fn encode(chunk: &Chunk, sequence: u64) -> io::Result<Sealed> {
    let (tables, mut body) = (serde_json::to_vec(chunk)?, Vec::new());
    put(&mut body, tables.len() as u64);
    body.extend(tables);
    for events in chunk.tracks.iter().map(|track| &track.events) {
        put(&mut body, events.len() as u64);
        put_spans(&mut body, events.iter().map(|event| event.span));
        events
            .iter()
            .for_each(|event| put(&mut body, event.type_index.into()));
        put_steps(
            &mut body,
            events.iter().map(|event| event.correlation.into()),
        );
    }
    for samples in chunk.counters.iter().map(|counter| &counter.samples) {
        put(&mut body, samples.len() as u64);
        put_spans(&mut body, samples.iter().map(|(span, _)| *span));
        body.extend(samples.iter().flat_map(|(_, value)| value.to_le_bytes()));
    }
    if body.len() > LARGEST_UNPACKED {
        return Err(io::Error::other("a chunk is over 1 GiB"));
    }
    let mut bytes = [
        &MAGIC[..],
        &[0; 12],
        &(body.len() as u32).to_le_bytes(),
        &[chunk.is_last.into()],
    ]
    .concat();
    bytes.extend(zstd::bulk::compress(&body, ZSTD_LEVEL)?);
    Ok(Sealed(bytes).renumbered(sequence))
}

/// Gives nothing for a chunk that contradicts itself.
pub fn decode(sealed: &Sealed) -> Option<Chunk> {
    let body = zstd::bulk::decompress(
        &sealed.0[HEADER_BYTES..],
        sealed.unpacked_size().min(LARGEST_UNPACKED),
    )
    .ok()?;
    let mut columns = Columns(&body);
    let length = columns.count()?;
    let mut chunk: Chunk = serde_json::from_slice(columns.0.split_off(..length)?).ok()?;
    for track in &mut chunk.tracks {
        let spans = columns.spans()?;
        track.events = spans
            .into_iter()
            .map(|span| StoredEvent {
                span,
                ..StoredEvent::default()
            })
            .collect();
        for event in &mut track.events {
            event.type_index = columns.number()?.try_into().ok()?;
        }
        let mut correlation = 0;
        for event in &mut track.events {
            event.correlation = columns.step(&mut correlation)? as u32;
        }
    }
    for counter in &mut chunk.counters {
        let spans = columns.spans()?;
        let values = columns.0.split_off(..spans.len() * 8)?.as_chunks().0;
        counter.samples = spans
            .into_iter()
            .zip(values.iter().map(|&bytes| f64::from_le_bytes(bytes)))
            .collect();
    }
    chunk.is_last = sealed.is_last();
    chunk.is_sound().then_some(chunk)
}

/// LEB128.
fn put(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}

/// Each value's difference from the one before, zigzag-coded.
fn put_steps(out: &mut Vec<u8>, values: impl Iterator<Item = i64>) {
    let mut previous = 0_i64;
    for value in values {
        let step = value.wrapping_sub(std::mem::replace(&mut previous, value));
        put(out, ((step << 1) ^ (step >> 63)) as u64);
    }
}

fn put_spans(out: &mut Vec<u8>, spans: impl Iterator<Item = Span> + Clone) {
    put_steps(out, spans.clone().map(|span| span.start));
    spans.for_each(|span| put(out, span.end.wrapping_sub(span.start) as u64));
}

struct Columns<'a>(&'a [u8]);

impl Columns<'_> {
    #[inline(always)]
    fn number(&mut self) -> Option<u64> {
        // Lengths vary at random, so a branch for each byte would be mispredicted.
        let word = self
            .0
            .first_chunk()
            .map_or(u64::MAX, |&bytes| u64::from_le_bytes(bytes));
        let length = (!word & 0x8080_8080_8080_8080).trailing_zeros() as usize / 8 + 1;
        if length > 5 {
            return self.long_number();
        }
        self.0 = &self.0[length..];
        let bits = (0..5).fold(0, |bits, byte| bits | (word >> byte & 0x7f << (7 * byte)));
        Some(bits & !(u64::MAX << (7 * length)))
    }

    fn long_number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = *self.0.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    /// Of things that take at least a byte each.
    fn count(&mut self) -> Option<usize> {
        usize::try_from(self.number()?)
            .ok()
            .filter(|&count| count <= self.0.len())
    }

    #[inline(always)]
    fn step(&mut self, value: &mut i64) -> Option<i64> {
        let zigzag = self.number()?;
        *value = value.wrapping_add((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
        Some(*value)
    }

    fn spans(&mut self) -> Option<Vec<Span>> {
        let (count, mut start) = (self.count()?, 0);
        let mut spans = Vec::with_capacity(count);
        for _ in 0..count {
            self.step(&mut start)?;
            spans.push(Span::new(start, start));
        }
        for span in &mut spans {
            span.end = span.start.wrapping_add(self.number()? as Ns);
        }
        Some(spans)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Detail, EventKind, TrackKey, TrackKind};
    use crate::store::{Draft, StoredType};
    use crate::testing::seeded;
    use proptest::prelude::*;

    fn chunk_of(events: &[(Ns, Ns, u32)]) -> Chunk {
        let mut draft = Draft::default();
        let name = draft.name("call");
        let type_index = draft.event_type(StoredType {
            kind: EventKind::Call,
            name,
            detail: Detail::None,
        });
        let track = draft.track(
            TrackKey {
                kind: TrackKind::Calls { thread: 1 },
                process: None,
                gpu: None,
            },
            None,
            None,
        );
        for &(start, end, correlation) in events {
            draft.add_event(
                track,
                StoredEvent {
                    span: Span::new(start, end),
                    type_index,
                    correlation,
                },
            );
        }
        draft.chunk
    }

    #[test]
    fn any_changed_byte_is_noticed() {
        let sealed = encode(&chunk_of(&[(5, 9, 1)]), 3).unwrap();
        assert_eq!(Sealed::check(sealed.0.clone()).unwrap().sequence(), 3);
        for byte in 0..sealed.0.len() {
            let mut bytes = sealed.0.clone();
            bytes[byte] ^= 0x10;
            assert!(Sealed::check(bytes).is_none(), "{byte}");
        }
    }

    #[test]
    fn a_chunk_that_points_outside_itself_is_refused() {
        let damages: [fn(&mut Chunk); 5] = [
            |chunk| chunk.types[0].name = 1,
            |chunk| chunk.tracks[0].events[0].type_index = 1,
            |chunk| chunk.tracks[0].key.gpu = Some(0.into()),
            |chunk| chunk.tracks[0].key.process = Some(0.into()),
            |chunk| chunk.span.end = Ns::MAX,
        ];
        for damage in damages {
            let mut chunk = chunk_of(&[(5, 9, 1)]);
            damage(&mut chunk);
            assert!(decode(&encode(&chunk, 0).unwrap()).is_none());
        }
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn numbers_of_every_length_come_back(numbers in prop::collection::vec((any::<u64>(), 0..64).prop_map(|(number, shift)| number >> shift), 0..40)) {
            let mut bytes = Vec::new();
            numbers.iter().for_each(|&number| put(&mut bytes, number));
            let mut columns = Columns(&bytes);
            prop_assert_eq!(std::iter::from_fn(|| columns.number()).collect::<Vec<_>>(), numbers);
        }

        #[test]
        fn any_events_come_back(events in prop::collection::vec(any::<(Ns, Ns, u32)>(), 0..50)) {
            let chunk = chunk_of(&events);
            prop_assert_eq!(&decode(&encode(&chunk, 0).unwrap()).unwrap().tracks[0].events, &chunk.tracks[0].events);
        }
    }
}
