//! The command line. Results go to stdout; warnings, errors and progress go to stderr.
//!
//! A command is a variant of `Command` in `arguments.rs`, and an arm of `dispatch` below.

mod arguments;
mod compare;
mod doctor;
mod export;
mod failure;
mod kernels;
mod load;
mod output;
mod picture_arguments;
mod programs;
mod progress;
mod query;
mod reading;
mod record;
mod record_progress;
mod render;
mod setup;
mod signals;
mod simulate;
mod status_line;
mod summary;
mod sweep;
mod sweep_arguments;
mod window;

use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::analysis::OperationKind;
use crate::text::printable;
use arguments::{Arguments, Command};
use failure::CommandFailure;
use output::report;

/// The exit status of a wrong command line, which is also clap's.
const USAGE_STATUS: u8 = 2;

/// The exit status of a comparison that is worse than `--fail-if-slower` allows.
const SLOWER_STATUS: u8 = 3;

/// Runs the `gpulanes` program with this process's arguments.
pub fn run() -> ExitCode {
    start_logging();

    match dispatch(Arguments::parse()) {
        Ok(status) => status,
        Err(CommandFailure::Reported) => ExitCode::FAILURE,
        Err(CommandFailure::Slower) => ExitCode::from(SLOWER_STATUS),
        Err(CommandFailure::Usage(complaint)) => {
            report("error", complaint);
            ExitCode::from(USAGE_STATUS)
        }
        Err(CommandFailure::Other(error)) => {
            report("error", printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

/// The parser of the command line, with which a test checks the manual.
pub fn grammar() -> clap::Command {
    Arguments::command()
}

/// The log is for finding faults, and is silent unless `GPULANES_LOG` names a level.
fn start_logging() {
    let variable = env_logger::Env::new().filter_or("GPULANES_LOG", "off");

    // This fails only if a program that calls `run` has its own logger, which then serves.
    let _ = env_logger::Builder::from_env(variable).try_init();
}

fn dispatch(arguments: Arguments) -> Result<ExitCode, CommandFailure> {
    if !passes_signals_on(arguments.command.as_ref())
        && let Err(error) = signals::clean_up_when_ended()
    {
        log::debug!("signals cannot be handled: {error}");
    }

    let Some(command) = arguments.command else {
        window::open(arguments)?;
        return Ok(ExitCode::SUCCESS);
    };

    match command {
        Command::Summary(arguments) => summary::summary(arguments)?,
        Command::Kernels(arguments) => kernels::kernels(arguments)?,
        Command::Ranges(arguments) => programs::ranges(arguments)?,
        Command::Steps(arguments) => programs::steps(arguments)?,
        Command::Ranks(arguments) => programs::ranks(arguments)?,
        Command::Calls(arguments) => programs::operations(arguments, OperationKind::Calls)?,
        Command::Copies(arguments) => programs::operations(arguments, OperationKind::Copies)?,
        Command::Query(arguments) => query::query(arguments)?,
        Command::Compare(arguments) => compare::compare(arguments)?,
        Command::Render(arguments) => render::render(arguments)?,
        Command::Export(arguments) => export::export(arguments)?,
        // A recording ends with the status of the command that it ran.
        Command::Record(arguments) => return record::record(arguments),
        Command::Sweep(arguments) => return sweep::sweep(&arguments),
        Command::Simulate(arguments) => simulate::simulate(&arguments)?,
        Command::Doctor { cupti } => doctor::doctor(cupti.as_deref())?,
        Command::Setup(arguments) => setup::setup(arguments)?,
        Command::Completions { shell } => output::print(&setup::completions(shell))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// These outlive a signal, and end in their own time.
fn passes_signals_on(command: Option<&Command>) -> bool {
    match command {
        Some(Command::Record(arguments)) => arguments.output.is_some(),
        Some(Command::Sweep(_)) => true,
        _ => false,
    }
}

/// What the parser says against a command line, if anything. Tests check suggested commands with it.
pub fn complaint_about(words: &[String]) -> Option<String> {
    let error = Arguments::try_parse_from(words).err()?;
    // Help and the version come as errors too.
    error.use_stderr().then(|| error.to_string())
}
