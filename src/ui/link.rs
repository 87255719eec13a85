//! What follows the `#` in the address of the web page, such as `sample=mig&view=2ms,3ms`.
//!
//! People keep links, so keys are only ever added.

use form_urlencoded::Serializer;

use super::tab::{TAB_GROUPS, Tab};
use crate::lesson::{bundled, lasting_name};
use crate::model::{Span, parse_duration};
use crate::simulate::SAMPLES;

const KEYS: [&str; 8] = [
    "trace", "sample", "lesson", "step", "view", "select", "search", "tab",
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Link {
    /// Without one, the view is of whatever is open, or is opened next.
    pub subject: Option<LinkSubject>,
    pub view: LinkedView,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LinkSubject {
    /// The addresses of files on the page's host.
    Traces(Vec<String>),
    Sample(&'static str),
    /// By its position among the bundled ones.
    Lesson(usize),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LinkedView {
    /// The position of a lesson's step.
    pub step: Option<usize>,
    pub visible: Option<Span>,
    pub selected: Option<Span>,
    pub search: Option<String>,
    pub tab: Option<Tab>,
}

impl Link {
    /// The error is a whole sentence.
    pub fn parse(fragment: &str) -> Result<Self, String> {
        let mut link = Self::default();

        for (key, value) in form_urlencoded::parse(fragment.as_bytes()) {
            link.set(&key.to_lowercase(), value.trim())
                .map_err(|cause| format!("The link cannot be followed: {cause}."))?;
        }
        Ok(link)
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        match key {
            "trace" => self.add_trace(value)?,
            "sample" => self.set_subject(parse_sample(value)?)?,
            "lesson" => self.set_subject(parse_lesson(value)?)?,
            "step" => self.view.step = Some(parse_position("step", value)?),
            "view" => self.view.visible = Some(parse_span(key, value)?),
            "select" => self.view.selected = Some(parse_span(key, value)?),
            "search" => self.view.search = Some(value.to_owned()),
            "tab" => self.view.tab = Some(parse_tab(value)?),
            _ => return Err(format!("{key:?} is none of the keys {}", KEYS.join(", "))),
        }
        Ok(())
    }

    fn add_trace(&mut self, address: &str) -> Result<(), String> {
        if address.is_empty() {
            return Err("its trace has no address".into());
        }
        if let Some(LinkSubject::Traces(addresses)) = &mut self.subject {
            addresses.push(address.to_owned());
            return Ok(());
        }
        self.set_subject(LinkSubject::Traces(vec![address.to_owned()]))
    }

    fn set_subject(&mut self, subject: LinkSubject) -> Result<(), String> {
        if self.subject.is_some() {
            return Err("it can name traces, a sample or a lesson, but only one of these".into());
        }
        self.subject = Some(subject);
        Ok(())
    }

    pub fn fragment(&self) -> String {
        let mut pairs = Serializer::new(String::new());

        match &self.subject {
            Some(LinkSubject::Traces(addresses)) => {
                for address in addresses {
                    pairs.append_pair("trace", address);
                }
            }
            Some(LinkSubject::Sample(name)) => {
                pairs.append_pair("sample", name);
            }
            Some(LinkSubject::Lesson(position)) => {
                pairs.append_pair("lesson", lasting_name(&bundled()[*position]));
            }
            None => {}
        }

        self.view.append_to(&mut pairs);
        pairs.finish()
    }
}

impl LinkedView {
    fn append_to(&self, pairs: &mut Serializer<String>) {
        if let Some(position) = self.step {
            pairs.append_pair("step", &(position + 1).to_string());
        }
        if let Some(span) = self.visible {
            pairs.append_pair("view", &span_text(span));
        }
        if let Some(span) = self.selected {
            pairs.append_pair("select", &span_text(span));
        }
        if let Some(search) = &self.search {
            pairs.append_pair("search", search);
        }
        if let Some(tab) = self.tab {
            pairs.append_pair("tab", &tab.title().to_lowercase());
        }
    }
}

fn parse_sample(name: &str) -> Result<LinkSubject, String> {
    let names: Vec<&str> = SAMPLES.iter().map(|&(known, _)| known).collect();

    match names.iter().find(|known| known.eq_ignore_ascii_case(name)) {
        Some(known) => Ok(LinkSubject::Sample(known)),
        None => Err(format!(
            "{name:?} is none of the samples {}",
            names.join(", ")
        )),
    }
}

fn parse_lesson(name_or_number: &str) -> Result<LinkSubject, String> {
    let names: Vec<&str> = bundled()
        .iter()
        .map(|lesson| lasting_name(lesson))
        .collect();
    if let Some(position) = names
        .iter()
        .position(|name| name.eq_ignore_ascii_case(name_or_number))
    {
        return Ok(LinkSubject::Lesson(position));
    }
    if name_or_number.starts_with(char::is_alphabetic) {
        return Err(format!(
            "{name_or_number:?} is none of the lessons {}",
            names.join(", ")
        ));
    }

    let position = parse_position("lesson", name_or_number)?;
    let lesson_count = bundled().len();

    if position >= lesson_count {
        return Err(format!("there are only {lesson_count} lessons"));
    }
    Ok(LinkSubject::Lesson(position))
}

/// Links count from 1.
fn parse_position(key: &str, number: &str) -> Result<usize, String> {
    match number.parse::<usize>() {
        Ok(counted) if counted > 0 => Ok(counted - 1),
        _ => Err(format!("its {key} must be a number from 1 on")),
    }
}

fn parse_span(key: &str, text: &str) -> Result<Span, String> {
    let usage = format!("its {key} must be a start and a later end, as in {key}=2ms,3.5ms");
    let Some((start, end)) = text.split_once(',') else {
        return Err(usage);
    };

    let start = parse_duration(start)?;
    let end = parse_duration(end)?;
    if start >= end {
        return Err(usage);
    }
    Ok(Span::new(start, end))
}

fn span_text(span: Span) -> String {
    format!("{}ns,{}ns", span.start, span.end)
}

fn parse_tab(title: &str) -> Result<Tab, String> {
    let mut tabs = TAB_GROUPS.iter().flat_map(|group| group.tabs);
    let tab = tabs.find(|tab| tab.title().eq_ignore_ascii_case(title));

    tab.copied()
        .ok_or_else(|| format!("no tab is called {title:?}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_link_is_read() {
        let link = Link::parse("Sample=MIG&view=2ms,3.5ms&tab=SQL&search=a+b%26c").unwrap();

        let view = LinkedView {
            visible: Some(Span::new(2_000_000, 3_500_000)),
            search: Some("a b&c".into()),
            tab: Some(Tab::Sql),
            ..LinkedView::default()
        };
        let subject = Some(LinkSubject::Sample("mig"));
        assert_eq!(link, Link { subject, view });
    }

    #[test]
    fn a_written_link_reads_back_the_same() {
        let view = LinkedView {
            step: Some(2),
            visible: Some(Span::new(-5, 1_700_000_000_123_456_789)),
            selected: Some(Span::new(1, 2)),
            search: Some("gemm<float, 3> #1".into()),
            tab: Some(Tab::Kernels),
        };
        let traces = LinkSubject::Traces(vec!["a b.json".into(), "../logs/mps.zip".into()]);

        for subject in [None, Some(traces), Some(LinkSubject::Lesson(9))] {
            let view = view.clone();
            let link = Link { subject, view };
            assert_eq!(Link::parse(&link.fragment()), Ok(link));
        }
    }

    #[test]
    fn a_bad_link_is_refused_with_its_cause() {
        let cases = [
            ("lesson=0", "a number from 1 on"),
            (
                "lesson=nothing",
                "none of the lessons first-look, launch-time, time-slicing",
            ),
            ("lesson=99", "there are only"),
            ("sample=nothing", "none of the samples"),
            ("sample=mig&lesson=1", "only one of these"),
            ("view=3ms,2ms", "a start and a later end"),
            ("view=1,2", "is not a duration"),
            ("tab=other", "no tab is called"),
            ("trace=", "no address"),
            ("zoom=2", "none of the keys"),
        ];
        for (fragment, cause) in cases {
            let complaint = Link::parse(fragment).unwrap_err();
            assert!(complaint.contains(cause), "{complaint}");
        }
    }
}
