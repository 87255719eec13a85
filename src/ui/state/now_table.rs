//! The rows and columns of the Now tab.

use std::cmp::Ordering;

use super::live_recording::ShownPresent;
use crate::analysis::{PresentProcess, Reading};
use crate::export::rows_tab_separated;
use crate::text::bytes;
use crate::ui::table_choices::{NowColumn, Sort};

const ALL_COLUMNS: [NowColumn; 9] = [
    NowColumn::Name,
    NowColumn::Pid,
    NowColumn::Gpu,
    NowColumn::User,
    NowColumn::Memory,
    NowColumn::TimeShare,
    NowColumn::Mps,
    NowColumn::Surroundings,
    NowColumn::CommandLine,
];

pub struct NowTable<'a> {
    pub shown: ShownPresent<'a>,
    /// Those with something to say.
    pub columns: Vec<NowColumn>,
    pub rows: Vec<&'a PresentProcess>,
}

impl NowColumn {
    pub fn title(self) -> &'static str {
        match self {
            Self::Name => "Process",
            Self::Pid => "Pid",
            Self::Gpu => "GPU",
            Self::User => "User",
            Self::Memory => "Memory",
            Self::TimeShare => "Time share",
            Self::Mps => "MPS",
            Self::Surroundings => "Runs in",
            Self::CommandLine => "Command line",
        }
    }
}

impl<'a> NowTable<'a> {
    /// Lists the processes that have all the words of `query` in their cells.
    pub fn new(shown: ShownPresent<'a>, query: &str, sort: Sort<NowColumn>) -> Self {
        let mut table = Self {
            shown,
            columns: Vec::new(),
            rows: Vec::new(),
        };
        let columns = ALL_COLUMNS.into_iter();
        table.columns = columns.filter(|&column| table.needs(column)).collect();

        let query = query.to_lowercase();
        let mut rows: Vec<_> = shown.present.processes.iter().collect();
        rows.retain(|process| table.matches(process, &query));

        // Rows that are equal in the column stay in one order, whichever way it is sorted.
        rows.sort_by_key(|process| (process.gpu, process.pid));
        rows.sort_by(|one, other| {
            let order = table.compare(sort.by, one, other);
            if sort.is_descending {
                order.reverse()
            } else {
                order
            }
        });
        table.rows = rows;
        table
    }

    fn needs(&self, column: NowColumn) -> bool {
        let present = self.shown.present;
        let mut processes = present.processes.iter();

        match column {
            NowColumn::Gpu => present.gpus.len() > 1,
            NowColumn::Mps => present.has_mps(),
            NowColumn::Surroundings => {
                processes.any(|process| self.text(process, column).is_some())
            }
            _ => true,
        }
    }

    fn matches(&self, process: &PresentProcess, query: &str) -> bool {
        query.split_whitespace().all(|word| {
            let mut cells = self
                .columns
                .iter()
                .filter_map(|&column| self.text(process, column));
            cells.any(|cell| cell.to_lowercase().contains(word))
        })
    }

    fn compare(&self, by: NowColumn, one: &PresentProcess, other: &PresentProcess) -> Ordering {
        let number = |process: &PresentProcess| match by {
            NowColumn::Pid => Some(f64::from(process.pid)),
            NowColumn::Gpu => Some(process.gpu as f64),
            NowColumn::Memory => Some(process.memory.as_ref()?.value),
            NowColumn::TimeShare => Some(self.time_share(process)?.value),
            NowColumn::Mps => Some(process.membership.client()?.cap?.percent),
            _ => None,
        };
        let text = |process| self.text(process, by).map(|text| text.to_lowercase());

        let by_number = number(one).partial_cmp(&number(other));
        by_number
            .unwrap_or(Ordering::Equal)
            .then_with(|| text(one).cmp(&text(other)))
    }

    /// Some drivers name no process while a GPU is busy, so an old share is not shown at all.
    pub fn time_share<'p>(&self, process: &'p PresentProcess) -> Option<&'p Reading> {
        let share = process.time_share.as_ref()?;
        let is_stale = self.shown.present.is_stale(share.time, self.shown.now);
        (!is_stale).then_some(share)
    }

    /// Gives nothing for what is not known.
    pub fn text(&self, process: &PresentProcess, column: NowColumn) -> Option<String> {
        let details = &process.details;

        match column {
            NowColumn::Name => Some(process.title()),
            NowColumn::Pid => Some(process.pid.to_string()),
            NowColumn::Gpu => {
                let title = self.shown.present.gpus[process.gpu].title();
                Some(title.trim_start_matches("GPU ").to_owned())
            }
            NowColumn::User => details.user.clone(),
            NowColumn::Memory => Some(bytes(process.memory.as_ref()?.bytes())),
            NowColumn::TimeShare => {
                let percent = self.time_share(process)?.percent_text();
                match process.membership.client() {
                    Some(_) => Some(format!("all clients {percent}")),
                    None => Some(percent),
                }
            }
            NowColumn::Mps if process.is_graphics_only => Some("graphics only".into()),
            NowColumn::Mps => process.membership.short_text(),
            NowColumn::Surroundings => {
                let texts = details.surroundings.texts();
                (!texts.is_empty()).then(|| texts.join(" · "))
            }
            NowColumn::CommandLine => details.command_line.clone(),
        }
    }

    pub fn tab_separated(&self) -> String {
        let titles: Vec<&str> = self.columns.iter().map(|column| column.title()).collect();

        let rows = self.rows.iter().map(|process| {
            let cells = self
                .columns
                .iter()
                .map(|&column| self.text(process, column));
            cells.map(Option::unwrap_or_default).collect()
        });
        rows_tab_separated(&titles, rows)
    }
}
