//! A sweep in the window: its strip, its page, and its result, which the Compare tab shows too.

mod page;
mod parts;
mod plot;
mod result;
mod strip;
mod table;

pub use page::sweep_page_ui;
pub use result::sweep_tab_ui;
pub use strip::sweep_strip_ui;
