//! Turns a page of Markdown into blocks.

use std::mem::take;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::prose::{BULLET, Link, ManualPlace, TableRow, TextBlock, TextRun, text_of};

/// `page` is the file name of the page itself, to which a link with only an anchor leads.
pub fn blocks_of_markdown(page: &str, markdown: &str) -> Vec<TextBlock> {
    let mut reader = Reader {
        page,
        ..Reader::default()
    };

    for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
        match event {
            Event::Start(tag) => reader.start(tag),
            Event::End(tag) => reader.end(tag),
            Event::Text(text) | Event::InlineHtml(text) => reader.add_words(&text),
            Event::Code(code) => reader.add_code(&code),
            Event::SoftBreak | Event::HardBreak => reader.add_words(" "),
            _ => {}
        }
    }
    reader.blocks
}

#[derive(Default)]
struct Reader<'a> {
    page: &'a str,
    blocks: Vec<TextBlock>,
    /// The text since the last block or cell.
    runs: Vec<TextRun>,
    /// The style of the next run.
    style: TextRun,
    /// For each open list, the number of its next item if it is numbered.
    lists: Vec<Option<u64>>,
    /// The marker of an item whose text has yet to end.
    marker: Option<String>,
    rows: Vec<TableRow>,
}

impl Reader<'_> {
    fn start(&mut self, tag: Tag) {
        match tag {
            Tag::List(first_number) => {
                self.end_paragraph();
                self.lists.push(first_number);
            }
            Tag::CodeBlock(_) => self.end_paragraph(),
            Tag::Item => self.marker = Some(self.next_marker()),
            Tag::TableHead | Tag::TableRow => self.rows.push(Vec::new()),
            Tag::Strong => self.style.is_strong = true,
            Tag::Link { dest_url, .. } => self.style.link = self.link_to(&dest_url),
            // The pictures are not built in, so their descriptions stand for them.
            Tag::Image { .. } => self.add_words("(Picture: "),
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::Item => self.end_paragraph(),
            TagEnd::Heading(level) => {
                let text = text_of(&take(&mut self.runs));
                self.blocks.push(TextBlock::Heading {
                    level: level as usize,
                    anchor: anchor_of(&text),
                    text,
                });
            }
            TagEnd::CodeBlock => {
                let code = text_of(&take(&mut self.runs));
                self.blocks
                    .push(TextBlock::Code(code.trim_end().to_owned()));
            }
            TagEnd::List(_) => {
                self.lists.pop();
            }
            TagEnd::TableCell => {
                if let Some(row) = self.rows.last_mut() {
                    row.push(take(&mut self.runs));
                }
            }
            TagEnd::Table => self.blocks.push(TextBlock::Table(take(&mut self.rows))),
            TagEnd::Strong => self.style.is_strong = false,
            TagEnd::Link => self.style.link = None,
            TagEnd::Image => self.add_words(")"),
            _ => {}
        }
    }

    fn add_words(&mut self, text: &str) {
        self.runs.push(TextRun {
            text: text.to_owned(),
            ..self.style.clone()
        });
    }

    fn add_code(&mut self, code: &str) {
        self.runs.push(TextRun {
            text: code.to_owned(),
            is_code: true,
            ..self.style.clone()
        });
    }

    /// In a list, a later paragraph of an item is indented like it, with no marker.
    fn end_paragraph(&mut self) {
        let runs = take(&mut self.runs);
        if runs.is_empty() {
            return;
        }

        let block = match self.lists.len().checked_sub(1) {
            Some(depth) => TextBlock::ListItem {
                marker: self.marker.take().unwrap_or_default(),
                depth,
                runs,
            },
            None => TextBlock::Paragraph(runs),
        };
        self.blocks.push(block);
    }

    fn next_marker(&mut self) -> String {
        let Some(Some(number)) = self.lists.last_mut() else {
            return BULLET.to_owned();
        };

        let marker = format!("{number}.");
        *number += 1;
        marker
    }

    /// A file of the project outside the manual is not built in, and gets no link.
    fn link_to(&self, address: &str) -> Option<Link> {
        if address.contains("://") {
            return Some(Link::Web(address.to_owned()));
        }

        let (page, anchor) = match address.split_once('#') {
            Some(("", anchor)) => (self.page, Some(anchor)),
            Some((page, anchor)) => (page, Some(anchor)),
            None => (address, None),
        };
        if page.contains('/') || !page.ends_with(".md") {
            return None;
        }

        Some(Link::Manual(ManualPlace {
            page: page.to_owned().into(),
            anchor: anchor.map(str::to_owned),
        }))
    }
}

/// The anchor that the usual renderers of Markdown give a heading.
fn anchor_of(heading: &str) -> String {
    let mut anchor = String::new();
    for letter in heading.to_lowercase().chars() {
        if letter == ' ' {
            anchor.push('-');
        } else if letter.is_alphanumeric() || matches!(letter, '-' | '_') {
            anchor.push(letter);
        }
    }
    anchor
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_keeps_its_headings_lists_code_and_tables() {
        let markdown = "## Did it `run`?\n\nSee\n[this](#top).\n\n3. Three\n   - Inner\n\n\
                        ```sh\nls\n```\n\n| A | B |\n|---|---|\n| 1 | 2 |\n";

        let blocks = blocks_of_markdown("own.md", markdown);

        let texts: Vec<String> = blocks.iter().map(TextBlock::text).collect();
        assert_eq!(
            texts,
            [
                "Did it run?",
                "See this.",
                "Three",
                "Inner",
                "ls",
                "A B 1 2"
            ]
        );
        assert!(matches!(&blocks[0], TextBlock::Heading { anchor, .. } if anchor == "did-it-run"));
        assert!(
            matches!(&blocks[2], TextBlock::ListItem { marker, depth: 0, .. } if marker == "3.")
        );
        assert!(matches!(&blocks[3], TextBlock::ListItem { depth: 1, .. }));
    }
}
