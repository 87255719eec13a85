//! The aggregates `median(x)` and `percentile(x, p)`, which go by nearest rank like all our tables.

use rusqlite::functions::{Aggregate, Context, FunctionFlags};
use rusqlite::{Connection, Error, Result};

const MEDIAN_PERCENT: f64 = 50.0;

pub fn add_percentiles(connection: &Connection) -> Result<()> {
    let flags = FunctionFlags::SQLITE_UTF8 | FunctionFlags::SQLITE_DETERMINISTIC;

    connection.create_aggregate_function("median", 1, flags, Percentile)?;
    connection.create_aggregate_function("percentile", 2, flags, Percentile)
}

struct Percentile;

struct Gathered {
    percent: f64,
    values: Vec<f64>,
}

impl Aggregate<Gathered, Option<f64>> for Percentile {
    fn init(&self, row: &mut Context) -> Result<Gathered> {
        let percent = if row.len() > 1 {
            row.get(1)?
        } else {
            MEDIAN_PERCENT
        };

        if !(0.0..=100.0).contains(&percent) {
            return Err(Error::UserFunctionError(
                "a percentile must be from 0 to 100".into(),
            ));
        }
        Ok(Gathered {
            percent,
            values: Vec::new(),
        })
    }

    fn step(&self, row: &mut Context, gathered: &mut Gathered) -> Result<()> {
        gathered.values.extend(row.get::<Option<f64>>(0)?);
        Ok(())
    }

    fn finalize(&self, _: &mut Context, gathered: Option<Gathered>) -> Result<Option<f64>> {
        let Some(Gathered {
            percent,
            mut values,
        }) = gathered
        else {
            return Ok(None);
        };

        values.sort_unstable_by(f64::total_cmp);
        let rank = (percent * values.len() as f64 / 100.0).ceil() as usize;
        Ok(values.get(rank.saturating_sub(1)).copied())
    }
}
