//! How long the processes that only context switches show held the GPU, and whether that is enough
//! to call it shared.

use crate::analysis::activity::GpuActivity;
use crate::analysis::threshold::is_at_least;
use crate::harmonize::{Gpu, Process, ProcessId};
use crate::model::{Ns, Span};

/// The share of the whole time, or of the traced processes' busy time, that makes turns notable.
const NOTABLE_PERCENT: Ns = 10;
/// A neighbour with less than this share of the first one's time is left out of the headline.
const MENTIONED_PERCENT: Ns = 10;

/// Display servers and compositors, in lower case. They take a turn for every frame, on any
/// workstation.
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

/// The untraced neighbours of one GPU in a range.
#[derive(Clone, Debug, Default)]
pub struct Untraced {
    /// Those that held the GPU in the range. The one whose turns count most is first.
    pub neighbours: Vec<UntracedNeighbour>,
    /// Whether they held it for long enough to count in the verdict.
    pub is_notable: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct UntracedNeighbour {
    pub process: ProcessId,
    /// The total of its turns.
    pub held: Ns,
    pub is_desktop: bool,
    /// The part of `held` in which a traced kernel was in flight, and so stood still.
    pub held_during_kernels: Ns,
    /// The part of `held` in which kernels of several processes were in flight.
    pub held_during_overlap: Ns,
}

impl UntracedNeighbour {
    /// A desktop counts only by the time that it takes from kernels.
    fn counted_time(&self) -> Ns {
        if self.is_desktop {
            self.held_during_kernels
        } else {
            self.held
        }
    }
}

impl Untraced {
    pub fn new(gpu: &Gpu, activity: &GpuActivity, whole: Span) -> Self {
        let mut neighbours = Vec::new();
        for (id, process) in gpu.processes.iter_enumerated() {
            let turns = &activity.turns[id];
            let held = turns.covered(whole);
            if process.is_untraced_neighbour && held > 0 {
                neighbours.push(UntracedNeighbour {
                    process: id,
                    held,
                    is_desktop: is_desktop(process),
                    held_during_kernels: turns.shared_time(&activity.busy, whole),
                    held_during_overlap: turns.shared_time(&activity.overlap, whole),
                });
            }
        }
        Self::among(neighbours, whole, activity.busy.covered(whole))
    }

    /// `busy` is the time in `whole` with traced work in flight.
    pub fn among(mut neighbours: Vec<UntracedNeighbour>, whole: Span, busy: Ns) -> Self {
        neighbours.sort_by_key(|neighbour| (-neighbour.counted_time(), -neighbour.held));

        Self {
            is_notable: are_notable(&neighbours, whole.duration(), busy),
            neighbours,
        }
    }

    /// The neighbours that are worth naming.
    pub fn main_neighbours(&self) -> &[UntracedNeighbour] {
        let Some(first) = self.neighbours.first() else {
            return &[];
        };

        let count = self.neighbours.partition_point(|other| {
            is_at_least(
                other.counted_time(),
                MENTIONED_PERCENT,
                first.counted_time(),
            )
        });
        &self.neighbours[..count]
    }

    /// Whether a desktop had turns between kernels, which do not count.
    pub fn has_uncounted_turns(&self) -> bool {
        let mut neighbours = self.neighbours.iter();
        neighbours.any(|neighbour| neighbour.counted_time() < neighbour.held)
    }

    /// Zero for a process that is no untraced neighbour.
    pub fn held_by(&self, process: ProcessId) -> Ns {
        self.neighbours
            .iter()
            .find(|neighbour| neighbour.process == process)
            .map_or(0, |neighbour| neighbour.held)
    }
}

/// Adds up one of the times of several neighbours.
pub fn total_time(neighbours: &[UntracedNeighbour], time_of: fn(&UntracedNeighbour) -> Ns) -> Ns {
    neighbours.iter().map(time_of).fold(0, Ns::saturating_add)
}

fn are_notable(neighbours: &[UntracedNeighbour], whole: Ns, busy: Ns) -> bool {
    let mut against_whole: Ns = 0;
    let mut against_busy: Ns = 0;
    for neighbour in neighbours {
        against_whole = against_whole.saturating_add(neighbour.counted_time());

        // A desktop counts only against the whole time.
        if !neighbour.is_desktop {
            against_busy = against_busy.saturating_add(neighbour.held_during_kernels);
        }
    }

    is_at_least(against_whole, NOTABLE_PERCENT, whole)
        || is_at_least(against_busy, NOTABLE_PERCENT, busy)
}

fn is_desktop(process: &Process) -> bool {
    let is_listed = |program: String| DESKTOP_PROGRAMS.contains(&program.as_str());
    process.is_graphics_only || program_name(process).is_some_and(is_listed)
}

/// In lower case, and without Windows folders or arguments.
fn program_name(process: &Process) -> Option<String> {
    let command = process.short_name()?.rsplit('\\').next()?;
    let program = command.split(' ').next()?;
    Some(program.to_lowercase())
}
