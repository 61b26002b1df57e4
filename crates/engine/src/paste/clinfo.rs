//! The devices in the output of `clinfo`: its usual form, its `--raw` form, and that of AMD's own program.

use ndrange_lab_core::experiment::Key;
use ndrange_lab_core::protocol::Pasted;
use ndrange_launch::{Driver, read_sizes};
use ndrange_text::quoted;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Name,
    ChipName,
    Vendor,
    Units,
    Group,
    Sizes,
    Axis(usize),
}

const LABELS: [(&str, Field); 16] = [
    ("device name", Field::Name),
    ("board name", Field::Name),
    ("cl_device_name", Field::Name),
    ("name:", Field::ChipName),
    ("device vendor", Field::Vendor),
    ("vendor:", Field::Vendor),
    ("cl_device_vendor", Field::Vendor),
    ("max compute units", Field::Units),
    ("cl_device_max_compute_units", Field::Units),
    ("max work group size", Field::Group),
    ("cl_device_max_work_group_size", Field::Group),
    ("max work item sizes", Field::Sizes),
    ("cl_device_max_work_item_sizes", Field::Sizes),
    ("max work items[0]", Field::Axis(0)),
    ("max work items[1]", Field::Axis(1)),
    ("max work items[2]", Field::Axis(2)),
];

fn field(line: &str) -> Option<(Field, &str)> {
    let line = line.trim();
    let line = line.strip_prefix('[').and_then(|rest| rest.split_once(']')).map_or(line, |(_, rest)| rest.trim_start());
    LABELS.iter().find_map(|&(label, field)| {
        let rest = line.get(label.len()..).filter(|_| line[..label.len()].eq_ignore_ascii_case(label))?;
        // Longer labels, such as "Device Vendor ID", start with these too.
        let is_whole = rest.is_empty() || rest.starts_with([':', ' ', '\t']) || label.ends_with(':');
        let value = rest.trim_start_matches([':', ' ', '\t']);
        (is_whole && !value.starts_with("ID") && !value.starts_with("(AMD)")).then_some((field, value))
    })
}

pub(super) fn devices(text: &str) -> Vec<Pasted> {
    let mut devices: Vec<Vec<(Field, &str)>> = Vec::new();
    for (field, value) in text.lines().filter_map(field) {
        match devices.last_mut().filter(|fields| fields.iter().all(|(known, _)| *known != field)) {
            Some(fields) => fields.push((field, value)),
            None => devices.push(vec![(field, value)]),
        }
    }
    devices.iter().filter_map(|fields| device(fields)).collect()
}

/// `None` for a mere mention, as at the end of the output.
fn device(fields: &[(Field, &str)]) -> Option<Pasted> {
    let get =
        |wanted| fields.iter().find(|(field, value)| *field == wanted && !value.is_empty()).map(|(_, value)| *value);
    let axes = Vec::from_iter((0..3).map_while(|axis| get(Field::Axis(axis)))).join("x");
    let sizes = get(Field::Sizes).or(Some(axes.as_str()).filter(|axes| !axes.is_empty()));
    get(Field::Group).or(sizes).or(get(Field::Units))?;
    let name: String = get(Field::Name).or(get(Field::ChipName)).unwrap_or("Unnamed device").chars().take(80).collect();
    let mut reading = Pasted::new(format!("The device {name}"));
    reading.set(Key::DeviceName, &name);
    let limits = [
        (Key::MaxGroup, "work-group size", get(Field::Group)),
        (Key::MaxSizes, "sizes per axis", sizes),
        (Key::Units, "compute units", get(Field::Units)),
    ];
    for (key, what, written) in limits {
        match written.map(|written| (written, read_sizes(written, None))) {
            Some((written, Ok(sizes))) if !sizes.axes.is_empty() => {
                reading.set_sizes(key, written, &sizes.axes);
                reading.rows.last_mut()?[0] = what.into();
            }
            found => {
                reading.set(key, "");
                let cause = found.map_or("is missing".into(), |(written, _)| {
                    format!("holds {}, which is no number", quoted(written))
                });
                reading.unresolved.push(format!("The line for the {what} {cause}."));
            }
        }
    }
    let maker = format!("{name} {}", get(Field::Vendor).unwrap_or_default()).to_lowercase();
    let drivers = [
        ("pthread-", Driver::Pocl),
        ("cpu-", Driver::Pocl),
        ("nvidia", Driver::Nvidia),
        ("advanced micro", Driver::Amd),
    ];
    if let Some((_, driver)) = drivers.into_iter().find(|(sign, _)| maker.contains(sign)) {
        reading.note("model for NULL", get(Field::Vendor).unwrap_or(&name), driver.name().into());
        reading.set(Key::Driver, driver.key());
    }
    Some(reading)
}
