//! Text with structure: a page of the manual, or a step of a lesson.

use std::borrow::Cow;

/// A page of the manual, and perhaps a heading on it.
#[derive(Clone, Debug, PartialEq)]
pub struct ManualPlace {
    /// The page's file name.
    pub page: Cow<'static, str>,
    pub anchor: Option<String>,
}

impl ManualPlace {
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
    Manual(ManualPlace),
    /// A word that was found in the glossary.
    Term(ManualPlace),
    Web(String),
}

/// A stretch of text in one style.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct TextRun {
    pub text: String,
    pub is_code: bool,
    pub is_strong: bool,
    pub link: Option<Link>,
}

#[derive(Debug, PartialEq)]
pub enum TextBlock {
    Heading {
        /// 1 for the title of a page.
        level: usize,
        text: String,
        anchor: String,
    },
    Paragraph(Vec<TextRun>),
    ListItem {
        /// A bullet, or a number with its full stop.
        marker: String,
        /// 0 in a list that is inside no other.
        depth: usize,
        runs: Vec<TextRun>,
    },
    Code(String),
    /// The first row is the header.
    Table(Vec<TableRow>),
}

/// The runs of each cell.
pub type TableRow = Vec<Vec<TextRun>>;

pub const BULLET: &str = "•";

impl TextBlock {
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

pub fn text_of(runs: &[TextRun]) -> String {
    runs.iter().map(|run| run.text.as_str()).collect()
}
