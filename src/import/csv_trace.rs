//! CSV with one event a line, read by the names of its columns.

use std::borrow::Cow;

use super::lines::{Line, delimiter_of, first_lines, for_each_line, split};
use super::{Cause, Input};
use crate::model::{SourceBuilder, parse_scaled};

pub struct Columns {
    delimiter: u8,
    /// In lower case, without units, blanks and marks: `Start (ns)` is `start`, and `Grid X` is `gridx`.
    names: Vec<String>,
    pub units: Vec<String>,
}

impl Columns {
    /// If the line is a header with all of `needed`.
    fn parse(line: &str, needed: &[&str]) -> Option<Self> {
        let delimiter = delimiter_of(line);
        let name_and_unit = |cell: &Cow<str>| {
            let (name, unit) = cell.split_once(['(', ':']).unwrap_or((cell, ""));
            (
                name.chars()
                    .filter(char::is_ascii_alphanumeric)
                    .collect::<String>()
                    .to_lowercase(),
                unit.trim_end_matches(')').to_owned(),
            )
        };
        let (names, units): (Vec<_>, _) = split(line, delimiter).iter().map(name_and_unit).unzip();
        needed
            .iter()
            .all(|name| names.iter().any(|own| own == name))
            .then_some(Self {
                delimiter,
                names,
                units,
            })
    }
}

pub fn has_header(head: &[u8], needed: &[&str]) -> bool {
    first_lines(head)
        .iter()
        .any(|line| Columns::parse(line, needed).is_some())
}

pub struct Row<'a> {
    pub columns: &'a mut Columns,
    pub cells: Vec<Cow<'a, str>>,
}

impl Row<'_> {
    /// `names` are other spellings of one column, parted by blanks.
    fn position(&self, names: &str) -> Option<usize> {
        names
            .split(' ')
            .find_map(|name| self.columns.names.iter().position(|own| own == name))
    }

    pub fn text(&self, names: &str) -> Option<&str> {
        Some(&*self.cells[self.position(names)?]).filter(|cell| !["", "None"].contains(cell))
    }

    pub fn unit(&self, names: &str) -> &str {
        self.position(names)
            .map_or("", |column| &self.columns.units[column])
    }

    /// Times `10^scale`. A mark that comes several times, or before another, groups digits.
    pub fn scaled(&self, names: &str, scale: i32) -> Option<i64> {
        let text = self.text(names)?;
        if let Some(number) =
            parse_scaled(text.as_bytes(), scale).filter(|_| scale > 0 || !text.contains(['.', 'E']))
        {
            return Some(number);
        }
        // A spreadsheet that shows 2.5585E+14 has thrown digits away.
        let digits = Some(text.replace([' ', '\'', '\u{202f}'], ""))
            .filter(|digits| !digits.contains("E+"))?;
        let last = digits.rfind([',', '.']).filter(|&at| {
            digits.matches(&digits[at..=at]).count() == 1 && (scale > 0 || digits.len() - at != 4)
        });
        let (whole, fraction) = digits.split_at(last.unwrap_or(digits.len()));
        parse_scaled(
            format!(
                "{}{}",
                whole.replace([',', '.'], ""),
                fraction.replace(',', ".")
            )
            .as_bytes(),
            scale,
        )
    }

    pub fn int(&self, names: &str) -> Option<i64> {
        self.scaled(names, 0)
    }

    pub fn small(&self, names: &str) -> Option<u32> {
        self.int(names)?.try_into().ok()
    }
}

pub enum Entry<'a> {
    Row(Row<'a>),
    /// A line that does not fit the header.
    Other(&'a Line<'a>),
}

pub fn for_each_entry(
    input: &mut Input,
    builder: &mut SourceBuilder,
    needed: &[&str],
    mut visit: impl FnMut(Entry, &mut SourceBuilder) -> Result<(), Cause>,
) -> Result<(), Cause> {
    let mut columns = None::<Columns>;
    for_each_line(input, builder, |line, builder| {
        let mut cells = columns
            .as_ref()
            .map_or(Vec::new(), |columns| split(line.text, columns.delimiter));
        let width = columns.as_ref().map_or(0, |columns| columns.names.len());
        while cells.len() > width && cells.pop_if(|cell| cell.is_empty()).is_some() {}
        let has_number = cells
            .iter()
            .any(|cell| cell.starts_with(|c: char| c.is_ascii_digit()));
        if let Some(header) = (!has_number)
            .then(|| Columns::parse(line.text, needed))
            .flatten()
        {
            columns = Some(header);
        } else if !line.is_terminated
            && width > 0
            && (cells.len() < width || line.text.matches('"').count() % 2 == 1)
        {
            line.skip_as_cut(builder);
        } else if let Some(columns) = columns
            .as_mut()
            .filter(|_| cells.len() == width && cells.iter().any(|cell| !cell.is_empty()))
        {
            if !line.is_terminated && !line.text.ends_with(['"', ')', ']']) {
                line.warn_of_possible_cut(builder);
            }
            visit(Entry::Row(Row { columns, cells }), builder)?;
        } else {
            visit(Entry::Other(&line), builder)?;
        }
        Ok(())
    })
}
