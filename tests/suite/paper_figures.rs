//! Figures for papers: PDF, the choice of lanes and labels, and the width of one column.

use std::fs;
use std::process::Command;

use egui::{Event, Key, Modifiers};
use resvg::usvg;

use crate::fixtures::window::Window;
use crate::fixtures::*;

const MS: i64 = 1_000_000;
const COLUMN: f32 = 240.0;

/// A folder with these sample traces, each under its name without an ending.
fn folder_with_samples(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in names {
        let root = env!("CARGO_MANIFEST_DIR");
        let bytes = fs::read(format!("{root}/sample-traces/{name}.gpulanes")).unwrap();
        folder.write(name, bytes);
    }
    folder
}

/// Runs a command that may have quotes, and gives the SVG that it draws.
fn svg_of(folder: &Folder, command: &str) -> String {
    let words = shell_words::split(&format!("{command} -o figure.svg")).unwrap();
    let output = folder.run_with(words.iter().map(String::as_str));
    assert!(output.status.success(), "{output:?}");
    fs::read_to_string(folder.path("figure.svg")).unwrap()
}

fn texts_of(folder: &Folder, command: &str) -> Vec<String> {
    texts_in(&svg_of(folder, command))
}

/// Writes the SVG that the open dialog is set to, and gives its texts.
fn exported_texts(window: &mut Window, folder: &Folder, file: &str) -> Vec<String> {
    window.click("Write the file").wait_for("Exported to");
    texts_in(&fs::read_to_string(folder.path(file)).unwrap())
}

fn texts_in(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).unwrap();

    let nodes = document.descendants();
    let texts = nodes.filter(|node| node.has_tag_name("text"));
    texts.map(|node| node.text().unwrap().to_owned()).collect()
}

#[track_caller]
fn assert_lacks(texts: &[String], unwanted: &[&str]) {
    for unwanted in unwanted {
        let is_found = texts.iter().any(|text| text.contains(unwanted));
        assert!(!is_found, "{unwanted:?} is in {texts:#?}");
    }
}

fn count_of(texts: &[String], wanted: &str) -> usize {
    texts.iter().filter(|text| *text == wanted).count()
}

/// A line of text, and the box of its glyphs in points.
#[derive(Debug)]
struct Ink {
    text: String,
    size: f32,
    rect: usvg::Rect,
}

/// Lays the text out with resvg, which shares no measuring with the scene.
fn ink_of(svg: &str) -> Vec<Ink> {
    let mut fonts = usvg::fontdb::Database::new();
    fonts.load_font_data(damascene_fonts_inter::INTER_VARIABLE.to_vec());
    let font_resolver = usvg::FontdbResolver::new(|| fonts);
    let resolvers = usvg::Resolvers {
        font: &font_resolver,
        ..usvg::Resolvers::default()
    };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).unwrap();

    let mut found = Vec::new();
    let mut groups = vec![tree.root()];
    while let Some(group) = groups.pop() {
        for node in group.children() {
            match node {
                usvg::Node::Group(inner) => groups.push(inner),
                usvg::Node::Text(text) => {
                    let chunk = &text.chunks()[0];
                    let transform = text.abs_transform();
                    found.push(Ink {
                        text: chunk.text().to_owned(),
                        size: chunk.spans()[0].font_size().get() * transform.sx,
                        rect: text
                            .flattened()
                            .bounding_box()
                            .unwrap()
                            .transform(transform)
                            .unwrap(),
                    });
                }
                _ => {}
            }
        }
    }
    found
}

#[track_caller]
fn assert_readable_in_a_column(folder: &Folder, command: &str) {
    let ink = ink_of(&svg_of(folder, &format!("{command} --width {COLUMN}")));
    assert!(ink.len() > 5, "{command}");

    for (position, one) in ink.iter().enumerate() {
        assert!(one.size >= 6.0, "{command}: {one:?}");
        assert!(!one.text.ends_with('…'), "{command}: {one:?}");
        let is_inside = one.rect.left() >= 0.0 && one.rect.right() <= COLUMN;
        assert!(is_inside, "{command}: {one:?}");

        for other in &ink[..position] {
            let common = one.rect.intersect(&other.rect);
            assert!(common.is_none(), "{command}: {one:?} and {other:?}");
        }
    }

    let is_in_ruler = |it: &&Ink| it.rect.bottom() < 18.0 && it.rect.left() > 0.26 * COLUMN;
    assert!(ink.iter().filter(is_in_ruler).count() >= 2, "{command}");
}

#[test]
fn nothing_overlaps_or_is_cut_at_the_width_of_a_column() {
    let samples = [
        "mps-70-70",
        "time-sliced",
        "mig",
        "partitions-70-30",
        "missed-daemon",
    ];
    let folder = folder_with_samples(&samples);

    for sample in samples {
        for options in [
            "",
            "--collapse",
            "--expand --details --from 11ms --to 11.4ms",
        ] {
            assert_readable_in_a_column(&folder, &format!("render {sample} {options}"));
        }
    }
    assert_readable_in_a_column(&folder, &format!("compare {}", samples.join(" ")));

    let long = "--rename 'train.py=Pretraining_of_a_large_model, second try' --collapse";
    assert_readable_in_a_column(&folder, &format!("render mps-70-70 {long}"));
}

#[test]
fn the_plot_keeps_most_of_a_column() {
    let folder = folder_with_samples(&["mps-70-70"]);

    let svg = svg_of(&folder, "render mps-70-70 --width 240 --from 0ms --to 20ms");

    let ink = ink_of(&svg);
    let first_tick = ink.iter().find(|it| it.text == "0 s").unwrap();
    assert!(first_tick.rect.left() < 0.3 * COLUMN, "{first_tick:?}");
}

#[test]
fn the_start_of_a_chosen_range_has_its_tick() {
    let folder = folder_with_samples(&["time-sliced"]);

    for scale in 4..=8 {
        let options = format!("--from 20ms --to 30ms --width 240 --scale {scale}");
        let texts = texts_of(&folder, &format!("render time-sliced {options}"));
        assert_eq!(count_of(&texts, "20 ms"), 1, "{scale}");
    }
}

#[test]
fn a_figure_has_no_triangles_help_or_pids_unless_details_are_asked_for() {
    let folder = folder_with_samples(&["mps-70-70"]);
    let details = [
        "not reservations",
        "It reserves nothing",
        "pid 1001",
        "From mps-70-70",
    ];

    assert!(!svg_of(&folder, "render mps-70-70").contains("Z\""));
    assert_lacks(&texts_of(&folder, "render mps-70-70"), &details);
    assert_has(&texts_of(&folder, "render mps-70-70 --details"), &details);
}

#[test]
fn lanes_are_chosen_by_name() {
    let folder = folder_with_samples(&["mps-70-70"]);
    let texts = |options| {
        let command = format!("render mps-70-70 --no-legend --no-caption {options}");
        texts_of(&folder, &command)
    };

    let kernels = texts("--lane sharing --lane kernels");
    assert_has(&kernels, &["Sharing", "train.py", "serve.py"]);
    assert_eq!(count_of(&kernels, "Stream 7"), 2);
    assert_lacks(&kernels, &["Time busy", "API calls", "MPS caps"]);

    let merged = texts("--lane kernels --collapse");
    assert_has(&merged, &["train.py", "serve.py", "cap 70 %"]);
    assert_lacks(&merged, &["Stream 7", "Sharing"]);

    let from_under_closed_heading = texts("--collapse --lane 'serve.py/API*'");
    assert_has(&from_under_closed_heading, &["serve.py", "API calls"]);
    assert_lacks(&from_under_closed_heading, &["train.py", "Stream 7"]);

    let hidden = texts("--hide-lane train.py --hide-lane 'MPS *'");
    assert_eq!(count_of(&hidden, "Stream 7"), 1);
    assert_lacks(&hidden, &["train.py", "MPS caps", "MPS server"]);
}

#[test]
fn a_name_that_fits_no_lane_is_refused_with_those_that_do() {
    let folder = folder_with_samples(&["mps-70-70"]);

    for option in [
        "--lane trian.py",
        "--hide-lane trian.py",
        "--rename trian.py=A",
    ] {
        let complaint = folder.complaint(&format!("render mps-70-70 -o a.pdf {option}"), 1);
        assert_has(
            &[complaint],
            &["is called “trian.py”", "“train.py”", "“Stream 7”"],
        );
    }

    let complaint = folder.complaint("render mps-70-70 -o a.pdf --hide-lane *", 1);
    assert_has(&[complaint], &["would have no lanes"]);
    assert!(!folder.path("a.pdf").exists());
}

#[test]
fn a_new_name_is_used_everywhere() {
    let folder = folder_with_samples(&["mps-70-70"]);
    let renamings = "--rename train.py=Training --rename 'serve.py/Stream 7=Requests'";

    let texts = texts_of(&folder, &format!("render mps-70-70 --details {renamings}"));

    assert_lacks(&texts, &["train.py"]);
    assert_has(
        &texts,
        &["Training · 70 %", "Training and serve.py ran together"],
    );
    assert_eq!(count_of(&texts, "Requests"), 1);
    assert_eq!(count_of(&texts, "Stream 7"), 1);
}

#[test]
fn a_lane_of_turns_is_labelled_with_its_process() {
    let folder = folder_with_samples(&["time-sliced"]);
    let figure = "render time-sliced --from 20ms --to 30ms --lane 'On the GPU' --no-legend";

    let texts = texts_of(&folder, &format!("{figure} --rename train.py=Training"));

    assert_eq!(count_of(&texts, "Training"), 1);
    assert_eq!(count_of(&texts, "serve.py"), 1);
    assert_lacks(&texts, &["pid", "train.py"]);
}

#[test]
fn a_process_is_chosen_or_renamed_in_one_run_only() {
    let folder = folder_with_samples(&["mps-70-30", "mps-70-70"]);
    let texts = |options| texts_of(&folder, &format!("compare mps-70-30 mps-70-70 {options}"));

    let renamed = texts("--rename mps-70-70/train.py=B");
    assert_eq!(count_of(&renamed, "B"), 1);
    assert_eq!(count_of(&renamed, "train.py"), 1);
    assert_eq!(count_of(&renamed, "train.py / B"), 1);
    assert_has(
        &renamed,
        &["B and serve.py ran", "train.py and serve.py ran"],
    );

    let alone = texts("--rename mps-70-70/train.py=B --lane mps-70-70");
    assert_lacks(&alone, &["train.py"]);

    let hidden = texts("--expand --hide-lane mps-70-70/train.py");
    assert_eq!(count_of(&hidden, "Stream 7"), 3);
}

#[test]
fn no_choice_hides_that_a_figure_is_simulated_or_approximate() {
    let folder = folder_with_samples(&["mps-70-70"]);
    let bare = "render mps-70-70 --no-legend --no-caption --rename 'Simulated*=A100'";

    let texts = texts_of(&folder, bare);
    assert_has(&texts, &["Simulated: this comes from a teaching model"]);
    assert_eq!(count_of(&texts, "simulated"), 1);
    assert_lacks(&texts, &["together"]);

    let of_overview = texts_of(&folder, &format!("{bare} --most-records 1000"));
    assert_has(&of_overview, &["approximate"]);

    let low = ink_of(&svg_of(
        &folder,
        "render mps-70-70 --width 240 --height 100 --details",
    ));
    let notice = low.iter().find(|it| it.text.starts_with("Simulated:"));
    assert!(notice.unwrap().rect.bottom() < 100.0);
}

#[test]
fn an_inferred_cap_is_never_shortened_to_a_fact() {
    let folder = Folder::new();
    let command = "export CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=50; ./a & ./b";
    folder.nsys("a").overlapping_pair().mps_clues(command);

    let mut labels = Vec::new();
    for width in (280..=700).step_by(35) {
        let options = format!("--lane 'MPS caps' --text-size 12 --no-caption --width {width}");
        labels.extend(texts_of(&folder, &format!("render a {options}")));
    }

    let has_short_label = labels.iter().any(|label| label == "train");
    labels.retain(|label| label.contains("50 %"));
    assert!(has_short_label && !labels.is_empty());
    for label in labels {
        assert!(label.ends_with("likely"), "{label}");
    }
}

#[test]
fn the_caption_is_of_the_time_shown() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(1, 7, "k", 10 * MS, 30 * MS)
        .kernel(2, 7, "k", 20 * MS, 40 * MS);
    folder.stdout("export a --from 15ms --to 25ms -o extract.gpulanes");

    let whole = texts_of(&folder, "render a");
    assert_has(
        &whole,
        &["whole trace", "for 10.0 ms", "at once is not known"],
    );

    for inputs in ["a --from 15ms --to 25ms", "extract.gpulanes"] {
        let texts = texts_of(&folder, &format!("render {inputs}"));
        assert_has(&texts, &["15 ms to 25 ms", "for 5.00 ms"]);
        assert_lacks(&texts, &["whole trace"]);
    }
}

#[test]
fn the_verdicts_of_eight_gpus_are_one_sentence() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    for device in 0..8 {
        trace
            .kernel(1, 7, "k", MS, 3 * MS)
            .kernel(2, 7, "k", 4 * MS, 5 * MS);
        trace.sql(&format!(
            "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = {device} WHERE rowid > 2 * {device}"
        ));
    }
    drop(trace);

    let texts = texts_of(&folder, "render a");

    assert_has(
        &texts,
        &["Of 8 GPUs that were shared, the verdict is “sequential” for 8."],
    );
    assert_lacks(&texts, &["never had kernels"]);
}

fn folder_with_two_hosts() -> Folder {
    let folder = Folder::new();
    for host in ["alpha", "beta"] {
        let trace = kineto_trace(7, &[kineto_kernel("k", "1000", "50")]);
        let trace = trace.replacen('{', &format!(r#"{{"host_name": "{host}.example.org","#), 1);
        folder.write(&format!("ranks/{host}_7.json"), trace);
    }
    folder
}

#[test]
fn a_choice_of_lanes_outlasts_the_choice_about_hosts() {
    for about_hosts in ["Host names", "Leave out host names"] {
        let folder = folder_with_two_hosts();
        let mut window = Window::open(&folder, &["ranks"]);

        window.press(Modifiers::COMMAND, Key::E);
        window.click("As SVG").click("Show GPU 0 in host-1");
        window.click("Another label for host-2");
        window.send(Event::Text("Second".into()));
        window.click(about_hosts);

        let texts = exported_texts(&mut window, &folder, "ranks-export.svg");
        assert_has(&texts, &["Second"]);
        assert_eq!(count_of(&texts, "Stream 7"), 1, "{texts:#?}");
        assert_lacks(&texts, &["alpha", "host-1", "source-1"]);
    }
}

#[test]
fn a_host_is_named_only_on_request() {
    let folder = folder_with_two_hosts();

    let texts = texts_of(&folder, "render ranks --details");
    assert_lacks(&texts, &["alpha", "beta", "example"]);
    assert_has(&texts, &["host-1_7.json", "host-2_7.json"]);

    assert_has(
        &texts_of(&folder, "render ranks --host-names"),
        &["alpha", "beta"],
    );
}

#[test]
fn a_pdf_has_the_size_asked_for_and_is_the_same_every_time() {
    let folder = folder_with_samples(&["mps-70-70"]);

    folder.stdout("render mps-70-70 --width 240 --height 300 -o a.pdf");
    folder.stdout("render mps-70-70 --width 240 --height 300 -o b.pdf");

    let bytes = fs::read(folder.path("a.pdf")).unwrap();
    assert!(bytes == fs::read(folder.path("b.pdf")).unwrap());
    let text = String::from_utf8_lossy(&bytes).into_owned();
    assert!(text.starts_with("%PDF-1.4") && !text.contains("/Image"));
    for part in ["/MediaBox [0 0 240 300]", "/FontFile2", "/ToUnicode"] {
        assert!(text.contains(part), "{part}");
    }

    let too_large = folder.complaint("render mps-70-70 --width 15000 -o c.pdf", 1);
    assert_has(&[too_large], &["a side of a PDF may have 14400"]);
}

#[test]
fn the_dialog_has_the_choices_of_the_command_line() {
    let (folder, mut window) = Window::with_pair();

    window.press(Modifiers::COMMAND, Key::E);
    window.click("As SVG").click("One column").click("Caption");
    window.click("Show Time busy in the figure");
    assert!(
        window.rect("Another label for train").bottom() < window.rect("File to export to").top()
    );
    window.click("Another label for train").enter("Training");
    window.wait_for("Exported to");

    let from_dialog = fs::read_to_string(folder.path("pair-export.svg")).unwrap();
    let options = "--width 240 --no-caption --hide-lane 'Time busy' --rename train=Training";
    assert!(from_dialog.contains(">Training<"));
    assert!(from_dialog == svg_of(&folder, &format!("render pair {options}")));

    window.press(Modifiers::COMMAND, Key::E);
    window.click("As PDF").click("Write the file");
    window.wait_for("pair-export.pdf");
    assert!(
        fs::read(folder.path("pair-export.pdf"))
            .unwrap()
            .starts_with(b"%PDF")
    );
}

#[test]
fn a_figure_of_fixed_height_starts_where_the_window_is_scrolled_to() {
    let folder = Folder::new();
    let trace = folder.nsys("a");
    for gpu in 0..40 {
        trace.kernel(1, 7, "k", MS, 3 * MS).sql(&format!(
            "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = {gpu} WHERE rowid > {gpu}"
        ));
    }
    drop(trace);
    let mut window = Window::open(&folder, &["a"]);
    let top = window.rect("GPU 0, ").top();
    let gpu_8 = window.rect("GPU 8, ");
    window.scroll_at(gpu_8.center(), gpu_8.top() - top + 2.0);

    window.press(Modifiers::COMMAND, Key::E);
    window.click("As SVG").click("As tall as the lanes");

    let texts = exported_texts(&mut window, &folder, "a-export.svg");
    let first_gpu = texts.iter().find(|text| text.starts_with("GPU "));
    assert_eq!(first_gpu.unwrap(), "GPU 8");
}

#[test]
fn only_a_part_is_called_an_extract() {
    let (folder, mut window) = Window::with_pair();
    window.select_range(SECOND..2 * SECOND);

    window.press(Modifiers::COMMAND, Key::E);
    window.click("Everything").click("Write the file");
    window.wait_for("pair-export.gpulanes");
    window.press(Modifiers::COMMAND, Key::E);
    window
        .click("Write the file")
        .wait_for("pair-extract.gpulanes");

    for (file, name) in [
        ("pair-export.gpulanes", "Whole trace"),
        ("pair-extract.gpulanes", "Whole extract"),
    ] {
        // The selection was saved with it.
        let mut reopened = Window::open(&folder, &[file]);
        assert!(reopened.key(Key::Escape).shows(name), "{file}");
    }
}

#[test]
fn an_extract_keeps_the_gpus_that_are_idle_in_its_range() {
    let folder = Folder::new();
    folder
        .nsys("a")
        .kernel(1, 7, "k", 0, 40 * MS)
        .kernel(2, 7, "k", 0, 5 * MS)
        .sql("UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET deviceId = 1 WHERE rowid = 2");
    folder.stdout("export a --from 10ms --to 30ms -o extract.gpulanes");

    assert_eq!(
        folder.summary("extract.gpulanes")["gpus"],
        folder.summary("a --from 10ms --to 30ms")["gpus"]
    );
    for file in ["a", "extract.gpulanes"] {
        let mut window = Window::open(&folder, &[file]);
        window.select_range(10 * MS..30 * MS);
        assert!(window.shows("mean of 2 GPUs: busy 10.0 ms"), "{file}");
    }
}

fn output_of(folder: &Folder, command: &str) -> String {
    let mut words = command.split(' ');
    let mut tool = Command::new(words.next().unwrap());
    let output = tool.args(words).current_dir(folder.path("")).output();

    let output = output.unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
#[ignore = "needs poppler-utils and qpdf"]
fn other_programs_read_a_pdf_and_draw_it_like_the_png() {
    let folder = folder_with_samples(&["mps-70-70"]);
    let figure = "render mps-70-70 --width 240 --scale 4";
    folder.stdout(&format!("{figure} -o own.png"));
    folder.stdout(&format!("{figure} -o a.pdf"));
    folder.stdout(&format!("{figure} -o odd.pdf --rename train.py=(µ)\\流"));

    output_of(&folder, "qpdf --check a.pdf");
    assert_has(
        &[output_of(&folder, "pdffonts a.pdf")],
        &["+Inter-Regular", "yes yes yes"],
    );
    let text = output_of(&folder, "pdftotext odd.pdf -");
    assert_has(&[text], &["(µ)\\流", "Time busy", "70 % ≈ 74 SMs"]);

    output_of(&folder, "pdftoppm -r 288 -png -singlefile a.pdf poppler");
    let [own, other] = ["own.png", "poppler.png"].map(|name| {
        let bytes = fs::read(folder.path(name)).unwrap();
        resvg::tiny_skia::Pixmap::decode_png(&bytes).unwrap()
    });
    assert_eq!((own.width(), own.height()), (other.width(), other.height()));

    let channels = own.data().iter().zip(other.data());
    let differing = channels.filter(|(a, b)| a.abs_diff(**b) > 64).count();
    assert!(differing < own.data().len() / 20, "{differing}");
}
