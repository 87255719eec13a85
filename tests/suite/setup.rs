//! What `gpulanes setup` installs.

use std::process::Command;

use crate::fixtures::*;

fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn setup_writes_a_page_for_every_command_and_takes_all_back() {
    let folder = Folder::new();
    let written = folder
        .write("share/man/man1/other.1", "kept")
        .stdout("setup --into share");
    for command in ["", "-summary", "-record", "-export"] {
        assert!(
            written.contains(&format!("share/man/man1/gpulanes{command}.1")),
            "{written}"
        );
    }
    let removed = folder.stdout("setup --into share --remove");
    assert!(removed == written.replace("Wrote", "Removed"));
    assert!(folder.path("share/man/man1/other.1").exists());
    assert_eq!(folder.stdout("setup --into share --remove"), "");
    assert!(
        folder
            .write("file", "")
            .complaint("setup --into file", 1)
            .contains("cannot be written")
    );
}

#[test]
fn bash_completes_commands_and_options() {
    let script = Folder::new().stdout("completions bash");
    let ask = "COMP_WORDS=(gpulanes export --anon); COMP_CWORD=2; _gpulanes gpulanes --anon export; echo $COMPREPLY";
    let folder = Folder::new();
    folder.write("script", format!("{script}\n{ask}"));
    assert_eq!(
        stdout_of(Command::new("bash").arg(folder.path("script"))),
        "--anonymize\n"
    );
}

#[cfg(feature = "gui")]
#[test]
#[ignore = "needs man, desktop-file-utils, shared-mime-info and gio"]
fn the_desktop_knows_a_trace_by_its_content_and_man_finds_the_pages() {
    let folder = Folder::new();
    folder
        .write("trace", crate::stored::VERSION_1)
        .stdout("setup --into share");
    let ask = |script: &str| {
        stdout_of(
            Command::new("sh")
                .args(["-c", script])
                .current_dir(folder.path(""))
                .env("XDG_DATA_HOME", folder.path("share")),
        )
    };
    assert_eq!(
        ask("desktop-file-validate share/applications/gpulanes.desktop"),
        ""
    );
    assert!(ask("gio info -a standard::content-type trace").contains("application/x-gpulanes"));
    assert!(ask("gio mime application/x-gpulanes").contains("gpulanes.desktop"));
    assert!(ask("man -M share/man gpulanes-record").contains("--duration"));
}
