//! The manual and the glossary, as the window shows them. They are the pages of `docs/`, which are
//! built into the program, so Help needs no network and always fits the release.

mod glossary;
mod markdown;
mod pages;
mod plain_text;
mod prose;

pub use glossary::{GLOSSARY, term_at, terms, with_term_links};
pub use pages::{CONTENTS, page_named, pages, search};
pub use plain_text::{blocks_of_plain_text, runs_of_sentence};
pub use prose::{Link, ManualPlace, TableRow, TextBlock, TextRun, text_of};
