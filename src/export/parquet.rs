//! The table of records as Parquet.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::parser::parse_message_type;

use super::records::{COLUMNS, Cell, Column, for_each_record};
use crate::harmonize::Timeline;

const ROWS_IN_GROUP: usize = 1 << 17;

/// One column's part of a row group. Only the list of its type is used.
#[derive(Default)]
struct Values {
    /// 1 for a row with a value, and 0 for a null.
    levels: Vec<i16>,
    texts: Vec<ByteArray>,
    integers: Vec<i64>,
    reals: Vec<f64>,
}

pub fn write(timeline: &Timeline, out: &mut (impl Write + Send)) -> io::Result<()> {
    let field = |(name, column): (&str, Column)| match column {
        Column::Text => format!("optional binary {name} (UTF8);"),
        Column::Integer => format!("optional int64 {name};"),
        Column::Real => format!("optional double {name};"),
    };
    let schema = Arc::new(parse_message_type(&format!(
        "message records {{ {} }}",
        COLUMNS.map(field).concat()
    ))?);
    let properties = WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::default()))
        .build();
    let mut writer = SerializedFileWriter::new(out, schema, Arc::new(properties))?;
    let (mut group, mut texts) = (
        COLUMNS.map(|_| Values::default()),
        rustc_hash::FxHashMap::<String, ByteArray>::default(),
    );
    for_each_record(timeline, |record| {
        for (values, cell) in group.iter_mut().zip(record) {
            values.levels.push(i16::from(!matches!(cell, Cell::Empty)));
            match *cell {
                Cell::Empty => {}
                // Long names repeat, and their copies share one buffer.
                Cell::Text(text) => values.texts.push(
                    texts
                        .get(text)
                        .cloned()
                        .unwrap_or_else(|| texts.entry(text.into()).or_insert(text.into()).clone()),
                ),
                Cell::Integer(number) => values.integers.push(number),
                Cell::Real(number) => values.reals.push(number),
            }
        }
        Ok(if group[0].levels.len() == ROWS_IN_GROUP {
            flush(&mut writer, &mut group)
        } else {
            Ok(())
        }?)
    })?;
    if !group[0].levels.is_empty() {
        flush(&mut writer, &mut group)?;
    }
    Ok(writer.close().map(drop)?)
}

fn flush<W: Write + Send>(
    writer: &mut SerializedFileWriter<W>,
    group: &mut [Values],
) -> Result<()> {
    let mut rows = writer.next_row_group()?;
    for (values, (_, kind)) in group.iter_mut().map(std::mem::take).zip(COLUMNS) {
        let Some(mut column) = rows.next_column()? else {
            break;
        };
        let levels = Some(&values.levels[..]);
        match kind {
            Column::Text => {
                column
                    .typed::<ByteArrayType>()
                    .write_batch(&values.texts, levels, None)
            }
            Column::Integer => {
                column
                    .typed::<Int64Type>()
                    .write_batch(&values.integers, levels, None)
            }
            Column::Real => column
                .typed::<DoubleType>()
                .write_batch(&values.reals, levels, None),
        }?;
        column.close()?;
    }
    rows.close().map(drop)
}
