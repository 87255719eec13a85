//! How much the processes that only context switches show held the GPU, and whether that makes it shared.

use super::GpuActivity;
use super::distribution::is_at_least;
use crate::harmonize::ProcessId;
use crate::harmonize::{Gpu, Process};
use crate::model::{Ns, Span};

/// Of the whole time, or of the traced processes' busy time.
const NOTABLE_PERCENT: Ns = 10;
/// A neighbour with less than this of the first one's time is left out of sentences.
const MENTIONED_PERCENT: Ns = 10;

/// Display servers and compositors, in lower case. They take a turn for every frame, on any workstation.
const DESKTOP_PROGRAMS: [&str; 18] = [
    "x",
    "xorg",
    "xwayland",
    "gnome-shell",
    "mutter",
    "kwin_x11",
    "kwin_wayland",
    "plasmashell",
    "cinnamon",
    "compiz",
    "picom",
    "xfwm4",
    "sway",
    "hyprland",
    "weston",
    "dwm.exe",
    "csrss.exe",
    "explorer.exe",
];

#[derive(Clone, Debug, Default)]
pub struct Untraced {
    /// Those that held the GPU in the time asked about. The one whose turns count most is first.
    pub neighbours: Vec<UntracedNeighbour>,
    /// Whether they held it for long enough to count in the verdict.
    pub is_notable: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct UntracedNeighbour {
    /// An index into the GPU's processes.
    pub process: ProcessId,
    pub held: Ns,
    pub is_desktop: bool,
    /// The part of `held` in which a traced kernel was in flight, and so stood still.
    pub held_during_kernels: Ns,
    /// The part in which those of several processes were.
    pub held_during_overlap: Ns,
}

impl UntracedNeighbour {
    /// A desktop counts only by the time that it takes from kernels.
    fn counted(&self) -> Ns {
        if self.is_desktop {
            self.held_during_kernels
        } else {
            self.held
        }
    }
}

impl Untraced {
    pub(super) fn new(gpu: &Gpu, activity: &GpuActivity, whole: Span) -> Self {
        let mut neighbours = Vec::new();
        for (process, turns) in activity.resident.iter_enumerated() {
            let held = turns.covered(whole);
            if gpu.processes[process].is_untraced_neighbour && held > 0 {
                neighbours.push(UntracedNeighbour {
                    process,
                    held,
                    is_desktop: is_desktop(&gpu.processes[process]),
                    held_during_kernels: turns.shared_time(&activity.busy, whole),
                    held_during_overlap: turns.shared_time(&activity.overlap, whole),
                });
            }
        }
        neighbours.sort_by_key(|neighbour| (-neighbour.counted(), -neighbour.held));

        // A desktop counts only against the whole time.
        let mut against_whole: Ns = 0;
        let mut against_busy: Ns = 0;
        for neighbour in &neighbours {
            against_whole = against_whole.saturating_add(neighbour.counted());
            if !neighbour.is_desktop {
                against_busy = against_busy.saturating_add(neighbour.held_during_kernels);
            }
        }

        let is_notable = is_at_least(against_whole, NOTABLE_PERCENT, whole.duration())
            || is_at_least(against_busy, NOTABLE_PERCENT, activity.busy.covered(whole));
        Self {
            neighbours,
            is_notable,
        }
    }

    /// Those worth naming.
    pub fn main_neighbours(&self) -> &[UntracedNeighbour] {
        let most = self
            .neighbours
            .first()
            .map_or(0, UntracedNeighbour::counted);
        let count = self
            .neighbours
            .partition_point(|other| is_at_least(other.counted(), MENTIONED_PERCENT, most));
        &self.neighbours[..count]
    }

    pub fn has_uncounted_turns(&self) -> bool {
        self.neighbours
            .iter()
            .any(|neighbour| neighbour.counted() < neighbour.held)
    }

    pub fn held_by(&self, process: ProcessId) -> Ns {
        self.neighbours
            .iter()
            .find(|neighbour| neighbour.process == process)
            .map_or(0, |neighbour| neighbour.held)
    }
}

fn is_desktop(process: &Process) -> bool {
    let program = process
        .short_name()
        .and_then(|name| name.rsplit('\\').next()?.split(' ').next());
    process.is_graphics_only
        || program.is_some_and(|name| DESKTOP_PROGRAMS.contains(&&*name.to_lowercase()))
}
