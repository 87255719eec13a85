//! `gpulanes setup` and `completions`: what a package would install beside the program.

use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use clap::CommandFactory;
use clap_complete::Shell;

use super::arguments::Arguments;
use super::{print, report};
use crate::export::{unwritable, write_atomically_with};
use crate::model::text::printable;

/// Each file's path below the data folder, and its contents.
type Files = Vec<(String, Vec<u8>)>;

pub fn completions(shell: Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "gpulanes", &mut script);
    script
}

pub fn setup(folder: Option<PathBuf>, removes: bool) -> Result<()> {
    let variable = |name| {
        std::env::var_os(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
    };
    let usual =
        || variable("XDG_DATA_HOME").or_else(|| Some(variable("HOME")?.join(".local/share")));
    let folder = folder
        .or_else(usual)
        .context("there is no home folder. Name a data folder with --into")?;
    for (name, contents) in [manual_pages()?, completion_files(), desktop_files()?].concat() {
        let path = folder.join(name);
        let outcome = match removes {
            true => std::fs::remove_file(&path),
            false => std::fs::create_dir_all(path.parent().unwrap_or(&folder))
                .and_then(|()| write_atomically_with(&path, |out| out.write_all(&contents))),
        };
        match outcome {
            Ok(()) => print(
                format!(
                    "{} {}\n",
                    if removes { "Removed" } else { "Wrote" },
                    printable(&path.to_string_lossy())
                )
                .as_bytes(),
            )?,
            Err(error) if removes && error.kind() == ErrorKind::NotFound => {}
            Err(error) => return Err(unwritable(&path, &error)),
        }
    }
    if cfg!(feature = "gui") {
        refresh(
            "update-mime-database",
            "shared-mime-info",
            &folder.join("mime"),
        );
        refresh(
            "update-desktop-database",
            "desktop-file-utils",
            &folder.join("applications"),
        );
    }
    if !removes {
        report(
            "note",
            format_args!(
                "zsh needs {} in its fpath",
                printable(&folder.join("zsh/site-functions").to_string_lossy())
            ),
        );
    }
    Ok(())
}

fn refresh(program: &str, package: &str, folder: &Path) {
    let run = || {
        std::process::Command::new(program)
            .arg(std::path::absolute(folder)?)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .status()
    };
    if folder.is_dir() && !run().is_ok_and(|status| status.success()) {
        report(
            "warning",
            format_args!(
                "{program} did not run, so the desktop may not know which files gpulanes opens. Install {package}, and run this again"
            ),
        );
    }
}

fn manual_pages() -> Result<Files> {
    let mut program = Arguments::command().disable_help_subcommand(true);
    program.build();
    let page = |command: &clap::Command| {
        let (manual, mut text) = (
            clap_mangen::Man::new(command.clone())
                .source(concat!("gpulanes ", env!("CARGO_PKG_VERSION"))),
            Vec::new(),
        );
        manual.render(&mut text)?;
        Ok((format!("man/man1/{}", manual.get_filename()), text))
    };
    [&program]
        .into_iter()
        .chain(program.get_subcommands())
        .map(page)
        .collect()
}

fn completion_files() -> Files {
    let places = [
        (Shell::Bash, "bash-completion/completions/gpulanes"),
        (Shell::Zsh, "zsh/site-functions/_gpulanes"),
        (Shell::Fish, "fish/vendor_completions.d/gpulanes.fish"),
    ];
    places
        .map(|(shell, path)| (path.into(), completions(shell)))
        .into()
}

fn desktop_files() -> Result<Files> {
    if !cfg!(feature = "gui") {
        return Ok(Vec::new());
    }
    // A desktop's PATH seldom has Cargo's folder.
    let program = std::env::current_exe().context("the program cannot find its own path")?;
    let entry = include_str!("../../assets/gpulanes.desktop")
        .replace("Exec=gpulanes", &format!("Exec={}", quoted(&program)?));
    Ok(vec![
        ("applications/gpulanes.desktop".into(), entry.into()),
        (
            "mime/packages/gpulanes.xml".into(),
            include_bytes!("../../assets/mime.xml").into(),
        ),
        (
            "icons/hicolor/scalable/apps/gpulanes.svg".into(),
            include_bytes!("../../assets/icon.svg").into(),
        ),
    ])
}

/// A desktop entry unescapes its `Exec` twice: as a string, and then as an argument.
fn quoted(program: &Path) -> Result<String> {
    let Some(text) = program
        .to_str()
        .filter(|text| !text.contains(|c: char| c.is_control() || "%=".contains(c)))
    else {
        bail!(
            "a desktop entry cannot name {}. Move the program to a plainer path",
            program.display()
        );
    };
    if text
        .chars()
        .all(|c| c.is_alphanumeric() || "/._-".contains(c))
    {
        return Ok(text.into());
    }
    let escape = |c: char| match c {
        '\\' => r"\\\\".into(),
        '"' | '`' | '$' => format!(r"\\{c}"),
        _ => c.to_string(),
    };
    Ok(format!(
        "\"{}\"",
        text.chars().map(escape).collect::<String>()
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_programs_path_stays_one_argument() {
        let quoted = |path: &str| super::quoted(path.as_ref()).ok();
        assert_eq!(quoted("/opt/bin/gpulanes").unwrap(), "/opt/bin/gpulanes");
        assert_eq!(
            quoted(r"/my $tools\/gpulanes").unwrap(),
            r#""/my \\$tools\\\\/gpulanes""#
        );
        assert_eq!(quoted("/a\nExec=b"), None);
    }
}
