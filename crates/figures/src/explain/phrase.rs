//! Text in which some words carry a concept's colour.

use strum::IntoStaticStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Concept {
    Global,
    Group,
    Local,
    Subgroup,
    Padding,
    Code,
}

impl Concept {
    const ALL: [Self; 6] = [Self::Global, Self::Group, Self::Local, Self::Subgroup, Self::Padding, Self::Code];

    /// Its name in markup, and its class in the style sheet.
    pub fn key(self) -> &'static str {
        self.into()
    }
}

/// Runs of text, each with the concept whose colour it has, if any.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Phrase(pub Vec<(Option<Concept>, String)>);

impl Phrase {
    /// Reads markup such as `«group:3» × 256 + «local:9»`. Anything else stays as it is.
    pub fn new(markup: impl AsRef<str>) -> Self {
        let mut pieces = markup.as_ref().split('«');
        let mut runs = vec![(None, pieces.next().unwrap_or_default().to_owned())];
        for piece in pieces {
            if let Some((inside, after)) = piece.split_once('»')
                && let Some((key, text)) = inside.split_once(':')
                && let Some(concept) = Concept::ALL.into_iter().find(|concept| concept.key() == key)
            {
                runs.push((Some(concept), text.into()));
                runs.push((None, after.into()));
            } else {
                runs.push((None, format!("«{piece}")));
            }
        }
        runs.retain(|(_, text)| !text.is_empty());
        Self(runs)
    }

    pub fn plain(&self) -> String {
        self.0.iter().map(|(_, text)| text.as_str()).collect()
    }
}
