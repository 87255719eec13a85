//! The time that is in view, with a history for going back and forward.

use crate::model::{Span, Viewport};

/// Zooming and panning with shorter pauses than this is one step of the history.
const GESTURE_PAUSE_SECONDS: f64 = 0.6;
const LONGEST_HISTORY: usize = 200;

pub struct Navigation {
    viewport: Viewport,
    earlier: Vec<Viewport>,
    later: Vec<Viewport>,
    /// When the last zoom or pan was, in seconds on egui's clock, unless a jump has followed it.
    last_gesture: Option<f64>,
}

impl Default for Navigation {
    fn default() -> Self {
        Self {
            viewport: Viewport::new(Span::default()),
            earlier: Vec::new(),
            later: Vec::new(),
            last_gesture: None,
        }
    }
}

impl Navigation {
    pub fn viewport(&self) -> Viewport {
        self.viewport
    }

    /// Moves, and forgets the history.
    pub fn restart_at(&mut self, viewport: Viewport) {
        *self = Self {
            viewport,
            ..Self::default()
        };
    }

    /// Moves without a step in the history, as the live view does in every frame.
    pub fn drift(&mut self, to: Viewport) {
        self.viewport = to;
    }

    /// Moves as one step of the history.
    pub fn jump(&mut self, to: Viewport) {
        self.last_gesture = None;
        if to == self.viewport {
            return;
        }

        let excess = self.earlier.len().saturating_sub(LONGEST_HISTORY);
        self.earlier.drain(..excess);
        self.earlier.push(self.viewport);
        self.later.clear();
        self.viewport = to;
    }

    /// Moves as a part of a gesture, the whole of which is one step of the history.
    pub fn glide(&mut self, to: Viewport, now: f64) {
        let begins_gesture = self
            .last_gesture
            .is_none_or(|last| now - last > GESTURE_PAUSE_SECONDS);
        if begins_gesture {
            self.jump(to);
        }

        self.viewport = to;
        self.last_gesture = Some(now);
    }

    pub fn go_back(&mut self) {
        if let Some(viewport) = self.earlier.pop() {
            self.later.push(self.viewport);
            self.viewport = viewport;
        }
        self.last_gesture = None;
    }

    pub fn go_forward(&mut self) {
        if let Some(viewport) = self.later.pop() {
            self.earlier.push(self.viewport);
            self.viewport = viewport;
        }
        self.last_gesture = None;
    }
}
