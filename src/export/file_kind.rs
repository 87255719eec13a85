//! The kinds of file that can be written. The ending of a file's name chooses one.

use std::path::Path;

use crate::store;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    Gpulanes,
    Html,
    Json,
    Csv,
    Parquet,
    Pdf,
    Svg,
    Png,
}

impl FileKind {
    pub const ALL: [Self; 8] = [
        Self::Gpulanes,
        Self::Html,
        Self::Json,
        Self::Csv,
        Self::Parquet,
        Self::Pdf,
        Self::Svg,
        Self::Png,
    ];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Gpulanes => store::EXTENSION,
            Self::Html => "html",
            Self::Json => "json",
            Self::Csv => "csv",
            Self::Parquet => "parquet",
            Self::Pdf => "pdf",
            Self::Svg => "svg",
            Self::Png => "png",
        }
    }

    pub fn of(path: &Path) -> Option<Self> {
        let ending = path.extension()?;
        if ending.eq_ignore_ascii_case("htm") {
            return Some(Self::Html);
        }

        Self::ALL
            .into_iter()
            .find(|kind| ending.eq_ignore_ascii_case(kind.extension()))
    }

    pub fn is_picture(self) -> bool {
        matches!(self, Self::Pdf | Self::Svg | Self::Png)
    }
}
