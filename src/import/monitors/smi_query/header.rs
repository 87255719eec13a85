//! What each column of a table is read as.

use indexmap::IndexSet;

use super::column::QueryColumn;
use super::row::RowShape;
use super::table::Table;
use super::time_column::TimeSpelling;
use super::title::ColumnTitle;
use crate::import::monitors::values::parse_value;
use crate::model::{ColumnUse, LogColumn};

const MOST_EXAMPLES: usize = 3;

#[derive(Clone)]
pub struct QueryHeader {
    /// The line that has the titles, without its stamp.
    pub heading: Option<String>,
    pub shape: RowShape,
    pub columns: Vec<HeaderColumn>,
    /// Whether only the kinds of its columns suggest that they are a GPU's.
    pub lacks_word_of_gpu: bool,
}

#[derive(Clone)]
pub struct HeaderColumn {
    pub written_title: String,
    pub assigned_title: Option<String>,
    /// The assigned title if there is one, or else the written one.
    pub title: ColumnTitle,
    pub role: QueryColumn,
    pub examples: Vec<String>,
    /// Whether any of its first cells is a number.
    pub has_numbers: bool,
    pub is_in_doubt: bool,
}

impl QueryHeader {
    /// Takes each title at its word.
    pub fn as_titled(table: &Table) -> Self {
        let mut columns = Vec::new();
        for (position, title) in table.titles.iter().enumerate() {
            let different: IndexSet<&str> = table.cells(position).into_iter().collect();
            let has_numbers = different
                .iter()
                .any(|cell| parse_value(cell, &[]).is_some());
            let examples = different.into_iter().take(MOST_EXAMPLES);
            columns.push(HeaderColumn {
                written_title: title.clone(),
                assigned_title: None,
                title: ColumnTitle::parse(title),
                role: table.roles[position].clone(),
                examples: examples.map(str::to_owned).collect(),
                has_numbers,
                is_in_doubt: false,
            });
        }

        Self {
            heading: table.heading.clone(),
            shape: table.shape,
            columns,
            lacks_word_of_gpu: false,
        }
    }

    pub fn roles(&self) -> impl Iterator<Item = &QueryColumn> {
        self.columns.iter().map(|column| &column.role)
    }

    pub fn position(&self, role: &QueryColumn) -> Option<usize> {
        self.roles().position(|own| own == role)
    }

    pub fn has(&self, role: &QueryColumn) -> bool {
        self.position(role).is_some()
    }

    pub fn time_position(&self) -> Option<usize> {
        self.roles()
            .position(|role| matches!(role, QueryColumn::Time(_)))
    }

    pub fn date_position(&self) -> Option<usize> {
        self.roles()
            .position(|role| matches!(role, QueryColumn::Date(_)))
    }

    /// The GPUs that have columns of their own.
    pub fn numbered_gpus(&self) -> IndexSet<u32> {
        self.roles()
            .filter_map(|role| role.counter()?.gpu)
            .collect()
    }

    pub fn describe(&self) -> Vec<LogColumn> {
        self.columns.iter().map(HeaderColumn::describe).collect()
    }
}

impl HeaderColumn {
    /// Whether its meaning is stated by nvidia-smi or by the user.
    pub fn is_certain(&self) -> bool {
        self.assigned_title.is_some() || self.title.is_nvidias()
    }

    pub fn holds_elapsed_time(&self) -> bool {
        matches!(self.read_as(), ColumnUse::ElapsedTime(_))
    }

    pub fn doubt(&mut self, role: QueryColumn) {
        self.role = role;
        self.is_in_doubt = true;
    }

    fn describe(&self) -> LogColumn {
        LogColumn {
            title: self.written_title.clone(),
            examples: self.examples.clone(),
            read_as: self.read_as(),
            is_in_doubt: self.is_in_doubt,
            assigned_title: self.assigned_title.clone(),
        }
    }

    fn read_as(&self) -> ColumnUse {
        match &self.role {
            QueryColumn::Time(time) => {
                let example = self.examples.first();
                match example.and_then(|cell| time.spelling_of(cell)) {
                    Some(TimeSpelling::Elapsed) => {
                        ColumnUse::ElapsedTime(time.unit.unwrap_or("s").into())
                    }
                    _ => ColumnUse::Time,
                }
            }
            QueryColumn::Date(_) => ColumnUse::Date,
            QueryColumn::GpuIndex | QueryColumn::GpuName | QueryColumn::Uuid | QueryColumn::Bus => {
                ColumnUse::Gpu
            }
            QueryColumn::Host => ColumnUse::Host,
            QueryColumn::RowNumber | QueryColumn::Label => ColumnUse::Nothing,
            QueryColumn::Unknown(_) if !self.has_numbers => ColumnUse::Nothing,
            QueryColumn::Pid => ColumnUse::Pid,
            QueryColumn::ProcessName => ColumnUse::ProcessName,
            QueryColumn::Known(counter) | QueryColumn::Unknown(counter) => ColumnUse::Counter {
                name: counter.measure.name.clone(),
                unit: counter.cell_unit.clone(),
                gpu: counter.gpu,
                is_known: self.role.kind().is_some(),
            },
        }
    }
}
