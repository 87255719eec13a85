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
    folder.write("share/man/man1/other.1", "kept");

    let written = folder.stdout("setup --into share");
    for command in ["", "-summary", "-record", "-export"] {
        let page = format!("share/man/man1/gpulanes{command}.1");
        assert!(written.contains(&page), "{written}");
    }

    let removed = folder.stdout("setup --into share --remove");
    assert_eq!(removed, written.replace("Wrote", "Removed"));
    assert!(folder.path("share/man/man1/other.1").exists());

    let removed_again = folder.stdout("setup --into share --remove");
    assert_eq!(removed_again, "");
}

#[test]
fn setup_into_a_plain_file_is_refused() {
    let folder = Folder::new();
    folder.write("file", "");

    let complaint = folder.complaint("setup --into file", 1);

    assert!(complaint.contains("cannot be written"), "{complaint}");
}

#[test]
fn bash_completes_commands_and_options() {
    let folder = Folder::new();
    let completions = folder.stdout("completions bash");
    let question = "COMP_WORDS=(gpulanes export --anon); COMP_CWORD=2; \
        _gpulanes gpulanes --anon export; echo $COMPREPLY";
    folder.write("script", format!("{completions}\n{question}"));

    let answer = stdout_of(Command::new("bash").arg(folder.path("script")));

    assert_eq!(answer, "--anonymize\n");
}

#[cfg(feature = "gui")]
#[test]
#[ignore = "needs man, desktop-file-utils, shared-mime-info and gio"]
fn the_desktop_knows_a_trace_by_its_content_and_man_finds_the_pages() {
    let folder = Folder::new();
    folder.write("trace", crate::stored::VERSION_1);
    folder.stdout("setup --into share");
    let shell = |script: &str| {
        let mut command = Command::new("sh");
        command.args(["-c", script]).current_dir(folder.path(""));
        command.env("XDG_DATA_HOME", folder.path("share"));
        stdout_of(&mut command)
    };

    let faults = shell("desktop-file-validate share/applications/gpulanes.desktop");
    assert_eq!(faults, "");

    let content_type = shell("gio info -a standard::content-type trace");
    assert!(content_type.contains("application/x-gpulanes"));

    let applications = shell("gio mime application/x-gpulanes");
    assert!(applications.contains("gpulanes.desktop"));

    let page = shell("man -M share/man gpulanes-record");
    assert!(page.contains("--duration"));
}
