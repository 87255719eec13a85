//! Goes through rocprofv3's JSON, and hands over each record as soon as it is whole. So the file is
//! never in memory, and a cut one keeps what came before the cut.

use std::fmt;
use std::io::{BufReader, Read};

use encoding_rs_io::DecodeReaderBytes;
use memchr::memmem;
use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::error::Category;

use super::process::JsonReader;
use super::records::{CountedKernel, RecordKind};
use crate::import::error::Cause;
use crate::import::final_checks::warn_if_no_kernels;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::SourceBuilder;

pub const FORMAT: TextFormat = TextFormat {
    key: "rocprofv3-json",
    recognise,
    read,
};

const ROOT_KEY: &str = "rocprofiler-sdk-tool";

/// The root's key is within this many bytes.
const OPENING_BYTES: usize = 256;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

fn recognise(head: &[u8]) -> bool {
    let head = head.trim_ascii_start();
    let opening = &head[..head.len().min(OPENING_BYTES)];

    let quoted_key = format!("\"{ROOT_KEY}\"");
    opening.starts_with(b"{") && memmem::find(opening, quoted_key.as_bytes()).is_some()
}

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    builder.source.metadata.resolution = 1;

    // Arguments and markers can hold any bytes, which serde_json refuses. Behind a byte order mark,
    // the decoder replaces those that are not UTF-8.
    let text = DecodeReaderBytes::new(BYTE_ORDER_MARK.chain(input));

    let mut reader = JsonReader::new(builder);
    let outcome = walk_documents(BufReader::new(text), &mut reader);
    reader.end_process();

    if let Err(error) = outcome {
        let warning = match error.classify() {
            Category::Io => return Err(Cause::Io(error.into())),
            Category::Eof => ProfilerWarning::JsonCutOff,
            Category::Syntax | Category::Data => ProfilerWarning::JsonInvalid {
                line: error.line(),
                column: error.column(),
            },
        };
        builder.warn(warning);
    }

    warn_if_no_kernels(builder, "Record with `rocprofv3 --kernel-trace -- PROGRAM`");
    Ok(())
}

/// The files of several processes may have been joined.
fn walk_documents(text: impl Read, reader: &mut JsonReader) -> serde_json::Result<()> {
    let mut json = serde_json::Deserializer::from_reader(text);
    loop {
        let place = Place::Root;
        Walk { reader, place }.deserialize(&mut json)?;

        if json.end().is_ok() {
            return Ok(());
        }
    }
}

/// Which value of the file comes next.
#[derive(Clone, Copy)]
enum Place {
    Root,
    Processes,
    Process,
    /// `buffer_records` or `callback_records`.
    Lists,
    Records(RecordKind),
    CountedKernels,
    OtherRecords,
}

impl Place {
    fn of_list(key: &str) -> Self {
        match key {
            "kernel_dispatch" => Self::Records(RecordKind::Kernel),
            "memory_copy" => Self::Records(RecordKind::Copy),
            "marker_api" => Self::Records(RecordKind::Marker),
            "counter_collection" => Self::CountedKernels,
            _ if key.ends_with("_api") => Self::Records(RecordKind::Call),
            _ => Self::OtherRecords,
        }
    }
}

struct Walk<'r, 'b> {
    reader: &'r mut JsonReader<'b>,
    place: Place,
}

impl<'b> Walk<'_, 'b> {
    fn at(&mut self, place: Place) -> Walk<'_, 'b> {
        Walk {
            reader: self.reader,
            place,
        }
    }

    fn read_value<'de, M: MapAccess<'de>>(
        &mut self,
        key: &str,
        map: &mut M,
    ) -> Result<(), M::Error> {
        match (self.place, key) {
            (Place::Root, ROOT_KEY) => map.next_value_seed(self.at(Place::Processes))?,
            (Place::Process, "metadata") => self.reader.set_metadata(map.next_value()?),
            (Place::Process, "agents") => self.reader.set_agents(map.next_value()?),
            (Place::Process, "strings") => self.reader.set_strings(map.next_value()?),
            (Place::Process, "kernel_symbols") => self.reader.set_symbols(map.next_value()?),
            (Place::Process, "buffer_records" | "callback_records") => {
                map.next_value_seed(self.at(Place::Lists))?;
            }
            (Place::Lists, _) => map.next_value_seed(self.at(Place::of_list(key)))?,
            _ => {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(())
    }

    /// Gives nothing at the end of the list.
    fn read_item<'de, S: SeqAccess<'de>>(&mut self, list: &mut S) -> Result<Option<()>, S::Error> {
        Ok(match self.place {
            Place::Processes => list.next_element_seed(self.at(Place::Process))?,
            Place::Records(kind) => {
                let record = list.next_element()?;
                record.map(|record| self.reader.add_record(kind, record))
            }
            Place::CountedKernels => {
                let kernel: Option<CountedKernel> = list.next_element()?;
                kernel.map(|kernel| self.reader.add_counted_kernel(kernel.dispatch_data))
            }
            _ => {
                let record: Option<IgnoredAny> = list.next_element()?;
                record.map(|_| self.reader.count_other_record())
            }
        })
    }
}

impl<'de> DeserializeSeed<'de> for Walk<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Walk<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<(), M::Error> {
        // Scripts often store a lone process without its list.
        if matches!(self.place, Place::Processes) {
            self.place = Place::Process;
        }

        while let Some(key) = map.next_key::<String>()? {
            self.read_value(&key, &mut map)?;
        }
        if matches!(self.place, Place::Process) {
            self.reader.end_process();
        }
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'de>>(mut self, mut list: S) -> Result<(), S::Error> {
        while self.read_item(&mut list)?.is_some() {
            // The checks that follow every reader then name the limit.
            if self.reader.is_past_limits() {
                return Err(de::Error::custom("past a limit"));
            }
        }
        Ok(())
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }
}
