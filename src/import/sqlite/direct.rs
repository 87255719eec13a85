//! Reads a plain table straight from its pages, which spares SQLite's virtual machine and a call
//! for every value.
//!
//! A table is a tree of pages, with its rows in the leaves. A row is laid out as in
//! <https://www.sqlite.org/fileformat.html#record_format>:
//!
//! ```text
//! header's length | type code | type code | ... | value | value | ...
//! ```

use rusqlite::types::ValueRef;

use super::layout::TableLayout;
use super::value::SqlValue;
use crate::import::byte_source::ByteReader;
use crate::import::error::{Cause, Damage};
use crate::store::pages::{Pages, branch_children, leaf_cells, take_varint};

/// The length of a value by its type code. Higher codes are of blobs and texts.
const FIXED_LENGTHS: [usize; 12] = [0, 1, 2, 3, 4, 6, 8, 8, 0, 0, 0, 0];

/// Goes through a table's rows, one leaf at a time.
pub struct TableWalk {
    pages: Pages<ByteReader>,
    layout: TableLayout,
    /// The next page to visit is the last of these.
    pages_to_visit: Vec<u64>,
    page: Vec<u8>,
    long_row: Vec<u8>,
}

impl TableWalk {
    pub fn new(pages: Pages<ByteReader>, layout: TableLayout) -> Self {
        Self {
            pages_to_visit: vec![layout.root_page],
            pages,
            layout,
            page: Vec::new(),
            long_row: Vec::new(),
        }
    }

    pub fn is_done(&self) -> bool {
        self.pages_to_visit.is_empty()
    }

    /// Visits the rows of the next page, if that is a leaf.
    pub fn step<const N: usize>(
        &mut self,
        mut visit: impl FnMut([SqlValue; N]) -> Result<(), Cause>,
    ) -> Result<(), Cause> {
        let Some(number) = self.pages_to_visit.pop() else {
            return Ok(());
        };
        let pages = &mut self.pages;
        let page = pages.read(number).ok_or_else(corrupt)?;
        page.clone_into(&mut self.page);

        let Some(cells) = leaf_cells(&self.page) else {
            let children = branch_children(&self.page).ok_or_else(corrupt)?;
            self.pages_to_visit.extend(children.into_iter().rev());
            if pages.would_repeat_a_page(self.pages_to_visit.len()) {
                return Err(corrupt());
            }
            return Ok(());
        };

        for cell in cells {
            let cell = cell.ok_or_else(corrupt)?;
            let row = pages.whole_row(&cell, &mut self.long_row);
            let row = row.ok_or_else(corrupt)?;
            if pages.would_repeat_a_page(0) {
                return Err(corrupt());
            }

            let mut values = [SqlValue::NULL; N];
            decode_row(row, &self.layout.slots, &mut values).ok_or_else(corrupt)?;
            visit(values)?;
        }
        Ok(())
    }
}

fn corrupt() -> Cause {
    Damage::Database.into()
}

/// Puts each wanted column's value into its slot. Gives `None` for a row that is malformed.
#[inline]
fn decode_row<'a>(
    row: &'a [u8],
    slots: &[Option<usize>],
    values: &mut [SqlValue<'a>],
) -> Option<()> {
    let mut after_length = row;
    let header_length = usize::try_from(take_varint(&mut after_length)?).ok()?;
    let mut codes = row.get(row.len() - after_length.len()..header_length)?;
    let mut body = row.get(header_length..)?;

    for slot in slots {
        // A row lacks the columns that were added to the table after it.
        if codes.is_empty() {
            break;
        }

        let code = usize::try_from(take_varint(&mut codes)?).ok()?;
        let length = match FIXED_LENGTHS.get(code) {
            Some(&length) => length,
            None => (code - FIXED_LENGTHS.len()) / 2,
        };

        let from_value_on = body;
        let bytes = body.split_off(..length)?;
        if let Some(slot) = *slot {
            values[slot] = SqlValue(decode_value(code, bytes, from_value_on));
        }
    }
    Some(())
}

/// `from_value_on` is `bytes` with the rest of the row.
#[inline(always)]
fn decode_value<'a>(code: usize, bytes: &'a [u8], from_value_on: &[u8]) -> ValueRef<'a> {
    match code {
        1..=6 => ValueRef::Integer(decode_integer(bytes, from_value_on)),
        7 => {
            let real = f64::from_bits(decode_integer(bytes, from_value_on) as u64);
            if real.is_nan() {
                ValueRef::Null
            } else {
                ValueRef::Real(real)
            }
        }
        8 => ValueRef::Integer(0),
        9 => ValueRef::Integer(1),
        0 | 10 | 11 => ValueRef::Null,
        _ if code.is_multiple_of(2) => ValueRef::Blob(bytes),
        _ => ValueRef::Text(bytes),
    }
}

/// Reads a signed, big-endian number of one to eight bytes.
#[inline(always)]
fn decode_integer(bytes: &[u8], from_value_on: &[u8]) -> i64 {
    // One load where the row has eight bytes left, in place of a loop whose length varies.
    if let Some(&word) = from_value_on.first_chunk() {
        return i64::from_be_bytes(word) >> (64 - 8 * bytes.len());
    }

    let mut number = i64::from(bytes[0] as i8);
    for &byte in &bytes[1..] {
        number = number << 8 | i64::from(byte);
    }
    number
}
