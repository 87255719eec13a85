//! The real program on an X server of its own, driven with xdotool and judged by its pixels.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use crate::fixtures::*;

const WIDTH: usize = 1440;
const DARK_TOGETHER: [u8; 3] = [0x3d, 0xbf, 0x8f];
const DARK_ACCENT: [u8; 3] = [0x56, 0xb4, 0xe9];
const LIGHT_TOGETHER: [u8; 3] = [0x00, 0x9e, 0x73];

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args([
                "-displayfd",
                "1",
                "-nolisten",
                "tcp",
                "-noreset",
                "-screen",
                "0",
                "1440x900x24",
            ])
            .stdout(Stdio::piped());
        let (mut server, mut number) = (
            Running(command.spawn().expect("Xvfb is installed")),
            String::new(),
        );
        BufReader::new(server.0.stdout.as_mut().unwrap())
            .read_line(&mut number)
            .unwrap();
        Self {
            display: format!(":{}", number.trim()),
            _server: server,
        }
    }

    fn tool(&self, command: &str) -> Vec<u8> {
        let words: Vec<_> = command.split(' ').collect();
        Command::new(words[0])
            .args(&words[1..])
            .env("DISPLAY", &self.display)
            .output()
            .expect("xdotool and ImageMagick are installed")
            .stdout
    }

    fn type_text(&self, text: &str) {
        Command::new("xdotool")
            .args(["type", text])
            .env("DISPLAY", &self.display)
            .status()
            .unwrap();
    }

    fn launch(&self, folder: &Folder) -> Running {
        let app = Running(
            program()
                .arg(folder.path("pair"))
                .env("DISPLAY", &self.display)
                .env("XDG_DATA_HOME", folder.path("data"))
                .spawn()
                .unwrap(),
        );
        self.focus("^pair");
        app
    }

    fn focus(&self, title: &str) {
        let id = eventually("the window opens", || {
            String::from_utf8(self.tool(&format!("xdotool search --onlyvisible --name {title}")))
                .ok()
                .filter(|id| !id.is_empty())
        });
        self.tool(&format!(
            "xdotool windowmove {0} 0 0 windowfocus --sync {0}",
            id.trim()
        ));
    }

    /// The longest run of one colour among the first lanes, as its length and its middle.
    fn ribbon(&self, color: [u8; 3]) -> Option<(usize, [usize; 2])> {
        let pixels = self.tool("import -window root -depth 8 rgb:-");
        let rows = pixels.chunks(3 * WIDTH).enumerate().take(200).skip(110);
        let runs = rows.filter_map(|(y, row)| {
            let matching = || row.chunks(3).take(1_100).map(|pixel| pixel == color);
            let length = matching().filter(|&is_match| is_match).count();
            Some((
                length,
                [matching().position(|is_match| is_match)? + length / 2, y],
            ))
        });
        runs.max().filter(|run| run.0 > 100)
    }
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn the_window_draws_zooms_and_remembers_its_theme() {
    let (folder, screen) = (Folder::new(), Screen::start());
    folder
        .nsys("pair")
        .overlapping_pair()
        .mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50");
    let mut app = screen.launch(&folder);
    let (fitted, [x, y]) = eventually("the overlap is drawn", || screen.ribbon(DARK_TOGETHER));
    // One second of 4.12, in a plot about 860 pixels wide.
    assert!((190..230).contains(&fitted), "{fitted}");

    screen.tool(&format!(
        "xdotool mousemove {x} {} sleep 0.3 click --repeat 5 4",
        y + 40
    ));
    eventually("the wheel zooms in", || {
        screen
            .ribbon(DARK_TOGETHER)
            .filter(|run| run.0 > fitted * 3 / 2)
    });
    screen.tool("xdotool sleep 1 key f key t");
    eventually("F fits and T changes the theme", || {
        screen
            .ribbon(LIGHT_TOGETHER)
            .filter(|run| run.0.abs_diff(fitted) < 3)
    });

    screen.tool("xdotool key ctrl+q");
    assert!(eventually("the window quits", || app.0.try_wait().unwrap()).success());
    let _app = screen.launch(&folder);
    eventually("the theme is remembered", || screen.ribbon(LIGHT_TOGETHER));
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn a_live_recording_is_drawn_and_is_whole_after_quitting() {
    let screen = Screen::start();
    let machine = crate::record::Machine::new().with("DISPLAY", &screen.display);
    let mut app = Running(machine.command(program_path()).spawn().unwrap());
    let shows_open_button = || {
        let pixels = screen.tool("import -window root -crop 640x400+0+0 -depth 8 rgb:-");
        pixels
            .chunks(3)
            .filter(|&pixel| pixel == DARK_ACCENT)
            .count()
            > 3_000
    };
    eventually("the first page is drawn", || {
        shows_open_button().then_some(())
    });
    screen.focus("^gpulanes");
    screen.tool("xdotool sleep 0.5 key ctrl+shift+r");
    eventually("the dialog covers it", || {
        (!shows_open_button()).then_some(())
    });
    let client = "program init length=2000000000 kernels=1 sync";
    let clients =
        &format!("nvidia-cuda-mps-control -d; until [ -e go ]; do {client} & {client}; wait; done");
    screen.tool("xdotool sleep 1");
    screen.type_text(clients);
    screen.tool("xdotool sleep 1 key Return");
    eventually("the overlap is drawn while the command runs", || {
        screen.ribbon(DARK_TOGETHER)
    });
    machine.folder.write("go", "");
    let recordings = machine.folder.path(".local/share/gpulanes/recordings");
    let is_closed = |summary: &gpulanes::summary::Summary| summary.sources[0].warnings.is_empty();
    let summary = eventually("the recording is closed", || {
        open(&recordings).ok().filter(is_closed)
    });
    assert_eq!(
        summary.gpus[0].work.kernel_count,
        Some(summary.gpus[0].processes.len() as u64)
    );
    screen.tool("xdotool sleep 1 key ctrl+q");
    assert!(eventually("the window quits", || app.0.try_wait().unwrap()).success());
}

/// From the palette.
fn teach(screen: &Screen, mut app: Running) {
    screen.focus("^gpulanes");
    for (search, title) in [
        ("at 70 and 70", "^MPS.at.70.and.70"),
        ("Launch time", "^Launch"),
    ] {
        screen.tool("xdotool sleep 2 key ctrl+k sleep 1");
        screen.type_text(search);
        screen.tool("xdotool sleep 1 key Return");
        screen.focus(title);
    }
    screen.tool("xdotool sleep 1 key Right sleep 1 key ctrl+q");
    assert!(eventually("the window quits", || app.0.try_wait().unwrap()).success());
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn a_sample_and_a_lesson_open_in_an_empty_folder() {
    let (folder, screen) = (Folder::new(), Screen::start());
    let mut command = program();
    command
        .current_dir(folder.path(""))
        .env("DISPLAY", &screen.display)
        .env("XDG_DATA_HOME", folder.path("data"));
    teach(&screen, Running(command.spawn().unwrap()));
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick, Mesa, xauth, and OpenSSH's client and server"]
fn the_window_opens_through_ssh_x_forwarding() {
    let (machine, screen) = (crate::record::Machine::new(), Screen::start());
    let here = machine.folder.path("");
    // The wrapper keeps sshd out of the user's own .Xauthority.
    let xauth = machine
        .folder
        .write(
            "xauth",
            format!(
                "#!/bin/sh\nexec xauth -f {}/authority \"$@\"\n",
                here.display()
            ),
        )
        .path("xauth");
    std::fs::set_permissions(&xauth, std::os::unix::fs::PermissionsExt::from_mode(0o700)).unwrap();
    let _server = crate::record::remote::start_sshd(
        &machine,
        &format!(
            "AddressFamily inet\nX11Forwarding yes\nXAuthLocation {}\n",
            xauth.display()
        ),
    );
    machine
        .folder
        .nsys("pair")
        .overlapping_pair()
        .mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50");
    let mut ssh = machine.command("ssh");
    ssh.env("DISPLAY", &screen.display).args([
        "-Y",
        "-F",
        "config",
        "server",
        &format!("XAUTHORITY=authority '{}' pair", program_path()),
    ]);
    let mut app = Running(ssh.spawn().unwrap());
    screen.focus("^pair");
    eventually("the overlap is drawn", || screen.ribbon(DARK_TOGETHER));
    screen.tool("xdotool key ctrl+q");
    assert!(eventually("the window quits", || app.0.try_wait().unwrap()).success());
}
