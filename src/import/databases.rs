//! Tells the tools that write SQLite apart, by their tables.

use super::amd::rocpd;
use super::sqlite::{Database, MAGIC};
use super::{Cause, Format, Input, nsys, nvprof};
use crate::model::SourceBuilder;

pub const FORMAT: Format = Format {
    key: "nsys-sqlite",
    recognise: |head| head.starts_with(MAGIC),
    read,
};

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    let db = &Database::open(input)?;
    if db.has_table("StringIds") {
        nsys::export::read(db, builder)
    } else if db.has_table("StringTable") {
        builder.source.format = "nvprof-sqlite".into();
        nvprof::read(db, builder)
    } else if !db.suffixes_of(rocpd::KERNELS).is_empty() {
        builder.source.format = "rocpd".into();
        rocpd::read(db, builder)
    } else if db.has_table("rocpd_op") {
        Err(Cause::Unsupported {
            what: "an rpd database of AMD's rocmProfileData",
            remedy: "Record with `rocprofv3 --kernel-trace` instead",
        })
    } else {
        Err(Cause::Unsupported {
            what: "a SQLite database of no known profiler",
            remedy: "Record with `nsys profile --export sqlite`",
        })
    }
}
