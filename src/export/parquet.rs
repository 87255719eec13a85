//! The table of records as Parquet, which stores groups of rows column by column.

use std::io::{self, Write};
use std::sync::Arc;

use parquet::basic::{Compression, ZstdLevel};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, Int64Type};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use parquet::schema::types::Type;
use rustc_hash::FxHashMap;

use super::records::{COLUMNS, ColumnType, Piece, RecordCells, TableCell, for_each_record};

const ROWS_IN_GROUP: usize = 1 << 17;

pub fn write(pieces: impl Iterator<Item = Piece>, out: &mut (impl Write + Send)) -> io::Result<()> {
    let compression = Compression::ZSTD(ZstdLevel::default());
    let properties = WriterProperties::builder()
        .set_compression(compression)
        .build();
    let mut writer = SerializedFileWriter::new(out, Arc::new(schema()?), Arc::new(properties))?;

    let mut group = RowGroup::default();
    for_each_record(pieces, |cells| {
        group.push(cells);
        if group.row_count == ROWS_IN_GROUP {
            group.flush(&mut writer)?;
        }
        Ok(())
    })?;

    if group.row_count > 0 {
        group.flush(&mut writer)?;
    }
    writer.close()?;
    Ok(())
}

fn schema() -> Result<Type> {
    let mut fields = String::new();
    for (name, column_type) in COLUMNS {
        fields += &match column_type {
            ColumnType::Text => format!("optional binary {name} (UTF8);"),
            ColumnType::Integer => format!("optional int64 {name};"),
            ColumnType::Real => format!("optional double {name};"),
        };
    }

    parse_message_type(&format!("message records {{ {fields} }}"))
}

/// The rows that have yet to be written.
#[derive(Default)]
struct RowGroup {
    columns: [ColumnValues; COLUMNS.len()],
    row_count: usize,
    /// Long names repeat, so all the copies of a text share one buffer.
    buffers: FxHashMap<String, ByteArray>,
}

impl RowGroup {
    fn push(&mut self, cells: &RecordCells) {
        for (column, cell) in self.columns.iter_mut().zip(cells) {
            let has_value = !matches!(cell, TableCell::Empty);
            column.levels.push(i16::from(has_value));

            match *cell {
                TableCell::Empty => {}
                TableCell::Text(text) => column.texts.push(shared_buffer(&mut self.buffers, text)),
                TableCell::Integer(number) => column.integers.push(number),
                TableCell::Real(number) => column.reals.push(number),
            }
        }
        self.row_count += 1;
    }

    fn flush<W: Write + Send>(&mut self, writer: &mut SerializedFileWriter<W>) -> Result<()> {
        let columns = std::mem::take(&mut self.columns);
        self.row_count = 0;
        self.buffers.clear();

        let mut group_writer = writer.next_row_group()?;
        for (values, (_, column_type)) in columns.iter().zip(COLUMNS) {
            let Some(mut column_writer) = group_writer.next_column()? else {
                break;
            };
            values.write(column_type, &mut column_writer)?;
            column_writer.close()?;
        }

        group_writer.close()?;
        Ok(())
    }
}

fn shared_buffer(buffers: &mut FxHashMap<String, ByteArray>, text: &str) -> ByteArray {
    if let Some(buffer) = buffers.get(text) {
        return buffer.clone();
    }

    let buffer = ByteArray::from(text);
    buffers.insert(text.to_owned(), buffer.clone());
    buffer
}

/// One column's part of a row group. Only the list of the column's type is used.
#[derive(Default)]
struct ColumnValues {
    /// 1 for a row with a value, and 0 for a null.
    levels: Vec<i16>,
    texts: Vec<ByteArray>,
    integers: Vec<i64>,
    reals: Vec<f64>,
}

impl ColumnValues {
    fn write(&self, column_type: ColumnType, writer: &mut SerializedColumnWriter) -> Result<()> {
        let levels = Some(self.levels.as_slice());

        match column_type {
            ColumnType::Text => {
                let writer = writer.typed::<ByteArrayType>();
                writer.write_batch(&self.texts, levels, None)?;
            }
            ColumnType::Integer => {
                let writer = writer.typed::<Int64Type>();
                writer.write_batch(&self.integers, levels, None)?;
            }
            ColumnType::Real => {
                let writer = writer.typed::<DoubleType>();
                writer.write_batch(&self.reals, levels, None)?;
            }
        }
        Ok(())
    }
}
