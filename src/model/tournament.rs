//! Merges several sequences of ascending times, by telling which sequence comes next.
//!
//! A heap would do that too, but the processor mispredicts its branches, and a merge may take
//! hundreds of millions of steps. A tournament tree has no such branch. Each leaf holds the next
//! time of one sequence, and each node the lesser of its two children, so the root is the earliest.
//! When a sequence moves on, only the path from its leaf to the root is played again.
//!
//! ```text
//! node 1                 3
//!                    /       \
//! nodes 2, 3       3           5
//!                /   \       /   \
//! nodes 4 to 7  8     3     5   ended      the next times of sequences 0 to 3
//! ```

use super::time::Ns;

/// A time in the upper half, and its sequence in the lower. One comparison thus orders by time,
/// and then by sequence.
type Contestant = i128;

/// Loses against every time.
const ENDED: Contestant = Contestant::MAX;
const ROOT: usize = 1;

pub struct Tournament {
    /// The children of node `n` are `2n` and `2n + 1`. The second half of the nodes are the leaves.
    nodes: Vec<Contestant>,
}

impl Tournament {
    /// Takes each sequence's first time, or `None` for an empty sequence.
    pub fn new(first_times: impl ExactSizeIterator<Item = Option<Ns>>) -> Self {
        let leaf_count = first_times.len().next_power_of_two();
        let mut tree = Self {
            nodes: vec![ENDED; 2 * leaf_count],
        };

        for (sequence, time) in first_times.enumerate() {
            tree.set(sequence, time);
        }
        tree
    }

    /// The earliest time and its sequence. Of equal times, the lowest sequence wins.
    #[inline]
    pub fn first(&self) -> Option<(Ns, usize)> {
        let winner = self.nodes[ROOT];
        if winner == ENDED {
            return None;
        }

        let time = (winner >> 64) as Ns;
        let sequence = winner as u64 as usize;
        Some((time, sequence))
    }

    /// Gives a sequence its next time, or ends it with `None`.
    #[inline]
    pub fn set(&mut self, sequence: usize, time: Option<Ns>) {
        let mut winner = match time {
            Some(time) => Contestant::from(time) << 64 | sequence as Contestant,
            None => ENDED,
        };

        let mut node = self.nodes.len() / 2 + sequence;
        while node > ROOT {
            self.nodes[node] = winner;
            let sibling = node ^ 1;
            winner = winner.min(self.nodes[sibling]);
            node /= 2;
        }
        self.nodes[ROOT] = winner;
    }
}
