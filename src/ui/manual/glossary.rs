//! The glossary's terms, and finding them in the window's sentences.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};

use super::pages::page_named;
use super::prose::{Link, ManualPlace, TextBlock, TextRun};

pub const GLOSSARY: ManualPlace = ManualPlace::top_of("glossary.md");

/// The ways to write a term, besides its heading and the plural of that.
const OTHER_SPELLINGS: [(&str, &str); 6] = [
    ("Context switch", "context switches"),
    ("Launch", "launches"),
    ("Time slicing", "time-sliced"),
    ("Static partition", "partition"),
    ("Static partition", "partitions"),
    ("p99", "p95"),
];

pub struct Term {
    pub name: String,
    pub place: ManualPlace,
    pub definition: String,
}

/// Finds every spelling of every term.
struct TermFinder {
    spellings: AhoCorasick,
    /// For each spelling, in the same order.
    terms: Vec<&'static Term>,
}

pub fn terms() -> &'static [Term] {
    static TERMS: LazyLock<Vec<Term>> = LazyLock::new(read_terms);
    &TERMS
}

pub fn term_at(place: &ManualPlace) -> Option<&'static Term> {
    terms().iter().find(|term| term.place == *place)
}

/// Each heading of the glossary is a term, and the paragraph under it the definition.
fn read_terms() -> Vec<Term> {
    let Some(page) = page_named(&GLOSSARY.page) else {
        return Vec::new();
    };

    let mut terms = Vec::new();
    for pair in page.blocks.windows(2) {
        if let [
            TextBlock::Heading {
                level: 2,
                text,
                anchor,
            },
            definition,
        ] = pair
        {
            terms.push(Term {
                name: text.clone(),
                place: ManualPlace {
                    anchor: Some(anchor.clone()),
                    ..GLOSSARY
                },
                definition: definition.text(),
            });
        }
    }
    terms
}

impl TermFinder {
    fn new() -> Self {
        let mut spellings = Vec::new();
        let mut spelt_terms = Vec::new();

        for term in terms() {
            spellings.push(term.name.clone());
            spellings.push(format!("{}s", term.name));
            for (name, spelling) in OTHER_SPELLINGS {
                if name == term.name {
                    spellings.push(spelling.to_owned());
                }
            }
            spelt_terms.resize(spellings.len(), term);
        }

        let spellings = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .match_kind(MatchKind::LeftmostLongest)
            .build(spellings)
            .expect("a few short words fit in an automaton");
        Self {
            spellings,
            terms: spelt_terms,
        }
    }
}

/// Links the first mention of each term to the glossary.
pub fn with_term_links(runs: &[TextRun]) -> Vec<TextRun> {
    static FINDER: LazyLock<TermFinder> = LazyLock::new(TermFinder::new);

    let mut linked: Vec<TextRun> = Vec::new();
    for run in runs {
        if run.is_code || run.link.is_some() {
            linked.push(run.clone());
            continue;
        }

        let part = |text: &str, link| TextRun {
            text: text.to_owned(),
            link,
            ..*run
        };
        let mut done = 0;
        for found in FINDER.spellings.find_iter(&run.text) {
            let term = FINDER.terms[found.pattern().as_usize()];
            let link = Some(Link::Term(term.place.clone()));
            let is_first = linked.iter().all(|earlier| earlier.link != link);

            if is_first && stands_alone(&run.text, found.start(), found.end()) {
                linked.push(part(&run.text[done..found.start()], None));
                linked.push(part(&run.text[found.range()], link));
                done = found.end();
            }
        }
        linked.push(part(&run.text[done..], None));
    }
    linked
}

/// Whether it is a word of its own, and not part of a longer one or of a name such as `small-kernels`.
fn stands_alone(text: &str, start: usize, end: usize) -> bool {
    let continues_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '-' | '_');
    !text[..start].ends_with(continues_word) && !text[end..].starts_with(continues_word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ui::manual::runs_of_sentence;

    #[test]
    fn the_first_whole_mention_of_a_term_is_linked() {
        let text = "Small SMs of the MPS server: an SM, `cap`, small-kernels, time-sliced";

        let runs = with_term_links(&runs_of_sentence(text));

        let links = runs.iter().filter(|run| run.link.is_some());
        let linked: Vec<&str> = links.map(|run| run.text.as_str()).collect();
        assert_eq!(linked, ["SMs", "MPS server", "time-sliced"]);
    }

    #[test]
    fn every_other_spelling_is_of_a_term() {
        for (name, _) in OTHER_SPELLINGS {
            assert!(terms().iter().any(|term| term.name == name), "{name}");
        }
    }
}
