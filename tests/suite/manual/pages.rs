//! Reads the manual's Markdown into the parts that can be checked.

use std::fs;
use std::path::Path;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
pub struct Page {
    /// From the project's root, such as `docs/sql.md`.
    pub path: String,
    pub headings: Vec<String>,
    /// Where its links and pictures lead.
    pub targets: Vec<String>,
    /// The code within its sentences and tables.
    pub spans: Vec<String>,
    pub blocks: Vec<CodeBlock>,
    pub tables: Vec<Table>,
    pub has_html: bool,
}

pub struct CodeBlock {
    pub language: String,
    pub text: String,
}

/// The first column of a table, which in a table of reference holds the names.
#[derive(Default)]
pub struct Table {
    /// Such as "JSON key of `gpus[]`", without its backticks.
    pub title: String,
    /// The code in that title.
    pub subjects: Vec<String>,
    /// The code in the cells below it.
    pub names: Vec<String>,
}

/// The README, the guide for contributors, and everything in `docs/`.
pub fn all_pages() -> Vec<Page> {
    let mut paths = vec!["README.md".to_owned(), "CONTRIBUTING.md".to_owned()];
    for entry in fs::read_dir(Path::new(ROOT).join("docs")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        if name.ends_with(".md") {
            paths.push(format!("docs/{name}"));
        }
    }

    paths.sort();
    paths.iter().map(|path| Page::read(path)).collect()
}

impl Page {
    pub fn read(path: &str) -> Self {
        let markdown = fs::read_to_string(Path::new(ROOT).join(path)).expect(path);

        let mut reader = PageReader::default();
        reader.page.path = path.to_owned();
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            reader.take(event);
        }
        reader.page
    }
}

/// What the text that comes next is part of.
#[derive(Clone, Copy, Default)]
enum Place {
    #[default]
    Prose,
    Heading,
    CodeBlock,
    FirstTitle,
    FirstCell,
}

#[derive(Default)]
struct PageReader {
    page: Page,
    place: Place,
}

impl PageReader {
    fn take(&mut self, event: Event) {
        match event {
            Event::Start(tag) => self.begin(tag),
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::TableCell) => {
                self.place = Place::Prose;
            }
            Event::Text(text) => self.add_text(&text),
            Event::Code(code) => self.add_code(&code),
            Event::Html(_) | Event::InlineHtml(_) => self.page.has_html = true,
            _ => {}
        }
    }

    fn begin(&mut self, tag: Tag) {
        match tag {
            Tag::Heading { .. } => {
                self.page.headings.push(String::new());
                self.place = Place::Heading;
            }
            Tag::CodeBlock(kind) => {
                let language = match kind {
                    CodeBlockKind::Fenced(language) => language.into_string(),
                    CodeBlockKind::Indented => String::new(),
                };
                let text = String::new();
                self.page.blocks.push(CodeBlock { language, text });
                self.place = Place::CodeBlock;
            }
            Tag::TableHead => {
                self.page.tables.push(Table::default());
                self.place = Place::FirstTitle;
            }
            Tag::TableRow => self.place = Place::FirstCell,
            Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. } => {
                self.page.targets.push(dest_url.into_string());
            }
            _ => {}
        }
    }

    fn add_text(&mut self, text: &str) {
        let page = &mut self.page;
        match self.place {
            Place::Heading => page.headings.last_mut().unwrap().push_str(text),
            Place::CodeBlock => page.blocks.last_mut().unwrap().text.push_str(text),
            Place::FirstTitle => page.tables.last_mut().unwrap().title.push_str(text),
            Place::Prose | Place::FirstCell => {}
        }
    }

    fn add_code(&mut self, code: &str) {
        self.add_text(code);

        let page = &mut self.page;
        match self.place {
            Place::FirstTitle => page.tables.last_mut().unwrap().subjects.push(code.into()),
            Place::FirstCell => page.tables.last_mut().unwrap().names.push(code.into()),
            Place::Prose | Place::Heading | Place::CodeBlock => {}
        }
        page.spans.push(code.into());
    }
}
