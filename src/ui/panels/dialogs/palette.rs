//! The command palette: commands, recent files, samples, lessons and help, narrowed down by typing.

use std::path::PathBuf;

use egui::{Button, Key, Modifiers, Response, ScrollArea, Ui, vec2};

use super::answer::DialogAnswer;
use super::controls::prompt_field_ui;
use crate::model::Direction;
use crate::ui::action::{Action, Dialog, HelpAction, SelectAction};
use crate::ui::commands::{CommandContext, commands};
use crate::ui::manual::{ManualPlace, pages, terms};
use crate::ui::panels::teaching_catalog;
use crate::ui::widgets::{plain, weak};

// In points.
const LIST_HEIGHT: f32 = 380.0;
const ITEM_HEIGHT: f32 = 24.0;

struct PaletteItem {
    name: String,
    /// The item's shortcut. It is empty if there is none.
    keys: String,
    actions: Vec<Action>,
}

impl PaletteItem {
    fn without_keys(name: String, actions: Vec<Action>) -> Self {
        Self {
            name,
            keys: String::new(),
            actions,
        }
    }
}

/// `highlighted` is the position of the item that Enter chooses.
pub fn palette_ui(
    ui: &mut Ui,
    context: CommandContext,
    recent: &[PathBuf],
    text: &mut String,
    highlighted: &mut usize,
) -> DialogAnswer {
    // The keys are taken before the field is drawn, or it would use them.
    let steps_up = take_presses(ui, Key::ArrowUp);
    let steps_down = take_presses(ui, Key::ArrowDown);
    let is_entered = take_presses(ui, Key::Enter) > 0;

    let field = prompt_field_ui(ui, text, "Type a command, or a name to search for");
    if field.changed() {
        *highlighted = 0;
    }

    let typed = text.trim();
    let mut items = all_items(ui, context, recent);
    keep_matching(&mut items, typed);

    let mut terms = glossary_items();
    keep_matching(&mut terms, typed);

    // A word such as "stream" searches the trace, unless it follows "glossary".
    if typed.to_lowercase().starts_with("glossary") {
        items.append(&mut terms);
    }
    if context.has_trace && !typed.is_empty() {
        items.push(search_item(typed));
    }
    items.append(&mut terms);

    let stepped_to = (*highlighted + steps_down).saturating_sub(steps_up);
    *highlighted = stepped_to.min(items.len().saturating_sub(1));

    let has_stepped = steps_up + steps_down > 0;
    let list = ScrollArea::vertical()
        .max_height(LIST_HEIGHT)
        .min_scrolled_height(LIST_HEIGHT)
        .show(ui, |ui| list_ui(ui, &items, *highlighted, has_stepped));

    let chosen = if is_entered {
        items.get(*highlighted)
    } else {
        list.inner
    };
    match chosen {
        Some(item) => DialogAnswer::Chosen(item.actions.clone()),
        None => DialogAnswer::Pending,
    }
}

fn take_presses(ui: &Ui, key: Key) -> usize {
    ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key))
}

fn all_items(ui: &Ui, context: CommandContext, recent: &[PathBuf]) -> Vec<PaletteItem> {
    let mut items = Vec::new();

    for command in commands() {
        let opens_palette = command.action == Action::ShowDialog(Some(Dialog::Palette));
        if command.is_usable(context) && !opens_palette {
            items.push(PaletteItem {
                name: command.title(context),
                keys: command.keys(ui.ctx()),
                actions: vec![command.action],
            });
        }
    }

    for path in recent {
        let name = format!("Open {}", path.display());
        let open = Action::Open {
            paths: vec![path.clone()],
            replaces: true,
        };
        items.push(PaletteItem::without_keys(name, vec![open]));
    }

    for sample in teaching_catalog::samples() {
        let name = format!("Sample: {}", sample.name);
        items.push(PaletteItem::without_keys(name, vec![sample.action.clone()]));
    }
    for lesson in teaching_catalog::lessons() {
        let name = format!("Lesson {}", lesson.name);
        items.push(PaletteItem::without_keys(name, vec![lesson.action.clone()]));
    }
    for page in pages() {
        items.push(help_item(
            format!("Manual: {}", page.title),
            ManualPlace::top_of(page.name),
        ));
    }
    items
}

fn glossary_items() -> Vec<PaletteItem> {
    let mut items = Vec::new();
    for term in terms() {
        items.push(help_item(
            format!("Glossary: {}", term.name),
            term.place.clone(),
        ));
    }
    items
}

fn help_item(name: String, place: ManualPlace) -> PaletteItem {
    PaletteItem::without_keys(name, vec![Action::Help(HelpAction::Open(place))])
}

/// Keeps the items whose names have all of the typed words, in any case. Those that start with the words
/// just as they were typed come first, and then those that have them so elsewhere.
fn keep_matching(items: &mut Vec<PaletteItem>, typed: &str) {
    let phrase = typed.to_lowercase();

    items.retain(|item| {
        let name = item.name.to_lowercase();
        phrase.split_whitespace().all(|word| name.contains(word))
    });
    items.sort_by_key(|item| {
        let name = item.name.to_lowercase();
        (!name.starts_with(&phrase), !name.contains(&phrase))
    });
}

/// Searches the trace for the typed text, and goes to the next match.
fn search_item(typed: &str) -> PaletteItem {
    let actions = vec![
        Action::Select(SelectAction::Search(typed.to_owned())),
        Action::Select(SelectAction::Match(Direction::Next)),
    ];
    PaletteItem::without_keys(format!("Search for “{typed}”"), actions)
}

/// Returns the item that was clicked.
fn list_ui<'a>(
    ui: &mut Ui,
    items: &'a [PaletteItem],
    highlighted: usize,
    scrolls_to_highlighted: bool,
) -> Option<&'a PaletteItem> {
    let mut clicked = None;

    for (position, item) in items.iter().enumerate() {
        let is_highlighted = position == highlighted;
        let response = item_ui(ui, item, is_highlighted);

        if is_highlighted && scrolls_to_highlighted {
            response.scroll_to_me(None);
        }
        if response.clicked() && clicked.is_none() {
            clicked = Some(item);
        }
    }
    clicked
}

fn item_ui(ui: &mut Ui, item: &PaletteItem, is_highlighted: bool) -> Response {
    let button = Button::selectable(is_highlighted, plain(&item.name))
        .right_text(weak(&item.keys))
        .truncate()
        .min_size(vec2(ui.available_width(), ITEM_HEIGHT));
    ui.add(button)
}
