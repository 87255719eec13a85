//! The CSV of the first rocprof.

use crate::import::csv_trace::{Entry, for_each_entry, has_header};
use crate::import::work::{Activity, Work, amd_shape};
use crate::import::{Cause, Format, Input};
use crate::model::{EventKind, SourceBuilder, WarningKind};

const COLUMNS: [&str; 2] = ["kernelname", "gpuid"];

pub const FORMAT: Format = Format {
    key: "rocprof-v1",
    recognise: |head| has_header(head, &COLUMNS),
    read,
};

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    if !has_header(input.head(), &["beginns", "endns"]) {
        return Err(Cause::Unsupported {
            what: "a rocprof counter run, which has no times",
            remedy: "Run rocprof with `--timestamp on`",
        });
    }
    builder.source.resolution = 1;
    let mut work = Work::default();
    for_each_entry(input, builder, &COLUMNS, |entry, builder| {
        match entry {
            Entry::Other(line) => line.skip(builder),
            Entry::Row(row) if row.int("gpuid").is_none() => builder
                .warn_in_words(WarningKind::UnknownLine, || {
                    "Rows that name no GPU, such as totals, are skipped".into()
                }),
            Entry::Row(row) => {
                let place = (
                    work.process(builder, row.small("pid")),
                    work.numbered_gpu(builder, row.int("gpuid").unwrap_or(0)),
                );
                let [items, group] =
                    ["grd", "wgr"].map(|column| [row.small(column), Some(1), Some(1)]);
                let name = row
                    .text("kernelname")
                    .unwrap_or("(unnamed)")
                    .trim_end_matches(" [clone .kd]")
                    .trim_end_matches(".kd");
                let (detail, times) = (
                    amd_shape(items, group, row.small("lds")),
                    row.int("beginns").zip(row.int("endns")),
                );
                Activity {
                    kind: EventKind::Kernel,
                    name,
                    detail,
                    times,
                    correlation: None,
                }
                .add_on_gpu(builder, place, None, row.int("queueid"));
            }
        }
        Ok(())
    })
}
