//! The form in which a web page holds a lesson or a scenario: a zip of it and of what it shows.
//!
//! People keep these pages, so docs/file-format.md describes the form, and it only ever grows.

use std::io::{self, Cursor, Read, Write};
use std::path::Path;
use std::sync::Arc;

use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::gathered::{CarriedTrace, Gathered, LessonTrace, ShownFile};
use crate::simulate::text_from;

const TEXT_MEMBER: &str = "material.toml";
// The name that a step shows stands between a prefix and a suffix.
const SCENARIO_PREFIX: &str = "scenarios/";
const TRACE_PREFIX: &str = "traces/";
const TRACE_SUFFIX: &str = ".gpulanes";

/// All its scenarios must have been read, and all its traces must be carried.
pub fn pack(gathered: &Gathered) -> io::Result<Vec<u8>> {
    // Traces are compressed already, and the texts are short.
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));

    zip.start_file(TEXT_MEMBER, options)?;
    zip.write_all(gathered.text.as_bytes())?;

    for (name, shown) in &gathered.shown {
        match shown {
            ShownFile::Scenario(text) => {
                zip.start_file(format!("{SCENARIO_PREFIX}{name}"), options)?;
                zip.write_all(text.as_bytes())?;
            }
            ShownFile::Trace(LessonTrace::Carried(trace)) => {
                zip.start_file(format!("{TRACE_PREFIX}{name}{TRACE_SUFFIX}"), options)?;
                zip.write_all(&trace.bytes)?;
            }
            ShownFile::UnreadableScenario(_) | ShownFile::Trace(LessonTrace::At(_)) => {
                return Err(io::Error::other(format!("{name} has not been read")));
            }
        }
    }
    Ok(zip.finish()?.into_inner())
}

/// `contents` are those of the page at `page`. The error follows its name.
pub(super) fn unpack(page: &Path, contents: &[u8]) -> Result<Gathered, String> {
    try_unpack(page, contents).map_err(|error| {
        log::debug!("the lesson in {} does not unpack: {error}", page.display());
        "is damaged: the lesson or scenario in it is cut off or corrupt. Copy or export it again"
            .into()
    })
}

fn try_unpack(page: &Path, contents: &[u8]) -> io::Result<Gathered> {
    let mut zip = ZipArchive::new(Cursor::new(contents))?;
    let mut gathered = Gathered {
        path: page.to_owned(),
        text: text_of(zip.by_name(TEXT_MEMBER)?)?,
        ..Gathered::default()
    };

    // Nothing is compressed, so the members together are no larger than the zip.
    let mut room = contents.len() as u64;

    for index in 0..zip.len() {
        let mut member = zip.by_index(index)?;
        let member_name = String::from_utf8_lossy(member.name_raw()).into_owned();

        let mut bytes = Vec::new();
        room -= (&mut member).take(room).read_to_end(&mut bytes)? as u64;
        if room == 0 {
            return Err(io::Error::other("its members are larger than itself"));
        }

        if let Some(name) = member_name.strip_prefix(SCENARIO_PREFIX) {
            let scenario = ShownFile::Scenario(text_of(bytes.as_slice())?);
            gathered.shown.insert(name.to_owned(), scenario);
        } else if let Some(name) = name_of_trace(&member_name) {
            let trace = LessonTrace::Carried(CarriedTrace {
                page: page.to_owned(),
                bytes: Arc::new(bytes),
            });
            gathered
                .shown
                .insert(name.to_owned(), ShownFile::Trace(trace));
        }
    }
    Ok(gathered)
}

fn name_of_trace(member_name: &str) -> Option<&str> {
    member_name
        .strip_prefix(TRACE_PREFIX)?
        .strip_suffix(TRACE_SUFFIX)
}

fn text_of(member: impl Read) -> io::Result<String> {
    text_from(member).map_err(io::Error::other)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    fn lesson_with_odd_names() -> Gathered {
        let trace = ShownFile::Trace(LessonTrace::Carried(CarriedTrace {
            page: "page.html".into(),
            bytes: Arc::new(vec![7; 40]),
        }));

        Gathered {
            path: "page.html".into(),
            text: "title = 'Zähler'\r\n".into(),
            shown: BTreeMap::from([
                ("../größe.toml".into(), ShownFile::Scenario("a".into())),
                ("/data/ranks/".into(), trace.clone()),
                ("runs\\one.gpulanes".into(), trace),
            ]),
        }
    }

    #[test]
    fn whatever_names_a_lesson_shows_come_back_as_they_were() {
        let lesson = lesson_with_odd_names();
        let packed = pack(&lesson).unwrap();

        assert_eq!(unpack(&lesson.path, &packed), Ok(lesson));
    }

    #[test]
    fn damage_at_any_byte_is_refused_or_changes_no_file() {
        let lesson = lesson_with_odd_names();
        let packed = pack(&lesson).unwrap();

        for place in 0..packed.len() {
            let mut changed = packed.clone();
            changed[place] ^= 0x55;

            for damaged in [&packed[..place], &changed] {
                let Ok(read) = unpack(&lesson.path, damaged) else {
                    continue;
                };

                // A file whose name is damaged goes missing, and checking reports that.
                assert_eq!(read.text, lesson.text, "at byte {place}");
                for (name, file) in &lesson.shown {
                    let is_changed = read.shown.get(name).is_some_and(|found| found != file);
                    assert!(!is_changed, "{name}, at byte {place}");
                }
            }
        }
    }
}
