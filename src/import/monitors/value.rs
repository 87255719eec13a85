//! Numbers as nvidia-smi and spreadsheets write them.

/// Reads `22.89 W`, `22,89`, `P0`, and the `Active` of a throttle reason.
pub fn parse_value(cell: &str, point_may_group: bool) -> Option<f64> {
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
    let last_mark = digits.rfind([',', '.']).map_or(0, |mark| digits.len() - mark);
    // nvidia-smi never prints three decimals, so a comma before three digits groups thousands. So does a point, in
    // the MiB of a spreadsheet that parts its cells with semicolons.
    let is_grouping = last_mark == 4 && (point_may_group || !digits.contains('.')) && !digits.starts_with('0');
    let (whole, fraction) = digits.split_at(digits.len() - if is_grouping { 0 } else { last_mark });
    let groups: Vec<_> = whole.split([',', '.']).collect();
    let is_number = groups[1..].iter().all(|group| group.len() == 3);
    format!("{}{}", groups.concat(), fraction.replace(',', ".")).parse().ok().filter(|_| is_number)
}

/// For tools that never group digits, so that a comma is a decimal mark.
pub fn plain_number(text: &str) -> Option<f64> {
    text.replace(',', ".").parse().ok().filter(|number: &f64| number.is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn values_read_with_either_decimal_mark() {
        let read =
            ["22.89 W", "22,89", "1,410 MHz", "1.410,5", "1,410.5", "812.125", "P2", "-3", "[N/A]", "", "550.54.15"]
                .map(|cell| super::parse_value(cell, false));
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
