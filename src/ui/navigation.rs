//! The viewport, with back and forward.

use crate::model::{Span, Viewport};

/// Zooming and panning with shorter pauses is one step of history.
const GESTURE_PAUSE_SECONDS: f64 = 0.6;
const LONGEST_HISTORY: usize = 200;

pub struct Navigation {
    pub viewport: Viewport,
    earlier: Vec<Viewport>,
    later: Vec<Viewport>,
    last_gesture: Option<f64>,
}

impl Default for Navigation {
    fn default() -> Self {
        Self::starting_at(Viewport::new(Span::default()))
    }
}

impl Navigation {
    pub fn starting_at(viewport: Viewport) -> Self {
        Self {
            viewport,
            earlier: Vec::new(),
            later: Vec::new(),
            last_gesture: None,
        }
    }

    pub fn jump(&mut self, to: Viewport) {
        self.last_gesture = None;
        if to != self.viewport {
            self.earlier
                .drain(..self.earlier.len().saturating_sub(LONGEST_HISTORY));
            self.earlier.push(std::mem::replace(&mut self.viewport, to));
            self.later.clear();
        }
    }

    pub fn glide(&mut self, to: Viewport, now: f64) {
        if self
            .last_gesture
            .is_none_or(|last| now - last > GESTURE_PAUSE_SECONDS)
        {
            self.jump(to);
        }
        (self.viewport, self.last_gesture) = (to, Some(now));
    }

    pub fn step(&mut self, is_forward: bool) {
        let (from, onto) = if is_forward {
            (&mut self.later, &mut self.earlier)
        } else {
            (&mut self.earlier, &mut self.later)
        };
        onto.extend(
            from.pop()
                .map(|viewport| std::mem::replace(&mut self.viewport, viewport)),
        );
        self.last_gesture = None;
    }
}
