//! Reads the arguments of the calls in a database of rocprofv3.

use rustc_hash::FxHashMap;

use crate::import::environments::mentions_environment;
use crate::import::error::Cause;
use crate::import::sqlite::Database;
use crate::model::{ArgumentBuffer, ArgumentTable, ArgumentsId, NO_ARGUMENTS};

/// They wait here, packed, until their calls are read.
#[derive(Default)]
pub struct CallArguments {
    pub table: ArgumentTable,
    ids_by_event: FxHashMap<i64, ArgumentsId>,
}

impl CallArguments {
    /// Each argument has a row, and those of one call follow each other.
    pub fn read(database: &Database, table: &str) -> Result<Self, Cause> {
        let mut arguments = Self::default();
        let mut open_event = None;
        let mut open_list = ArgumentBuffer::default();

        database.scan(table, ["event_id", "name", "value"], |row| {
            let [event, name, value] = row;
            if event.as_i64() != open_event {
                arguments.keep(open_event, &open_list);
                open_event = event.as_i64();
                open_list = ArgumentBuffer::default();
            }

            if let Some(name) = name.text()
                && !mentions_environment(name.as_bytes())
            {
                open_list.push_known(&name, value.text());
            }
        })?;
        arguments.keep(open_event, &open_list);

        arguments.table = arguments.table.finish();
        Ok(arguments)
    }

    pub fn id_for(&self, event: Option<i64>) -> ArgumentsId {
        let id = event.and_then(|event| self.ids_by_event.get(&event));
        id.copied().unwrap_or(NO_ARGUMENTS)
    }

    fn keep(&mut self, event: Option<i64>, list: &ArgumentBuffer) {
        if let Some(event) = event {
            let id = self.table.add(list.list());
            self.ids_by_event.insert(event, id);
        }
    }
}
