//! The colours of the dark and the light theme.
//!
//! Processes start with Okabe and Ito's colour-blind-safe set, less its green, which is kept to
//! mean "together".

use super::color::Color;
use crate::analysis::BudgetPart;
use crate::model::{CategoryId, LaneSettings, ProcessKey};

pub struct Theme {
    pub is_dark: bool,
    /// The background of the lanes.
    pub canvas: Color,
    pub panel: Color,
    pub header: Color,
    /// The lines between parts of the picture.
    pub rule: Color,
    pub grid: Color,
    pub text: Color,
    /// Text of less importance.
    pub weak: Color,
    pub accent: Color,
    pub warning: Color,
    pub error: Color,
    /// This colour says that processes ran at once, so overlap gets it only with evidence.
    pub together: Color,
    /// Overlap that is not known to be concurrency.
    pub contended: Color,
    /// The line of a sampled counter.
    pub counter: Color,
    /// Work that is not drawn in the colour of any one process.
    pub busy: Color,
    /// The bars of NVTX ranges and other annotations.
    pub range: Color,
    pub idle: Color,
    /// Kernels that are not told apart by process, category, name or stream.
    pub any_kernel: Color,
    pub communication: Color,
    pub copies: Color,
    /// The demand for SMs that a cap holds back.
    pub above_cap: Color,
    processes: [Color; 6],
    /// For categories, names and streams. It has none of the colours above, so that those keep
    /// their meanings beside it.
    kinds: [Color; Theme::KIND_COUNT],
}

impl Theme {
    /// How many colours [`Theme::kind`] has before it repeats them in other shades.
    pub const KIND_COUNT: usize = 9;

    pub const DARK: Self = Self {
        is_dark: true,
        canvas: Color::hex(0x14171c),
        panel: Color::hex(0x1b1f26),
        header: Color::hex(0x21262f),
        rule: Color::hex(0x2c323d),
        grid: Color::hex(0x20242c),
        text: Color::hex(0xe3e7ee),
        weak: Color::hex(0x939cab),
        accent: Color::hex(0x56b4e9),
        warning: Color::hex(0xf0b24a),
        error: Color::hex(0xf4796b),
        together: Color::hex(0x3dbf8f),
        contended: Color::hex(0xb4bcc9),
        counter: Color::hex(0xb4bcc9),
        busy: Color::hex(0x4e5a70),
        range: Color::hex(0x434c5c),
        idle: Color::hex(0x333a47),
        any_kernel: Color::hex(0x5f86b5),
        communication: Color::hex(0xe69f00),
        copies: Color::hex(0x9b87f5),
        above_cap: Color::hex(0xff4d6d),
        processes: [
            Color::hex(0x56b4e9),
            Color::hex(0xe69f00),
            Color::hex(0xcc79a7),
            Color::hex(0xf0e442),
            Color::hex(0x4f86e8),
            Color::hex(0xea6a25),
        ],
        kinds: [
            Color::hex(0x56b4e9),
            Color::hex(0xcc79a7),
            Color::hex(0xe3d95a),
            Color::hex(0xc45ae0),
            Color::hex(0x4473d6),
            Color::hex(0xa4dede),
            Color::hex(0xea6a25),
            Color::hex(0xb08968),
            Color::hex(0x8f9a3c),
        ],
    };

    pub const LIGHT: Self = Self {
        is_dark: false,
        canvas: Color::hex(0xffffff),
        panel: Color::hex(0xf5f6f8),
        header: Color::hex(0xebeef2),
        rule: Color::hex(0xd5dae1),
        grid: Color::hex(0xedeff3),
        text: Color::hex(0x1a1f27),
        weak: Color::hex(0x5b6574),
        accent: Color::hex(0x0072b2),
        warning: Color::hex(0x955c00),
        error: Color::hex(0xb9321f),
        together: Color::hex(0x009e73),
        contended: Color::hex(0x566070),
        counter: Color::hex(0x566070),
        busy: Color::hex(0xaab5c7),
        range: Color::hex(0xccd3de),
        idle: Color::hex(0xdde1e8),
        any_kernel: Color::hex(0x7d9cc6),
        communication: Color::hex(0xe69f00),
        copies: Color::hex(0x8467dd),
        above_cap: Color::hex(0xd81b4a),
        processes: [
            Color::hex(0x3a9fdc),
            Color::hex(0xe69f00),
            Color::hex(0xcc79a7),
            Color::hex(0xbfb21a),
            Color::hex(0x1f56b3),
            Color::hex(0xd55e00),
        ],
        kinds: [
            Color::hex(0x3a9fdc),
            Color::hex(0xcc79a7),
            Color::hex(0xc9bd2c),
            Color::hex(0xa832c4),
            Color::hex(0x1f56b3),
            Color::hex(0x7cc6c9),
            Color::hex(0xd55e00),
            Color::hex(0x96694a),
            Color::hex(0x6f7d1f),
        ],
    };

    /// A process's colour.
    pub fn process(&self, settings: &LaneSettings, process: ProcessKey) -> Color {
        let slot = settings.color_slots.get(&process).copied().unwrap_or(0);
        self.process_in_slot(slot)
    }

    pub fn process_in_slot(&self, slot: usize) -> Color {
        from_palette(&self.processes, slot)
    }

    /// Laid over a kernel, it leaves the bar hollow.
    pub fn switched_out_veil(&self) -> Color {
        self.canvas.faded(0.78)
    }

    /// For communication beside the colours of processes, one of which is its usual orange.
    pub fn spare_communication(&self) -> Color {
        self.kind(3)
    }

    /// The colour of the name or stream with this place in the order of time.
    pub fn kind(&self, position: usize) -> Color {
        from_palette(&self.kinds, position)
    }

    /// Matrix kernels are blue, and communication is orange everywhere.
    pub fn category(&self, category: CategoryId) -> Color {
        match category {
            CategoryId::OTHER => self.other(),
            CategoryId::MATRIX => self.kind(0),
            CategoryId::COMMUNICATION => self.communication,
            _ => self.kind(usize::from(category) - 2),
        }
    }

    /// The kernels that have no colour of their own.
    pub fn other(&self) -> Color {
        self.busy.mixed(self.weak, 0.55)
    }

    pub fn budget_part(&self, part: BudgetPart) -> Color {
        match part {
            BudgetPart::Compute => self.kind(0),
            BudgetPart::ExposedCommunication => self.communication,
            BudgetPart::ExposedCopies => self.copies,
            BudgetPart::Launches => self.other(),
            BudgetPart::Synchronization => self.kind(7),
            BudgetPart::Input => self.kind(2),
            BudgetPart::AnotherProcess => self.kind(1),
            BudgetPart::OtherIdle => self.idle.mixed(self.weak, 0.15),
            BudgetPart::Unknown => self.header.mixed(self.warning, 0.3),
        }
    }

    /// A bar's colour, made fit for text on the background.
    pub fn legible(&self, color: Color) -> Color {
        let share_of_text = if self.is_dark { 0.12 } else { 0.38 };
        color.mixed(self.text, share_of_text)
    }
}

/// Later rounds through a palette are lighter and then darker.
fn from_palette(palette: &[Color], slot: usize) -> Color {
    let color = palette[slot % palette.len()];
    let round = slot / palette.len();

    match round % 3 {
        0 => color,
        1 => color.mixed(Color::WHITE, 0.4),
        _ => color.mixed(Color::BLACK, 0.28),
    }
}
