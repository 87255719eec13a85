//! Links, anchors and the contents page.

use std::fs;
use std::path::Path;

use super::assert_no_faults;
use super::pages::{Page, ROOT, all_pages};

const CONTENTS: &str = "docs/README.md";

/// The anchor that GitHub gives a heading.
fn anchor_of(heading: &str) -> String {
    let mut anchor = String::new();
    for character in heading.to_lowercase().chars() {
        if character == ' ' {
            anchor.push('-');
        } else if character.is_alphanumeric() || matches!(character, '-' | '_') {
            anchor.push(character);
        }
    }
    anchor
}

fn check_link(page: &Page, target: &str) -> Result<(), &'static str> {
    let (file, anchor) = target.split_once('#').unwrap_or((target, ""));

    let mut path = Path::new(ROOT).join(&page.path);
    if !file.is_empty() {
        path.set_file_name(file);
    }
    if !path.exists() {
        return Err("no file");
    }
    if anchor.is_empty() {
        return Ok(());
    }

    let headings = Page::read(path.to_str().unwrap()).headings;
    if headings.iter().any(|heading| anchor_of(heading) == anchor) {
        return Ok(());
    }
    Err("no heading")
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let mut pages = all_pages();
    pages.push(Page::read("sample-traces/README.md"));

    let mut faults = Vec::new();
    for page in &pages {
        for target in &page.targets {
            if !target.contains("://")
                && let Err(lack) = check_link(page, target)
            {
                faults.push(format!("{}: {target} leads to {lack}", page.path));
            }
        }
    }

    assert_no_faults(&faults);
}

#[test]
fn the_contents_list_every_page() {
    let listed = Page::read(CONTENTS).targets;

    let mut faults = Vec::new();
    for page in all_pages() {
        if let Some(name) = page.path.strip_prefix("docs/")
            && page.path != CONTENTS
            && !listed.iter().any(|target| target == name)
        {
            faults.push(format!("{CONTENTS} does not list {name}"));
        }
    }

    assert_no_faults(&faults);
}

#[test]
fn every_picture_is_shown_on_a_page() {
    let targets: Vec<_> = all_pages().into_iter().flat_map(|it| it.targets).collect();

    let mut faults = Vec::new();
    for entry in fs::read_dir(Path::new(ROOT).join("docs/pictures")).unwrap() {
        let picture = format!("pictures/{}", entry.unwrap().file_name().display());
        if !targets.iter().any(|target| target.ends_with(&picture)) {
            faults.push(format!("no page shows {picture}"));
        }
    }

    assert_no_faults(&faults);
}

#[test]
fn no_page_has_html_which_the_window_could_not_show() {
    let mut faults = Vec::new();
    for page in all_pages() {
        if page.has_html {
            faults.push(format!("{} has HTML", page.path));
        }
    }

    assert_no_faults(&faults);
}
