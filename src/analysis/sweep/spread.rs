//! A figure over the repeats of a setting, and whether two such figures differ beyond their noise.

use serde::{Deserialize, Serialize};

/// Student's t for 95 % on both sides, from 1 degree of freedom up. More degrees get the last.
const T_VALUES: [f64; 20] = [
    12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306, 2.262, 2.228, 2.201, 2.179, 2.160,
    2.145, 2.131, 2.120, 2.110, 2.101, 2.093, 2.086,
];

/// A few repeats can agree by chance, so a smaller difference is never taken for real.
const LEAST_DIFFERENCE: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spread {
    pub count: usize,
    pub mean: f64,
    /// The standard deviation. One repeat has none.
    pub deviation: Option<f64>,
}

/// How far two figures are apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Certainty {
    BeyondNoise,
    WithinNoise,
    /// One of them has a single run that counts.
    NoiseUnknown,
}

impl Spread {
    /// Absent if there are no values.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Option<Self> {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len();
        if count == 0 {
            return None;
        }

        let mean = values.iter().sum::<f64>() / count as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Some(Self {
            count,
            mean,
            deviation: (count > 1).then(|| (squares / (count - 1) as f64).sqrt()),
        })
    }

    /// In units of another's mean.
    pub fn against(self, base: Self) -> Self {
        let unit = base.mean.max(f64::MIN_POSITIVE);
        Self {
            count: self.count,
            mean: self.mean / unit,
            deviation: self.deviation.map(|deviation| deviation / unit),
        }
    }

    /// Whether it is higher beyond the noise, or by a margin that matters where that is unknown.
    pub fn exceeds(self, other: Self) -> bool {
        self.mean > other.mean
            && !self.is_close_to(other)
            && self.difference_from(other) != Certainty::WithinNoise
    }

    pub fn is_close_to(self, other: Self) -> bool {
        (self.mean - other.mean).abs() < LEAST_DIFFERENCE * self.mean.max(other.mean)
    }

    /// By Welch's t-test.
    pub fn difference_from(self, other: Self) -> Certainty {
        let (Some(own_deviation), Some(other_deviation)) = (self.deviation, other.deviation) else {
            return Certainty::NoiseUnknown;
        };
        if self.is_close_to(other) {
            return Certainty::WithinNoise;
        }

        let own_error = own_deviation.powi(2) / self.count as f64;
        let other_error = other_deviation.powi(2) / other.count as f64;
        let error = own_error + other_error;

        let own_part = own_error.powi(2) / (self.count - 1) as f64;
        let other_part = other_error.powi(2) / (other.count - 1) as f64;
        let freedom = (error.powi(2) / (own_part + other_part)) as usize;
        let t_value = T_VALUES[freedom.clamp(1, T_VALUES.len()) - 1];

        if (self.mean - other.mean).abs() > t_value * error.sqrt() {
            Certainty::BeyondNoise
        } else {
            Certainty::WithinNoise
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn differ(first: &[f64], second: &[f64]) -> Certainty {
        let spread = |values: &[f64]| Spread::of(values.iter().copied()).unwrap();
        spread(first).difference_from(spread(second))
    }

    #[test]
    fn a_difference_counts_only_beyond_the_noise() {
        let base = [1.0, 1.1, 0.9];

        // With 4 degrees of freedom and an error of 0.0816, the limit lies at 0.227.
        assert_eq!(differ(&base, &[1.2, 1.3, 1.1]), Certainty::WithinNoise);
        assert_eq!(differ(&base, &[1.3, 1.4, 1.2]), Certainty::BeyondNoise);
        assert_eq!(differ(&[1.0, 1.0], &[1.01, 1.01]), Certainty::WithinNoise);
        assert_eq!(differ(&[1.0, 1.0], &[1.03, 1.03]), Certainty::BeyondNoise);
        assert_eq!(differ(&base, &[9.0]), Certainty::NoiseUnknown);
    }
}
