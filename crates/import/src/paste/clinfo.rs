//! The devices in the output of `clinfo`: its usual form, its `--raw` form, and that of AMD's own program.

use ndrange_experiment::Key;
use ndrange_launch::{Driver, read_sizes, write_sizes};
use ndrange_protocol::Pasted;
use ndrange_text::{joined, quoted, shape};

use super::common::numbers_in;

#[derive(Clone, Copy, PartialEq)]
enum Field {
    /// It comes before its devices.
    Platform,
    /// It starts each device in the output of AMD's program.
    Type,
    Name,
    ChipName,
    Vendor,
    Units,
    MaxGroup,
    MaxSizes,
    /// AMD's program gives each of `MaxSizes` a line.
    Axis(usize),
}

/// Words in a platform's name that tell which driver it is. One card can be listed under several platforms.
const PLATFORM_SIGNS: [(&str, Driver); 4] = [
    ("portable computing", Driver::Pocl),
    ("nvidia", Driver::Nvidia),
    ("amd accelerated", Driver::Amd),
    ("clvk", Driver::Clvk),
];
/// Words in a device's name or vendor that stand in, where the text leaves the platform out.
const DEVICE_SIGNS: [(&str, Driver); 4] =
    [("pthread-", Driver::Pocl), ("cpu-", Driver::Pocl), ("nvidia", Driver::Nvidia), ("advanced micro", Driver::Amd)];

const LONGEST_NAME: usize = 80;

const LABELS: [(&str, Field); 22] = [
    ("platform name", Field::Platform),
    ("cl_platform_name", Field::Platform),
    ("device type", Field::Type),
    ("max work item size", Field::MaxSizes),
    ("device max work item size", Field::MaxSizes),
    ("device max work group size", Field::MaxGroup),
    ("device name", Field::Name),
    ("board name", Field::Name),
    ("cl_device_name", Field::Name),
    ("name:", Field::ChipName),
    ("device vendor", Field::Vendor),
    ("vendor:", Field::Vendor),
    ("cl_device_vendor", Field::Vendor),
    ("max compute units", Field::Units),
    ("cl_device_max_compute_units", Field::Units),
    ("max work group size", Field::MaxGroup),
    ("cl_device_max_work_group_size", Field::MaxGroup),
    ("max work item sizes", Field::MaxSizes),
    ("cl_device_max_work_item_sizes", Field::MaxSizes),
    ("max work items[0]", Field::Axis(0)),
    ("max work items[1]", Field::Axis(1)),
    ("max work items[2]", Field::Axis(2)),
];

/// The fields of one device, each with its text.
struct Description<'a>(Vec<(Field, &'a str)>);

/// Gives the devices, and the text with their lines left empty.
pub(super) fn devices(text: &str) -> (Vec<Pasted>, String) {
    let mut descriptions: Vec<Description> = Vec::new();
    let mut platform = "";
    for (field, value) in text.lines().filter_map(field_on) {
        if field == Field::Platform {
            platform = value;
            continue;
        }
        // A field that comes a second time starts the next device.
        match descriptions.last_mut() {
            Some(description) if !description.has(field) => description.0.push((field, value)),
            _ => descriptions.push(Description(vec![(Field::Platform, platform), (field, value)])),
        }
    }
    let devices: Vec<Pasted> = descriptions.iter().filter_map(Description::device).collect();
    if devices.is_empty() {
        return (devices, text.into());
    }
    let rest = text.split_inclusive('\n').map(|line| if is_clinfo_line(line) { "\n" } else { line }).collect();
    (devices, rest)
}

fn is_clinfo_line(line: &str) -> bool {
    // In the lines that are not read, a label and its value are set well apart.
    let is_tabular = line.trim().contains("   ") || line.contains(":\t");
    field_on(line).is_some() || (is_tabular && !line.contains([';', '=', '#', '{', '}']))
}

fn field_on(line: &str) -> Option<(Field, &str)> {
    let mut line = line.trim();
    // The raw form starts each line with a tag such as `[NV/0]`.
    if let Some((_, rest)) = line.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        line = rest.trim_start();
    }
    LABELS.iter().find_map(|&(label, field)| Some((field, value_after(label, line)?)))
}

fn value_after<'a>(label: &str, line: &'a str) -> Option<&'a str> {
    let (start, rest) = line.split_at_checked(label.len())?;
    if !start.replace('-', " ").eq_ignore_ascii_case(label) {
        return None;
    }
    let value = rest.trim_start_matches([':', ' ', '\t']);
    let ends_word = rest.is_empty() || rest.starts_with([':', ' ', '\t']) || label.ends_with(':');
    // Longer labels, such as "Device Vendor ID", start with these too.
    let label_goes_on = !ends_word || value.starts_with("ID") || value.starts_with("(AMD)");
    let is_code = (line.starts_with("CL_") && value.ends_with([';', ',', '\\'])) || value.starts_with('=');
    (!label_goes_on && !is_code).then_some(value)
}

impl Description<'_> {
    fn has(&self, wanted: Field) -> bool {
        self.0.iter().any(|&(field, _)| field == wanted)
    }

    fn get(&self, wanted: Field) -> Option<&str> {
        let (_, value) = self.0.iter().find(|(field, value)| *field == wanted && !value.is_empty())?;
        Some(value)
    }

    /// `None` for a mere mention, as at the end of the output.
    fn device(&self) -> Option<Pasted> {
        let axes = joined((0..3).map_while(|axis| self.get(Field::Axis(axis))), "x");
        let max_sizes = self.get(Field::MaxSizes).or((!axes.is_empty()).then_some(&axes));
        let max_group = self.get(Field::MaxGroup);
        let units = self.get(Field::Units);
        if max_group.is_none() && max_sizes.is_none() && units.is_none() {
            return None;
        }
        let name = self.get(Field::Name).or(self.get(Field::ChipName)).unwrap_or("Unnamed device");
        let name: String = name.chars().take(LONGEST_NAME).collect();
        let mut device = Pasted::new(format!("The device {name}"));
        device.set(Key::DeviceName, &name);
        set_limit(&mut device, Key::MaxGroup, "work-group size", max_group);
        set_limit(&mut device, Key::MaxSizes, "sizes per axis", max_sizes);
        set_limit(&mut device, Key::Units, "compute units", units);
        set_driver(&mut device, &name, self.get(Field::Vendor), self.get(Field::Platform));
        Some(device)
    }
}

/// `what` is the visitor's name for the limit.
fn set_limit(device: &mut Pasted, key: Key, what: &str, written: Option<&str>) {
    if let Some(written) = written
        && let Some(sizes) = read_limit(key, written)
    {
        device.note(what, written, shape(&sizes));
        device.set(key, write_sizes(&sizes));
        return;
    }
    let cause = match written {
        Some(written) => format!("holds {}, which is no number", quoted(written)),
        None => "is missing".into(),
    };
    device.set(key, "");
    device.unresolved.push(format!("The line for the {what} {cause}."));
}

fn read_limit(key: Key, written: &str) -> Option<Vec<u64>> {
    if key != Key::MaxSizes {
        let sizes = read_sizes(written, Some(1)).ok()?.axes;
        return (sizes.len() == 1).then_some(sizes);
    }
    // The slashes in `1024 / 1024 / 64` would be taken for divisions.
    let numbers = numbers_in(written);
    if numbers.len() == 3 && !written.contains(|next: char| next.is_alphabetic() && next != 'x') {
        return Some(numbers);
    }
    let sizes = read_sizes(written, None).ok()?.axes;
    (!sizes.is_empty()).then_some(sizes)
}

fn set_driver(device: &mut Pasted, name: &str, vendor: Option<&str>, platform: Option<&str>) {
    let (words, signs) = match platform {
        Some(platform) => (platform.to_lowercase(), PLATFORM_SIGNS),
        None => (format!("{name} {}", vendor.unwrap_or_default()).to_lowercase(), DEVICE_SIGNS),
    };
    let driver = signs.into_iter().find(|(sign, _)| words.contains(sign)).map(|(_, driver)| driver);
    let model = driver.map_or("No model fits this driver. NVIDIA's stands in, so type a local size", Driver::name);
    device.note("model for NULL", platform.or(vendor).unwrap_or(name), model.into());
    device.set(Key::Driver, driver.map_or("", Driver::key));
}
