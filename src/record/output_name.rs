//! Output names with fields in them, so that each task of a cluster job writes a file of its own.

use std::path::PathBuf;

use super::host::host_name;

const UNKNOWN_FIELD: &str =
    "after % write h for the host, p for the pid, q{VAR} for a variable, or another %";

/// Fills in `%h` (host), `%p` (pid), `%q{VAR}` (a variable) and `%%`.
pub fn expand_output_name(pattern: &str) -> Result<PathBuf, String> {
    let variable = |name: &str| std::env::var(name).ok();
    expand(pattern, &host_name(), std::process::id(), variable).map(PathBuf::from)
}

fn expand(
    pattern: &str,
    host: &str,
    pid: u32,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<String, String> {
    let mut name = String::new();
    let mut rest = pattern;

    while let Some((literal, field)) = rest.split_once('%') {
        name.push_str(literal);

        let (letter, after_letter) = field.split_at_checked(1).ok_or(UNKNOWN_FIELD)?;
        rest = after_letter;
        match letter {
            "h" => name.push_str(host),
            "p" => name.push_str(&pid.to_string()),
            "%" => name.push('%'),
            "q" => {
                let (key, after_key) = split_braced(after_letter).ok_or(UNKNOWN_FIELD)?;
                // With an empty value in its place, all tasks would write to one name.
                let Some(value) = variable(key) else {
                    return Err(format!("%q{{{key}}} names a variable that is not set"));
                };
                name.push_str(&value);
                rest = after_key;
            }
            _ => return Err(UNKNOWN_FIELD.into()),
        }
    }

    name.push_str(rest);
    Ok(name)
}

/// Splits `{KEY}rest` into `KEY` and `rest`.
fn split_braced(text: &str) -> Option<(&str, &str)> {
    text.strip_prefix('{')?.split_once('}')
}

#[cfg(test)]
mod tests {
    fn expand(pattern: &str) -> Result<String, String> {
        let variable = |name: &str| match name {
            "RANK" => Some("%h3".into()),
            _ => None,
        };
        super::expand(pattern, "node1", 42, variable)
    }

    #[test]
    fn fields_are_filled_in_once() {
        assert_eq!(
            expand("run/%h-%p-%q{RANK}-50%%.gpulanes").unwrap(),
            "run/node1-42-%h3-50%.gpulanes"
        );
    }

    #[test]
    fn unknown_fields_and_unset_variables_are_refused() {
        for bad in ["%", "%x", "%é", "%q{RANK", "%q{OTHER}"] {
            assert!(expand(bad).is_err(), "{bad}");
        }
    }
}
