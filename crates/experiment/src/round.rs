//! The word `round`, which stands for the round's number in the sizes and the arguments of a sequence.

/// Each word comes with the character that ends it.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split_inclusive(|next: char| !next.is_alphabetic())
}

/// What stands before and after `round`, if that is what this word says. The `x` of `roundx4` parts two axes.
fn around_round(word: &str) -> Option<(&str, &str)> {
    let (before, after) = word.split_once("round")?;
    let stands_alone = ["", "x"].contains(&before) && !after.trim_start_matches('x').starts_with(char::is_alphabetic);
    stands_alone.then_some((before, after))
}

pub fn mentions_round(text: &str) -> bool {
    words(text).any(|word| around_round(word).is_some())
}

/// The text with a number in place of the word `round`.
pub fn in_round(text: &str, round: u32) -> String {
    let mut replaced = String::new();
    for word in words(text) {
        match around_round(word) {
            Some((before, after)) => replaced += &format!("{before} {round} {after}"),
            None => replaced += word,
        }
    }
    replaced
}
