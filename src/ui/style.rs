//! Dresses egui's widgets in the scene's theme and font, so that panels and lanes look alike.

use std::sync::Arc;

use egui::epaint::text::VariationCoords;
use egui::style::Widgets;
use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak,
    Stroke, Style, TextStyle, ThemePreference, Visuals, vec2,
};

use super::settings::{Settings, ThemeChoice};
use crate::scene::{Color, Theme, font};

const REGULAR_WEIGHT: f32 = 400.0;

// In points.
const BODY_TEXT_SIZE: f32 = 13.0;
const SMALL_TEXT_SIZE: f32 = 11.5;

/// The scene's theme that goes with egui's present one.
pub fn theme(ctx: &Context) -> &'static Theme {
    match ctx.theme() {
        egui::Theme::Dark => &Theme::DARK,
        egui::Theme::Light => &Theme::LIGHT,
    }
}

/// A scene's colour as egui's.
pub fn color(Color([red, green, blue, alpha]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, bold_family())
}

fn bold_family() -> FontFamily {
    FontFamily::Name("bold".into())
}

/// Call this once, when the window opens.
pub fn install(ctx: &Context, settings: &Settings) {
    ctx.set_fonts(fonts());
    ctx.set_visuals_of(egui::Theme::Dark, visuals(Visuals::dark(), &Theme::DARK));
    ctx.set_visuals_of(egui::Theme::Light, visuals(Visuals::light(), &Theme::LIGHT));
    ctx.all_styles_mut(set_sizes);

    // The scale is a setting, so its keys are commands of the window's own.
    ctx.options_mut(|options| options.zoom_with_keyboard = false);
    ctx.set_zoom_factor(settings.scale);
    set_theme(ctx, settings.theme);
}

pub fn set_theme(ctx: &Context, choice: ThemeChoice) {
    ctx.set_theme(match choice {
        ThemeChoice::System => ThemePreference::System,
        ThemeChoice::Dark => ThemePreference::Dark,
        ThemeChoice::Light => ThemePreference::Light,
    });
}

/// The scene's font in two weights. egui's own fonts follow it, for the signs that it lacks.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();

    let faces = [
        ("regular", FontFamily::Proportional, REGULAR_WEIGHT),
        ("bold", bold_family(), font::BOLD_WEIGHT),
    ];
    for (name, family, weight) in faces {
        let tweak = FontTweak {
            coords: VariationCoords::new([(b"wght", weight)]),
            ..FontTweak::default()
        };
        let data = FontData::from_static(font::DATA).tweak(tweak);
        fonts.font_data.insert(name.into(), Arc::new(data));

        let mut members = vec![name.to_owned()];
        members.extend_from_slice(&fallbacks);
        fonts.families.insert(family, members);
    }
    fonts
}

fn set_sizes(style: &mut Style) {
    let text_sizes = [
        (TextStyle::Body, BODY_TEXT_SIZE),
        (TextStyle::Button, BODY_TEXT_SIZE),
        (TextStyle::Small, SMALL_TEXT_SIZE),
    ];
    for (kind, size) in text_sizes {
        style.text_styles.insert(kind, FontId::proportional(size));
    }

    style.spacing.item_spacing = vec2(8.0, 5.0);
    style.spacing.button_padding = vec2(9.0, 3.0);
    style.spacing.interact_size.y = 22.0;
    // Without room of its own, a scroll bar would lie on the last digit of right-aligned numbers.
    style.spacing.scroll.floating_allocated_width = 6.0;
    // A panel that has more to show says so without being pointed at.
    style.spacing.scroll.dormant_handle_opacity = 0.5;
    style.interaction.selectable_labels = false;
}

fn visuals(mut visuals: Visuals, theme: &Theme) -> Visuals {
    let dialog_fill = if theme.is_dark {
        theme.header
    } else {
        theme.canvas
    };
    visuals.window_fill = color(dialog_fill);
    visuals.window_stroke = Stroke::new(1.0, color(theme.rule.mixed(theme.weak, 0.15)));
    visuals.panel_fill = color(theme.panel);
    visuals.extreme_bg_color = color(theme.canvas);
    visuals.faint_bg_color = color(theme.header);

    visuals.hyperlink_color = color(theme.accent);
    visuals.warn_fg_color = color(theme.warning);
    visuals.error_fg_color = color(theme.error);
    visuals.weak_text_color = Some(color(theme.weak));

    visuals.selection.bg_fill = color(theme.panel.mixed(theme.accent, 0.3));
    visuals.selection.stroke = Stroke::new(1.0, color(theme.text));
    // A blinking caret would repaint an idle window.
    visuals.text_cursor.blink = false;

    dress_widgets(&mut visuals.widgets, theme);
    visuals
}

fn dress_widgets(widgets: &mut Widgets, theme: &Theme) {
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, color(theme.rule));
    widgets.noninteractive.fg_stroke.color = color(theme.text);

    // Without a frame, a text field cannot be told from the white dialog around it.
    widgets.inactive.bg_stroke = Stroke::new(1.0, color(theme.rule.mixed(theme.weak, 0.15)));

    // The more a widget is engaged, the more its fill stands out.
    let states = [
        (&mut widgets.inactive, 0.0),
        (&mut widgets.open, 0.1),
        (&mut widgets.hovered, 0.18),
        (&mut widgets.active, 0.3),
    ];
    for (widget, emphasis) in states {
        let fill = color(theme.idle.mixed(theme.weak, emphasis));
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.fg_stroke.color = color(theme.text);
        widget.corner_radius = CornerRadius::same(5);
    }
}
