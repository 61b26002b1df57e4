//! The devices in the output of `clinfo`: its usual form, its `--raw` form, and that of AMD's own program.

use ndrange_experiment::Key;
use ndrange_launch::{Driver, read_sizes};
use ndrange_protocol::Pasted;
use ndrange_text::quoted;

use super::common::numbers_in;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    /// It starts each device in the output of AMD's program.
    Type,
    Name,
    ChipName,
    Vendor,
    Units,
    Group,
    Sizes,
    Axis(usize),
}

const LABELS: [(&str, Field); 20] = [
    ("device type", Field::Type),
    ("max work item size", Field::Sizes),
    ("device max work item size", Field::Sizes),
    ("device max work group size", Field::Group),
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
        let rest =
            line.get(label.len()..).filter(|_| line[..label.len()].replace('-', " ").eq_ignore_ascii_case(label))?;
        // Longer labels, such as "Device Vendor ID", start with these too.
        let is_whole = rest.is_empty() || rest.starts_with([':', ' ', '\t']) || label.ends_with(':');
        let value = rest.trim_start_matches([':', ' ', '\t']);
        let is_code = value.ends_with([';', ',', '\\']) && line.starts_with("CL_") || value.starts_with('=');
        (is_whole && !is_code && !value.starts_with("ID") && !value.starts_with("(AMD)")).then_some((field, value))
    })
}

/// Also gives the text without their description, with its other lines in their places.
pub(super) fn devices(text: &str) -> (Vec<Pasted>, String) {
    let mut devices: Vec<Vec<(Field, &str)>> = Vec::new();
    for (field, value) in text.lines().filter_map(field) {
        match devices.last_mut().filter(|fields| fields.iter().all(|(known, _)| *known != field)) {
            Some(fields) => fields.push((field, value)),
            None => devices.push(vec![(field, value)]),
        }
    }
    let devices = Vec::from_iter(devices.iter().filter_map(|fields| device(fields)));
    // In the output's other lines, a label and its value are set well apart.
    let is_described = |line: &str| {
        let is_tabular = line.trim().contains("   ") || line.contains(":\t");
        !devices.is_empty() && (field(line).is_some() || (is_tabular && !line.contains([';', '=', '#', '{', '}'])))
    };
    let rest = text.split_inclusive('\n').map(|line| if is_described(line) { "\n" } else { line }).collect();
    (devices, rest)
}

fn limit(key: Key, written: &str) -> Option<Vec<u64>> {
    let sizes = match numbers_in(written) {
        axes if key == Key::MaxSizes
            && axes.len() == 3
            && !written.contains(|next: char| next.is_alphabetic() && next != 'x') =>
        {
            axes
        }
        _ => read_sizes(written, (key != Key::MaxSizes).then_some(1)).ok()?.axes,
    };
    (sizes.len() == 1 || (key == Key::MaxSizes && !sizes.is_empty())).then_some(sizes)
}

/// `None` for a mere mention, as at the end of the output.
fn device(fields: &[(Field, &str)]) -> Option<Pasted> {
    let get =
        |wanted| fields.iter().find(|(field, value)| *field == wanted && !value.is_empty()).map(|(_, value)| *value);
    let axes = Vec::from_iter((0..3).map_while(|axis| get(Field::Axis(axis)))).join("x");
    let sizes = get(Field::Sizes).or(Some(axes.as_str()).filter(|axes| !axes.is_empty()));
    get(Field::Group).or(sizes).or(get(Field::Units))?;
    let name: String = get(Field::Name).or(get(Field::ChipName)).unwrap_or("Unnamed device").chars().take(80).collect();
    let mut pasted = Pasted::new(format!("The device {name}"));
    pasted.set(Key::DeviceName, &name);
    let limits = [
        (Key::MaxGroup, "work-group size", get(Field::Group)),
        (Key::MaxSizes, "sizes per axis", sizes),
        (Key::Units, "compute units", get(Field::Units)),
    ];
    for (key, what, written) in limits {
        match written.map(|written| (written, limit(key, written))) {
            Some((written, Some(sizes))) => {
                pasted.set_sizes(key, written, &sizes);
                pasted.rows.last_mut()?[0] = what.into();
            }
            found => {
                pasted.set(key, "");
                let cause = found.map_or("is missing".into(), |(written, _)| {
                    format!("holds {}, which is no number", quoted(written))
                });
                pasted.unresolved.push(format!("The line for the {what} {cause}."));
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
    let driver = drivers.into_iter().find(|(sign, _)| maker.contains(sign)).map(|(_, driver)| driver);
    let model = driver.map_or("No model fits this driver. NVIDIA's stands in, so type a local size", Driver::name);
    pasted.note("model for NULL", get(Field::Vendor).unwrap_or(&name), model.into());
    pasted.set(Key::Driver, driver.map_or("", Driver::key));
    Some(pasted)
}
