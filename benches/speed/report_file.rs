//! Writes generated kernels as a report of Nsight Systems.
//!
//! nsys makes a report of a program that does nothing, and the events are added to it. They have
//! all the fields that real ones have, so that nsys reads them, and at their real cost.

use std::path::Path;

use gpulanes::internal::BulkKernel;
use prost::Message as _;
use prost::bytes::{Buf, Bytes};

use crate::generator::{NAME_COUNT, Workload, kernel_names};
use crate::nsys_file::{global_pid, global_thread, pid_of, write_empty_report};
use crate::wire::{Message, Parts};

const EVENTS_IN_BATCH: usize = 7_000;
const OTHER_SECTIONS: [&str; 3] = ["Analysis Options Data", "Time Conversion Data", "UI Data"];
const HEADER: &str = "NVIDIA Tegra Profiler Report 1.";
const FRAMES_MAGIC: &str = "QDTEXT00";

/// The fields of a kernel that are 0 or 1 in nearly every report, and that gpulanes does not read.
const FIELDS_OF_ZERO: [u64; 9] = [16, 18, 26, 28, 31, 32, 33, 35, 36];
const FIELDS_OF_ONE: [u64; 3] = [20, 23, 24];

#[derive(prost::Message)]
struct TableOfContents {
    #[prost(message, repeated, tag = "1")]
    sections: Vec<Section>,
}

#[derive(prost::Message)]
struct Section {
    #[prost(string, tag = "1")]
    name: String,
    #[prost(uint64, tag = "2")]
    offset: u64,
    #[prost(uint64, tag = "3")]
    size: u64,
}

#[derive(prost::Message)]
struct FrameOffsets {
    #[prost(uint64, tag = "2")]
    strings: u64,
}

#[derive(prost::Message)]
struct Counts {
    #[prost(int64, tag = "1")]
    events: i64,
    #[prost(int64, tag = "3")]
    strings: i64,
}

#[derive(prost::Message)]
struct CaptureTimes {
    #[prost(int64, tag = "17")]
    start: i64,
}

pub fn write(path: &Path, workload: Workload) {
    write_empty_report(path);
    let mut parts = parts_of(&std::fs::read(path).unwrap().into());
    let counts = Counts::decode(parts.counts.as_ref()).unwrap();
    let times = CaptureTimes::decode(parts.capture.as_ref()).unwrap();

    let first_name = counts.strings;
    let launch_name = first_name + NAME_COUNT as i64;
    let strings = parts.strings.repeated(1, kernel_names());
    parts.strings = strings.bytes(1, "cudaLaunchKernel_v7000");

    let mut events = Vec::new();
    let mut end = 0;
    for kernel in workload.kernels() {
        events.push(call_event(&kernel, launch_name));
        events.push(kernel_event(&kernel, first_name));
        end = end.max(kernel.run[1]);
    }
    for batch in events.chunks(EVENTS_IN_BATCH) {
        parts.batches.push(Message::new().repeated(1, batch));
    }

    for process in 0..workload.processes_per_gpu {
        parts.target = parts.target.bytes(14, context_of(process));
    }

    // Where a message has a field twice, the later one holds.
    parts.capture = parts.capture.number(18, times.start + end);
    parts.counts = parts.counts.number(1, counts.events + events.len() as i64);
    parts.counts = parts.counts.number(3, launch_name + 1);
    std::fs::write(path, parts.pack()).unwrap();
}

fn parts_of(file: &Bytes) -> Parts {
    let contents_end = file.len() - 16;
    let contents_start = file.slice(contents_end..).get_u64_le() as usize;
    let contents = TableOfContents::decode(&file[contents_start..contents_end]).unwrap();
    let section = |name: &str| {
        let found = contents.sections.iter().find(|it| it.name == name).unwrap();
        file.slice(found.offset as usize..(found.offset + found.size) as usize)
    };

    let offsets = FrameOffsets::decode(section("Sampling Data Offsets")).unwrap();
    let mut from_strings_on = section("Raw Sampling Data").split_off(FRAMES_MAGIC.len());
    let mut before_strings = from_strings_on.split_to(offsets.strings as usize);

    let capture = take_plain_frame(&mut before_strings);
    let counts = take_plain_frame(&mut before_strings);
    let mut batches = Vec::new();
    while !before_strings.is_empty() {
        batches.push(take_compressed_frame(&mut before_strings));
    }

    Parts {
        header: HEADER.into(),
        sections: OTHER_SECTIONS
            .map(|name| (name, Message(section(name).into())))
            .into(),
        compression: "lz4",
        capture,
        counts,
        batches,
        strings: take_compressed_frame(&mut from_strings_on),
        thread_names: Some(take_plain_frame(&mut from_strings_on)),
        target: take_plain_frame(&mut from_strings_on),
    }
}

fn take_plain_frame(frames: &mut Bytes) -> Message {
    let size = prost::decode_length_delimiter(&mut *frames).unwrap();
    Message(frames.split_to(size).into())
}

fn take_compressed_frame(frames: &mut Bytes) -> Message {
    let stored_size = prost::decode_length_delimiter(&mut *frames).unwrap();
    let unpacked_size = prost::decode_length_delimiter(&mut *frames).unwrap();

    let block = frames.split_to(stored_size);
    let unpacked = lz4_flex::block::decompress(&block, unpacked_size).unwrap();
    take_plain_frame(&mut unpacked.into())
}

fn context_of(process: usize) -> Message {
    let mut context = Message::new();
    for (field, value) in (1..).zip([7, 0, 1, pid_of(process), 0, 1]) {
        context = context.number(field, value);
    }
    context
}

fn call_event(kernel: &BulkKernel, name: i64) -> Message {
    let [start, end] = kernel.call;
    let call = Message::new()
        .number(1, start)
        .number(2, end)
        .number(3, kernel.correlation.into())
        .number(6, 0)
        .number(7, name)
        .number(8, 0)
        .number(13, global_thread(kernel));
    Message::new().number(1, 48).bytes(108, call)
}

fn kernel_event(kernel: &BulkKernel, first_name: i64) -> Message {
    let name = first_name + kernel.name as i64;
    let mut launch = Message::new();
    for name_field in [1, 2, 3, 8] {
        launch = launch.number(name_field, name);
    }
    for (field, size) in (10..).zip([kernel.blocks.into(), 1, 1, 256, 1, 1]) {
        launch = launch.number(field, size);
    }
    for (field, value) in [(17, 4_096), (19, 30_000_000), (21, 32), (22, 16_384)] {
        launch = launch.number(field, value);
    }
    for field in FIELDS_OF_ZERO {
        launch = launch.number(field, 0);
    }
    for field in FIELDS_OF_ONE {
        launch = launch.number(field, 1);
    }

    let [start, end] = kernel.run;
    let activity = Message::new()
        .number(1, start)
        .number(2, end)
        .number(3, kernel.correlation.into())
        .number(4, 0)
        .number(5, 1)
        .number(6, kernel.stream)
        .number(7, 3)
        .number(8, global_pid(kernel))
        .number(9, 0)
        .bytes(101, launch);
    Message::new().number(1, 79).bytes(107, activity)
}
