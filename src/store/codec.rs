//! Turns a chunk into bytes and back.
//!
//! A chunk must be found and trusted even in a torn file, so its header has a magic word and a
//! checksum. Its tables are few and gain fields over time, so they are JSON. Its events are many,
//! so they are columns of small numbers, in which like values lie together and pack well.
//!
//! ```text
//! | GLCK | CRC-32 | sequence | unpacked size | flags | body, packed with zstd |
//! 0      4        8          16              20      21
//!
//! body   the length of the JSON, and the JSON
//!        for each track:     count | starts | durations | types | correlation ids
//!        for each counter:   count | starts | holds | values
//!        for each track with arguments:   blocks | the id of each event's list
//!        for each series of an overview:  count | times
//! ```

use std::io;
use std::ops::Range;

use super::chunk::{Chunk, StoredEvent, StoredTrack};
use super::columns::{ColumnReader, ColumnWriter};
use super::newer_release::parse_leniently;
use crate::model::{Ns, PackedArguments, Span};

pub(super) const MAGIC: &[u8; 4] = b"GLCK";

// Where the header's fields lie. The checksum covers everything after itself.
const CHECKSUM: Range<usize> = 4..8;
const SEQUENCE: Range<usize> = 8..16;
const UNPACKED_SIZE: Range<usize> = 16..20;
const FLAGS: usize = 20;
const HEADER_BYTES: usize = 21;

const LAST_CHUNK_FLAG: u8 = 1;
const OVERVIEW_FLAG: u8 = 2;
const LARGEST_UNPACKED_SIZE: usize = 1 << 30;
/// The fastest level, which costs a recorder least and packs these columns almost as well.
const ZSTD_LEVEL: i32 = 1;

/// An encoded chunk whose checksum holds.
#[derive(Clone)]
pub struct Sealed(Vec<u8>);

impl Sealed {
    /// Gives nothing unless the bytes are a whole chunk.
    pub fn check(bytes: Vec<u8>) -> Option<Self> {
        let has_header = bytes.len() > HEADER_BYTES && bytes.starts_with(MAGIC);
        if !has_header || bytes[CHECKSUM] != checksum_of(&bytes) {
            return None;
        }
        Some(Self(bytes))
    }

    pub fn bytes(&self) -> &[u8] {
        &self.0
    }

    /// Its place in the file, from 0. A gap shows that a chunk is lost.
    pub fn sequence(&self) -> u64 {
        u64::from_le_bytes(self.header_field(SEQUENCE))
    }

    pub fn unpacked_size(&self) -> usize {
        u32::from_le_bytes(self.header_field(UNPACKED_SIZE)) as usize
    }

    pub fn is_last(&self) -> bool {
        self.0[FLAGS] & LAST_CHUNK_FLAG != 0
    }

    /// Whether it is a block of the overview. Those are numbered apart from the other chunks.
    pub(super) fn is_overview(&self) -> bool {
        self.0[FLAGS] & OVERVIEW_FLAG != 0
    }

    pub(super) fn renumbered(mut self, sequence: u64) -> Self {
        self.0[SEQUENCE].copy_from_slice(&sequence.to_le_bytes());
        let checksum = checksum_of(&self.0);
        self.0[CHECKSUM].copy_from_slice(&checksum);
        self
    }

    fn header_field<const LENGTH: usize>(&self, place: Range<usize>) -> [u8; LENGTH] {
        let mut field = [0; LENGTH];
        field.copy_from_slice(&self.0[place]);
        field
    }
}

fn checksum_of(chunk: &[u8]) -> [u8; 4] {
    crc32fast::hash(&chunk[CHECKSUM.end..]).to_le_bytes()
}

pub fn encode(chunk: &Chunk, sequence: u64) -> io::Result<Sealed> {
    let body = write_body(chunk)?;
    if body.len() > LARGEST_UNPACKED_SIZE {
        return Err(io::Error::other("a chunk is over 1 GiB"));
    }

    let mut bytes = vec![0; HEADER_BYTES];
    bytes[..MAGIC.len()].copy_from_slice(MAGIC);
    bytes[UNPACKED_SIZE].copy_from_slice(&(body.len() as u32).to_le_bytes());
    if chunk.is_last {
        bytes[FLAGS] |= LAST_CHUNK_FLAG;
    }
    if chunk.overview.is_some() {
        bytes[FLAGS] |= OVERVIEW_FLAG;
    }

    bytes.extend(zstd::bulk::compress(&body, ZSTD_LEVEL)?);
    Ok(Sealed(bytes).renumbered(sequence))
}

fn write_body(chunk: &Chunk) -> io::Result<Vec<u8>> {
    let mut body = ColumnWriter::default();

    let tables = serde_json::to_vec(chunk)?;
    body.number(tables.len() as u64);
    body.raw(&tables);

    for track in &chunk.tracks {
        body.spans(track.events.iter().map(|event| event.span));
        for event in &track.events {
            body.number(event.type_index.into());
        }
        body.steps(track.events.iter().map(|event| event.correlation.into()));
    }

    for counter in &chunk.counters {
        body.spans(counter.samples.iter().map(|&(hold, _)| hold));
        for (_, value) in &counter.samples {
            body.raw(&value.to_le_bytes());
        }
    }
    for track in chunk.tracks.iter().filter(|track| track.has_arguments) {
        write_arguments(&mut body, track);
    }
    for series in chunk.overview.iter().flat_map(|figures| &figures.series) {
        body.number(series.times.len() as u64);
        for &time in &series.times {
            body.number(time as u64);
        }
    }

    Ok(body.into_bytes())
}

fn write_arguments(body: &mut ColumnWriter, track: &StoredTrack) {
    let table = track.arguments.clone().finish();

    body.number(table.blocks().len() as u64);
    for block in table.blocks() {
        body.number(block.list_count.into());
        body.number(block.unpacked_size as u64);
        body.number(block.bytes.len() as u64);
        body.raw(&block.bytes);
    }

    body.steps(track.events.iter().map(|event| event.arguments.into()));
}

/// Gives nothing for a chunk that contradicts itself.
pub fn decode(sealed: &Sealed) -> Option<Chunk> {
    let capacity = sealed.unpacked_size().min(LARGEST_UNPACKED_SIZE);
    let bytes = zstd::bulk::decompress(&sealed.0[HEADER_BYTES..], capacity).ok()?;
    let mut body = ColumnReader::new(&bytes);

    let mut chunk = read_tables(&mut body)?;
    for track in &mut chunk.tracks {
        track.events = read_events(&mut body)?;
    }
    for counter in &mut chunk.counters {
        counter.samples = read_samples(&mut body)?;
    }
    for track in chunk.tracks.iter_mut().filter(|track| track.has_arguments) {
        read_arguments(&mut body, track)?;
    }
    for series in chunk.overview.iter_mut().flat_map(|it| &mut it.series) {
        series.times = read_times(&mut body)?;
    }
    chunk.is_last = sealed.is_last();

    if chunk.is_sound() { Some(chunk) } else { None }
}

fn read_tables(body: &mut ColumnReader) -> Option<Chunk> {
    let length = body.count()?;
    let json = body.raw(length)?;

    match serde_json::from_slice(json).or_else(|_| parse_leniently(json)) {
        Ok(chunk) => Some(chunk),
        Err(error) => {
            log::debug!("the tables of a chunk cannot be read: {error}");
            None
        }
    }
}

fn read_events(body: &mut ColumnReader) -> Option<Vec<StoredEvent>> {
    let event_at = |span| StoredEvent {
        span,
        ..StoredEvent::default()
    };
    let mut events: Vec<_> = body.spans()?.into_iter().map(event_at).collect();

    for event in &mut events {
        event.type_index = body.number()?.try_into().ok()?;
    }

    let mut correlation = 0;
    for event in &mut events {
        correlation = body.step_from(correlation)?;
        event.correlation = correlation as u32;
    }
    Some(events)
}

fn read_arguments(body: &mut ColumnReader, track: &mut StoredTrack) -> Option<()> {
    let mut blocks = Vec::new();
    let mut list_count = 0_usize;

    for _ in 0..body.count()? {
        let lists: u32 = body.number()?.try_into().ok()?;
        let unpacked_size = body.number()?.try_into().ok()?;
        let packed_size = body.count()?;
        blocks.push(PackedArguments {
            list_count: lists,
            unpacked_size,
            bytes: body.raw(packed_size)?.to_vec(),
        });
        list_count = list_count.saturating_add(lists as usize);
    }
    if list_count > track.events.len() {
        return None;
    }
    track.arguments.append(&blocks);

    let mut id = 0;
    for event in &mut track.events {
        id = body.step_from(id)?;
        event.arguments = id.try_into().ok()?;
    }
    Some(())
}

fn read_times(body: &mut ColumnReader) -> Option<Vec<Ns>> {
    let mut times = vec![0; body.count()?];
    for time in &mut times {
        *time = body.number()?.try_into().ok()?;
    }
    Some(times)
}

fn read_samples(body: &mut ColumnReader) -> Option<Vec<(Span, f64)>> {
    let holds = body.spans()?;
    let (values, _) = body.raw(holds.len() * size_of::<f64>())?.as_chunks();

    let values = values.iter().map(|&bytes| f64::from_le_bytes(bytes));
    Some(holds.into_iter().zip(values).collect())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::{Detail, EventKind, SourceGpuId, SourceProcessId, TrackKey, TrackKind};
    use crate::store::chunk::StoredType;
    use crate::store::draft::Draft;
    use crate::testing::seeded;

    /// Each call is its start, its end and its correlation id.
    fn chunk_of_calls(calls: &[(Ns, Ns, u32)]) -> Chunk {
        let mut draft = Draft::default();
        let name = draft.name("call");
        let type_index = draft.event_type(StoredType {
            kind: EventKind::Call,
            name,
            detail: Detail::None,
        });
        let key = TrackKey {
            kind: TrackKind::Calls { thread: 1 },
            process: None,
            gpu: None,
        };
        let track = draft.track(key, None, None);

        for &(start, end, correlation) in calls {
            let event = StoredEvent {
                span: Span::new(start, end),
                type_index,
                correlation,
                arguments: 0,
            };
            draft.add_event(track, event);
        }
        draft.chunk
    }

    #[test]
    fn any_changed_byte_is_noticed() {
        let sealed = encode(&chunk_of_calls(&[(5, 9, 1)]), 3).unwrap();
        assert_eq!(Sealed::check(sealed.0.clone()).unwrap().sequence(), 3);

        for position in 0..sealed.0.len() {
            let mut bytes = sealed.0.clone();
            bytes[position] ^= 0x10;
            assert!(Sealed::check(bytes).is_none(), "{position}");
        }
    }

    #[test]
    fn a_chunk_that_points_outside_itself_is_refused() {
        let damages: [fn(&mut Chunk); 5] = [
            |chunk| chunk.types[0].name = 1,
            |chunk| chunk.tracks[0].events[0].type_index = 1,
            |chunk| chunk.tracks[0].key.gpu = Some(SourceGpuId::FIRST),
            |chunk| chunk.tracks[0].key.process = Some(SourceProcessId::FIRST),
            |chunk| chunk.span.end = Ns::MAX,
        ];

        for damage in damages {
            let mut chunk = chunk_of_calls(&[(5, 9, 1)]);
            damage(&mut chunk);
            assert!(decode(&encode(&chunk, 0).unwrap()).is_none());
        }
    }

    proptest! {
        #![proptest_config(seeded(128))]

        #[test]
        fn any_events_come_back(calls in prop::collection::vec(any::<(Ns, Ns, u32)>(), 0..50)) {
            let chunk = chunk_of_calls(&calls);
            let decoded = decode(&encode(&chunk, 0).unwrap()).unwrap();
            prop_assert_eq!(&decoded.tracks[0].events, &chunk.tracks[0].events);
        }
    }
}
