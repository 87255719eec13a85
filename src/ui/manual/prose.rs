//! Text with structure: a page of the manual, or a step of a lesson.

use std::borrow::Cow;

/// A page of the manual, and perhaps a heading on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The page's file name.
    pub page: Cow<'static, str>,
    pub anchor: Option<String>,
}

impl Place {
    pub const fn top_of(page: &'static str) -> Self {
        Self {
            page: Cow::Borrowed(page),
            anchor: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Link {
    /// A link that the text's author wrote.
    Manual(Place),
    /// A word that was found in the glossary.
    Term(Place),
    Web(String),
}

/// A stretch of text in one style.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub text: String,
    pub is_code: bool,
    pub is_strong: bool,
    pub link: Option<Link>,
}

#[derive(Debug, PartialEq)]
pub enum Block {
    Heading {
        /// 1 for the title of a page.
        level: usize,
        text: String,
        anchor: String,
    },
    Paragraph(Vec<Run>),
    ListItem {
        /// A bullet, or a number with its full stop.
        marker: String,
        /// 0 in a list that is inside no other.
        depth: usize,
        runs: Vec<Run>,
    },
    Code(String),
    /// The first row is the header.
    Table(Vec<TableRow>),
}

/// The runs of each cell.
pub type TableRow = Vec<Vec<Run>>;

pub const BULLET: &str = "•";

impl Block {
    /// Its words, without their styles.
    pub fn text(&self) -> String {
        match self {
            Self::Heading { text, .. } | Self::Code(text) => text.clone(),
            Self::Paragraph(runs) | Self::ListItem { runs, .. } => text_of(runs),
            Self::Table(rows) => {
                let cells: Vec<String> = rows.iter().flatten().map(|cell| text_of(cell)).collect();
                cells.join(" ")
            }
        }
    }
}

pub fn text_of(runs: &[Run]) -> String {
    runs.iter().map(|run| run.text.as_str()).collect()
}
