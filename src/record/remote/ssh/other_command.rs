//! Starts ssh for a command of the far gpulanes other than `record`.

use std::io;
use std::process::{Command, Stdio};
use std::sync::mpsc::channel;

use anyhow::{Context, Result};

use super::{
    IGNORING_INTERRUPTS, SSH_OPTIONS, SSH_VARIABLE, Ssh, WITH_USUAL_PATH, forward_output,
    ssh_words, through_shell,
};
use crate::record::plan::Remote;

impl Ssh {
    /// Runs the far gpulanes with these arguments. Its stderr serves only to explain a failure.
    pub fn with_arguments(remote: &Remote, arguments: Vec<String>) -> Result<Self> {
        let mut far_words = vec![remote.program.clone().unwrap_or("gpulanes".into())];
        far_words.extend(arguments);
        let far_command = shell_words::join(through_shell(WITH_USUAL_PATH, far_words));

        let mut words = ssh_words()?;
        if cfg!(unix) {
            words = through_shell(IGNORING_INTERRUPTS, words);
        }
        let (program, options) = words
            .split_first()
            .with_context(|| format!("{SSH_VARIABLE} names no program"))?;

        let mut child = Command::new(program)
            .args(options)
            .args(SSH_OPTIONS)
            .args(["--", &remote.host, &far_command])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .context("ssh cannot be started. Install OpenSSH's client")?;

        let (sender, last_output) = channel();
        if let Some(stderr) = child.stderr.take() {
            std::thread::spawn(move || sender.send(forward_output(stderr, io::sink())));
        }
        Ok(Self { child, last_output })
    }
}
