//! `gpulanes simulate`.

use std::path::Path;

use anyhow::{Result, anyhow, bail};

use super::arguments::SimulateArguments;
use super::output::print;
use crate::export::paces_text;
use crate::files::IfExists;
use crate::import::Opener;
use crate::model::Arrangement;
use crate::simulate::{Scenario, Simulation, parse, read_text};
use crate::store::{self, ToSave};

pub fn simulate(arguments: &SimulateArguments) -> Result<()> {
    let input = &arguments.scenario;
    let in_scenario = |cause: String| anyhow!("{}: {cause}", input.display());

    let text = read_text(input).map_err(in_scenario)?;
    let scenario: Scenario = parse(&text).map_err(in_scenario)?;
    let simulation =
        Simulation::run(&scenario).map_err(|fault| in_scenario(fault.located_in(&text)))?;

    let if_exists = check_output(arguments)?;
    let source = simulation.source();
    store::save(&arguments.output, if_exists, ToSave::only(&source))?;

    print(paces_text(&scenario, &simulation.paces()).as_bytes())
}

/// Says whether what has the output's name may be replaced.
fn check_output(arguments: &SimulateArguments) -> Result<IfExists> {
    let output = &arguments.output;
    let name = output.display();

    if same_file::is_same_file(&arguments.scenario, output).unwrap_or(false) {
        bail!("{name} is the scenario itself. Choose another name for the trace");
    }

    let may_replace = arguments.force || is_untouched_simulation(output);
    if !may_replace && output.exists() {
        bail!(
            "{name} exists, and is not as `simulate` left it. Choose another name, or use --force"
        );
    }
    Ok(IfExists::replace_if(may_replace))
}

/// Such a file can be made again, so replacing it loses nothing.
fn is_untouched_simulation(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }

    let opened = Opener::default().open(&[path.to_owned()]);
    let [source] = opened.sources.as_slice() else {
        return false;
    };

    let untouched = Arrangement::default();
    source.is_simulated() && opened.arrangements.iter().all(|saved| *saved == untouched)
}
