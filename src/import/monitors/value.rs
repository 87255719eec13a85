//! Numbers as nvidia-smi and spreadsheets write them.

/// Reads `22.89 W`, `22,89`, `P0`, and the `Active` of a throttle reason. A last mark before three digits groups
/// thousands if it is one of `grouping`.
pub fn parse_value(cell: &str, grouping: &[char]) -> Option<f64> {
    match cell {
        "Active" => return Some(1.0),
        "Not Active" => return Some(0.0),
        _ if cell.starts_with("0x") => return None,
        _ => {}
    }
    let digits = cell
        .trim_start_matches(['P', '\''])
        .trim_end_matches(|c: char| c.is_alphabetic() || " %°".contains(c))
        .replace([' ', '\u{202f}', '\''], "");
    let last_mark = digits
        .rfind([',', '.'])
        .map_or(0, |mark| digits.len() - mark);
    let is_grouping = last_mark == 4
        && digits[digits.len() - 4..].starts_with(grouping)
        && !digits.starts_with('0');
    let (whole, fraction) = digits.split_at(digits.len() - if is_grouping { 0 } else { last_mark });
    let groups: Vec<_> = whole.split([',', '.']).collect();
    let is_number = groups[1..].iter().all(|group| group.len() == 3);
    format!("{}{}", groups.concat(), fraction.replace(',', "."))
        .parse()
        .ok()
        .filter(|_| is_number)
}

/// As [`parse_value`], for a CSV column in `unit`. A cell that names another unit is converted.
pub fn parse_cell(cell: &str, unit: &str, delimiter: u8) -> Option<f64> {
    let named = cell
        .rsplit_once(|c: char| c.is_ascii_digit())
        .map_or("", |(_, named)| named.trim());
    let own = if scale_of(named).is_some() {
        named
    } else {
        unit
    };
    // nvidia-smi never prints three decimals. A spreadsheet that parts cells with semicolons may, and may group with either mark.
    let grouping: &[char] = match (delimiter, own) {
        (b';', "MiB" | "MB" | "KiB" | "MHz" | "mW") => &[',', '.'],
        (b';', _) | (_, "GiB" | "GB" | "GHz" | "kW") => &[],
        _ => &[','],
    };
    let value = parse_value(cell, grouping)?;
    match scale_of(own).zip(scale_of(unit)) {
        Some(((quantity, scale), (wanted, base))) => {
            (quantity == wanted).then(|| value * (scale / base))
        }
        None => Some(value),
    }
}

/// The base unit, and how many of it this one is.
fn scale_of(unit: &str) -> Option<(&'static str, f64)> {
    Some(match unit {
        "KiB" => ("B", 1024.0),
        "MiB" => ("B", 1024.0 * 1024.0),
        "GiB" => ("B", 1024.0 * 1024.0 * 1024.0),
        "MB" => ("B", 1e6),
        "GB" => ("B", 1e9),
        "mW" => ("W", 1e-3),
        "W" => ("W", 1.0),
        "kW" => ("W", 1e3),
        "MHz" => ("Hz", 1e6),
        "GHz" => ("Hz", 1e9),
        _ => return None,
    })
}

/// For tools that never group digits, so that a comma is a decimal mark.
pub fn plain_number(text: &str) -> Option<f64> {
    text.replace(',', ".")
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_cell_is_read_in_its_columns_unit() {
        for (cell, unit, delimiter, expected) in [
            ("72,125", "W", b';', Some(72.125)),
            ("1.410", "MHz", b';', Some(1410.0)),
            ("1,410 MHz", "MHz", b',', Some(1410.0)),
            ("2 GiB", "MiB", b',', Some(2048.0)),
            ("1500 mW", "W", b',', Some(1.5)),
            ("5 W", "MiB", b',', None),
        ] {
            assert_eq!(super::parse_cell(cell, unit, delimiter), expected, "{cell}");
        }
    }

    #[test]
    fn values_read_with_either_decimal_mark() {
        let read = [
            "22.89 W",
            "22,89",
            "1,410 MHz",
            "1.410,5",
            "1,410.5",
            "812.125",
            "P2",
            "-3",
            "[N/A]",
            "",
            "550.54.15",
        ]
        .map(|cell| super::parse_value(cell, &[',']));
        assert_eq!(
            read,
            [
                Some(22.89),
                Some(22.89),
                Some(1410.0),
                Some(1410.5),
                Some(1410.5),
                Some(812.125),
                Some(2.0),
                Some(-3.0),
                None,
                None,
                None
            ]
        );
    }
}
