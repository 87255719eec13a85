//! The pages of the manual, and the search through them.

use std::sync::LazyLock;

use super::markdown::blocks_of_markdown;
use super::prose::{ManualPlace, TextBlock};

pub const CONTENTS: ManualPlace = ManualPlace::top_of("README.md");

/// The file name and the text of each page. `build.rs` lists them.
const FILES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/manual_pages.rs"));

pub struct Page {
    pub name: &'static str,
    pub title: String,
    pub blocks: Vec<TextBlock>,
}

/// A section that holds all the words of a search.
pub struct FoundSection {
    pub place: ManualPlace,
    /// The page's title, and the section's heading if that is another.
    pub title: String,
}

pub fn pages() -> &'static [Page] {
    static PAGES: LazyLock<Vec<Page>> = LazyLock::new(read_all);
    &PAGES
}

pub fn page_named(name: &str) -> Option<&'static Page> {
    pages().iter().find(|page| page.name == name)
}

fn read_all() -> Vec<Page> {
    let mut pages = Vec::new();
    for &(name, markdown) in FILES {
        let blocks = blocks_of_markdown(name, markdown);
        let title = blocks.first().map(TextBlock::text).unwrap_or_default();
        pages.push(Page {
            name,
            title,
            blocks,
        });
    }
    pages
}

/// Sections with the words in their title come first.
pub fn search(query: &str) -> Vec<FoundSection> {
    let query = query.to_lowercase();
    let has_all_words = |text: &str| {
        let text = text.to_lowercase();
        query.split_whitespace().all(|word| text.contains(word))
    };

    let mut found = Vec::new();
    for page in pages() {
        let sections = page
            .blocks
            .chunk_by(|_, next| !matches!(next, TextBlock::Heading { .. }));

        for section in sections {
            let texts: Vec<String> = section.iter().map(TextBlock::text).collect();
            if has_all_words(&texts.join(" ")) {
                found.push(found_section(page, &section[0]));
            }
        }
    }

    found.sort_by_key(|section| !has_all_words(&section.title));
    found
}

fn found_section(page: &Page, first_block: &TextBlock) -> FoundSection {
    let mut place = ManualPlace::top_of(page.name);
    let mut title = page.title.clone();

    if let TextBlock::Heading {
        level: 2..,
        text,
        anchor,
    } = first_block
    {
        place.anchor = Some(anchor.clone());
        title = format!("{title}: {text}");
    }
    FoundSection { place, title }
}
