//! Names that differ for each task of a cluster job.

use std::path::PathBuf;

/// Fills in `%h` (host), `%p` (pid), `%q{VAR}` (a variable) and `%%`.
pub fn expand_output_name(pattern: &str) -> Result<PathBuf, String> {
    expand(pattern, &super::host_name(), std::process::id(), |name| {
        std::env::var(name).ok()
    })
    .map(PathBuf::from)
}

fn expand(
    pattern: &str,
    host: &str,
    pid: u32,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<String, String> {
    let (mut name, mut rest) = (String::new(), pattern);
    while let Some((before, after)) = rest.split_once('%') {
        let (value, after) = match (
            after.split_at_checked(1),
            after.strip_prefix("q{").and_then(|q| q.split_once('}')),
        ) {
            (Some(("h", after)), _) => (host.to_owned(), after),
            (Some(("p", after)), _) => (pid.to_string(), after),
            (Some(("%", after)), _) => ("%".to_owned(), after),
            // Tasks would all write to one name.
            (_, Some((key, after))) => (
                variable(key)
                    .ok_or_else(|| format!("%q{{{key}}} names a variable that is not set"))?,
                after,
            ),
            _ => return Err(
                "after % write h for the host, p for the pid, q{VAR} for a variable, or another %"
                    .into(),
            ),
        };
        name.extend([before, &value]);
        rest = after;
    }
    Ok(name + rest)
}

#[cfg(test)]
mod tests {
    #[test]
    fn fields_are_filled_in_once() {
        let expand = |pattern| {
            super::expand(pattern, "node1", 42, |name| {
                (name == "RANK").then(|| "%h3".into())
            })
        };
        assert_eq!(
            expand("run/%h-%p-%q{RANK}-50%%.gpulanes").unwrap(),
            "run/node1-42-%h3-50%.gpulanes"
        );
        for bad in ["%", "%x", "%é", "%q{RANK", "%q{OTHER}"] {
            assert!(expand(bad).is_err(), "{bad}");
        }
    }
}
