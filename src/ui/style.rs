//! Dresses egui's widgets in the scene's theme and font.

use std::sync::Arc;

use egui::epaint::text::VariationCoords;
use egui::{
    self, Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, FontTweak,
    Stroke, TextStyle, ThemePreference, Visuals, vec2,
};

use super::settings::{Settings, ThemeChoice};
use crate::scene::{Color, Theme, font};

pub fn theme(ctx: &Context) -> &'static Theme {
    if ctx.theme() == egui::Theme::Dark {
        &Theme::DARK
    } else {
        &Theme::LIGHT
    }
}

pub fn color(Color([red, green, blue, alpha]): Color) -> Color32 {
    Color32::from_rgba_unmultiplied(red, green, blue, alpha)
}

pub fn bold(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn install(ctx: &Context, settings: &Settings) {
    let mut fonts = FontDefinitions::default();
    let fallbacks = fonts.families[&FontFamily::Proportional].clone();
    for (name, family, weight) in [
        ("regular", FontFamily::Proportional, 400.0),
        ("bold", bold(1.0).family, font::BOLD_WEIGHT),
    ] {
        let tweak = FontTweak {
            coords: VariationCoords::new([(b"wght", weight)]),
            ..FontTweak::default()
        };
        fonts.font_data.insert(
            name.into(),
            Arc::new(FontData::from_static(font::DATA).tweak(tweak)),
        );
        fonts.families.insert(
            family,
            [name.to_owned()]
                .into_iter()
                .chain(fallbacks.clone())
                .collect(),
        );
    }
    ctx.set_fonts(fonts);
    ctx.set_visuals_of(egui::Theme::Dark, visuals(Visuals::dark(), &Theme::DARK));
    ctx.set_visuals_of(egui::Theme::Light, visuals(Visuals::light(), &Theme::LIGHT));
    ctx.all_styles_mut(|style| {
        style.text_styles.extend(
            [
                (TextStyle::Body, 13.0),
                (TextStyle::Button, 13.0),
                (TextStyle::Small, 11.5),
            ]
            .map(|(kind, size)| (kind, FontId::proportional(size))),
        );
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.button_padding = vec2(9.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        // Or the bar would lie on the last digit of right-aligned numbers.
        style.spacing.scroll.floating_allocated_width = 6.0;
        style.interaction.selectable_labels = false;
    });
    // The scale is a setting, so its keys are ours.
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

fn visuals(mut visuals: Visuals, theme: &Theme) -> Visuals {
    (visuals.panel_fill, visuals.window_fill) = (
        color(theme.panel),
        color(if theme.is_dark {
            theme.header
        } else {
            theme.canvas
        }),
    );
    (visuals.extreme_bg_color, visuals.faint_bg_color) = (color(theme.canvas), color(theme.header));
    (
        visuals.hyperlink_color,
        visuals.warn_fg_color,
        visuals.error_fg_color,
    ) = (
        color(theme.accent),
        color(theme.warning),
        color(theme.error),
    );
    visuals.weak_text_color = Some(color(theme.weak));
    visuals.window_stroke = Stroke::new(1.0, color(theme.rule.mixed(theme.weak, 0.15)));
    visuals.selection.bg_fill = color(theme.panel.mixed(theme.accent, 0.3));
    visuals.selection.stroke = Stroke::new(1.0, color(theme.text));
    // A blinking caret would repaint an idle window.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, color(theme.rule));
    widgets.noninteractive.fg_stroke.color = color(theme.text);
    for (widget, lift) in [
        (&mut widgets.inactive, 0.0),
        (&mut widgets.open, 0.1),
        (&mut widgets.hovered, 0.18),
        (&mut widgets.active, 0.3),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (
            color(theme.idle.mixed(theme.weak, lift)),
            color(theme.idle.mixed(theme.weak, lift)),
        );
        widget.fg_stroke.color = color(theme.text);
        widget.corner_radius = CornerRadius::same(5);
    }
    visuals
}
