//! Which of several sequences comes next: a tournament tree, which unlike a heap has no branch to mispredict.

use super::Ns;

pub struct Tournament {
    /// A time above the index of its sequence. The leaves are the second half, and a node is the least of its two.
    nodes: Vec<i128>,
}

const ENDED: i128 = i128::MAX;

impl Tournament {
    /// From each sequence's first time, if it has any.
    pub fn new(times: impl ExactSizeIterator<Item = Option<Ns>>) -> Self {
        let mut tree = Self {
            nodes: vec![ENDED; 2 * times.len().next_power_of_two()],
        };
        times
            .enumerate()
            .for_each(|(sequence, time)| tree.set(sequence, time));
        tree
    }

    /// The time and its sequence, which of equal times is the lowest.
    #[inline]
    pub fn first(&self) -> Option<(Ns, usize)> {
        Some(self.nodes[1])
            .filter(|&key| key != ENDED)
            .map(|key| ((key >> 64) as Ns, key as u64 as usize))
    }

    #[inline]
    pub fn set(&mut self, sequence: usize, time: Option<Ns>) {
        let mut node = self.nodes.len() / 2 + sequence;
        let mut least = time.map_or(ENDED, |time| i128::from(time) << 64 | sequence as i128);
        while node > 1 {
            self.nodes[node] = least;
            (least, node) = (least.min(self.nodes[node ^ 1]), node / 2);
        }
        self.nodes[1] = least;
    }
}
