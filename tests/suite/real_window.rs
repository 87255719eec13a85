//! The real program on an X server of its own, driven with xdotool and judged by its pixels.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::fixtures::*;

const WIDTH: usize = 1440;
const DARK_TOGETHER: [u8; 3] = [0x3d, 0xbf, 0x8f];
const LIGHT_TOGETHER: [u8; 3] = [0x00, 0x9e, 0x73];

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    fn start() -> Self {
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "1440x900x24"])
            .stdout(Stdio::piped());
        let (mut server, mut number) = (Running(command.spawn().expect("Xvfb is installed")), String::new());
        BufReader::new(server.0.stdout.as_mut().unwrap()).read_line(&mut number).unwrap();
        Self { display: format!(":{}", number.trim()), _server: server }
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

    fn launch(&self, folder: &Folder) -> Running {
        let app = Running(
            program()
                .arg(folder.path("pair"))
                .env("DISPLAY", &self.display)
                .env("XDG_DATA_HOME", folder.path("data"))
                .spawn()
                .unwrap(),
        );
        let id = eventually("the window opens the trace", || {
            String::from_utf8(self.tool("xdotool search --name ^pair")).ok().filter(|id| !id.is_empty())
        });
        self.tool(&format!("xdotool windowmove {0} 0 0 windowfocus --sync {0}", id.trim()));
        app
    }

    /// The longest run of one colour among the first lanes, as its length and its middle.
    fn ribbon(&self, color: [u8; 3]) -> Option<(usize, [usize; 2])> {
        let pixels = self.tool("import -window root -depth 8 rgb:-");
        let rows = pixels.chunks(3 * WIDTH).enumerate().take(200).skip(110);
        let runs = rows.filter_map(|(y, row)| {
            let matching = || row.chunks(3).take(1_100).map(|pixel| pixel == color);
            let length = matching().filter(|&is_match| is_match).count();
            Some((length, [matching().position(|is_match| is_match)? + length / 2, y]))
        });
        runs.max().filter(|run| run.0 > 100)
    }
}

fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let pause_then_try = |_| {
        std::thread::sleep(Duration::from_millis(200));
        attempt()
    };
    (0..300).find_map(pause_then_try).unwrap_or_else(|| panic!("it never happened that {what}"))
}

#[test]
#[ignore = "needs Xvfb, xdotool, ImageMagick and Mesa"]
fn the_window_draws_zooms_and_remembers_its_theme() {
    let (folder, screen) = (Folder::new(), Screen::start());
    folder.nsys("pair").overlapping_pair().mps_clues("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50");
    let mut app = screen.launch(&folder);
    let (fitted, [x, y]) = eventually("the overlap is drawn", || screen.ribbon(DARK_TOGETHER));
    // One second of 4.12, in a plot about 860 pixels wide.
    assert!((190..230).contains(&fitted), "{fitted}");

    screen.tool(&format!("xdotool mousemove {x} {} sleep 0.3 click --repeat 5 4", y + 40));
    eventually("the wheel zooms in", || screen.ribbon(DARK_TOGETHER).filter(|run| run.0 > fitted * 3 / 2));
    screen.tool("xdotool sleep 1 key f key t");
    eventually("F fits and T changes the theme", || {
        screen.ribbon(LIGHT_TOGETHER).filter(|run| run.0.abs_diff(fitted) < 3)
    });

    screen.tool("xdotool key ctrl+q");
    assert!(eventually("the window quits", || app.0.try_wait().unwrap()).success());
    let _app = screen.launch(&folder);
    eventually("the theme is remembered", || screen.ribbon(LIGHT_TOGETHER));
}
