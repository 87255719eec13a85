//! `gpulanes simulate`.

use std::path::Path;

use anyhow::{anyhow, bail};

use super::print;
use crate::export::paces_text;
use crate::import::Opener;
use crate::model::{Arrangement, SourceId};
use crate::simulate::{Scenario, Simulation, parse, read_text};
use crate::store;

pub fn simulate(input: &Path, output: &Path, force: bool) -> anyhow::Result<()> {
    let complain = |cause: String| anyhow!("{}: {cause}", input.display());
    let text = read_text(input).map_err(complain)?;
    let scenario: Scenario = parse(&text).map_err(complain)?;
    let simulation =
        Simulation::run(&scenario).map_err(|fault| complain(fault.located_in(&text)))?;
    if same_file::is_same_file(input, output).unwrap_or(false) {
        bail!(
            "{} is the scenario itself. Choose another name for the trace",
            output.display()
        );
    } else if !force && output.exists() && !is_untouched_simulation(output) {
        bail!(
            "{} exists, and is not as `simulate` left it. Choose another name, or use --force",
            output.display()
        );
    }
    store::save(
        output,
        &[(SourceId(0), &simulation.source())],
        &[],
        Arrangement::default(),
    )?;
    print(paces_text(&scenario, &simulation.paces()).as_bytes())
}

fn is_untouched_simulation(path: &Path) -> bool {
    if !path.is_file() {
        return false;
    }
    let opened = Opener::default().open(&[path.to_owned()]);
    matches!(&opened.sources[..], [only] if only.is_simulated())
        && opened
            .arrangements
            .iter()
            .all(|saved| *saved == Arrangement::default())
}
