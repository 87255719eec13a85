//! Finds the paragraphs, lists and code in a lesson's text.
//!
//! Lessons are not Markdown, since a teacher's `*`, `_` and `<` have always stood for themselves.

use super::prose::{BULLET, TextBlock, TextRun};
use crate::text::code_parts;

/// A paragraph or an item of a list, as its lines come in.
struct Passage<'a> {
    marker: Option<&'a str>,
    words: Vec<&'a str>,
}

/// A blank line ends a paragraph, and a line that begins with `- ` or `1. ` starts an item. Other
/// line breaks mean nothing, so the text wraps to its panel.
pub fn blocks_of_plain_text(text: &str) -> Vec<TextBlock> {
    let mut passages: Vec<Passage> = Vec::new();
    let mut follows_blank = true;

    for line in text.lines() {
        let mut words = line.split_whitespace().peekable();
        if words.peek().is_none() {
            follows_blank = true;
            continue;
        }

        let open = if follows_blank { None } else { passages.last() };
        let marker = words.next_if(|word| is_marker(word, open));
        match passages.last_mut() {
            Some(passage) if marker.is_none() && !follows_blank => passage.words.extend(words),
            _ => passages.push(Passage {
                marker,
                words: words.collect(),
            }),
        }
        follows_blank = false;
    }

    passages.iter().map(block_of).collect()
}

/// `open` is the passage that the line would otherwise go on with. Within a paragraph, only `1.`
/// starts a list, since a wrapped line may begin with the number that ends a sentence.
fn is_marker(word: &str, open: Option<&Passage>) -> bool {
    if matches!(word, "-" | "*" | BULLET) {
        return true;
    }

    let number = word
        .strip_suffix('.')
        .and_then(|digits| digits.parse::<u8>().ok());
    let is_in_paragraph = open.is_some_and(|passage| passage.marker.is_none());
    number.is_some_and(|number| number == 1 || !is_in_paragraph)
}

fn block_of(passage: &Passage) -> TextBlock {
    let runs = runs_of_sentence(&passage.words.join(" "));

    let marker = match passage.marker {
        None => return TextBlock::Paragraph(runs),
        Some("-" | "*") => BULLET,
        Some(written) => written,
    };
    TextBlock::ListItem {
        marker: marker.to_owned(),
        depth: 0,
        runs,
    }
}

/// What stands between backticks is code.
pub fn runs_of_sentence(sentence: &str) -> Vec<TextRun> {
    let mut runs = Vec::new();
    for part in code_parts(sentence) {
        runs.push(TextRun {
            text: part.text.to_owned(),
            is_code: part.is_code,
            ..TextRun::default()
        });
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paragraphs_and_lists_are_kept_and_other_line_breaks_are_not() {
        let text = "One *line*\nup to\n74. Still.\n\nTwo:\n- a\n  b\n- `c`\n\n1. x\n2. y\n";

        let mut lines = Vec::new();
        for block in blocks_of_plain_text(text) {
            match &block {
                TextBlock::ListItem { marker, .. } => {
                    lines.push(format!("{marker}|{}", block.text()));
                }
                _ => lines.push(block.text()),
            }
        }

        assert_eq!(
            lines,
            [
                "One *line* up to 74. Still.",
                "Two:",
                "•|a b",
                "•|c",
                "1.|x",
                "2.|y"
            ]
        );
    }
}
