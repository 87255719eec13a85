//! A colour, and the ways to derive one from another.

/// Red, green, blue and alpha, in sRGB with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color(pub [u8; 4]);

impl Color {
    pub const BLACK: Self = Self::hex(0x000000);
    pub const WHITE: Self = Self::hex(0xffffff);
    const NEAR_BLACK: Self = Self::hex(0x0e1116);

    pub const fn hex(rgb: u32) -> Self {
        Self([(rgb >> 16) as u8, (rgb >> 8) as u8, rgb as u8, 255])
    }

    pub fn faded(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        let alpha = (f32::from(alpha) * opacity + 0.5) as u8;
        Self([red, green, blue, alpha])
    }

    /// A blend in which `other` has `share`, from 0 to 1.
    pub fn mixed(self, other: Self, share: f32) -> Self {
        Self(std::array::from_fn(|channel| {
            let own_part = f32::from(self.0[channel]) * (1.0 - share);
            let other_part = f32::from(other.0[channel]) * share;
            (own_part + other_part).round() as u8
        }))
    }

    /// Near-black or white, whichever reads better as text on this colour.
    pub fn ink(self) -> Self {
        let [red, green, blue, _] = self.0;
        let linear = |channel: u8| (f32::from(channel) / 255.0).powf(2.2);
        let luminance = 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue);

        if luminance > 0.2 {
            Self::NEAR_BLACK
        } else {
            Self::WHITE
        }
    }
}
