//! Signals on their way to a recorded command, and its death on the way back.

pub use platform::{die_of, forward};

#[cfg(target_os = "linux")]
mod platform {
    use std::io;
    use std::process::ExitCode;
    use std::sync::mpsc::Sender;

    use rustix::process::{DumpableBehavior, set_dumpable_behavior};
    use signal_hook::consts::{
        SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ,
    };
    use signal_hook::iterator::SignalsInfo;
    use signal_hook::iterator::exfiltrator::WithRawSiginfo;

    use crate::record::Control;

    /// `shares_terminal` says that a command gets what the keyboard sends without our help.
    pub fn forward(controls: Sender<Control>, shares_terminal: bool) -> io::Result<()> {
        // One that is ignored, as under nohup, must stay so for the command too.
        let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
        let mask = status
            .lines()
            .find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
        let is_heeded = |signal: &i32| mask.unwrap_or(0) >> (signal - 1) & 1 == 0;
        // Catching SIGXFSZ turns a file size limit into an error that can be reported. With SIGCHLD ignored, the
        // command's status would be lost.
        let wanted = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXFSZ];
        let mut signals = SignalsInfo::<WithRawSiginfo>::new(
            wanted.into_iter().filter(is_heeded).chain([SIGCHLD]),
        )?;
        std::thread::spawn(move || {
            for signal in signals
                .forever()
                .filter(|signal| ![SIGXFSZ, SIGCHLD].contains(&signal.si_signo))
            {
                let (number, is_from_kernel) = (signal.si_signo, signal.si_code > 0);
                let has_reached_command = shares_terminal && is_from_kernel && number != SIGHUP;
                let _ = controls.send(Control::Signal {
                    number,
                    has_reached_command,
                    asks_to_end: ![SIGUSR1, SIGUSR2].contains(&number),
                });
            }
        });
        Ok(())
    }

    /// A shell tells death by a signal from an exit status, and ends a loop only for the first.
    pub fn die_of(signal: i32) -> ExitCode {
        // The core dump of interest is the command's.
        let _ = set_dumpable_behavior(DumpableBehavior::NotDumpable);
        let _ = signal_hook::low_level::emulate_default_handler(signal);
        ExitCode::from(128_u8.wrapping_add(signal as u8))
    }
}

/// Only `--remote` records here, and its file outlasts the end of this process.
#[cfg(not(target_os = "linux"))]
mod platform {
    use std::process::ExitCode;

    pub fn forward(
        _: std::sync::mpsc::Sender<crate::record::Control>,
        _: bool,
    ) -> std::io::Result<()> {
        Ok(())
    }

    pub fn die_of(signal: i32) -> ExitCode {
        ExitCode::from(128_u8.wrapping_add(signal as u8))
    }
}
