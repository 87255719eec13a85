//! The real program on an X server of its own, driven with xdotool and judged by its pixels.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::fixtures::*;
use crate::record::Machine;
use crate::record::remote::start_sshd;

const WIDTH: usize = 1440;
const DARK_TOGETHER: [u8; 3] = [0x3d, 0xbf, 0x8f];
const DARK_ACCENT: [u8; 3] = [0x56, 0xb4, 0xe9];
const LIGHT_TOGETHER: [u8; 3] = [0x00, 0x9e, 0x73];

/// The pixels of one colour in one row of the screen. Ribbons compare by their length first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Ribbon {
    length: usize,
    middle_x: usize,
    y: usize,
}

impl Ribbon {
    fn in_row(row: &[u8], y: usize, color: [u8; 3]) -> Option<Self> {
        const PLOT_RIGHT: usize = 1_100;
        let pixels = || row.chunks(3).take(PLOT_RIGHT);

        let left = pixels().position(|pixel| pixel == color)?;
        let length = pixels().filter(|&pixel| pixel == color).count();
        Some(Self {
            length,
            middle_x: left + length / 2,
            y,
        })
    }
}

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset"]);
        command.args(["-screen", "0", "1440x900x24"]);
        command.stdout(Stdio::piped());
        let mut server = Running(command.spawn().expect("Xvfb is installed"));

        // Xvfb picks a free display and prints its number.
        let mut number = String::new();
        let stdout = server.0.stdout.as_mut().unwrap();
        BufReader::new(stdout).read_line(&mut number).unwrap();

        Self {
            display: format!(":{}", number.trim()),
            _server: server,
        }
    }

    /// Runs a command on this display, and gives its output. `command` is split at spaces.
    fn tool(&self, command: &str) -> Vec<u8> {
        let words: Vec<_> = command.split(' ').collect();
        let output = Command::new(words[0])
            .args(&words[1..])
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool and ImageMagick are installed");
        output.stdout
    }

    fn type_text(&self, text: &str) {
        Command::new("xdotool")
            .args(["type", text])
            .env("DISPLAY", &self.display)
            .status()
            .unwrap();
    }

    /// The program on this display, with its settings in `folder`.
    fn program(&self, folder: &Folder) -> Command {
        let mut command = program();
        command.env("DISPLAY", &self.display);
        command.env("XDG_DATA_HOME", folder.path("data"));
        command
    }

    fn open_pair(&self, folder: &Folder) -> Running {
        let mut command = self.program(folder);
        command.arg(folder.path("pair"));
        let app = Running(command.spawn().unwrap());

        self.focus("^pair");
        app
    }

    /// Waits for a window whose title matches the pattern, and gives it the keyboard.
    fn focus(&self, title: &str) {
        let search = format!("xdotool search --onlyvisible --name {title}");
        let found = eventually("the window opens", || {
            let found = String::from_utf8(self.tool(&search)).ok();
            found.filter(|id| !id.is_empty())
        });

        let id = found.trim();
        self.tool(&format!(
            "xdotool windowmove {id} 0 0 windowfocus --sync {id}"
        ));
    }

    /// The longest ribbon of one colour among the first lanes, if it has over 100 pixels.
    fn ribbon(&self, color: [u8; 3]) -> Option<Ribbon> {
        const LANES_TOP: usize = 110;
        const LANES_BOTTOM: usize = 200;

        let pixels = self.tool("import -window root -depth 8 rgb:-");
        let rows = pixels.chunks(3 * WIDTH).enumerate();
        let lane_rows = rows.take(LANES_BOTTOM).skip(LANES_TOP);
        let ribbons = lane_rows.filter_map(|(y, row)| Ribbon::in_row(row, y, color));
        ribbons.max().filter(|ribbon| ribbon.length > 100)
    }

    fn shows_open_button(&self) -> bool {
        let pixels = self.tool("import -window root -crop 640x400+0+0 -depth 8 rgb:-");
        let accented = pixels.chunks(3).filter(|&pixel| pixel == DARK_ACCENT);
        accented.count() > 3_000
    }

    fn pick_from_palette(&self, search: &str) {
        self.tool("xdotool sleep 2 key ctrl+k sleep 1");
        self.type_text(search);
        self.tool("xdotool sleep 1 key Return");
    }
}

fn write_pair_under_mps(folder: &Folder) {
    folder
        .nsys("pair")
        .overlapping_pair()
        .mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50");
}

#[track_caller]
fn assert_quits_cleanly(app: &mut Running) {
    let status = eventually("the window quits", || app.0.try_wait().unwrap());
    assert!(status.success(), "{status}");
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn the_window_draws_zooms_and_remembers_its_theme() {
    let folder = Folder::new();
    let screen = Screen::start();
    write_pair_under_mps(&folder);

    let mut app = screen.open_pair(&folder);
    let fitted = eventually("the overlap is drawn", || screen.ribbon(DARK_TOGETHER));
    // One second of 4.12, in a plot about 860 pixels wide.
    assert!((190..230).contains(&fitted.length), "{}", fitted.length);

    let x = fitted.middle_x;
    let y = fitted.y + 40;
    screen.tool(&format!(
        "xdotool mousemove {x} {y} sleep 0.3 click --repeat 5 4"
    ));
    eventually("the wheel zooms in", || {
        let ribbon = screen.ribbon(DARK_TOGETHER);
        ribbon.filter(|ribbon| ribbon.length > fitted.length * 3 / 2)
    });

    screen.tool("xdotool sleep 1 key f key t");
    eventually("F fits and T changes the theme", || {
        let ribbon = screen.ribbon(LIGHT_TOGETHER);
        ribbon.filter(|ribbon| ribbon.length.abs_diff(fitted.length) < 3)
    });

    screen.tool("xdotool key ctrl+q");
    assert_quits_cleanly(&mut app);

    let _app = screen.open_pair(&folder);
    eventually("the theme is remembered", || screen.ribbon(LIGHT_TOGETHER));
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn the_live_flag_watches_and_quits_with_no_question_and_no_file() {
    let screen = Screen::start();
    let machine = Machine::new().with("DISPLAY", &screen.display);
    let mut app = Running(
        machine
            .command(program_path())
            .arg("--live")
            .spawn()
            .unwrap(),
    );

    // The window takes the name of its source once that is on show.
    screen.focus("^live");
    screen.tool("xdotool sleep 1 key ctrl+q");

    assert_quits_cleanly(&mut app);
    assert!(
        !machine
            .folder
            .path(".local/share/gpulanes/recordings")
            .exists()
    );
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn a_live_recording_is_drawn_and_is_whole_after_quitting() {
    let screen = Screen::start();
    let machine = Machine::new().with("DISPLAY", &screen.display);
    let mut app = Running(machine.command(program_path()).spawn().unwrap());
    eventually("the first page is drawn", || {
        screen.shows_open_button().then_some(())
    });
    screen.focus("^gpulanes");

    screen.tool("xdotool sleep 0.5 key ctrl+shift+r");
    eventually("the dialog covers it", || {
        (!screen.shows_open_button()).then_some(())
    });

    // Pairs of clients run until the file `go` exists.
    let client = "program init length=2000000000 kernels=1 sync";
    let command =
        format!("nvidia-cuda-mps-control -d; until [ -e go ]; do {client} & {client}; wait; done");
    screen.tool("xdotool sleep 1");
    screen.type_text(&command);
    screen.tool("xdotool sleep 1 key Return");
    eventually("the overlap is drawn while the command runs", || {
        screen.ribbon(DARK_TOGETHER)
    });

    machine.folder.write("go", "");
    let recordings = machine.folder.path(".local/share/gpulanes/recordings");
    let summary = eventually("the recording is closed", || {
        let summary = open(&recordings).ok();
        summary.filter(|summary| summary.sources[0].warnings.is_empty())
    });
    let gpu = &summary.gpus[0];
    assert_eq!(gpu.work.kernel_count, Some(gpu.processes.len() as u64));

    screen.tool("xdotool sleep 1 key ctrl+q");
    assert_quits_cleanly(&mut app);
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn a_sample_and_a_lesson_open_in_an_empty_folder() {
    let folder = Folder::new();
    let screen = Screen::start();
    let mut command = screen.program(&folder);
    command.current_dir(folder.path(""));
    let mut app = Running(command.spawn().unwrap());
    screen.focus("^gpulanes");

    screen.pick_from_palette("at 70 and 70");
    screen.focus("^MPS.at.70.and.70");

    screen.pick_from_palette("lesson 2");
    screen.focus("^Launch");

    screen.tool("xdotool sleep 1 key Right sleep 1 key ctrl+q");
    assert_quits_cleanly(&mut app);
}

/// Writes an `xauth` that keeps sshd out of the user's own .Xauthority, and gives its path.
fn write_xauth_wrapper(folder: &Folder) -> PathBuf {
    let here = folder.path("");
    let script = format!(
        "#!/bin/sh\nexec xauth -f {}/authority \"$@\"\n",
        here.display()
    );
    folder.write("xauth", script);

    let path = folder.path("xauth");
    std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).unwrap();
    path
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick, Mesa, xauth, and OpenSSH's client and server"]
fn the_window_opens_through_ssh_x_forwarding() {
    let machine = Machine::new();
    let screen = Screen::start();
    let xauth = write_xauth_wrapper(&machine.folder);
    let settings = format!(
        "AddressFamily inet\nX11Forwarding yes\nXAuthLocation {}\n",
        xauth.display()
    );
    let _server = start_sshd(&machine, &settings);
    write_pair_under_mps(&machine.folder);

    let remote_command = format!("XAUTHORITY=authority '{}' pair", program_path());
    let mut ssh = machine.command("ssh");
    ssh.env("DISPLAY", &screen.display);
    ssh.args(["-Y", "-F", "config", "server", &remote_command]);
    let mut app = Running(ssh.spawn().unwrap());
    screen.focus("^pair");
    eventually("the overlap is drawn", || screen.ribbon(DARK_TOGETHER));

    screen.tool("xdotool key ctrl+q");
    assert_quits_cleanly(&mut app);
}
