//! Reads the CSV of the first rocprof, which has a row for each kernel.

use super::conventions::{KernelResources, launch_detail};
use crate::import::activity::{Activity, OwnerIds, StreamPlace, UNNAMED};
use crate::import::error::Cause;
use crate::import::format::TextFormat;
use crate::import::input::Input;
use crate::import::parse::csv_table::{CsvEntry, CsvRow, for_each_entry, has_header};
use crate::import::profiler_warning::ProfilerWarning;
use crate::model::{EventKind, SourceBuilder};

const KERNEL_COLUMNS: [&str; 2] = ["kernelname", "gpuid"];
const TIME_COLUMNS: [&str; 2] = ["beginns", "endns"];

pub const FORMAT: TextFormat = TextFormat {
    key: "rocprof-v1",
    recognise: |head| has_header(head, &KERNEL_COLUMNS),
    read,
};

fn read(input: &mut Input, builder: &mut SourceBuilder) -> Result<(), Cause> {
    if !has_header(input.head(), &TIME_COLUMNS) {
        return Err(Cause::Unsupported {
            what: "a rocprof counter run, which has no times",
            remedy: "Run rocprof with `--timestamp on`",
        });
    }
    builder.source.metadata.resolution = 1;

    let mut owners = OwnerIds::default();
    for_each_entry(input, builder, &KERNEL_COLUMNS, |entry, builder| {
        match entry {
            CsvEntry::Row(row) => add_kernel(&row, &mut owners, builder),
            CsvEntry::Other(line) => line.skip(builder),
        }
        Ok(())
    })
}

fn add_kernel(row: &CsvRow, owners: &mut OwnerIds, builder: &mut SourceBuilder) {
    let Some(gpu_number) = row.integer("gpuid") else {
        builder.warn(ProfilerWarning::RowWithoutGpu);
        return;
    };
    let place = StreamPlace {
        process: owners.process(builder, row.unsigned("pid")),
        gpu: owners.numbered_gpu(builder, gpu_number),
        context: None,
        stream: row.integer("queueid"),
    };

    // The file has only the product of the sizes along the three axes.
    let work_items = [row.unsigned("grd"), Some(1), Some(1)];
    let workgroup = [row.unsigned("wgr"), Some(1), Some(1)];

    let arguments = KernelResources::in_row(row).to_arguments();
    let kernel = Activity {
        kind: EventKind::Kernel,
        name: without_descriptor_suffix(row.text("kernelname").unwrap_or(UNNAMED)),
        detail: launch_detail(work_items, workgroup, row.unsigned("lds")),
        start: row.integer("beginns"),
        end: row.integer("endns"),
        correlation: None,
        arguments: arguments.list(),
    };
    kernel.add_to_stream(builder, place);
}

/// rocprof names a kernel by the symbol of its descriptor, which ends in `.kd`.
fn without_descriptor_suffix(name: &str) -> &str {
    let name = name.trim_end_matches(" [clone .kd]");
    name.trim_end_matches(".kd")
}
