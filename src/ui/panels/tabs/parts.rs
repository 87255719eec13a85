//! The state that the tabs and their strip read.

use crate::ui::state::{
    Document, Playground, QueryConsole, ShownPresent, ShownTrace, Sweeps, Tabs,
};

#[derive(Clone, Copy)]
pub struct TabParts<'a> {
    pub trace: ShownTrace<'a>,
    pub present: Option<ShownPresent<'a>>,
    pub tabs: &'a Tabs,
    pub document: &'a Document,
    pub playground: &'a Playground,
    pub console: &'a QueryConsole,
    pub sweeps: &'a Sweeps,
}
