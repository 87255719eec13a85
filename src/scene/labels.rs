//! Each lane's background, its name, and the badges on headings.

use super::draw::pill_width;
use super::ruler::Ticks;
use super::{Align, Color, Content, DrawList, Lane, Rect, Scene, Stroke, TextStyle, font};
use crate::analysis::Verdict;
use crate::text::{duration, quantity};

impl Scene<'_> {
    pub(super) fn draw_backdrop(
        &self,
        list: &mut DrawList,
        lane: &Lane,
        rect: Rect,
        ticks: &Ticks,
    ) {
        let theme = self.theme;
        if matches!(lane.content, Content::Gpu | Content::Process) {
            list.fill(
                rect,
                if lane.content == Content::Gpu {
                    theme.header
                } else {
                    theme.panel
                },
            );
            list.fill(rect.split_top(1.0).0, theme.rule);
        } else {
            ticks.marks.iter().for_each(|&(x, _)| {
                list.fill(
                    Rect {
                        left: x,
                        right: x + 1.0,
                        ..rect
                    },
                    theme.grid,
                )
            });
            if lane.process.is_none() {
                list.fill(rect.split_top(1.0).0, theme.grid);
            }
        }
        if lane.content != Content::Gpu {
            list.fill(
                Rect {
                    left: self.regions.plot_left - 1.0,
                    right: self.regions.plot_left,
                    ..rect
                },
                theme.rule,
            );
        }
        if let Some(process) = self.process_of(lane) {
            list.fill(
                Rect {
                    right: rect.left + 3.0,
                    ..rect
                },
                self.color_of(process),
            );
        }
    }

    pub(super) fn draw_label(&self, list: &mut DrawList, lane: &Lane, rect: Rect) {
        let theme = self.theme;
        let is_heading = matches!(lane.content, Content::Gpu | Content::Process);
        let is_stacked = !is_heading && !lane.subtitle.is_empty() && rect.height() >= 36.0;
        let visible_top = rect
            .top
            .max(if lane.is_pinned {
                rect.top
            } else {
                self.regions.body.top
            })
            .min(rect.bottom - 26.0)
            .max(rect.top);
        let y = match lane.content {
            Content::Track(_) if rect.height() > 48.0 => visible_top + 13.0,
            _ if is_stacked => rect.middle() - 7.0,
            _ => rect.middle(),
        };
        let mut x = rect.left + if is_heading { 26.0 } else { 32.0 };
        if let Some(is_collapsed) = lane.collapsed {
            let x = x - 11.0;
            let points = if is_collapsed {
                [[x - 2.5, y - 4.0], [x + 3.5, y], [x - 2.5, y + 4.0]]
            } else {
                [[x - 4.0, y - 2.5], [x + 4.0, y - 2.5], [x, y + 3.5]]
            };
            list.triangle(points, if is_heading { theme.text } else { theme.weak });
        }
        let scale = self.scale_text(lane).filter(|_| rect.height() >= 30.0);
        let scale_style = TextStyle::new(10.5, theme.weak).aligned(Align::Right);
        if let Some((text, fraction)) = &scale {
            // Clear of the subtitle.
            let y = super::plots::plot_area(rect)
                .y_at(*fraction)
                .min(rect.middle() - 5.0)
                .max(rect.top + 8.0);
            list.text([self.regions.plot_left - 6.0, y], text, scale_style, 90.0);
        }
        let shows_activity = self.shows_merged_activity(lane);
        let mut right = if lane.content == Content::Gpu && !shows_activity {
            rect.right
        } else {
            self.regions.plot_left
        } - 6.0;
        if shows_activity
            && let Some((process, client)) = self
                .process_of(lane)
                .and_then(|p| Some((p, p.membership.client()?)))
        {
            let (text, color) = (
                client
                    .cap
                    .map_or("MPS".into(), |cap| quantity(cap.percent, "%")),
                self.color_of(process),
            );
            right -= pill_width(&text, self.badge_style(color));
            self.draw_badge(list, [right, y], &text, color, 80.0);
            right -= 4.0;
        }
        let is_minor = matches!(lane.content, Content::Counters(_))
            || (lane.process.is_some() && matches!(lane.content, Content::Counter(_)))
            || matches!(lane.content, Content::Track(track) if !self.analysis.timeline.track(track).is_work());
        let title = TextStyle {
            is_bold: is_heading,
            ..TextStyle::new(
                if is_heading { 13.0 } else { 12.5 },
                if is_minor { theme.weak } else { theme.text },
            )
        };
        let subtitle = TextStyle::new(if is_heading { 12.0 } else { 10.5 }, theme.weak);
        if is_stacked {
            let beside_scale = scale
                .filter(|_| rect.height() < 50.0)
                .map_or(0.0, |(text, _)| font::width(&text, scale_style) + 6.0);
            list.text([x, y], &lane.title, title, right - x - beside_scale);
            list.text([x, y + 15.0], &lane.subtitle, subtitle, right - x);
            return;
        }
        // A pid tells processes apart better than the end of a long name does.
        let kept = if lane.content == Content::Process {
            (font::width(&lane.subtitle, subtitle) + 9.0).min(0.6 * (right - x))
        } else {
            0.0
        };
        x += list.text([x, y], &lane.title, title, right - x - kept) + 8.0;
        x += list.text([x, y], &lane.subtitle, subtitle, right - x);
        if is_heading && !shows_activity {
            self.draw_badges(
                list,
                lane,
                [(x + 12.0).max(self.regions.plot_left + 6.0), y],
                rect.right,
            );
        }
    }

    fn draw_badges(&self, list: &mut DrawList, lane: &Lane, [mut x, y]: [f32; 2], right: f32) {
        let (gpu, theme) = (self.gpu(lane.gpu), self.theme);
        if let Some(process) = self.process_of(lane) {
            if process.is_untraced_neighbour {
                let text = self.untraced_text(lane);
                self.draw_badge(list, [x, y], &text, self.color_of(process), right - x);
            }
            // A client known only from a log has its badge on its band.
            if let Some(text) = process
                .membership
                .text(&gpu.info)
                .filter(|_| !process.tracks.is_empty())
            {
                self.draw_badge(list, [x, y], &text, self.color_of(process), right - x);
            }
            return;
        }
        let sharing = &self.analysis.sharing[lane.gpu];
        let color = match sharing.verdict {
            _ if sharing.is_mixed => theme.warning,
            Verdict::Concurrent => theme.together,
            Verdict::TimeSliced | Verdict::Unknown => theme.warning,
            _ => theme.weak,
        };
        x = self
            .draw_badge(list, [x, y], &sharing.text(), color, right - x)
            .right
            + 6.0;
        if let Some(profile) = gpu.info.mig_profile() {
            let plate = self.draw_badge(
                list,
                [x, y],
                &format!("MIG {profile}"),
                theme.accent,
                right - x,
            );
            list.outline(plate, 9.0, Stroke::solid(1.0, theme.accent));
        }
    }

    /// For the lane of an untraced neighbour.
    pub fn untraced_text(&self, lane: &Lane) -> String {
        let untraced = &self.analysis.sharing[lane.gpu].untraced;
        let Some(process) = lane.process else {
            return String::new();
        };
        let in_all = self.analysis.activity[lane.gpu].resident[process].total();

        match untraced.held_by(process) {
            0 => "not traced · no turn during the traced work".into(),
            held if held < in_all => format!(
                "not traced · held the GPU for {} during the traced work",
                duration(held)
            ),
            held => format!("not traced · held the GPU for {}", duration(held)),
        }
    }

    fn badge_style(&self, color: Color) -> TextStyle {
        TextStyle::new(11.0, self.theme.legible(color)).bold()
    }

    pub(super) fn draw_badge(
        &self,
        list: &mut DrawList,
        at: [f32; 2],
        text: &str,
        color: Color,
        room: f32,
    ) -> Rect {
        list.pill(
            at,
            text,
            self.badge_style(color),
            self.theme.panel.mixed(color, 0.2),
            room,
        )
    }
}
