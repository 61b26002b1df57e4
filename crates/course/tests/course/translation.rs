//! A teacher's text in another API's words.

use ndrange_course::translated;
use ndrange_text::Terms;

#[test]
fn a_teachers_sentences_take_each_languages_words() {
    let sentence = "A work-item of a «group:group» keeps `item` in local memory. An item's subgroups are grouped.";
    assert_eq!(translated(sentence, &Terms::OPENCL), sentence);
    assert_eq!(
        translated(sentence, &Terms::CUDA),
        "A thread of a «group:block» keeps `item` in shared memory. A thread's warps are grouped."
    );
    assert!(translated(sentence, &Terms::WGSL).starts_with("An invocation of a «group:workgroup» keeps"));
}
