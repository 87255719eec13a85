//! Finds the columns of a log in its header, or in the command that was pasted above it.

use super::column::QueryColumn;
use crate::import::parse::cells::{CellSplitter, delimiter_of};

pub const MOST_COLUMNS: usize = 1_024;
const LONGEST_TITLE: usize = 80;

pub struct QueryHeader {
    pub delimiter: u8,
    pub columns: Vec<QueryColumn>,
}

impl QueryHeader {
    /// Reads a line of titles, if enough of them are known to show that it is about GPUs.
    pub fn from_titles(line: &str, splitter: &mut CellSplitter) -> Option<Self> {
        let line = line.trim_start_matches(['#', ' ']);
        let delimiter = delimiter_of(line);
        let titles = splitter.split(line, delimiter);
        if titles.len() > MOST_COLUMNS || !titles.iter().all(|title| could_be_title(title)) {
            return None;
        }

        let header = Self::new(delimiter, &titles);
        let is_telling =
            header.count_known() >= 2 || titles.iter().all(|title| is_nvidias_own(title));
        (header.has_data() && is_telling).then_some(header)
    }

    /// Reads the fields of a command such as `nvidia-smi --query-gpu=index,power.draw`.
    pub fn from_command(line: &str) -> Option<Self> {
        let (_, after_flag) = line
            .split_once("--query-gpu")
            .or_else(|| line.split_once("--query-compute-apps"))?;
        let mut words = after_flag.split(['=', ' ', '"', '\'']);
        let fields = words.find(|word| !word.is_empty())?;

        let titles: Vec<_> = fields.split(',').collect();
        Some(Self::new(b',', &titles))
    }

    pub fn from_titles_or_command(line: &str, splitter: &mut CellSplitter) -> Option<Self> {
        Self::from_titles(line, splitter).or_else(|| Self::from_command(line))
    }

    fn new(delimiter: u8, titles: &[&str]) -> Self {
        let mut columns: Vec<_> = titles
            .iter()
            .copied()
            .map(QueryColumn::from_title)
            .collect();

        // In a list of processes, `name` is the process's and not the GPU's.
        if columns.contains(&QueryColumn::Pid)
            && !columns.contains(&QueryColumn::ProcessName)
            && let Some(last_name) = columns.iter().rposition(|own| *own == QueryColumn::GpuName)
        {
            columns[last_name] = QueryColumn::ProcessName;
        }
        Self { delimiter, columns }
    }

    pub fn position(&self, column: &QueryColumn) -> Option<usize> {
        self.columns.iter().position(|own| own == column)
    }

    fn count_known(&self) -> usize {
        let is_known = |column: &&QueryColumn| !matches!(column, QueryColumn::Unknown(_));
        self.columns.iter().filter(is_known).count()
    }

    fn has_data(&self) -> bool {
        self.columns
            .iter()
            .any(|column| matches!(column, QueryColumn::Known(_) | QueryColumn::ProcessName))
    }
}

/// A shell command that lists the fields has an `=`, and is no header.
fn could_be_title(cell: &str) -> bool {
    !cell.contains('=') && cell.len() <= LONGEST_TITLE
}

/// Whether a title looks like `power.draw [W]`. One such column alone makes a header.
fn is_nvidias_own(title: &str) -> bool {
    title.contains('.') && title.ends_with(']')
}
