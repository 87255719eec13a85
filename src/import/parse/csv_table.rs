//! Reads a profiler's CSV, which has one event in each line, by the names of its columns.
//!
//! The header may come after other output, and may come again with other columns. A column is
//! asked for by its plain name: in lower case, without units, blanks and marks. So `Start (ns)` is
//! `start`, and `Grid X` is `gridx`. Where tools spell a column differently, all its names are
//! given with blanks between them, as in `row.integer("strm stream")`.

use super::cells::{CellSplitter, delimiter_of};
use super::lines::{TextLine, first_lines, for_each_line};
use super::numbers::{LocalNumber, MARKS};
use crate::import::error::Cause;
use crate::import::input::Input;
use crate::model::{SourceBuilder, parse_scaled};

/// A line of the file, other than a header.
pub enum CsvEntry<'a> {
    Row(CsvRow<'a>),
    /// A line that does not fit the header, or comes before it.
    Other(&'a TextLine<'a>),
}

/// Whether a header with all the `needed` columns is near the top of the file.
pub fn has_header(head: &[u8], needed: &[&str]) -> bool {
    let mut splitter = CellSplitter::default();
    first_lines(head)
        .iter()
        .any(|line| CsvHeader::parse(line, needed, &mut splitter).is_some())
}

/// Calls `visit` with each line. A header is a line that names all the `needed` columns.
pub fn for_each_entry(
    input: &mut Input,
    builder: &mut SourceBuilder,
    needed: &[&str],
    mut visit: impl FnMut(CsvEntry, &mut SourceBuilder) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let mut row_splitter = CellSplitter::default();
    let mut header_splitter = CellSplitter::default();
    let mut latest_header: Option<CsvHeader> = None;

    for_each_line(input, builder, |line, builder| {
        let cells = match &latest_header {
            Some(header) => row_splitter.split_row(line.text, header.delimiter, header.width()),
            None => Vec::new(),
        };

        let has_number = cells.iter().any(|cell| starts_with_digit(cell));
        if !has_number
            && let Some(header) = CsvHeader::parse(line.text, needed, &mut header_splitter)
        {
            latest_header = Some(header);
            return Ok(());
        }
        let Some(header) = &mut latest_header else {
            return visit(CsvEntry::Other(&line), builder);
        };

        if !line.is_terminated && (cells.len() < header.width() || has_open_quote(line.text)) {
            line.skip_as_cut(builder);
            return Ok(());
        }
        if cells.len() != header.width() || cells.iter().all(|cell| cell.is_empty()) {
            return visit(CsvEntry::Other(&line), builder);
        }

        if !line.is_terminated && !line.text.ends_with(['"', ')', ']']) {
            line.warn_of_possible_cut(builder);
        }
        visit(CsvEntry::Row(CsvRow { header, cells }), builder)
    })
}

fn starts_with_digit(cell: &str) -> bool {
    cell.starts_with(|letter: char| letter.is_ascii_digit())
}

fn has_open_quote(line: &str) -> bool {
    line.matches('"').count() % 2 == 1
}

struct CsvHeader {
    delimiter: u8,
    plain_names: Vec<String>,
    units: Vec<String>,
}

impl CsvHeader {
    fn parse(line: &str, needed: &[&str], splitter: &mut CellSplitter) -> Option<Self> {
        let mut header = Self {
            delimiter: delimiter_of(line),
            plain_names: Vec::new(),
            units: Vec::new(),
        };
        for cell in splitter.split(line, header.delimiter) {
            let (title, unit) = cell.split_once(['(', ':']).unwrap_or((cell, ""));
            header.plain_names.push(plain_name(title));
            header.units.push(unit.trim_end_matches(')').to_owned());
        }

        let has_all = needed.iter().all(|name| header.position(name).is_some());
        has_all.then_some(header)
    }

    fn width(&self) -> usize {
        self.plain_names.len()
    }

    /// The column with the first of `names` that the header has.
    fn position(&self, names: &str) -> Option<usize> {
        names
            .split(' ')
            .find_map(|name| self.plain_names.iter().position(|own| own == name))
    }
}

fn plain_name(title: &str) -> String {
    let letters = title.chars().filter(char::is_ascii_alphanumeric);
    letters.map(|letter| letter.to_ascii_lowercase()).collect()
}

/// A line with a cell for each column of the header.
pub struct CsvRow<'a> {
    header: &'a mut CsvHeader,
    cells: Vec<&'a str>,
}

impl CsvRow<'_> {
    /// Gives nothing where the column is missing or the cell has no value.
    pub fn text(&self, names: &str) -> Option<&str> {
        match self.cells[self.header.position(names)?] {
            "" | "None" => None,
            text => Some(text),
        }
    }

    /// The column's unit, which is empty where the file gives none.
    pub fn unit(&self, names: &str) -> &str {
        match self.header.position(names) {
            Some(column) => &self.header.units[column],
            None => "",
        }
    }

    /// Takes the cells of this row as the units of the rows that follow.
    pub fn use_as_units(self) {
        self.header.units = self.cells.into_iter().map(str::to_owned).collect();
    }

    /// The cell's number times `10^scale`. A column with a scale of zero holds whole numbers.
    pub fn scaled(&self, names: &str, scale: i32) -> Option<i64> {
        let text = self.text(names)?;
        let may_have_fraction = scale > 0;
        if (may_have_fraction || !text.contains(['.', 'E']))
            && let Some(number) = parse_scaled(text.as_bytes(), scale)
        {
            return Some(number);
        }

        let grouping_marks = if may_have_fraction { &[] } else { MARKS };
        let plain = LocalNumber::new(text, grouping_marks).to_plain();
        // A spreadsheet that shows 2.5585E+14 has thrown digits away.
        if plain.contains("E+") {
            return None;
        }
        parse_scaled(plain.as_bytes(), scale)
    }

    pub fn integer(&self, names: &str) -> Option<i64> {
        self.scaled(names, 0)
    }

    pub fn unsigned(&self, names: &str) -> Option<u32> {
        self.integer(names)?.try_into().ok()
    }
}
