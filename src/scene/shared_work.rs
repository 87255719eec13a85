//! Shares the work of a frame among a few threads.
//!
//! They are threads of its own, since a frame cannot wait while the common pool analyses a trace.

use std::sync::atomic::{AtomicUsize, Ordering};

/// More would take longer to start than they save.
const MOST_THREADS: usize = 4;

/// The results are in the order of the items.
pub fn map_on_threads<Item: Sync, Output: Send>(
    items: &[Item],
    work: impl Fn(&Item) -> Output + Sync,
) -> Vec<Output> {
    let next_position = AtomicUsize::new(0);
    let work_until_done = || {
        let mut outputs = Vec::new();
        loop {
            let position = next_position.fetch_add(1, Ordering::Relaxed);
            match items.get(position) {
                Some(item) => outputs.push((position, work(item))),
                None => return outputs,
            }
        }
    };

    let mut outputs = std::thread::scope(|scope| {
        // Where no thread can be started, as in a browser, this one does everything.
        let mut helpers = Vec::new();
        for _ in 1..rayon::current_num_threads().min(MOST_THREADS) {
            helpers.extend(std::thread::Builder::new().spawn_scoped(scope, work_until_done));
        }

        let mut outputs = work_until_done();
        for helper in helpers {
            match helper.join() {
                Ok(of_helper) => outputs.extend(of_helper),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
        outputs
    });

    outputs.sort_unstable_by_key(|(position, _)| *position);
    outputs.into_iter().map(|(_, output)| output).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_item_gives_one_output_in_its_place() {
        let items: Vec<u32> = (0..5_000).collect();
        let doubled: Vec<u32> = items.iter().map(|item| 2 * item).collect();

        assert_eq!(map_on_threads(&items, |item| 2 * item), doubled);
    }
}
